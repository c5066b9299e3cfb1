import type { RankedColumn } from "./columns.ts";
import type { Line } from "./criteria/criterion.ts";
import type { LineMaker } from "./lines.ts";
import type { Partitioner } from "./partition.ts";
import type { Splitter } from "./splitter.ts";

/** A node's place in the grower's rows, and in each sorted list. */
export interface Span {
  readonly start: number;
  readonly end: number;
  /** The columns not yet found constant on the way here. */
  live: readonly number[];
  /** While the node is large: the cells of every tallied column. */
  tally: Float64Array | undefined;
}

/** A node keeps its tally while its smaller child could hardly be counted for less than subtracting costs. */
const ROWS_PER_TALLIED_CELL = 2;

/** The sorted lists of the last tree. The next takes them over, since the collector is slow to free so few objects. */
let lastLists: WeakRef<Int32Array[]> | undefined;

/** Fills `list`, which needs one place to spare, with the rows of `order` that are `chosen`. */
function keepChosen(order: Int32Array, chosen: Uint8Array, list: Int32Array): void {
  for (let at = 0, size = 0; at < order.length; at++) {
    const row = order[at];
    list[size] = row;
    size = (size + chosen[row]) | 0;
  }
}

/**
 * What a growing tree hands down from parent to child, so that no node starts from nothing. A column of many values
 * has its rows in sorted order, partitioned at each split. A column of few has its counts, and the larger child's are
 * its parent's less its sibling's.
 */
export class NodeLines {
  private readonly columns: readonly RankedColumn[];
  private readonly splitter: Splitter;
  private readonly lines: LineMaker;
  private readonly rows: Int32Array;
  private readonly sorted: (Int32Array | undefined)[];
  /** By column: where its cells start in a tally, or -1. */
  private readonly offsets: Int32Array;
  private readonly tallyLength: number;
  private readonly fewestToTally: number;
  private readonly lists: Int32Array[] = [];
  private readonly spareTallies: Float64Array[] = [];

  /**
   * `handed` are the columns to hand down, and the rest are done afresh at each node. A column is counted only if
   * that would still pay `levels` down.
   */
  constructor(
    columns: readonly RankedColumn[],
    splitter: Splitter,
    rows: Int32Array,
    handed: readonly number[],
    levels: number,
  ) {
    const { lines } = splitter;
    this.columns = columns;
    this.splitter = splitter;
    this.lines = lines;
    this.rows = rows;
    this.sorted = columns.map(() => undefined);
    this.offsets = new Int32Array(columns.length).fill(-1);
    let length = 0;
    let tallied = 0;
    let chosen: Uint8Array | undefined;
    const chosenRows = (tableRows: number): Uint8Array => {
      if (chosen) return chosen;
      chosen = new Uint8Array(tableRows);
      for (let at = 0; at < rows.length; at++) chosen[rows[at]] = 1;
      return chosen;
    };
    const spareLists = lastLists?.deref() ?? [];
    for (const feature of handed) {
      const column = columns[feature];
      const { order, ranks } = column;
      if (lines.counts(column, rows.length >> levels)) {
        // Subtraction leaves an empty cell at exactly 0 only when weights are counts.
        if (!lines.unweighted || splitter.needsRows(feature)) continue;
        this.offsets[feature] = length;
        length += 2 * lines.cellsOf(column);
        tallied++;
      } else if (column.kind === "number") {
        // A fold's list has room for the larger tree that follows it.
        const spare = spareLists.pop();
        const list =
          spare && spare.length > rows.length ? spare : new Int32Array(Math.min(2 * rows.length, ranks.length) + 1);
        this.sorted[feature] = list;
        this.lists.push(list);
        if (!order) list.set(lines.sorter.sortRows(rows, 0, rows.length, ranks).subarray(0, rows.length));
        else if (rows.length === order.length) list.set(order);
        else keepChosen(order, chosenRows(order.length), list);
      }
    }
    lastLists = new WeakRef(this.lists);
    this.tallyLength = length;
    this.fewestToTally = tallied > 0 ? (ROWS_PER_TALLIED_CELL * length) / (2 * tallied) : Infinity;
  }

  private tally({ start, end, live }: Span): Float64Array {
    const tally = this.spareTallies.pop() ?? new Float64Array(this.tallyLength);
    for (const feature of live) {
      if (this.offsets[feature] >= 0)
        this.lines.tally(this.columns[feature], this.rows, start, end, tally, this.offsets[feature]);
    }
    return tally;
  }

  /** Readies a node that is about to be scanned. */
  open(node: Span): void {
    if (node.end - node.start >= this.fewestToTally) node.tally ??= this.tally(node);
  }

  lineOf(feature: number, { start, end, tally }: Span): Line {
    const sorted = this.sorted[feature];
    if (sorted) return this.lines.sorted(this.columns[feature], sorted, start, end);
    const offset = this.offsets[feature];
    if (tally && offset >= 0) return this.lines.tallied(this.columns[feature], this.rows, start, end, tally, offset);
    return this.splitter.lineOf(feature, this.rows, start, end);
  }

  /** Hands down what `parent` has, once its rows are marked and divided between `left` and `right`. */
  handDown(parent: Span, left: Span, right: Span, partitioner: Partitioner): void {
    const { live, tally, start, end } = parent;
    for (let at = 0; at < live.length; at++) {
      const sorted = this.sorted[live[at]];
      if (sorted) partitioner.divide(sorted, start, end);
    }
    const larger = left.end - start > end - right.start ? left : right;
    if (!tally || larger.end - larger.start < this.fewestToTally) return;
    const smaller = larger === left ? right : left;
    const counted = this.tally(smaller);
    for (let cell = 0; cell < tally.length; cell++) tally[cell] -= counted[cell];
    parent.tally = undefined;
    larger.tally = tally;
    smaller.tally = counted;
    if (smaller.end - smaller.start < this.fewestToTally) this.close(smaller);
  }

  /** Takes back what a node will not hand down. */
  close(node: Span): void {
    if (node.tally) this.spareTallies.push(node.tally);
    node.tally = undefined;
  }
}
