import type { RankedColumn } from "../columns/training-data.ts";
import type { Line } from "../criteria/criterion.ts";
import type { LineMaker } from "./histogram.ts";
import type { Partitioner } from "./partition.ts";
import { firstOfRank, type Splitter } from "./splitter.ts";

/** A node's place in each of the lists. */
export interface Span {
  readonly start: number;
  readonly end: number;
  readonly depth: number;
  /** The size of its parent. */
  readonly above: number;
  /** The columns not yet found constant on the way here, ascending. */
  live: readonly number[];
  /** While the node is large: the cells of every column that is counted. */
  tally: Float64Array | undefined;
}

/** Counting a column pays while a node has this many rows to each of its cells, and a few more. */
const ROWS_PER_CELL = 1.5;
const FEWEST_COUNTED = 24;

/** A column whose order is known is counted only if that would go on until nodes are this many times as small. */
const WORTH_SORTING_AGAIN = 8;

/** Handing a column down pays if this share of nodes scan it; or the second, where it has first to be sorted. */
const SCANNED_ENOUGH = [0.1, 0.4];

const MOST_LISTED = 0x7fffffff;

/** The lists of the last tree. The next takes them over, since the collector is slow to free so few objects. */
let lastLists: WeakRef<Int32Array> | undefined;

function listsOf(length: number): Int32Array {
  const last = lastLists?.deref();
  // A fold's lists have room for the larger tree that follows it.
  const lists = last && last.length >= length ? last : new Int32Array(Math.min(Math.ceil(1.6 * length), MOST_LISTED));
  lastLists = new WeakRef(lists);
  return lists;
}

/** Lists the rows of `order` that are `chosen` from place `start`, and may overwrite the place after them. */
function keepChosen(order: Int32Array, chosen: Uint8Array, lists: Int32Array, start: number): void {
  let end = start;
  let at = 0;
  for (; (order.length - at) & 3; at++) {
    lists[end] = order[at];
    end += chosen[order[at]];
  }
  for (; at < order.length; at += 4) {
    const a = order[at];
    const b = order[at + 1];
    const c = order[at + 2];
    const d = order[at + 3];
    const afterA = (end + chosen[a]) | 0;
    const afterB = (afterA + chosen[b]) | 0;
    const afterC = (afterB + chosen[c]) | 0;
    const afterD = (afterC + chosen[d]) | 0;
    lists[end] = a;
    lists[afterA] = b;
    lists[afterB] = c;
    lists[afterC] = d;
    end = afterD;
  }
}

/**
 * What a growing tree hands down from parent to child, so that no node starts from nothing. While a node has several
 * rows to each of a column's values, the column is counted, and the larger child's counts are its parent's less its
 * sibling's. After that its rows are sorted, once, and partitioned at each split.
 */
export class NodeLines {
  /**
   * Lists of rows, `stride` apart: a node's rows in the first, and in the others by each sorted column. At odd depths
   * every list stands one further on, so a partition reads one and writes its neighbour, which has just moved.
   */
  readonly lists: Int32Array;
  private readonly stride: number;
  private readonly columns: readonly RankedColumn[];
  private readonly splitter: Splitter;
  private readonly lines: LineMaker;
  /** By column: where its list starts at even depths, and the size under which a node has one. */
  private readonly places: Int32Array;
  private readonly sortedUnder: Int32Array;
  /** By column: where its cells start in a tally, or -1. */
  private readonly offsets: Int32Array;
  private tallyLength = 0;
  /** A smaller node has no tally. So those of all the nodes that wait take no more memory than their rows do. */
  private readonly fewestToTally: number;
  /** Under this size, every column that will ever be sorted is. */
  private allSortedUnder = MOST_LISTED;
  private readonly spareTallies: Float64Array[] = [];

  /** A tree has at most so many `rows`, and a node scans a `scanned` share of the `live` columns. */
  constructor(
    columns: readonly RankedColumn[],
    splitter: Splitter,
    rows: number,
    live: readonly number[],
    scanned: number,
  ) {
    this.columns = columns;
    this.splitter = splitter;
    this.lines = splitter.lines;
    this.stride = rows + 1;
    this.places = new Int32Array(columns.length);
    this.sortedUnder = new Int32Array(columns.length);
    this.offsets = new Int32Array(columns.length).fill(-1);
    let end = 2 * this.stride;
    let tallied = 0;
    for (const feature of live) {
      const under = this.fewestCounted(feature, rows);
      // Subtraction leaves an empty cell at exactly 0 only when weights are counts.
      if (under <= rows && this.lines.unweighted && scanned === 1) {
        this.offsets[feature] = this.tallyLength;
        this.tallyLength += 2 * this.lines.cellsOf(columns[feature]);
        tallied++;
      }
      if (scanned < SCANNED_ENOUGH[Number(under <= rows)] || end + 2 * this.stride > MOST_LISTED) continue;
      this.places[feature] = end;
      this.sortedUnder[feature] = under;
      this.allSortedUnder = Math.min(this.allSortedUnder, under);
      end += this.stride;
    }
    this.fewestToTally = tallied > 0 ? Math.ceil(this.tallyLength / tallied) + FEWEST_COUNTED : rows + 1;
    this.lists = listsOf(end + this.stride);
  }

  /** Starts a tree. */
  plant(rows: Int32Array): void {
    this.lists.set(rows);
  }

