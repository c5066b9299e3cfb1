// Presorting and histogram subtraction: what a node inherits from its parent, so that no node starts from nothing.
//
// While a node has several rows per distinct value, a feature is scanned through its histogram, and the larger child's
// histogram is the parent's minus the sibling's. In smaller nodes the feature's rows are sorted once, and that
// presorted list is partitioned at each split.

import type { RankedColumn } from "../columns/training-data.ts";
import type { SortedColumn } from "../criteria/criterion.ts";
import type { HistogramBuilder } from "./histogram.ts";
import type { Partitioner } from "./partition.ts";
import { findFirstOfRank, type Splitter } from "./splitter.ts";

/** A node's range in each of the lists of rows. */
export interface NodeRange {
  readonly start: number;
  readonly end: number;
  readonly depth: number;
  readonly parentRows: number;
  /** The features not yet found constant on the path to this node, ascending. */
  activeFeatures: readonly number[];
  /** While the node is large: the histograms of all features that have one, end to end. */
  histogram: Float64Array | undefined;
}

/** A histogram pays while a node has this many rows per bin, plus the overhead. */
const MIN_ROWS_PER_BIN = 1.5;
const HISTOGRAM_OVERHEAD_ROWS = 24;

/**
 * A column that ranking has already sorted uses histograms only if they last until nodes are this many times smaller.
 */
const MIN_SHRINK_TO_RESORT = 8;

/** Keep a presorted list for a feature only if this fraction of the nodes will scan it (a forest samples features). */
const MIN_SCAN_RATE = 0.1;
const MIN_SCAN_RATE_IF_HISTOGRAM_FIRST = 0.4;

const MAX_LIST_LENGTH = 0x7fffffff;

/** The last tree's lists. The next tree reuses them, since the garbage collector is slow to free so few objects. */
let lastLists: WeakRef<Int32Array> | undefined;

function allocateLists(length: number): Int32Array {
  const last = lastLists?.deref();
  // With this margin, a fold's lists have room for the tree on all the rows that follows.
  const lists =
    last && last.length >= length ? last : new Int32Array(Math.min(Math.ceil(1.6 * length), MAX_LIST_LENGTH));
  lastLists = new WeakRef(lists);
  return lists;
}

/** Copies the `included` rows of `order` to `lists` from `start`. May overwrite the position after the last. */
function filterOrder(order: Int32Array, included: Uint8Array, lists: Int32Array, start: number): void {
  let end = start;
  let at = 0;
  for (; (order.length - at) & 3; at++) {
    lists[end] = order[at];
    end += included[order[at]];
  }
  for (; at < order.length; at += 4) {
    const a = order[at];
    const b = order[at + 1];
    const c = order[at + 2];
    const d = order[at + 3];
    const afterA = (end + included[a]) | 0;
    const afterB = (afterA + included[b]) | 0;
    const afterC = (afterB + included[c]) | 0;
    const afterD = (afterC + included[d]) | 0;
    lists[end] = a;
    lists[afterA] = b;
    lists[afterB] = c;
    lists[afterC] = d;
    end = afterD;
  }
}

/** The presorted lists and histograms of the tree that is being grown. */
export class PresortedIndex {
  /**
   * Lists of rows, `stride` apart: a node's rows in the first, and a presorted list per feature in the others. At odd
   * depths every list is one stride further on, so a partition reads one list and overwrites its neighbour, which has
   * just been moved.
   */
  readonly lists: Int32Array;
  private readonly stride: number;
  private readonly columns: readonly RankedColumn[];
  private readonly splitter: Splitter;
  private readonly histogramBuilder: HistogramBuilder;
  /** By feature: the offset of its list at even depths, and the number of rows below which a node has that list. */
  private readonly listOffsets: Int32Array;
  private readonly presortBelow: Int32Array;
  /** By feature: the offset of its bins in a node's `histogram`, or -1. */
  private readonly histogramOffsets: Int32Array;
  private histogramLength = 0;
  /** A smaller node stores no histogram. So the histograms of all pending nodes take no more memory than their rows. */
  private readonly minRowsForHistogram: number;
  /** Below this number of rows, every feature that will ever be presorted has been. */
  private allPresortedBelow = MAX_LIST_LENGTH;
  private readonly freeHistograms: Float64Array[] = [];

