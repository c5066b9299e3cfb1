// Loads a model from a model file or a generated module, on disk or in git.

import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { EspalierError } from "../../error.ts";
import * as file from "../../model/file.ts";
import type { Model } from "../../model/model.ts";
import { LIMITS } from "../../model/validate.ts";
import type { Predictor } from "../../review/diff/align.ts";
import { checkModel, checkPath, wrongArgument } from "../options/arguments.ts";

export function isModule(path: string): boolean {
  return /(?<!\.d)\.[cm]?[jt]s$/i.test(path);
}

async function bytesAt(path: string): Promise<Uint8Array> {
  if (path.includes(":") && !existsSync(path)) return (await import("./git.ts")).gitFile(path);
  const found = await stat(path).catch(() => undefined);
  if (!found || found.isDirectory()) {
    throw new EspalierError("there is no such model file.", {
      file: path,
      remedy: "Check the path. `espalier train` writes a model file with `--out NAME.json`.",
    });
  }
  if (found.size > LIMITS.fileBytes) {
    throw new EspalierError(`a model file may have at most ${LIMITS.fileBytes / 1e6} MB.`, { file: path });
  }
  return readFile(path);
}

/** A model, or the one that `loadModel` finds at a path. */
export async function loadPredictor(source: Model | string): Promise<Predictor> {
  if (typeof source !== "string") {
    checkModel(source);
    return { model: source };
  }
  const bytes = await bytesAt(source);
  const text = new TextDecoder().decode(bytes);
  if (!/^\s*[{/]/.test(text)) (await import("../../foreign-files.ts")).refuseForeign(Buffer.from(bytes), source);
  if (!isModule(source)) return { model: file.parseModel(text, source) };
  return (await import("../../read-back/read-module.ts")).readPredictor(text, source);
}

/** Reads a model file or a generated module, on disk or as `REV:path`. A module is parsed, and never run. */
export async function loadModel(path: string): Promise<Model> {
  checkPath(path);
  return (await loadPredictor(path)).model;
}

/** For a command that needs every input with its type and categories. A module holds only what its rules use. */
export async function loadWholeModel(path: string): Promise<Model> {
  if (!isModule(path)) return loadModel(path);
  throw new EspalierError(
    "a generated module holds a model's decision logic, and not all of its inputs and their types.",
    {
      file: path,
      remedy: "Give the model file, which `--out NAME.json` writes.",
    },
  );
}

/** The model in the text of a model file. `path` is for messages. */
export function parseModel(text: string, path?: string): Model {
  if (typeof text !== "string") throw wrongArgument("the text of a model file", text);
  return file.parseModel(text, path);
}

/** The text of the model's file. */
export function formatModel(model: Model): string {
  checkModel(model);
  return file.formatModel(model);
}
