import type { Side, Test } from "../../model/model.ts";
import { type RankedColumn, thresholdOf } from "../columns/training-data.ts";
import type { Cut } from "./splitter.ts";

const HAS_GAPS = 1 << 30;

function markRow(
  sides: Uint8Array,
  row: number,
  rank: number,
  marked: number,
  low: number,
  stop: number,
  gap: number,
): number {
  const side = ((low - rank) & (rank - stop)) >>> 31;
  sides[row] = side;
  return (marked + side) | (Number(rank === gap) << 30);
}

/** By a category's rank, 1 if it is in the set in hand. All zero between calls. */
const inSet = new Uint8Array(1 << 16);

/** Marks the rows whose rank is not in the set, and gives their number. */
function markOutside(sides: Uint8Array, ranks: Int32Array, rows: Int32Array, start: number, end: number): number {
  let marked = 0;
  let at = start;
  for (; (end - at) & 3; at++) marked += sides[rows[at]] = inSet[ranks[rows[at]]] ^ 1;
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
    marked = (marked + sideA + sideB + sideC + sideD) | 0;
  }
  return marked;
}

/** Marks the rows whose rank is past `low` and short of `stop`. Gives their number, plus `HAS_GAPS` if any has `gap`. */
function markBetween(
  sides: Uint8Array,
  ranks: Int32Array,
  rows: Int32Array,
  start: number,
  end: number,
  low: number,
  stop: number,
  gap: number,
): number {
  let marked = 0;
  let at = start;
  for (; (end - at) & 3; at++) marked = markRow(sides, rows[at], ranks[rows[at]], marked, low, stop, gap);
  for (; at < end; at += 4) {
    const a = rows[at];
    const b = rows[at + 1];
    const c = rows[at + 2];
    const d = rows[at + 3];
    const rankB = ranks[b];
    const rankC = ranks[c];
    const rankD = ranks[d];
    marked = markRow(sides, a, ranks[a], marked, low, stop, gap);
    marked = markRow(sides, b, rankB, marked, low, stop, gap);
    marked = markRow(sides, c, rankC, marked, low, stop, gap);
    marked = markRow(sides, d, rankD, marked, low, stop, gap);
  }
  return marked;
}

function either(left: number, right: number, side: number): number {
  return (left + ((right - left) & -side)) | 0;
}

/** Moves a node's rows to its children: each list of rows keeps its order, with the left child's rows first. */
export class Partitioner {
  /** By row: 1 if the cut last marked sends it right. */
  private readonly sides: Uint8Array;
  /** The number of rows that the cut last marked sends right. */
  marked = 0;

  constructor(tableRows: number) {
    this.sides = new Uint8Array(tableRows);
  }

  /**
   * Marks the side of each of `rows[start..end)`, and gives the test that does the same to readings.
   * What the node never saw follows most of its rows, unless the cut is one link of a `chain` of categories.
   */
  mark(column: RankedColumn, cut: Cut, rows: Int32Array, start: number, end: number, chain = false): Test {
    return cut.sets
      ? this.markSet(column, cut.feature, cut.sets, rows, start, end, chain)
      : this.markNumbers(column, cut, rows, start, end);
  }

  private markNumbers(column: RankedColumn, cut: Cut, rows: Int32Array, start: number, end: number): Test {
    const { sides } = this;
    const { ranks, levels } = column;
    const { feature, low, high } = cut;
    const gap = levels.length;
    const marked = markBetween(sides, ranks, rows, start, end, low, cut.missingLeft ? gap : gap + 1, gap);
    this.marked = marked & (HAS_GAPS - 1);
    const missing: Side = (marked & HAS_GAPS ? cut.missingLeft : 2 * marked < end - start) ? "left" : "right";
    return { kind: "number", feature, threshold: thresholdOf(column, low, high), missing };
  }

  /** The smaller side goes left, so that a test lists only categories that its node saw. */
  private markSet(
    column: RankedColumn,
    feature: number,
    [first, second]: NonNullable<Cut["sets"]>,
    rows: Int32Array,
    start: number,
    end: number,
    chain: boolean,
  ): Test {
    const { ranks, levels } = column;
    const markWith = (set: readonly number[]): readonly number[] => {
      for (const rank of set) inSet[rank] = 1;
      this.marked = markOutside(this.sides, ranks, rows, start, end);
      for (const rank of set) inSet[rank] = 0;
      return set;
    };
    markWith(first);
    const left = chain || 2 * this.marked >= end - start ? first : markWith(second);
    const categories: number[] = [];
    for (const rank of left) if (rank < levels.length) categories.push(levels[rank]);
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
   * Copies `lists[start..end)` in their order: the rows marked left to the places from `toLeft`, and the others to those
   * from `toRight`. Gives where the others end. Each row's place is worked out, so there is no branch to mispredict.
   */
  separate(lists: Int32Array, start: number, end: number, toLeft: number, toRight: number): number {
    const { sides } = this;
    let left = toLeft;
    let right = toRight;
    let at = start;
    for (; (end - at) & 3; at++) {
      const row = lists[at];
      const side = sides[row];
      lists[either(left, right, side)] = row;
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
      lists[either(left, right, sideA)] = a;
      lists[either((left + 1 - sideA) | 0, (right + sideA) | 0, sideB)] = b;
      left = (left + 2 - sideA - sideB) | 0;
      right = (right + sideA + sideB) | 0;
      lists[either(left, right, sideC)] = c;
      lists[either((left + 1 - sideC) | 0, (right + sideC) | 0, sideD)] = d;
      left = (left + 2 - sideC - sideD) | 0;
      right = (right + sideC + sideD) | 0;
    }
    return right;
  }
}
