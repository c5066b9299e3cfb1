// Restricts any criterion's scan to the splits whose two means are in a feature's direction.

import type { Criterion, NodeStats, SortedColumn } from "../criteria/criterion.ts";

export class DirectedScanner {
  private readonly criterion: Criterion;
  private merged: Int32Array = new Int32Array(0);

  constructor(criterion: Criterion) {
    this.criterion = criterion;
  }

  /** The sum of weight times (target less `mean`) over the items at `from..to`. */
  private sumExcess({ items, pairs }: SortedColumn, from: number, to: number, mean: number): number {
    const holdsClasses = this.criterion.origin === undefined;
    let excess = 0;
    for (let at = from; at < to; at++) {
      const weight = pairs[2 * items[at]];
      excess += (holdsClasses ? weight : 1) * pairs[2 * items[at] + 1] - weight * mean;
    }
    return excess;
  }

  private meanOf(sorted: SortedColumn, { counts, mean, weight }: NodeStats): number {
    if (counts) return counts[1] / weight;
    if (mean === undefined) return this.sumExcess(sorted, sorted.start, sorted.end, 0) / weight;
    return mean - (this.criterion.origin ?? 0);
  }

  /**
   * As `Criterion.scan`, where the later items' mean must be higher if `direction` is 1, and lower if it is -1. A split
   * that parts the items of `missingRank` from the others may go either way.
   */
  scan(
    sorted: SortedColumn,
    first: number,
    last: number,
    minGain: number,
    node: NodeStats,
    direction: number,
    missingRank: number,
  ): number {
    const { items, start, end, ranks, pairs } = sorted;
    const best = this.criterion.scan(sorted, first, last, minGain);
    if (best < 0 || ranks[items[best + 1]] === missingRank) return best;
    const mean = this.meanOf(sorted, node);
    if (direction * this.sumExcess(sorted, start, best + 1, mean) <= 0) return best;
    // A split falls only between different ranks, so scan again with the ranks merged across each forbidden split.
    if (this.merged.length < ranks.length) this.merged = new Int32Array(ranks.length);
    const { merged } = this;
    for (let at = start, rank = 0, excess = 0; at <= last; at++) {
      merged[items[at]] = rank;
      if (at === last) break;
      excess += this.sumExcess(sorted, at, at + 1, mean);
      const next = ranks[items[at + 1]];
      if (next !== ranks[items[at]] && (direction * excess <= 0 || next === missingRank)) rank++;
    }
    return this.criterion.scan({ items, start, end, ranks: merged, pairs }, first, last, minGain);
  }
}
