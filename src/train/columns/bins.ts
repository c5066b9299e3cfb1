// Quantile binning: groups a column's ranks into at most 255 histogram bins of about equal numbers of rows.

import type { RankedColumn } from "./training-data.ts";

/** A bin's index fits a byte. The last bin is reserved for missing values. */
export const MAX_BINS = 256;

/** The bins of one column, fitted to a set of rows. */
export interface BinMapping {
  /** Per bin of non-missing values, the first and last rank in the bin. A category's bin has one rank. */
  readonly firstRanks: readonly number[];
  readonly lastRanks: readonly number[];
  /** The bin that the rarest categories share when there are too many for a bin each, or -1. */
  readonly overflowBin: number;
  /** The missing rank, and any rank that the rows lack, map to the bin after the last. */
  readonly rankToBin: Uint8Array;
}

/** Per rank, the missing rank included, the number of `rows` that have the rank. */
export function countRanks({ ranks, distinctValues }: RankedColumn, rows: Int32Array): Int32Array {
  const rowCounts = new Int32Array(distinctValues.length + 1);
  for (let at = 0; at < rows.length; at++) rowCounts[ranks[rows[at]]]++;
  return rowCounts;
}

function writeOccupiedRanks(rowCounts: Int32Array, ranks: Int32Array): number {
  let size = 0;
  for (let rank = 0; rank < ranks.length; rank++) if (rowCounts[rank] > 0) ranks[size++] = rank;
  return size;
}

function listOccupiedRanks(rowCounts: Int32Array): Int32Array {
  const ranks = new Int32Array(rowCounts.length - 1);
  return ranks.subarray(0, writeOccupiedRanks(rowCounts, ranks));
}

/**
 * Per bin, the position in `ranks` of the bin's last rank. Each bin takes an equal share of the rows that remain, so a
 * very common value uses up only one bin.
 */
function findQuantileEnds(rowCounts: Int32Array, ranks: Int32Array, rows: number, maxBins: number): number[] {
  const ends: number[] = [];
  for (let at = 0, rowsLeft = rows; at < ranks.length; ) {
    const binsLeft = maxBins - ends.length;
    let binRows = 0;
    do binRows += rowCounts[ranks[at++]];
    while (ranks.length - at >= binsLeft && (binRows + rowCounts[ranks[at]] / 2) * binsLeft < rowsLeft);
    ends.push(at - 1);
    rowsLeft -= binRows;
  }
  return ends;
}

function assignBins(rankToBin: Uint8Array, ranks: Int32Array, ends: readonly number[]): Uint8Array {
  for (let at = 0, bin = 0; at < ranks.length; at++) {
    rankToBin[ranks[at]] = bin;
    if (at === ends[bin] && bin < ends.length - 1) bin++;
  }
  return rankToBin;
}

/**
 * Numbers go in at most `maxBins` quantile bins. The commonest categories have a bin each, and the rest share the last.
 */
export function findBins(column: RankedColumn, rows: Int32Array, maxBins = MAX_BINS - 1): BinMapping {
  const rowCounts = countRanks(column, rows);
  const ranks = listOccupiedRanks(rowCounts);
  const isNumeric = column.kind === "number";
  if (!isNumeric) ranks.sort((a, b) => rowCounts[b] - rowCounts[a]);
  const ends = isNumeric
    ? findQuantileEnds(rowCounts, ranks, rows.length - rowCounts[rowCounts.length - 1], maxBins)
    : [...ranks.slice(0, MAX_BINS - 1).keys()];
  return {
    firstRanks: ends.map((_, bin) => ranks[bin === 0 ? 0 : ends[bin - 1] + 1]),
    lastRanks: ends.map((end) => ranks[end]),
    overflowBin: !isNumeric && ranks.length > ends.length ? ends.length - 1 : -1,
    rankToBin: assignBins(new Uint8Array(rowCounts.length).fill(ends.length), ranks, ends),
  };
}