  /** A tree has at most `rows` rows, and a node scans the fraction `scanRate` of the `activeFeatures`. */
  constructor(
    columns: readonly RankedColumn[],
    splitter: Splitter,
    rows: number,
    activeFeatures: readonly number[],
    scanRate: number,
  ) {
    this.columns = columns;
    this.splitter = splitter;
    this.histogramBuilder = splitter.histogramBuilder;
    this.stride = rows + 1;
    this.listOffsets = new Int32Array(columns.length);
    this.presortBelow = new Int32Array(columns.length);
    this.histogramOffsets = new Int32Array(columns.length).fill(-1);
    let end = 2 * this.stride;
    let histogramFeatures = 0;
    for (const feature of activeFeatures) {
      const minRows = this.minHistogramRows(feature, rows);
      // Histogram subtraction leaves an empty bin at exactly 0 only when weights are row counts.
      if (minRows <= rows && this.histogramBuilder.unweighted && scanRate === 1) {
        this.histogramOffsets[feature] = this.histogramLength;
        this.histogramLength += 2 * this.histogramBuilder.binCount(columns[feature]);
        histogramFeatures++;
      }
      const minScanRate = minRows <= rows ? MIN_SCAN_RATE_IF_HISTOGRAM_FIRST : MIN_SCAN_RATE;
      if (scanRate < minScanRate || end + 2 * this.stride > MAX_LIST_LENGTH) continue;
      this.listOffsets[feature] = end;
      this.presortBelow[feature] = minRows;
      this.allPresortedBelow = Math.min(this.allPresortedBelow, minRows);
      end += this.stride;
    }
    this.minRowsForHistogram =
      histogramFeatures > 0 ? Math.ceil(this.histogramLength / histogramFeatures) + HISTOGRAM_OVERHEAD_ROWS : rows + 1;
    this.lists = allocateLists(end + this.stride);
  }

  setRoot(rows: Int32Array): void {
    this.lists.set(rows);
  }

  /** The fewest rows for which a node scans `feature` through a histogram, or `rows + 1` for never. */
  private minHistogramRows(feature: number, rows: number): number {
    const column = this.columns[feature];
    const { ranks, missingCount, order } = column;
    if (this.splitter.needsRows(feature) || !this.histogramBuilder.prefersHistogram(column, Infinity)) return rows + 1;
    // A presorted list skips missing values, and a histogram does not.
    const present = Math.max(1 - missingCount / ranks.length, 1 / rows);
    const minRows =
      Math.ceil((MIN_ROWS_PER_BIN * this.histogramBuilder.binCount(column)) / present) + HISTOGRAM_OVERHEAD_ROWS;
    return minRows * (order ? MIN_SHRINK_TO_RESORT : 1) > rows ? rows + 1 : minRows;
  }

  /** What to add to a node's range to find its rows in `lists`. */
  listShift({ depth }: NodeRange): number {
    return depth & 1 ? this.stride : 0;
  }

  /** Sorts the node's rows by each feature that switches from histogram to presorted list at this node. */
  private presort(node: NodeRange): void {
    const { lists, columns } = this;
    const { activeFeatures, parentRows, depth } = node;
    const start = node.start + this.listShift(node);
    const size = node.end - node.start;
    let included: Uint8Array | undefined;
    for (const feature of activeFeatures) {
      if (size >= this.presortBelow[feature] || (depth > 0 && parentRows < this.presortBelow[feature])) continue;
      const { order, ranks } = columns[feature];
      const to = this.listOffsets[feature] + start;
      if (!order || depth > 0) {
        const sorted = this.histogramBuilder.sorter.sortRows(lists, start, start + size, ranks);
        for (let at = 0; at < size; at++) lists[to + at] = sorted[at];
      } else if (size === order.length) lists.set(order, to);
      else {
        included ??= flagRows(lists.subarray(0, size), order.length);
        filterOrder(order, included, lists, to);
      }
    }
  }

  /** Builds the node's histograms for the features not presorted at `size` rows, and subtracts them from `parent`. */
  private buildHistograms(node: NodeRange, size: number, parent?: Float64Array): Float64Array {
    const histogram = this.freeHistograms.pop() ?? new Float64Array(this.histogramLength);
    const shift = this.listShift(node);
    for (const feature of node.activeFeatures) {
      const offset = this.histogramOffsets[feature];
      if (offset < 0 || size < this.presortBelow[feature]) continue;
      this.histogramBuilder.buildHistogram(
        this.columns[feature],
        this.lists,
        node.start + shift,
        node.end + shift,
        histogram,
        offset,
        parent,
      );
    }
    return histogram;
  }

