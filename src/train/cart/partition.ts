// Applies a split to a node's rows: marks each row's side, then partitions lists of rows stably and without branches.

import type { Side, Test } from "../../model/model.ts";
import { chooseThreshold, type RankedColumn } from "../columns/training-data.ts";
import type { SplitRecord } from "./splitter.ts";

/** A packed count is a number of rows, with this flag set if any row's value is missing. */
const HAS_MISSING_BIT = 30;
const HAS_MISSING = 1 << HAS_MISSING_BIT;

function markRow(
  sides: Uint8Array,
  row: number,
  rank: number,
  packedCount: number,
  low: number,
  stop: number,
  missingRank: number,
): number {
  const side = ((low - rank) & (rank - stop)) >>> 31;
  sides[row] = side;
  return (packedCount + side) | (Number(rank === missingRank) << HAS_MISSING_BIT);
}

/** By a category's rank, 1 if the category is in the current set. All zero between calls. */
const inSet = new Uint8Array(1 << 16);

/** Marks as right the rows whose rank is not in the set, and returns their number. */
function markOutside(sides: Uint8Array, ranks: Int32Array, rows: Int32Array, start: number, end: number): number {
  let rightCount = 0;
  let at = start;
  for (; (end - at) & 3; at++) rightCount += sides[rows[at]] = inSet[ranks[rows[at]]] ^ 1;
  for (; at < end; at += 4) {
    const a = rows[at];
    const b = rows[at + 1];
    const c = rows[at + 2];
    const d = rows[at + 3];
    const sideA = inSet[ranks[a]] ^ 1;
    const sideB = inSet[ranks[b]] ^ 1;
    const sideC = inSet[ranks[c]] ^ 1;
    const sideD = inSet[ranks[d]] ^ 1;
    sides[a] = sideA;
    sides[b] = sideB;
    sides[c] = sideC;
    sides[d] = sideD;
    rightCount = (rightCount + sideA + sideB + sideC + sideD) | 0;
  }
  return rightCount;
}

/** Marks as right the rows whose rank is above `low` and below `stop`, and returns their packed count. */
function markBetween(
  sides: Uint8Array,
  ranks: Int32Array,
  rows: Int32Array,
  start: number,
  end: number,
  low: number,
  stop: number,
  missingRank: number,
): number {
  let packedCount = 0;
  let at = start;
  for (; (end - at) & 3; at++)
    packedCount = markRow(sides, rows[at], ranks[rows[at]], packedCount, low, stop, missingRank);
  for (; at < end; at += 4) {
    const a = rows[at];
    const b = rows[at + 1];
    const c = rows[at + 2];
    const d = rows[at + 3];
    const rankB = ranks[b];
    const rankC = ranks[c];
    const rankD = ranks[d];
    packedCount = markRow(sides, a, ranks[a], packedCount, low, stop, missingRank);
    packedCount = markRow(sides, b, rankB, packedCount, low, stop, missingRank);
    packedCount = markRow(sides, c, rankC, packedCount, low, stop, missingRank);
    packedCount = markRow(sides, d, rankD, packedCount, low, stop, missingRank);
  }
  return packedCount;
}

/** `left` if `side` is 0, and `right` if `side` is 1. */
function select(left: number, right: number, side: number): number {
  return (left + ((right - left) & -side)) | 0;
}

/** Moves a node's rows to its children. Each list of rows keeps its order, with the left child's rows first. */
export class Partitioner {
  /** By row, 1 if the last marked split sends the row right. */
  private readonly sides: Uint8Array;
  /** The number of rows that the last marked split sends right. */
  rightCount = 0;

  constructor(tableRows: number) {
    this.sides = new Uint8Array(tableRows);
  }

  /**
   * Marks the side of each of `rows[start..end)`, and returns the equivalent test on values. A missing value or
   * category that the node never saw follows the majority of the rows, unless the split is part of a `multiway` chain.
   */
  markSides(
    column: RankedColumn,
    split: SplitRecord,
    rows: Int32Array,
    start: number,
    end: number,
    multiway = false,
  ): Test {
    return split.sets
      ? this.markSet(column, split.feature, split.sets, rows, start, end, multiway)
      : this.markNumbers(column, split, rows, start, end);
  }

  private markNumbers(column: RankedColumn, split: SplitRecord, rows: Int32Array, start: number, end: number): Test {
    const { sides } = this;
    const { ranks, distinctValues } = column;
    const { feature, low, high } = split;
    const missingRank = distinctValues.length;
    const stop = split.missingLeft ? missingRank : missingRank + 1;
    const packedCount = markBetween(sides, ranks, rows, start, end, low, stop, missingRank);
    this.rightCount = packedCount & (HAS_MISSING - 1);
    const missingLeft = packedCount & HAS_MISSING ? split.missingLeft : 2 * packedCount < end - start;
    const missing: Side = missingLeft ? "left" : "right";
    return { kind: "number", feature, threshold: chooseThreshold(column, low, high), missing };
  }

  /** The smaller side goes left, so that a test lists only categories that its node saw. */
  private markSet(
    column: RankedColumn,
    feature: number,
    [first, second]: NonNullable<SplitRecord["sets"]>,
    rows: Int32Array,
    start: number,
    end: number,
    multiway: boolean,
  ): Test {
    const { ranks, distinctValues } = column;
    const markLeftSet = (set: readonly number[]): readonly number[] => {
      for (const rank of set) inSet[rank] = 1;
      this.rightCount = markOutside(this.sides, ranks, rows, start, end);
      for (const rank of set) inSet[rank] = 0;
      return set;
    };
    markLeftSet(first);
    const left = multiway || 2 * this.rightCount >= end - start ? first : markLeftSet(second);
    const categories: number[] = [];
    for (const rank of left) if (rank < distinctValues.length) categories.push(distinctValues[rank]);
    if (categories.length > 1) categories.sort((a, b) => a - b);
    return {
      kind: "category",
      feature,
      categories,
      missing: categories.length < left.length ? "left" : "right",
      unseen: "right",
    };
  }

  /**
   * Copies `lists[start..end)` in order: rows marked left to the positions from `toLeft`, and the others to the
   * positions from `toRight`. Returns the end of the right rows. Each position is computed, so there is no branch to
   * mispredict.
   */
  partition(lists: Int32Array, start: number, end: number, toLeft: number, toRight: number): number {
    const { sides } = this;
    let left = toLeft;
    let right = toRight;
    let at = start;
    for (; (end - at) & 3; at++) {
      const row = lists[at];
      const side = sides[row];
      lists[select(left, right, side)] = row;
      left = (left + 1 - side) | 0;
      right = (right + side) | 0;
    }
    for (; at < end; at += 4) {
      const a = lists[at];
      const b = lists[(at + 1) | 0];
      const c = lists[(at + 2) | 0];
      const d = lists[(at + 3) | 0];
      const sideA = sides[a];
      const sideB = sides[b];
      const sideC = sides[c];
      const sideD = sides[d];
      lists[select(left, right, sideA)] = a;
      lists[select((left + 1 - sideA) | 0, (right + sideA) | 0, sideB)] = b;
      left = (left + 2 - sideA - sideB) | 0;
      right = (right + sideA + sideB) | 0;
      lists[select(left, right, sideC)] = c;
      lists[select((left + 1 - sideC) | 0, (right + sideC) | 0, sideD)] = d;
      left = (left + 2 - sideC - sideD) | 0;
      right = (right + sideC + sideD) | 0;
    }
    return right;
  }
}
