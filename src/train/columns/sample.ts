// What a tree is grown from: the training data as one set of rows sees it. Nothing here looks at any other row.

import { gather } from "../../metrics/outcomes.ts";
import { goesLeft } from "../../model/evaluate.ts";
import type { Test } from "../../model/model.ts";
import { countClasses, sumOf } from "../criteria/criterion.ts";
import type { TreeParams } from "../tree/params.ts";
import { Sorter } from "./radix-sort.ts";
import { Ranker } from "./rank.ts";
import type { RankedColumn, TrainingData } from "./training-data.ts";

/** Class weights are folded into `weights`, and imputed values into `columns`. */
export interface Sample extends TrainingData {
  /** Under `impute`, the reading that stands for a missing one in each column. */
  readonly fills?: readonly number[];
}

function weightsFor(
  data: TrainingData,
  rows: Int32Array,
  classWeight: TreeParams["classWeight"],
): Float64Array | undefined {
  if (!classWeight) return data.weights;
  const counts = countClasses(data, rows, 0, rows.length);
  const share = sumOf(counts) / counts.filter((count) => count > 0).length;
  const factors = classWeight === "balanced" ? counts.map((count) => (count > 0 ? share / count : 1)) : classWeight;
  return data.targets.map((label, row) => factors[label] * (data.weights?.[row] ?? 1));
}

/** The rank of the median of a number column, or of the commonest category. */
function typicalRank({ kind, ranks, levels }: RankedColumn, rows: Int32Array): number {
  const sizes = new Int32Array(levels.length + 1);
  for (const row of rows) sizes[ranks[row]]++;
  const present = sizes.subarray(0, levels.length);
  if (kind === "category") return present.reduce((best, size, rank) => (size > present[best] ? rank : best), 0);
  let below = 0;
  const median = present.findIndex((size) => {
    below += size;
    return 2 * below >= rows.length - sizes[levels.length];
  });
  return Math.max(median, 0);
}

export function sampleOf(
  data: TrainingData,
  rows: Int32Array,
  growth: Pick<TreeParams, "classWeight" | "missing">,
): Sample {
  const weighted = { ...data, weights: weightsFor(data, rows, growth.classWeight) };
  if (growth.missing === "learn") return weighted;
  const typical = data.columns.map((column) => typicalRank(column, rows));
  const columns = data.columns.map((column, feature) => {
    const gap = column.levels.length;
    if (column.gaps === 0 || gap === 0) return column;
    const ranks = column.ranks.map((rank) => (rank === gap ? typical[feature] : rank));
    return { ...column, ranks, gaps: 0, order: undefined };
  });
  return { ...weighted, columns, fills: typical.map((rank, feature) => columns[feature].levels[rank]) };
}

/** Under `impute`, the test with missing values sent where the value that stands for them goes. */
export function withFill({ fills }: Pick<Sample, "fills">, test: Test): Test {
  return fills ? { ...test, missing: goesLeft(test, fills[test.feature]) ? "left" : "right" } : test;
}

/** `rows` in the order that the criterion needs: by target for medians, and otherwise as they are. */
export function orderedRows(
  data: TrainingData,
  rows: Int32Array,
  { criterion }: Pick<TreeParams, "criterion">,
): Int32Array {
  if (criterion !== "mae") return rows;
  const { ranks } = new Ranker().rank(gather(data.targets, rows));
  const places = rows.map((_, at) => at);
  return new Sorter(rows.length).sortRows(places, 0, rows.length, ranks).map((at) => rows[at]);
}
