// Packed bins: the bin indices of four columns in one 32-bit word, so that one read of a row updates four histograms.

import { type BinMapping, findBins, MAX_BINS } from "./bins.ts";
import type { RankedColumn } from "./training-data.ts";

/** The columns in a word. A column's lane is its byte of the word. */
export const LANES = 4;
export const MISSING_BIN = MAX_BINS - 1;

/** A column binned on the training rows. */
export interface BinnedColumn extends Omit<BinMapping, "rankToBin"> {
  readonly feature: number;
  readonly column: RankedColumn;
  /** One word per training row. This column's bin is the byte at `lane`. */
  readonly words: Int32Array;
  readonly lane: number;
}

/** Writes one column's bins for `rows` into the byte `lane` of `words`. That byte must be zero. */
export function packLane(
  words: Int32Array,
  lane: number,
  rankToBin: Uint8Array,
  ranks: Int32Array,
  rows: Int32Array,
): void {
  for (let at = 0; at < rows.length; at++) words[at] |= rankToBin[ranks[rows[at]]] << (8 * lane);
}

/** Bins and packs the `features` that vary over `rows`, in order. */
export function binColumns(
  columns: readonly RankedColumn[],
  features: readonly number[],
  rows: Int32Array,
): BinnedColumn[] {
  const binned: BinnedColumn[] = [];
  for (const feature of features) {
    const column = columns[feature];
    const { ranks, distinctValues } = column;
    if (rows.every((row) => ranks[row] === ranks[rows[0]])) continue;
    const { firstRanks, lastRanks, overflowBin, rankToBin } = findBins(column, rows);
    const lane = binned.length % LANES;
    const words = lane === 0 ? new Int32Array(rows.length) : binned[binned.length - 1].words;
    rankToBin[distinctValues.length] = MISSING_BIN;
    packLane(words, lane, rankToBin, ranks, rows);
    binned.push({ feature, column, firstRanks, lastRanks, overflowBin, words, lane });
  }
  return binned;
}
