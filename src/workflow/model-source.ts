import { existsSync, readFileSync } from "node:fs";
import { parseModel } from "../model/file.ts";
import type { Model } from "../model/model.ts";
import { gitFile } from "./git.ts";
import { loadModel } from "./model-file.ts";

export function isModule(path: string): boolean {
  return /(?<!\.d)\.[cm]?[jt]s$/i.test(path);
}

export interface Source {
  readonly model: Model;
  /** Whether its features are in the table's order, which a module knows only if it takes an array. */
  readonly ordered: boolean;
}

/** A model file or a generated module, on disk or as `REV:path`. A module is parsed, and never run. */
export async function loadSource(source: Model | string): Promise<Source> {
  if (typeof source !== "string") return { model: source, ordered: true };
  const onDisk = existsSync(source);
  const inGit = !onDisk && source.includes(":");
  if (!inGit && !(onDisk && isModule(source))) return { model: await loadModel(source), ordered: true };
  const text = new TextDecoder().decode(inGit ? gitFile(source) : readFileSync(source));
  if (!isModule(source)) return { model: parseModel(text, source), ordered: true };
  const { readModule } = await import("../import/module/read-module.ts");
  return { model: readModule(text, source), ordered: /^(export )?(const|var) features\b/m.test(text) };
}
