// Exact histograms for CART: one bin per distinct value (and class), so a scan visits bins in place of rows. A node
// with too few rows for a histogram to pay is radix sorted. See "Hot loops" in docs/architecture.md.

import { RadixSorter } from "../columns/radix-sort.ts";
import type { Ranking } from "../columns/rank.ts";
import type { Criterion, SortedColumn, WeightTargetPairs } from "../criteria/criterion.ts";

/** A column that needs more bins than this is always sorted. */
const MAX_HISTOGRAM_BINS = 1 << 15;
/** Keeps a bin's offset even and in bounds. */
const BIN_OFFSET_MASK = 2 * MAX_HISTOGRAM_BINS - 2;

/** With more bins per row of the node than this, sorting the rows is faster than a histogram. */
const MAX_BINS_PER_ROW = 2;

/** Two numbers per bin, as in `pairs`. With a bin per class the second is unused. All zero between calls. */
const bins = new Float64Array(2 * MAX_HISTOGRAM_BINS);
const rowsByRank = new Int32Array(MAX_HISTOGRAM_BINS);

// The non-empty bins, as a sorted column.
const binItems = new Int32Array(MAX_HISTOGRAM_BINS);
const binRanks = new Int32Array(MAX_HISTOGRAM_BINS);
const binPairs = new Float64Array(2 * MAX_HISTOGRAM_BINS);
const binRowCounts = new Int32Array(MAX_HISTOGRAM_BINS);
for (let bin = 0; bin < MAX_HISTOGRAM_BINS; bin++) binItems[bin] = bin;

function addSum(rank: number, weight: number, sum: number): void {
  const bin = (rank << 1) & BIN_OFFSET_MASK;
  bins[bin] += weight;
  bins[bin | 1] += sum;
}

function addSums(pairs: WeightTargetPairs, ranks: Int32Array, rows: Int32Array, start: number, end: number): void {
  let at = start;
  for (; (end - at) & 3; at++) addSum(ranks[rows[at]], pairs[rows[at] << 1], pairs[(rows[at] << 1) | 1]);
  for (; at < end; at += 4) {
    const a = rows[at];
    const b = rows[(at + 1) | 0];
    const c = rows[(at + 2) | 0];
    const d = rows[(at + 3) | 0];
    const rankB = ranks[b];
    const rankC = ranks[c];
    const rankD = ranks[d];
    addSum(ranks[a], pairs[a << 1], pairs[(a << 1) | 1]);
    addSum(rankB, pairs[b << 1], pairs[(b << 1) | 1]);
    addSum(rankC, pairs[c << 1], pairs[(c << 1) | 1]);
    addSum(rankD, pairs[d << 1], pairs[(d << 1) | 1]);
  }
}

function classBinOffset(pairs: WeightTargetPairs, ranks: Int32Array, binsPerRank: number, row: number): number {
  return ((Math.imul(ranks[row], binsPerRank) + (pairs[(row << 1) | 1] | 0)) << 1) & BIN_OFFSET_MASK;
}

function addClasses(
  pairs: WeightTargetPairs,
  ranks: Int32Array,
  binsPerRank: number,
  rows: Int32Array,
  start: number,
  end: number,
): void {
  let at = start;
  for (; (end - at) & 3; at++) bins[classBinOffset(pairs, ranks, binsPerRank, rows[at])] += pairs[rows[at] << 1];
  for (; at < end; at += 4) {
    const a = rows[at];
    const b = rows[(at + 1) | 0];
    const c = rows[(at + 2) | 0];
    const d = rows[(at + 3) | 0];
    const binA = classBinOffset(pairs, ranks, binsPerRank, a);
    const binB = classBinOffset(pairs, ranks, binsPerRank, b);
    const binC = classBinOffset(pairs, ranks, binsPerRank, c);
    const binD = classBinOffset(pairs, ranks, binsPerRank, d);
    bins[binA] += pairs[a << 1];
    bins[binB] += pairs[b << 1];
    bins[binC] += pairs[c << 1];
    bins[binD] += pairs[d << 1];
  }
}

/** Moves the non-empty bins into the sorted column of bins, and returns their number. */
function compactBins(rankCount: number, binsPerRank: number): number {
  let size = 0;
  for (let rank = 0, bin = 0; rank < rankCount; rank++) {
    for (let label = 0; label < binsPerRank; label++, bin += 2) {
      // Every bin is written and only a non-empty bin is kept, which avoids an unpredictable branch.
      const weight = bins[bin];
      binRanks[size] = rank;
      binPairs[size << 1] = weight;
      binPairs[(size << 1) | 1] = bins[bin | 1] + label;
      size = (size + Number(weight > 0)) | 0;
      bins[bin] = bins[bin | 1] = 0;
    }
  }
  return size;
}

