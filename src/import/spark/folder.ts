// What Spark ML saves for any stage: a folder with `metadata/` (one line of JSON) and tables in Parquet parts.

import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import * as v from "valibot";
import { quote } from "../../error.ts";
import { parseJson } from "../json.ts";
import { count, damaged, parse } from "../source.ts";

const Settings = v.optional(v.record(v.string(), v.unknown()), {});

const Metadata = v.object({
  class: v.string(),
  sparkVersion: v.optional(v.string()),
  paramMap: Settings,
  defaultParamMap: Settings,
  numFeatures: v.optional(count, 0),
  numClasses: v.optional(count, 2),
  numTrees: v.optional(count, 1),
});

export interface Stage extends v.InferOutput<typeof Metadata> {
  readonly folder: string;
  /** Its class, without the package. */
  readonly kind: string;
  readonly settings: Readonly<Record<string, unknown>>;
}

async function partsOf(folder: string, table: string): Promise<string[]> {
  const names = await readdir(join(folder, table)).catch(() => []);
  const parts = names.filter((name) => name.startsWith("part-")).sort();
  if (parts.length === 0) throw damaged(`${quote(join(folder, table))} is missing or empty`);
  return parts.map((name) => join(folder, table, name));
}

/** The rows of one of a stage's tables, in no particular order. */
export async function readRows<Row extends v.GenericSchema>(
  stage: Stage,
  table: string,
  row: Row,
): Promise<v.InferOutput<Row>[]> {
  const parts: v.InferOutput<Row>[][] = [];
  for (const path of await partsOf(stage.folder, table)) {
    const file = new Uint8Array(await readFile(path)).buffer;
    const rows = await parquetReadObjects({ file, compressors }).catch(() => {
      throw damaged(`${quote(path)} is not valid Parquet`);
    });
    parts.push(parse(v.array(row), rows));
  }
  return parts.flat();
}

/** The stages that a saved folder runs, in order. Pipelines and tuned models are opened up. */
export async function readStages(folder: string): Promise<Stage[]> {
  const texts = await Promise.all((await partsOf(folder, "metadata")).map((path) => readFile(path, "utf8")));
  const metadata = parse(Metadata, parseJson(texts.join("")));
  const kind = metadata.class.replace(/^(org\.apache\.spark|pyspark)\.ml\.(\w+\.)?/, "");
  const settings = { ...metadata.defaultParamMap, ...metadata.paramMap };
  if (kind === "CrossValidatorModel" || kind === "TrainValidationSplitModel")
    return readStages(join(folder, "bestModel"));
  if (kind !== "PipelineModel") return [{ ...metadata, folder, kind, settings }];
  const { stageUids } = parse(v.object({ stageUids: v.array(v.pipe(v.string(), v.regex(/^[^/\\]+$/))) }), settings);
  const stages: Stage[][] = [];
  for (const [index, uid] of stageUids.entries()) {
    const place = String(index).padStart(String(stageUids.length).length, "0");
    stages.push(await readStages(join(folder, "stages", `${place}_${uid}`)));
  }
  return stages.flat();
}
