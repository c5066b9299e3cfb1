import { Sorter } from "../columns/radix-sort.ts";
import type { Ranking } from "../columns/rank.ts";
import type { Criterion, Line, Pairs } from "../criteria/criterion.ts";

/** A column with more cells than this is always sorted. */
const MOST_CELLS = 1 << 15;

/** Counting pays while a node has at least one row to this many cells. Below that, sorting its rows is faster. */
const CELLS_PER_ROW = 2;

/** Two numbers to a cell, as in a line's `pairs`; under classes the second is not used. All zero between calls. */
const cells = new Float64Array(2 * MOST_CELLS);
const rankSizes = new Int32Array(MOST_CELLS);

// The line of the cells that are not empty.
const cellItems = new Int32Array(MOST_CELLS);
const cellRanks = new Int32Array(MOST_CELLS);
const cellPairs = new Float64Array(2 * MOST_CELLS);
const cellSizes = new Int32Array(MOST_CELLS);
for (let cell = 0; cell < MOST_CELLS; cell++) cellItems[cell] = cell;

function addSum(rank: number, weight: number, sum: number): void {
  const cell = (rank << 1) & (2 * MOST_CELLS - 2);
  cells[cell] += weight;
  cells[cell | 1] += sum;
}

function addSums(pairs: Pairs, ranks: Int32Array, rows: Int32Array, start: number, end: number): void {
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

function cellOf(pairs: Pairs, ranks: Int32Array, slots: number, row: number): number {
  return ((Math.imul(ranks[row], slots) + (pairs[(row << 1) | 1] | 0)) << 1) & (2 * MOST_CELLS - 2);
}

function addClasses(
  pairs: Pairs,
  ranks: Int32Array,
  slots: number,
  rows: Int32Array,
  start: number,
  end: number,
): void {
  let at = start;
  for (; (end - at) & 3; at++) cells[cellOf(pairs, ranks, slots, rows[at])] += pairs[rows[at] << 1];
  for (; at < end; at += 4) {
    const a = rows[at];
    const b = rows[(at + 1) | 0];
    const c = rows[(at + 2) | 0];
    const d = rows[(at + 3) | 0];
    const cellA = cellOf(pairs, ranks, slots, a);
    const cellB = cellOf(pairs, ranks, slots, b);
    const cellC = cellOf(pairs, ranks, slots, c);
    const cellD = cellOf(pairs, ranks, slots, d);
    cells[cellA] += pairs[a << 1];
    cells[cellB] += pairs[b << 1];
    cells[cellC] += pairs[c << 1];
    cells[cellD] += pairs[d << 1];
  }
}

/** Moves the cells that are not empty into the line of cells, and gives their number. */
function packCells(ranks: number, slots: number): number {
  let size = 0;
  for (let rank = 0, cell = 0; rank < ranks; rank++) {
    for (let slot = 0; slot < slots; slot++, cell += 2) {
      // Every cell is written and only a filled one is kept, which spares a branch that cannot be predicted.
      const weight = cells[cell];
      cellRanks[size] = rank;
      cellPairs[size << 1] = weight;
      cellPairs[(size << 1) | 1] = cells[cell | 1] + slot;
      size = (size + Number(weight > 0)) | 0;
      cells[cell] = cells[cell | 1] = 0;
    }
  }
  return size;
}

/** A rank's rows all count at its first cell, which is enough where cuts fall only between ranks. */
function countSizes(ranks: Int32Array, rows: Int32Array, start: number, end: number, size: number): Int32Array {
  for (let at = start; at < end; at++) rankSizes[ranks[rows[at]]]++;
  for (let cell = 0; cell < size; cell++) {
    cellSizes[cell] = rankSizes[cellRanks[cell]];
    rankSizes[cellRanks[cell]] = 0;
  }
  return cellSizes;
}

/** Puts a node's rows in a column's order, the cheapest way. A line holds only until the next is made, on any maker. */
export class LineMaker {
  /** When the line is of cells and `countRows` is set: by item, its number of rows. */
  sizes: Int32Array | undefined;
  readonly sorter: Sorter;
  private readonly line: Line;
  private readonly slots: number;
  private readonly pairs: Pairs;
  private readonly countRows: boolean;
  /** Whether a cell's weight is its number of rows, which spares counting them. */
  readonly unweighted: boolean;

  constructor({ slots, pairs, unweighted }: Criterion, countRows: boolean) {
    this.slots = slots;
    this.pairs = pairs;
    this.countRows = countRows;
    this.unweighted = unweighted;
    this.sorter = new Sorter(0);
    this.line = { items: cellItems, start: 0, end: 0, ranks: cellRanks, pairs: cellPairs };
  }

  cellsOf(column: Ranking): number {
    return (column.levels.length + 1) * this.slots;
  }

  /** Whether `rows` rows are enough to count this column in place of sorting it. */
  counts(column: Ranking, rows: number): boolean {
    return this.slots > 0 && this.cellsOf(column) <= Math.min(CELLS_PER_ROW * rows, MOST_CELLS);
  }

  lineOf(column: Ranking, rows: Int32Array, start: number, end: number): Line {
    if (!this.counts(column, end - start)) return this.sort(column, rows, start, end);
    this.add(column, rows, start, end);
    return this.packed(column, rows, start, end);
  }

  /** A line of rows. */
  sort(column: Ranking, rows: Int32Array, start: number, end: number): Line {
    return this.sorted(column, this.sorter.sortRows(rows, start, end, column.ranks), 0, end - start);
  }

  /** The line of rows that are in the column's order already. */
  sorted(column: Ranking, rows: Int32Array, start: number, end: number): Line {
    this.sizes = undefined;
    return this.point(rows, start, end, column.ranks, this.pairs);
  }

  /** Counts a column's cells into `tally` from place `at`, and takes them from the same places of `others`. */
  tally(
    column: Ranking,
    rows: Int32Array,
    start: number,
    end: number,
    tally: Float64Array,
    at: number,
    others?: Float64Array,
  ): void {
    this.add(column, rows, start, end);
    for (let cell = 0, size = 2 * this.cellsOf(column); cell < size; cell++) {
      tally[at + cell] = cells[cell];
      if (others) others[at + cell] -= cells[cell];
      cells[cell] = 0;
    }
  }

  /** The line of cells that `tally` counted. */
  tallied(column: Ranking, rows: Int32Array, start: number, end: number, tally: Float64Array, at: number): Line {
    for (let cell = 0, size = 2 * this.cellsOf(column); cell < size; cell++) cells[cell] = tally[at + cell];
    return this.packed(column, rows, start, end);
  }

  private add({ ranks }: Ranking, rows: Int32Array, start: number, end: number): void {
    if (this.slots === 1) addSums(this.pairs, ranks, rows, start, end);
    else addClasses(this.pairs, ranks, this.slots, rows, start, end);
  }

  private packed({ ranks, levels }: Ranking, rows: Int32Array, start: number, end: number): Line {
    const size = packCells(levels.length + 1, this.slots);
    if (this.countRows && this.unweighted) {
      for (let cell = 0; cell < size; cell++) cellSizes[cell] = cellPairs[cell << 1];
      this.sizes = cellSizes;
    } else if (this.countRows) this.sizes = countSizes(ranks, rows, start, end, size);
    return this.point(cellItems, 0, size, cellRanks, cellPairs);
  }

  private point(items: Int32Array, start: number, end: number, ranks: Int32Array, pairs: Pairs): Line {
    const { line } = this;
    line.items = items;
    line.start = start;
    line.end = end;
    line.ranks = ranks;
    line.pairs = pairs;
    return line;
  }
}
