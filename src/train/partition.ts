import type { Side, Test } from "../model/model.ts";
import { type RankedColumn, thresholdOf } from "./columns.ts";
import type { Cut } from "./splitter.ts";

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
    const turn = cut.missingLeft ? 1 : 0;
    let right = 0;
    let gaps = 0;
    for (let at = start; at < end; at++) {
      const rank = ranks[rows[at]];
      const isGap = Number(rank === gap);
      const side = ((low - rank) >>> 31) ^ (isGap & turn);
      sides[rows[at]] = side;
      right += side;
      gaps |= isGap;
    }
    const missing: Side = (gaps ? cut.missingLeft : 2 * right < end - start) ? "left" : "right";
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
    let left = start;
    let right = 0;
    // Each row is written to both sides and counted on one, so there is no branch to mispredict.
    for (let at = start; at < end; at++) {
      const row = rows[at];
      const side = sides[row];
      rows[left] = row;
      spare[right] = row;
      left = (left + 1 - side) | 0;
      right = (right + side) | 0;
    }
    if (right > 200) rows.set(spare.subarray(0, right), left);
    else for (let at = 0; at < right; at++) rows[left + at] = spare[at];
    return left;
  }
}
