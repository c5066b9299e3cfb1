import type { Side, Test } from "../model/model.ts";
import { type RankedColumn, thresholdOf } from "./columns.ts";
import type { Cut } from "./splitter.ts";

const HAS_GAPS = 1 << 30;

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
  for (let at = start; at < end; at++) {
    const row = rows[at];
    const rank = ranks[row];
    const side = ((low - rank) & (rank - stop)) >>> 31;
    sides[row] = side;
    marked = (marked + side) | (Number(rank === gap) << 30);
  }
  return marked;
}

/**
 * Packs the left rows down in place and the right ones into `spare`, and gives the number of those.
 * Each row is written to both sides and counted on one, so there is no branch to mispredict.
 */
function separate(rows: Int32Array, start: number, end: number, sides: Uint8Array, spare: Int32Array): number {
  let right = 0;
  let at = start;
  for (; (end - at) & 3; at++) {
    const row = rows[at];
    rows[at - right] = spare[right] = row;
    right = (right + sides[row]) | 0;
  }
  for (; at < end; at += 4) {
    const a = rows[at];
    const b = rows[at + 1];
    const c = rows[at + 2];
    const d = rows[at + 3];
    const afterA = (right + sides[a]) | 0;
    const afterB = (afterA + sides[b]) | 0;
    const afterC = (afterB + sides[c]) | 0;
    rows[at - right] = spare[right] = a;
    rows[at + 1 - afterA] = spare[afterA] = b;
    rows[at + 2 - afterB] = spare[afterB] = c;
    rows[at + 3 - afterC] = spare[afterC] = d;
    right = (afterC + sides[d]) | 0;
  }
  return right;
}

/** Moves a node's rows to its children: each list of rows keeps its order, with the left child's rows first. */
export class Partitioner {
  /** By row: 1 if the cut last marked sends it right. */
  private readonly sides: Uint8Array;
  private readonly rankSides: Uint8Array;
  private readonly spare: Int32Array;

  constructor(tableRows: number, capacity: number) {
    this.sides = new Uint8Array(tableRows);
    this.rankSides = new Uint8Array(tableRows + 1);
    this.spare = new Int32Array(capacity);
  }

  /**
   * Marks the side of each of `rows[start..end)`, and gives the test that does the same to readings.
   * What the node never saw follows most of its rows, unless the cut is one link of a `chain` of categories.
   */
  mark(column: RankedColumn, cut: Cut, rows: Int32Array, start: number, end: number, chain = false): Test {
    return cut.set
      ? this.markSet(column, cut.feature, cut.set, rows, start, end, chain)
      : this.markNumbers(column, cut, rows, start, end);
  }

  private markNumbers(column: RankedColumn, cut: Cut, rows: Int32Array, start: number, end: number): Test {
    const { sides } = this;
    const { ranks, levels } = column;
    const { feature, low, high } = cut;
    const gap = levels.length;
    const marked = markBetween(sides, ranks, rows, start, end, low, cut.missingLeft ? gap : gap + 1, gap);
    const missing: Side = (marked & HAS_GAPS ? cut.missingLeft : 2 * marked < end - start) ? "left" : "right";
    return { kind: "number", feature, threshold: thresholdOf(column, low, high), missing };
  }

  /** The smaller side goes left, so that a test lists only categories that its node saw. */
  private markSet(
    column: RankedColumn,
    feature: number,
    set: readonly number[],
    rows: Int32Array,
    start: number,
    end: number,
    chain: boolean,
  ): Test {
    const { sides, rankSides } = this;
    const { ranks, levels } = column;
    for (const rank of set) rankSides[rank] = 1;
    let inSet = 0;
    for (let at = start; at < end; at++) inSet += sides[rows[at]] = rankSides[ranks[rows[at]]];
    let left = set;
    if (chain || 2 * inSet <= end - start) {
      for (let at = start; at < end; at++) sides[rows[at]] ^= 1;
    } else {
      const others: number[] = [];
      for (let at = start; at < end; at++) {
        const rank = ranks[rows[at]];
        if (rankSides[rank] === 0) others.push(rank);
        rankSides[rank] = 1;
      }
      for (const rank of others) rankSides[rank] = 0;
      left = others;
    }
    for (const rank of set) rankSides[rank] = 0;
    const categories = left.filter((rank) => rank < levels.length).map((rank) => levels[rank]);
    categories.sort((a, b) => a - b);
    return {
      kind: "category",
      feature,
      categories,
      missing: categories.length < left.length ? "left" : "right",
      unseen: "right",
    };
  }

  /** Partitions `rows[start..end)` as marked, and gives the place where the right child starts. */
  divide(rows: Int32Array, start: number, end: number): number {
    const { sides, spare } = this;
    const right = separate(rows, start, end, sides, spare);
    const left = end - right;
    if (right > 40) rows.set(spare.subarray(0, right), left);
    else for (let moved = 0; moved < right; moved++) rows[left + moved] = spare[moved];
    return left;
  }
}