  private fewestCounted(feature: number, rows: number): number {
    const column = this.columns[feature];
    const { ranks, gaps, order } = column;
    if (this.splitter.needsRows(feature) || !this.lines.counts(column, Infinity)) return rows + 1;
    // A sorted list passes over missing values, and a count does not.
    const present = Math.max(1 - gaps / ranks.length, 1 / rows);
    const fewest = Math.ceil((ROWS_PER_CELL * this.lines.cellsOf(column)) / present) + FEWEST_COUNTED;
    return fewest * (order ? WORTH_SORTING_AGAIN : 1) > rows ? rows + 1 : fewest;
  }

  /** From a node's place to that of its rows in `lists`. */
  shiftOf({ depth }: Span): number {
    return depth & 1 ? this.stride : 0;
  }

  private sort(node: Span): void {
    const { lists, columns } = this;
    const { live, above, depth } = node;
    const start = node.start + this.shiftOf(node);
    const size = node.end - node.start;
    let chosen: Uint8Array | undefined;
    for (const feature of live) {
      if (size >= this.sortedUnder[feature] || (depth > 0 && above < this.sortedUnder[feature])) continue;
      const { order, ranks } = columns[feature];
      const to = this.places[feature] + start;
      if (!order || depth > 0) {
        const sorted = this.lines.sorter.sortRows(lists, start, start + size, ranks);
        for (let at = 0; at < size; at++) lists[to + at] = sorted[at];
      } else if (size === order.length) lists.set(order, to);
      else {
        chosen ??= marked(lists.subarray(0, size), order.length);
        keepChosen(order, chosen, lists, to);
      }
    }
  }

  /** Counts a node's columns that are not sorted in a node of `size`, and takes those counts from `others`. */
  private tally(node: Span, size: number, others?: Float64Array): Float64Array {
    const tally = this.spareTallies.pop() ?? new Float64Array(this.tallyLength);
    const shift = this.shiftOf(node);
    for (const feature of node.live) {
      const offset = this.offsets[feature];
      if (offset < 0 || size < this.sortedUnder[feature]) continue;
      this.lines.tally(this.columns[feature], this.lists, node.start + shift, node.end + shift, tally, offset, others);
    }
    return tally;
  }

  /** Readies a node that is about to be scanned. */
  open(node: Span): void {
    const size = node.end - node.start;
    if (node.depth === 0 || node.above >= this.allSortedUnder) this.sort(node);
    if (size >= this.fewestToTally) node.tally ??= this.tally(node, size);
  }

  lineOf(feature: number, node: Span): Line {
    const { lists, lines } = this;
    const column = this.columns[feature];
    const start = node.start + this.shiftOf(node);
    const end = node.end + this.shiftOf(node);
    const place = this.places[feature];
    if (end - start < this.sortedUnder[feature]) return lines.sorted(column, lists, place + start, place + end);
    const offset = this.offsets[feature];
    if (node.tally && offset >= 0) return lines.tallied(column, lists, start, end, node.tally, offset);
    return this.splitter.lineOf(feature, lists, start, end);
  }

  /** Moves a node's rows to where its children's go, once `partitioner` has marked them. Gives their shift. */
  divideRows(node: Span, middle: number, partitioner: Partitioner): number {
    const from = this.shiftOf(node);
    const to = this.stride - from;
    partitioner.separate(this.lists, node.start + from, node.end + from, node.start + to, middle + to);
    return to;
  }

  /** No scan reads the rows of missing numbers, so one of them stands for all, and only the others are moved. */
  private divideWithGaps(feature: number, parent: Span, middle: number, partitioner: Partitioner): void {
    const { lists } = this;
    const line = this.lineOf(feature, parent);
    const gap = firstOfRank(line, this.columns[feature].levels.length);
    const standIn = lists[line.end - 1];
    const to = this.places[feature] + this.stride - this.shiftOf(parent);
    const right = partitioner.separate(lists, line.start, gap, to + parent.start, to + middle) - to - middle;
    fill(lists, standIn, to + parent.start + (gap - line.start - right), to + middle);
    fill(lists, standIn, to + middle + right, to + parent.end);
  }

  /** Hands down what `parent` has, once its rows are marked and divided between `left` and `right`. */
  handDown(parent: Span, left: Span, right: Span, partitioner: Partitioner): void {
    const { lists, places, sortedUnder } = this;
    const { live, tally, start, end } = parent;
    const from = this.shiftOf(parent);
    const to = this.stride - from;
    for (let turn = 0; turn < live.length; turn++) {
      const feature = live[from > 0 ? turn : live.length - 1 - turn];
      if (end - start >= sortedUnder[feature]) continue;
      const place = places[feature];
      if (this.splitter.skipsGaps(feature)) this.divideWithGaps(feature, parent, right.start, partitioner);
      else
        partitioner.separate(
          lists,
          place + start + from,
          place + end + from,
          place + start + to,
          place + right.start + to,
        );
    }
    const larger = left.end - start > end - right.start ? left : right;
    if (!tally || larger.end - larger.start < this.fewestToTally) return;
    const smaller = larger === left ? right : left;
    smaller.tally = this.tally(smaller, larger.end - larger.start, tally);
    larger.tally = tally;
    parent.tally = undefined;
    if (smaller.end - smaller.start < this.fewestToTally) this.close(smaller);
  }

  /** Takes back what a node will not hand down. */
  close(node: Span): void {
    if (node.tally) this.spareTallies.push(node.tally);
    node.tally = undefined;
  }
}

function marked(rows: Int32Array, tableRows: number): Uint8Array {
  const marks = new Uint8Array(tableRows);
  for (let at = 0; at < rows.length; at++) marks[rows[at]] = 1;
  return marks;
}

/** For a few places, a loop is quicker than a call into the engine. */
function fill(lists: Int32Array, row: number, start: number, end: number): void {
  if (end - start > 16) lists.fill(row, start, end);
  else for (let at = start; at < end; at++) lists[at] = row;
}
