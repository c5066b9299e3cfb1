import type { Column, Dataset } from "../../data/dataset.ts";
import { EspalierError } from "../../error.ts";
import { goesLeft } from "../../model/evaluate.ts";
import type { RowBlock } from "../../model/flat.ts";
import type { Feature, Split } from "../../model/model.ts";
import { Ranker, type Ranking, sharedCopy } from "./rank.ts";
import { multipleOf, thresholdBetween } from "./rounding.ts";

// The products that splits are compared by could overflow beyond these.
const LARGEST_TARGET = 1e100;
const LARGEST_WEIGHT = 1e30;

const FILLED_TOGETHER = 256;

/** Where a column's thresholds may fall: on the multiples of a step, or on the listed cuts. */
export type ThresholdGrid = number | readonly number[];

/** For a category column the levels are the codes that occur. With `marks`, each value stands at the mark above it. */
export interface RankedColumn extends Ranking {
  readonly kind: "number" | "category";
  readonly marks?: ThresholdGrid;
}

/** A dataset sorted once, in shared memory, for every fold, grid point and tree to use. */
export interface TrainingData {
  readonly rows: number;
  readonly columns: readonly RankedColumn[];
  /** 0 for regression. */
  readonly classes: number;
  /** Per row, the value or the label's index. */
  readonly targets: Float64Array;
  readonly weights?: Float64Array;
}

/** The least mark at or above `value`, so that `x <= mark` cannot tell the two apart. */
export function markAbove(marks: ThresholdGrid, value: number): number {
  if (Number.isNaN(value)) return value;
  if (typeof marks !== "number") return marks.find((cut) => value <= cut) ?? Number.MAX_VALUE;
  const count = Math.round(value / marks);
  const nearest = multipleOf(marks, count);
  return value <= nearest ? nearest : multipleOf(marks, count + 1);
}

/** `marks` is by column index. */
export function prepareData(dataset: Dataset, marks: ReadonlyMap<number, ThresholdGrid> = new Map()): TrainingData {
  const { rows, target, weights } = dataset;
  if (target.labels.length === 0 && target.values.some((value) => Math.abs(value) > LARGEST_TARGET)) {
    throw new EspalierError(`a value is beyond the limit of ${LARGEST_TARGET}.`, {
      column: target.name,
      remedy: "Give it in a larger unit.",
    });
  }
  const heaviest = weights?.reduce((most, weight) => Math.max(most, weight)) ?? 1;
  if (heaviest > LARGEST_WEIGHT || heaviest < 1 / LARGEST_WEIGHT) {
    throw new EspalierError(
      `the largest weight is ${heaviest}, and must be within a factor of ${LARGEST_WEIGHT} of 1.`,
      { remedy: "Multiply all the weights by one number." },
    );
  }
  const ranker = new Ranker();
  const columns = dataset.columns.map(({ kind, values }, index): RankedColumn => {
    const allowed = marks.get(index);
    const { ranks, levels, gaps, order } = ranker.rank(
      allowed ? values.map((value) => markAbove(allowed, value)) : values,
    );
    return { kind, ranks, levels, gaps, order, marks: allowed };
  });
  return {
    rows,
    columns,
    classes: target.labels.length,
    targets: sharedCopy(target.values),
    weights: weights && sharedCopy(weights),
  };
}

/** A row's reading, as tests take it: its value or its category's code, or NaN. */
export function readingOf({ ranks, levels }: Ranking, row: number): number {
  const rank = ranks[row];
  return rank < levels.length ? levels[rank] : Number.NaN;
}

/** Writes the readings that `rows` have in one column into the first rows of a block. */
export function fillReadings({ cells, width }: RowBlock, feature: number, column: Ranking, rows: Int32Array): void {
  for (let at = 0; at < rows.length; at++) cells[at * width + feature] = readingOf(column, rows[at]);
}

/** The readings that `rows` have of some `features`. Worker threads read `shared` ones without a copy. */
export function readingsOf(
  { columns }: TrainingData,
  rows: Int32Array,
  features: readonly number[],
  shared = false,
): RowBlock {
  const width = Math.max(columns.length, 1);
  const readings = {
    cells: new Float64Array(new (shared ? SharedArrayBuffer : ArrayBuffer)(8 * rows.length * width)),
    width,
  };
  // A few rows at a time, or each column would pass through all of the memory.
  for (let from = 0; from < rows.length; from += FILLED_TOGETHER) {
    const block = { cells: readings.cells.subarray(from * width), width };
    const own = rows.subarray(from, from + FILLED_TOGETHER);
    for (const feature of features) fillReadings(block, feature, columns[feature], own);
  }
  return readings;
}

/** The threshold that parts the ranks up to `low` from those from `high` on. */
export function thresholdOf({ levels, marks }: RankedColumn, low: number, high: number): number {
  if (high === levels.length) return Infinity;
  if (marks === undefined) return thresholdBetween(levels[low], levels[high]);
  if (typeof marks !== "number") return levels[low];
  return multipleOf(marks, Math.floor(Math.round(levels[low] / marks + levels[high] / marks - 1) / 2));
}

function floatsTellApart(levels: Float64Array): boolean {
  let last = -Infinity;
  for (let level = 0; level < levels.length; level++) {
    const float = Math.fround(levels[level]);
    if (float === last) return false;
    last = float;
  }
  return last < Infinity;
}

export function featureOf(column: Column, { levels, marks }: RankedColumn): Feature {
  const { name } = column;
  if (column.kind === "category") return { kind: "category", name, categories: column.categories };
  const values = Array.isArray(marks) ? Float64Array.from(marks) : levels;
  return { kind: "number", name, precision: floatsTellApart(values) ? "f32" : "f64" };
}

/** The least and greatest value of a number column that has any. */
export function rangeOf({ values }: Column, { kind, levels, marks }: RankedColumn): [number, number] | null {
  if (kind === "category" || levels.length === 0) return null;
  const sorted = marks === undefined ? levels : values.filter((value) => !Number.isNaN(value)).sort();
  return [sorted[0] + 0, sorted[sorted.length - 1] + 0];
}

export function allRows(count: number): Int32Array {
  const rows = new Int32Array(count);
  for (let row = 0; row < count; row++) rows[row] = row;
  return rows;
}

/** Lists the rows that are `first` from the start of `parted`, and the others from its end. Gives where they meet. */
function setApart(rows: Int32Array, first: (row: number) => boolean, parted: Int32Array): number {
  let count = 0;
  for (let at = 0, last = rows.length - 1; at <= last; at++) {
    const row = rows[at];
    parted[count] = parted[last - at + count] = row;
    count += Number(first(row));
  }
  return count;
}

/** The rows that are `first`, and the others, each in their order. */
export function partRows(rows: Int32Array, first: (row: number) => boolean): [Int32Array, Int32Array] {
  const parted = new Int32Array(rows.length);
  const count = setApart(rows, first, parted);
  return [parted.subarray(0, count), parted.subarray(count).reverse()];
}

/** The index of the child that `row` goes to. */
export function childOf(columns: readonly Ranking[], { test, left, right }: Split, row: number): number {
  return goesLeft(test, readingOf(columns[test.feature], row)) ? left : right;
}
