// Checks the options of `train`, and picks the settings that the model file records.

import type { Table } from "../../data/table.ts";
import type { Model, Training } from "../../model/model.ts";
import type { Progress } from "../../train/workers/pool.ts";
import { checkModel, checkTable, wrongArgument } from "../options/arguments.ts";
import { checkApplicable, checkValues } from "../options/check.ts";
import { eachRequiring, pickOptions, requiring } from "../options/declare.ts";
import { budgetedOptions, type OutputOptions, outOption } from "../options/output.ts";
import { type ColumnOptions, columnOptions, readingOptions } from "../options/reading.ts";
import { onlyWith, unlessGiven } from "../options/requirements.ts";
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

export type CheckedOptions = TrainingOptions & ColumnOptions & Pick<OutputOptions, "probabilities">;

const RECORDED = { ...columnOptions, ...trainingOptions, probabilities: budgetedOptions.probabilities };

const forByteBudget = onlyWith("maxBytes", { reason: "training uses it only to count bytes" });

/** Every option that `train` checks. */
export const trainOptions = {
  ...RECORDED,
  ...eachRequiring({ ...budgetedOptions, ...outOption }, forByteBudget),
  probabilities: budgetedOptions.probabilities,
  type: requiring(budgetedOptions.type, unlessGiven("derive", unlessGiven("rule", unlessGiven("from", forByteBudget)))),
  sentinel: requiring(budgetedOptions.sentinel, unlessGiven("from", forByteBudget)),
  threads: readingOptions.threads,
};

/** Checks the options. In the result, an empty path stands for a table or a model that was given as an object. */
export function checkedOptions(given: TrainOptions): CheckedOptions {
  checkValues(trainOptions, given, ["test", "from", "out", "onProgress"]);
  const { test, from, out, onProgress, ...rest } = given;
  if (typeof test === "object") checkTable(test);
  if (typeof from === "object") checkModel(from);
  if (onProgress && typeof onProgress !== "function") throw wrongArgument("a function for onProgress", onProgress);
  const options = { ...rest, test: typeof test === "object" ? "" : test, from: typeof from === "object" ? "" : from };
  checkValues(trainOptions, options);
  checkApplicable(trainOptions, { ...options, out });
  return withGridNames(options);
}

/** What the model file records: no path, and no option that leaves the model unchanged. */
export function settingsOf(options: CheckedOptions): Training["settings"] {
  const { test, from, path: _path, minScore: _minScore, target: _target, ...settings } = pickOptions(RECORDED, options);
  const rowsAreItsOwn = typeof test === "number" || test === "none";
  return { ...settings, ...(rowsAreItsOwn && { test }), ...(from !== undefined && { from: true }) };
}
