// What a tree is grown from: the training data as one set of rows sees it. Nothing here looks at any other row.

import { gather } from "../../metrics/outcomes.ts";
import { goesLeft } from "../../model/evaluate.ts";
import type { Test } from "../../model/model.ts";
import { countClasses, sumCounts } from "../criteria/criterion.ts";
import type { TreeParams } from "../tree/params.ts";
import { RadixSorter } from "./radix-sort.ts";
import { Ranker } from "./rank.ts";
import type { RankedColumn, TrainingData } from "./training-data.ts";

/** Class weights are folded into `weights`, and imputed values into `columns`. */
export interface PreprocessedData extends TrainingData {
  /** Under `impute`, the reading that stands for a missing one in each column. */
  readonly imputedValues?: readonly number[];
}

function weightsFor(
  data: TrainingData,
  rows: Int32Array,
  classWeight: TreeParams["classWeight"],
): Float64Array | undefined {
  if (!classWeight) return data.weights;
  const counts = countClasses(data, rows, 0, rows.length);
  const share = sumCounts(counts) / counts.filter((count) => count > 0).length;
  const factors = classWeight === "balanced" ? counts.map((count) => (count > 0 ? share / count : 1)) : classWeight;
  return data.targets.map((label, row) => factors[label] * (data.weights?.[row] ?? 1));
}

/** The rank of the median of a number column, or of the commonest category. */
function typicalRank({ kind, ranks, distinctValues }: RankedColumn, rows: Int32Array): number {
  const rowCounts = new Int32Array(distinctValues.length + 1);
  for (const row of rows) rowCounts[ranks[row]]++;
  const present = rowCounts.subarray(0, distinctValues.length);
  if (kind === "category") return present.reduce((best, size, rank) => (size > present[best] ? rank : best), 0);
  let below = 0;
  const median = present.findIndex((size) => {
    below += size;
    return 2 * below >= rows.length - rowCounts[distinctValues.length];
  });
  return Math.max(median, 0);
}

export function preprocess(
  data: TrainingData,
  rows: Int32Array,
  params: Pick<TreeParams, "classWeight" | "missing">,
): PreprocessedData {
  const weighted = { ...data, weights: weightsFor(data, rows, params.classWeight) };
  if (params.missing === "learn") return weighted;
  const typical = data.columns.map((column) => typicalRank(column, rows));
  const columns = data.columns.map((column, feature) => {
    const missingRank = column.distinctValues.length;
    if (column.missingCount === 0 || missingRank === 0) return column;
    const ranks = column.ranks.map((rank) => (rank === missingRank ? typical[feature] : rank));
    return { ...column, ranks, missingCount: 0, order: undefined };
  });
  return { ...weighted, columns, imputedValues: typical.map((rank, feature) => columns[feature].distinctValues[rank]) };
}

/** Under `impute`, the test with missing values sent where the value that stands for them goes. */
export function routeMissingAsImputed({ imputedValues }: Pick<PreprocessedData, "imputedValues">, test: Test): Test {
  return imputedValues ? { ...test, missing: goesLeft(test, imputedValues[test.feature]) ? "left" : "right" } : test;
}

/** `rows` in the order that the criterion needs: by target for medians, and otherwise as they are. */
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