/** All of a rank's rows count at the rank's first bin. That is enough, since splits fall only between ranks. */
function countBinRows(ranks: Int32Array, rows: Int32Array, start: number, end: number, size: number): Int32Array {
  for (let at = start; at < end; at++) rowsByRank[ranks[rows[at]]]++;
  for (let bin = 0; bin < size; bin++) {
    binRowCounts[bin] = rowsByRank[binRanks[bin]];
    rowsByRank[binRanks[bin]] = 0;
  }
  return binRowCounts;
}

/** Puts a node's rows in a column's order. A result is valid only until the next call on any `HistogramBuilder`. */
export class HistogramBuilder {
  /** When the last result's items are bins and `countRows` is set: the number of rows in each bin. */
  rowCounts: Int32Array | undefined;
  readonly sorter: RadixSorter;
  private readonly view: SortedColumn;
  private readonly binsPerRank: number;
  private readonly pairs: WeightTargetPairs;
  private readonly countRows: boolean;
  /** Whether a bin's weight is its number of rows, so that rows need no separate count. */
  readonly unweighted: boolean;

  constructor({ binsPerRank, pairs, unweighted }: Criterion, countRows: boolean) {
    this.binsPerRank = binsPerRank;
    this.pairs = pairs;
    this.countRows = countRows;
    this.unweighted = unweighted;
    this.sorter = new RadixSorter(0);
    this.view = { items: binItems, start: 0, end: 0, ranks: binRanks, pairs: binPairs };
  }

  binCount(column: Ranking): number {
    return (column.distinctValues.length + 1) * this.binsPerRank;
  }

  /** Whether, for a node of `rows` rows, a histogram of the column is faster than a sort. */
  prefersHistogram(column: Ranking, rows: number): boolean {
    return this.binsPerRank > 0 && this.binCount(column) <= Math.min(MAX_BINS_PER_ROW * rows, MAX_HISTOGRAM_BINS);
  }

  /** The node's sorted column, by histogram or by radix sort, whichever is faster. */
  sortColumn(column: Ranking, rows: Int32Array, start: number, end: number): SortedColumn {
    if (!this.prefersHistogram(column, end - start)) return this.radixSort(column, rows, start, end);
    this.accumulate(column, rows, start, end);
    return this.compact(column, rows, start, end);
  }

  /** A sorted column whose items are rows. */
  radixSort(column: Ranking, rows: Int32Array, start: number, end: number): SortedColumn {
    return this.fromPresorted(column, this.sorter.sortRows(rows, start, end, column.ranks), 0, end - start);
  }

  /** The sorted column of `rows` that are already in the column's order. */
  fromPresorted(column: Ranking, rows: Int32Array, start: number, end: number): SortedColumn {
    this.rowCounts = undefined;
    return this.setView(rows, start, end, column.ranks, this.pairs);
  }

  /** Stores a column's histogram at `offset` in `histograms`, and subtracts it from the same offset in `parent`. */
  buildHistogram(
    column: Ranking,
    rows: Int32Array,
    start: number,
    end: number,
    histograms: Float64Array,
    offset: number,
    parent?: Float64Array,
  ): void {
    this.accumulate(column, rows, start, end);
    for (let bin = 0, size = 2 * this.binCount(column); bin < size; bin++) {
      histograms[offset + bin] = bins[bin];
      if (parent) parent[offset + bin] -= bins[bin];
      bins[bin] = 0;
    }
  }

  /** The sorted column of a histogram that `buildHistogram` stored. */
  fromHistogram(
    column: Ranking,
    rows: Int32Array,
    start: number,
    end: number,
    histograms: Float64Array,
    offset: number,
  ): SortedColumn {
    for (let bin = 0, size = 2 * this.binCount(column); bin < size; bin++) bins[bin] = histograms[offset + bin];
    return this.compact(column, rows, start, end);
  }

  private accumulate({ ranks }: Ranking, rows: Int32Array, start: number, end: number): void {
    if (this.binsPerRank === 1) addSums(this.pairs, ranks, rows, start, end);
    else addClasses(this.pairs, ranks, this.binsPerRank, rows, start, end);
  }

  private compact({ ranks, distinctValues }: Ranking, rows: Int32Array, start: number, end: number): SortedColumn {
    const size = compactBins(distinctValues.length + 1, this.binsPerRank);
    if (this.countRows && this.unweighted) {
      for (let bin = 0; bin < size; bin++) binRowCounts[bin] = binPairs[bin << 1];
      this.rowCounts = binRowCounts;
    } else if (this.countRows) this.rowCounts = countBinRows(ranks, rows, start, end, size);
    return this.setView(binItems, 0, size, binRanks, binPairs);
  }

  private setView(
    items: Int32Array,
    start: number,
    end: number,
    ranks: Int32Array,
    pairs: WeightTargetPairs,
  ): SortedColumn {
    const { view } = this;
    view.items = items;
    view.start = start;
    view.end = end;
    view.ranks = ranks;
    view.pairs = pairs;
    return view;
  }
}
