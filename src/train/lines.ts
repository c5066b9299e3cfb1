import type { Criterion, Line } from "./criteria/criterion.ts";
import type { Ranking } from "./rank.ts";
import { Sorter } from "./sort.ts";

/** Counting pays while a node has at least one row to this many cells. Below that, sorting its rows is faster. */
const CELLS_PER_ROW = 2;

function addSums(
  cells: Float64Array,
  pairs: Float64Array,
  ranks: Int32Array,
  rows: Int32Array,
  start: number,
  end: number,
): void {
  for (let at = start; at < end; at++) {
    const row = rows[at];
    const cell = ranks[row] << 1;
    cells[cell] += pairs[row << 1];
    cells[cell | 1] += pairs[(row << 1) | 1];
  }
}

function addClasses(
  cells: Float64Array,
  slots: number,
  pairs: Float64Array,
  ranks: Int32Array,
  rows: Int32Array,
  start: number,
  end: number,
): void {
  for (let at = start; at < end; at++) {
    const row = rows[at];
    cells[(Math.imul(ranks[row], slots) + (pairs[(row << 1) | 1] | 0)) << 1] += pairs[row << 1];
  }
}

/** Puts a node's rows in a column's order, the cheapest way. It reuses one line, which holds until the next call. */
export class LineMaker {
  /** When the line is of cells and `countRows` is set: by item, its number of rows. */
  sizes: Int32Array | undefined;
  readonly sorter: Sorter;
  private readonly line: Line;
  private readonly criterion: Criterion;
  private readonly countRows: boolean;
  /** All zero between calls. */
  private readonly cells: Float64Array;
  private readonly cellItems: Int32Array;
  private readonly cellRanks: Int32Array;
  private readonly cellPairs: Float64Array;
  private readonly cellSizes: Int32Array;
  private readonly rankSizes: Int32Array;

  constructor(criterion: Criterion, columns: readonly Ranking[], capacity: number, countRows: boolean) {
    const levels = columns.reduce((most, column) => Math.max(most, column.levels.length + 1), 0);
    const cells = Math.min(levels * criterion.slots, CELLS_PER_ROW * capacity);
    this.criterion = criterion;
    this.countRows = countRows;
    this.sorter = new Sorter(capacity);
    this.cells = new Float64Array(2 * cells);
    this.cellItems = new Int32Array(cells);
    for (let cell = 0; cell < cells; cell++) this.cellItems[cell] = cell;
    this.cellRanks = new Int32Array(cells);
    this.cellPairs = new Float64Array(2 * cells);
    this.cellSizes = new Int32Array(countRows ? cells : 0);
    this.rankSizes = new Int32Array(countRows ? cells : 0);
    this.line = { items: this.cellItems, start: 0, end: 0, ranks: this.cellRanks, pairs: this.cellPairs };
  }

  /** Whether `rows` rows are enough to count this column in place of sorting it. */
  counts(column: Ranking, rows: number): boolean {
    const { slots } = this.criterion;
    return slots > 0 && (column.levels.length + 1) * slots <= CELLS_PER_ROW * rows;
  }

  lineOf(column: Ranking, rows: Int32Array, start: number, end: number): Line {
    return this.counts(column, end - start)
      ? this.count(column, rows, start, end)
      : this.sort(column, rows, start, end);
  }

  /** A line of rows. */
  sort(column: Ranking, rows: Int32Array, start: number, end: number): Line {
    return this.sorted(column, this.sorter.sortRows(rows, start, end, column.ranks), 0, end - start);
  }

  /** The line of rows that are in the column's order already. */
  sorted(column: Ranking, rows: Int32Array, start: number, end: number): Line {
    this.sizes = undefined;
    return this.point(rows, start, end, column.ranks, this.criterion.pairs);
  }

  private point(items: Int32Array, start: number, end: number, ranks: Int32Array, pairs: Float64Array): Line {
    const { line } = this;
    line.items = items;
    line.start = start;
    line.end = end;
    line.ranks = ranks;
    line.pairs = pairs;
    return line;
  }

  private count({ ranks, levels }: Ranking, rows: Int32Array, start: number, end: number): Line {
    const { cells, cellRanks, cellPairs } = this;
    const { slots, pairs } = this.criterion;
    if (slots === 1) addSums(cells, pairs, ranks, rows, start, end);
    else addClasses(cells, slots, pairs, ranks, rows, start, end);
    let size = 0;
    for (let rank = 0, cell = 0; rank <= levels.length; rank++) {
      for (let slot = 0; slot < slots; slot++, cell += 2) {
        // Every cell is written and only a filled one is kept, which spares a branch that cannot be predicted.
        const weight = cells[cell];
        cellRanks[size] = rank;
        cellPairs[2 * size] = weight;
        cellPairs[2 * size + 1] = cells[cell + 1] + slot;
        size += Number(weight > 0);
        cells[cell] = cells[cell + 1] = 0;
      }
    }
    if (this.countRows) this.countSizes(ranks, rows, start, end, size);
    return this.point(this.cellItems, 0, size, cellRanks, cellPairs);
  }

  /** A rank's rows all count at its first cell, which is enough where cuts fall only between ranks. */
  private countSizes(ranks: Int32Array, rows: Int32Array, start: number, end: number, size: number): void {
    const { rankSizes, cellSizes, cellRanks } = this;
    for (let at = start; at < end; at++) rankSizes[ranks[rows[at]]]++;
    for (let cell = 0; cell < size; cell++) {
      cellSizes[cell] = rankSizes[cellRanks[cell]];
      rankSizes[cellRanks[cell]] = 0;
    }
    this.sizes = cellSizes;
  }
}
