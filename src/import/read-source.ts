// Tells from its content which library saved a model, and hands it to that library's importer.

import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { EspalierError } from "../error.ts";
import { refuseForeign } from "../foreign-files.ts";
import { isRecord } from "../json.ts";
import { LIMITS } from "../model/validate.ts";
import { parseJson } from "./json.ts";
import { readLightgbm } from "./lightgbm/lightgbm.ts";
import { readSklearn, SKLEARN_FORMAT } from "./sklearn/sklearn.ts";
import type { SourceModel } from "./source.ts";
import { withMissingValue } from "./xgboost/missing.ts";
import { parseUbjson } from "./xgboost/ubjson.ts";
import { type Rounds, readXgboost } from "./xgboost/xgboost.ts";

/** What some files leave open. */
export interface Choices {
  readonly rounds?: Rounds;
  readonly features?: readonly string[];
  readonly categorical?: readonly string[];
  readonly na?: readonly string[];
}

const KNOWN =
  "It takes XGBoost's JSON or UBJSON, LightGBM's text, a Spark ML folder, or what export_sklearn.py writes.";

/** Files that people are likely to try, by how they start. */
const NEAR_MISSES: readonly (readonly [start: RegExp, what: string, remedy: string])[] = [
  [/^\{\s*"format":\s*"espalier-model"/, "already an espalier model", "Use `espalier generate` to compile it."],
  [/^(\[\s*\{\s*"nodeid"|booster\[0\])/, "an XGBoost dump, which lacks the base score", "Use save_model instead."],
  [/^\{\s*"name":\s*"tree"/, "a LightGBM dump", "Use save_model instead."],
  [/^binf/, "in XGBoost's old binary format", "Load it in XGBoost and save it under a name that ends in .json."],
];

function readBytes(bytes: Buffer, { rounds, features, categorical, na }: Choices): SourceModel {
  refuseForeign(bytes);
  const start = bytes.toString("latin1", 0, 64);
  const miss = NEAR_MISSES.find(([pattern]) => pattern.test(start));
  if (miss) throw new EspalierError(`this is ${miss[1]}.`, { remedy: miss[2] });
  const xgboost = (content: unknown): SourceModel => withMissingValue(readXgboost(content, rounds), content, na);
  if (/^\{[LlIiU]/.test(start)) return xgboost(parseUbjson(bytes));
  const text = new TextDecoder().decode(bytes);
  if (/^tree\r?\n/.test(text)) return readLightgbm(text, features, categorical);
  const content = /^\s*\{/.test(text) ? parseJson(text) : undefined;
  if (isRecord(content) && "learner" in content) return xgboost(content);
  if (isRecord(content) && content.format === SKLEARN_FORMAT) return readSklearn(content);
  throw new EspalierError("this is not a model that espalier can import.", { remedy: KNOWN });
}

export async function readSource(path: string, choices: Choices): Promise<SourceModel> {
  const found = await stat(path).catch(() => undefined);
  if (!found) throw new EspalierError("there is no such file or folder.");
  if (found.isDirectory()) {
    if (!existsSync(join(path, "metadata"))) {
      throw new EspalierError("this folder is not a saved Spark ML model: it has no metadata/.", { remedy: KNOWN });
    }
    return (await import("./spark/spark.ts")).readSpark(path);
  }
  if (found.size > LIMITS.fileBytes) throw new EspalierError(`a model may have at most ${LIMITS.fileBytes / 1e6} MB.`);
  return readBytes(await readFile(path), choices);
}