  /** Call before a node is scanned. */
  prepare(node: NodeRange): void {
    const size = node.end - node.start;
    if (node.depth === 0 || node.parentRows >= this.allPresortedBelow) this.presort(node);
    if (size >= this.minRowsForHistogram) node.histogram ??= this.buildHistograms(node, size);
  }

  sortColumn(feature: number, node: NodeRange): SortedColumn {
    const { lists, histogramBuilder } = this;
    const column = this.columns[feature];
    const start = node.start + this.listShift(node);
    const end = node.end + this.listShift(node);
    const listOffset = this.listOffsets[feature];
    if (end - start < this.presortBelow[feature])
      return histogramBuilder.fromPresorted(column, lists, listOffset + start, listOffset + end);
    const offset = this.histogramOffsets[feature];
    if (node.histogram && offset >= 0)
      return histogramBuilder.fromHistogram(column, lists, start, end, node.histogram, offset);
    return this.splitter.sortColumn(feature, lists, start, end);
  }

  /**
   * Moves a node's rows to its children's ranges, once `partitioner` has marked the rows. Returns the children's shift.
   */
  partitionRows(node: NodeRange, middle: number, partitioner: Partitioner): number {
    const from = this.listShift(node);
    const to = this.stride - from;
    partitioner.partition(this.lists, node.start + from, node.end + from, node.start + to, middle + to);
    return to;
  }

  /** No scan reads the rows of missing numbers, so one such row stands for all, and only the others move. */
  private partitionWithMissing(feature: number, parent: NodeRange, middle: number, partitioner: Partitioner): void {
    const { lists } = this;
    const sorted = this.sortColumn(feature, parent);
    const firstMissing = findFirstOfRank(sorted, this.columns[feature].distinctValues.length);
    const placeholder = lists[firstMissing];
    const to = this.listOffsets[feature] + this.stride - this.listShift(parent);
    const right =
      partitioner.partition(lists, sorted.start, firstMissing, to + parent.start, to + middle) - to - middle;
    endWithMissing(lists, placeholder, to + parent.start, firstMissing - sorted.start - right, to + middle);
    endWithMissing(lists, placeholder, to + middle, right, to + parent.end);
  }

  /** Passes the parent's presorted lists and histograms to its children. Call after `partitionRows`. */
  partitionChildren(parent: NodeRange, left: NodeRange, right: NodeRange, partitioner: Partitioner): void {
    const { lists, listOffsets, presortBelow } = this;
    const { activeFeatures, histogram, start, end } = parent;
    const from = this.listShift(parent);
    const to = this.stride - from;
    for (let turn = 0; turn < activeFeatures.length; turn++) {
      const feature = activeFeatures[from > 0 ? turn : activeFeatures.length - 1 - turn];
      if (end - start >= presortBelow[feature]) continue;
      const listOffset = listOffsets[feature];
      if (this.splitter.skipsMissing(feature)) this.partitionWithMissing(feature, parent, right.start, partitioner);
      else
        partitioner.partition(
          lists,
          listOffset + start + from,
          listOffset + end + from,
          listOffset + start + to,
          listOffset + right.start + to,
        );
    }
    const larger = left.end - start > end - right.start ? left : right;
    if (!histogram || larger.end - larger.start < this.minRowsForHistogram) return;
    const smaller = larger === left ? right : left;
    smaller.histogram = this.buildHistograms(smaller, larger.end - larger.start, histogram);
    larger.histogram = histogram;
    parent.histogram = undefined;
    if (smaller.end - smaller.start < this.minRowsForHistogram) this.release(smaller);
  }

  /** Frees the node's histogram for reuse. */
  release(node: NodeRange): void {
    if (node.histogram) this.freeHistograms.push(node.histogram);
    node.histogram = undefined;
  }
}

function flagRows(rows: Int32Array, tableRows: number): Uint8Array {
  const flags = new Uint8Array(tableRows);
  for (let at = 0; at < rows.length; at++) flags[rows[at]] = 1;
  return flags;
}

/** Marks the rest of a list, after its `present` rows, as missing. See `SortedColumn`. */
function endWithMissing(lists: Int32Array, placeholder: number, start: number, present: number, end: number): void {
  if (start + present === end) return;
  lists[end - 1] = ~present;
  lists[start + present] = placeholder;
}
