import { readFile, stat } from "node:fs/promises";
import { EspalierError } from "../error.ts";
import { parseModel } from "../model/file.ts";
import type { Model } from "../model/model.ts";
import { LIMITS } from "../model/validate.ts";

/** Reads and validates a model file. */
export async function loadModel(path: string): Promise<Model> {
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
  return parseModel(new TextDecoder().decode(await readFile(path)), path);
}
