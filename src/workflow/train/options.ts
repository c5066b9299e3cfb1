import type { Table } from "../../data/table.ts";
import { EspalierError } from "../../error.ts";
import type { Model, Training } from "../../model/model.ts";
import type { Progress } from "../../train/workers/pool.ts";
import { checkModel, checkTable, wrongArgument } from "../options/arguments.ts";
import { checkOptions, flagOf, pickOptions } from "../options/declare.ts";
import { budgetedOptions, type OutputOptions } from "../options/output.ts";
import { type ColumnOptions, columnOptions, readingOptions } from "../options/reading.ts";
import { type TrainingOptions, trainingOptions } from "../options/training.ts";
import { withGridNames } from "./grid.ts";

export interface TrainOptions
  extends ColumnOptions,
    Omit<TrainingOptions, "test" | "from">,
    Omit<OutputOptions, "force"> {
  /** A share of the rows, `"none"`, or another table or its path. */
  readonly test?: number | string | Table;
  /** A model, or the path of a model file or of a generated module. */
  readonly from?: string | Model;
  readonly threads?: number;
  /** The files that `maxBytes` holds for; or give `format`. Nothing is written. */
  readonly out?: string | readonly string[];
  readonly onProgress?: (progress: Progress) => void;
}

export type CheckedOptions = TrainingOptions & ColumnOptions;

const RECORDED = { ...columnOptions, ...trainingOptions };
const DECLARED = { ...RECORDED, ...budgetedOptions, threads: readingOptions.threads };

/** The options as their declarations know them, where a table or a model stands as a path would. */
export function checkedOptions(given: TrainOptions): CheckedOptions {
  checkOptions(DECLARED, given, ["test", "from", "out", "onProgress"]);
  const { test, from, out, onProgress, ...rest } = given;
  if (typeof test === "object") checkTable(test);
  if (typeof from === "object") checkModel(from);
  if (onProgress && typeof onProgress !== "function") throw wrongArgument("a function for onProgress", onProgress);
  const options = { ...rest, test: typeof test === "object" ? "" : test, from: typeof from === "object" ? "" : from };
  checkOptions(DECLARED, options);
  const stray = Object.keys(pickOptions(budgetedOptions, rest))[0] ?? (out === undefined ? undefined : "out");
  if (stray && rest.maxBytes === undefined) {
    throw new EspalierError(`${flagOf(stray)} matters to training only with --max-bytes.`);
  }
  if (from !== undefined && typeof test === "number") {
    throw new EspalierError(
      "with --from, a share of the rows gives no honest score: the old tree may have seen them.",
      {
        remedy: "Give --test a file of rows that are new to both trees.",
      },
    );
  }
  if (from !== undefined && rest.grid) {
    throw new EspalierError("--grid cannot be judged with --from: the old tree may have seen the rows of every fold.", {
      remedy: "Give the options that the grid chose before.",
    });
  }
  if (from !== undefined && Object.values(rest.threshold ?? {}).some((wish) => typeof wish === "string")) {
    throw new EspalierError(
      "--threshold cannot be chosen with --from: the old tree may have seen the rows of every fold.",
      {
        remedy: "Give it the probability that was chosen before.",
      },
    );
  }
  return withGridNames(options);
}

/** What the model file records: no path, and nothing that leaves the model as it is. */
export function settingsOf(options: CheckedOptions): Training["settings"] {
  const { test, from, path: _path, target: _target, ...settings } = pickOptions(RECORDED, options);
  const rowsAreItsOwn = typeof test === "number" || test === "none";
  return { ...settings, ...(rowsAreItsOwn && { test }), ...(from !== undefined && { from: true }) };
}
