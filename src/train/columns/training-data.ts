// The training data: every column ranked once, in shared memory, and the ways to read rows back from the ranks.

import type { Column, Dataset } from "../../data/dataset.ts";
import { EspalierError } from "../../error.ts";
import { goesLeft } from "../../model/evaluate.ts";
import type { RowBlock } from "../../model/flat.ts";
import type { Split } from "../../model/model.ts";
import { Ranker, type Ranking, sharedCopy } from "./rank.ts";
import { decimalMultiple, thresholdBetween } from "./rounding.ts";

// Beyond these limits, the products that splits are compared by could overflow.
const MAX_TARGET = 1e100;
const MAX_WEIGHT = 1e30;

const FILL_BATCH_ROWS = 256;

/** Where a column's thresholds may fall: on the multiples of a step, or on the listed cuts. */
export type ThresholdGrid = number | readonly number[];

/**
 * A category column's `distinctValues` are the codes that occur. With a `grid`, each value is first snapped up to it.
 */
export interface RankedColumn extends Ranking {
  readonly kind: "number" | "category";
  readonly grid?: ThresholdGrid;
}

/** A dataset ranked once for every fold, grid point and tree. */
export interface TrainingData {
  readonly rows: number;
  readonly columns: readonly RankedColumn[];
  /** 0 for regression. */
  readonly classes: number;
  /** Per row, the target value or the label's index. */
  readonly targets: Float64Array;
  readonly weights?: Float64Array;
}

/** The least grid point at or above `value`. No test `x <= point` can tell that grid point from `value`. */
export function snapUpToGrid(grid: ThresholdGrid, value: number): number {
  if (Number.isNaN(value)) return value;
  if (typeof grid !== "number") return grid.find((cut) => value <= cut) ?? Number.MAX_VALUE;
  const count = Math.round(value / grid);
  const nearest = decimalMultiple(grid, count);
  return value <= nearest ? nearest : decimalMultiple(grid, count + 1);
}

/** Checks the targets and weights, and ranks every column. `grids` is by column index. `ranked` has those already ranked. */
export function prepareData(
  dataset: Dataset,
  grids: ReadonlyMap<number, ThresholdGrid> = new Map(),
  ranked: ReadonlyMap<Float64Array, Ranking> = new Map(),
): TrainingData {
  const { rows, target, weights } = dataset;
  if (target.labels.length === 0 && target.values.some((value) => Math.abs(value) > MAX_TARGET)) {
    throw new EspalierError(`a target value is beyond the limit of ${MAX_TARGET}.`, {
      column: target.name,
      remedy: "Give it in a larger unit.",
    });
  }
  const maxWeight = weights?.reduce((max, weight) => Math.max(max, weight)) ?? 1;
  if (maxWeight > MAX_WEIGHT || maxWeight < 1 / MAX_WEIGHT) {
    throw new EspalierError(`the largest weight is ${maxWeight}, and must be within a factor of ${MAX_WEIGHT} of 1.`, {
      remedy: "Multiply all the weights by one number.",
    });
  }
  const ranker = new Ranker();
  const columns = dataset.columns.map(({ kind, values }, index): RankedColumn => {
    const grid = grids.get(index);
    const { ranks, distinctValues, missingCount, order } = grid
      ? ranker.rank(values.map((value) => snapUpToGrid(grid, value)))
      : (ranked.get(values) ?? ranker.rank(values));
    return { kind, ranks, distinctValues, missingCount, order, grid };
  });
  return {
    rows,
    columns,
    classes: target.labels.length,
    targets: sharedCopy(target.values),
    weights: weights && sharedCopy(weights),
  };
}

/** A row's value as a test takes it: a number, a category's code, or NaN for missing. */
export function valueAt({ ranks, distinctValues }: Ranking, row: number): number {
  const rank = ranks[row];
  return rank < distinctValues.length ? distinctValues[rank] : Number.NaN;
}

/** Writes one feature's values for `rows` into the first rows of a block. */
export function fillFeature({ cells, width }: RowBlock, feature: number, column: Ranking, rows: Int32Array): void {
  for (let at = 0; at < rows.length; at++) cells[at * width + feature] = valueAt(column, rows[at]);
}

/**
 * The values of some `features` for `rows`, in row-major order. Worker threads read a `shared` block without a copy.
 */
export function buildRowBlock(
  { columns }: TrainingData,
  rows: Int32Array,
  features: readonly number[],
  shared = false,
): RowBlock {
  const width = Math.max(columns.length, 1);
  const block = {
    cells: new Float64Array(new (shared ? SharedArrayBuffer : ArrayBuffer)(8 * rows.length * width)),
    width,
  };
  // Fill a few rows at a time. Otherwise each column would pass through the whole block's memory.
  for (let from = 0; from < rows.length; from += FILL_BATCH_ROWS) {
    const batch = { cells: block.cells.subarray(from * width), width };
    const batchRows = rows.subarray(from, from + FILL_BATCH_ROWS);
    for (const feature of features) fillFeature(batch, feature, columns[feature], batchRows);
  }
  return block;
}

/** A threshold that separates the ranks up to `low` from the ranks from `high` on. */
export function chooseThreshold({ distinctValues, grid }: RankedColumn, low: number, high: number): number {
  if (high === distinctValues.length) return Infinity;
  if (grid === undefined) return thresholdBetween(distinctValues[low], distinctValues[high]);
  if (typeof grid !== "number") return distinctValues[low];
  return decimalMultiple(
    grid,
    Math.floor(Math.round(distinctValues[low] / grid + distinctValues[high] / grid - 1) / 2),
  );
}

export function distinctAsFloats(distinctValues: Float64Array): boolean {
  let last = -Infinity;
  for (let rank = 0; rank < distinctValues.length; rank++) {
    const float = Math.fround(distinctValues[rank]);
    if (float === last) return false;
    last = float;
  }
  return last < Infinity;
}

/** The minimum and maximum of a number column, or null if it has no values. */
export function rangeOf({ kind, values }: Column, ranked?: RankedColumn): [number, number] | null {
  if (kind === "category") return null;
  const sorted =
    ranked && ranked.grid === undefined ? ranked.distinctValues : values.filter((value) => !Number.isNaN(value)).sort();
  if (sorted.length === 0) return null;
  return [sorted[0] + 0, sorted[sorted.length - 1] + 0];
}

export function allRows(count: number): Int32Array {
  const rows = new Int32Array(count);
  for (let row = 0; row < count; row++) rows[row] = row;
  return rows;
}

/** Writes the `isFirst` rows from the start of `partitioned`, and the others from its end. Returns the boundary. */
function partitionInto(rows: Int32Array, isFirst: (row: number) => boolean, partitioned: Int32Array): number {
  let count = 0;
  for (let at = 0, last = rows.length - 1; at <= last; at++) {
    const row = rows[at];
    partitioned[count] = partitioned[last - at + count] = row;
    count += Number(isFirst(row));
  }
  return count;
}

/** A stable partition: the rows for which `isFirst` holds, and the others. */
export function partitionRows(rows: Int32Array, isFirst: (row: number) => boolean): [Int32Array, Int32Array] {
  const partitioned = new Int32Array(rows.length);
  const count = partitionInto(rows, isFirst, partitioned);
  return [partitioned.subarray(0, count), partitioned.subarray(count).reverse()];
}

/** The index of the child that `row` goes to. */
export function childIndex(columns: readonly Ranking[], { test, left, right }: Split, row: number): number {
  return goesLeft(test, valueAt(columns[test.feature], row)) ? left : right;
}
