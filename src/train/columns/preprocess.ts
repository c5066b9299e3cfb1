// Preprocessing: class weights and imputation of missing values. Both are fitted to the given rows and to no others,
// so that validation rows cannot leak into a tree.

import { gather } from "../../metrics/outcomes.ts";
import { goesLeft } from "../../model/evaluate.ts";
import type { Test } from "../../model/model.ts";
import { countClasses, sumCounts } from "../criteria/criterion.ts";
import type { TreeParams } from "../tree/params.ts";
import { countRanks } from "./bins.ts";
import { RadixSorter } from "./radix-sort.ts";
import { Ranker } from "./rank.ts";
import type { RankedColumn, TrainingData } from "./training-data.ts";

/** Training data with class weights folded into `weights`, and imputed values into `columns`. */
export interface PreprocessedData extends TrainingData {
  /** Under `impute`, by column, the value that replaces a missing value. */
  readonly imputedValues?: readonly number[];
}

/** The data with each row's weight multiplied by the weight of its class. */
export function applyClassWeights(
  data: TrainingData,
  rows: Int32Array,
  { classWeight }: Pick<TreeParams, "classWeight">,
): TrainingData {
  if (!classWeight) return data;
  const counts = countClasses(data, rows, 0, rows.length);
  const share = sumCounts(counts) / counts.filter((count) => count > 0).length;
  const factors = classWeight === "balanced" ? counts.map((count) => (count > 0 ? share / count : 1)) : classWeight;
  return { ...data, weights: data.targets.map((label, row) => factors[label] * (data.weights?.[row] ?? 1)) };
}

/** The rank of a number column's median, or of a category column's mode. */
function findImputedRank(column: RankedColumn, rows: Int32Array): number {
  const rowCounts = countRanks(column, rows);
  const present = rowCounts.subarray(0, -1);
  if (column.kind === "category") return present.reduce((best, size, rank) => (size > present[best] ? rank : best), 0);
  let below = 0;
  const median = present.findIndex((size) => {
    below += size;
    return 2 * below >= rows.length - rowCounts[present.length];
  });
  return Math.max(median, 0);
}

/** The data with each missing value replaced by its column's median or mode. */
function imputeMissing(data: TrainingData, rows: Int32Array): PreprocessedData {
  const imputedRanks = data.columns.map((column) => findImputedRank(column, rows));
  const columns = data.columns.map((column, feature) => {
    const missingRank = column.distinctValues.length;
    if (column.missingCount === 0 || missingRank === 0) return column;
    const ranks = column.ranks.map((rank) => (rank === missingRank ? imputedRanks[feature] : rank));
    return { ...column, ranks, missingCount: 0, order: undefined };
  });
  return {
    ...data,
    columns,
    imputedValues: imputedRanks.map((rank, feature) => columns[feature].distinctValues[rank]),
  };
}

/** The data that a tree is grown from. Code that only measures losses needs `applyClassWeights` alone. */
export function preprocess(
  data: TrainingData,
  rows: Int32Array,
  params: Pick<TreeParams, "classWeight" | "missing">,
): PreprocessedData {
  const weighted = applyClassWeights(data, rows, params);
  return params.missing === "impute" ? imputeMissing(weighted, rows) : weighted;
}

/** Under `impute`, the test with missing values sent to the side that the imputed value goes to. */
export function routeMissingAsImputed({ imputedValues }: Pick<PreprocessedData, "imputedValues">, test: Test): Test {
  return imputedValues ? { ...test, missing: goesLeft(test, imputedValues[test.feature]) ? "left" : "right" } : test;
}

/** `rows` in the order that the criterion needs: by target for medians, and otherwise unchanged. */
export function orderForCriterion(
  data: TrainingData,
  rows: Int32Array,
  { criterion }: Pick<TreeParams, "criterion">,
): Int32Array {
  if (criterion !== "mae") return rows;
  const { ranks } = new Ranker().rank(gather(data.targets, rows));
  const positions = rows.map((_, at) => at);
  return new RadixSorter(rows.length).sortRows(positions, 0, rows.length, ranks).map((at) => rows[at]);
}
