import type { RankedColumn } from "./training-data.ts";

/** A bin fits a byte, and the last is left for missing values. */
export const BINS = 256;

/** A column's ranks in a few runs, as some rows fill them. */
export interface Bins {
  /** Per bin of present values, its first rank and its last. A category's bin has one rank. */
  readonly firsts: readonly number[];
  readonly lasts: readonly number[];
  /** The bin that the categories past the commonest share, or -1. */
  readonly pooled: number;
  /** By rank. That of missing values, and any that the rows lack, have the bin after the last. */
  readonly binOf: Uint8Array;
}

function countRanks({ ranks, levels }: RankedColumn, rows: Int32Array): Int32Array {
  const sizes = new Int32Array(levels.length + 1);
  for (let at = 0; at < rows.length; at++) sizes[ranks[rows[at]]]++;
  return sizes;
}

function filledRanks(sizes: Int32Array): number[] {
  const ranks: number[] = [];
  for (let rank = 0; rank < sizes.length - 1; rank++) if (sizes[rank] > 0) ranks.push(rank);
  return ranks;
}

/** Per bin, its last place in `ranks`. Each takes an equal share of the rows left, so one common value takes only one. */
function cutEvenly(sizes: Int32Array, ranks: readonly number[], rows: number, most: number): number[] {
  const ends: number[] = [];
  for (let at = 0, left = rows; at < ranks.length; ) {
    const spare = most - ends.length;
    let filled = 0;
    do filled += sizes[ranks[at++]];
    while (ranks.length - at >= spare && (filled + sizes[ranks[at]] / 2) * spare < left);
    ends.push(at - 1);
    left -= filled;
  }
  return ends;
}

function assign(binOf: Uint8Array, ranks: readonly number[], ends: readonly number[]): Uint8Array {
  for (let at = 0, bin = 0; at < ranks.length; at++) {
    binOf[ranks[at]] = bin;
    if (at === ends[bin] && bin < ends.length - 1) bin++;
  }
  return binOf;
}

/** Numbers go in at most `most` bins. The commonest categories have a bin each, and any others share the last. */
export function binsOf(column: RankedColumn, rows: Int32Array, most = BINS - 1): Bins {
  const sizes = countRanks(column, rows);
  const ranks = filledRanks(sizes);
  const numbers = column.kind === "number";
  if (!numbers) ranks.sort((a, b) => sizes[b] - sizes[a]);
  const ends = numbers
    ? cutEvenly(sizes, ranks, rows.length - sizes[sizes.length - 1], most)
    : [...ranks.slice(0, BINS - 1).keys()];
  return {
    firsts: ends.map((_, bin) => ranks[bin === 0 ? 0 : ends[bin - 1] + 1]),
    lasts: ends.map((end) => ranks[end]),
    pooled: !numbers && ranks.length > ends.length ? ends.length - 1 : -1,
    binOf: assign(new Uint8Array(sizes.length).fill(ends.length), ranks, ends),
  };
}
