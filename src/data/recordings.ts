// Parts a table of samples into recordings, and makes the table of their windows.

import { ColumnBuilder } from "./builder.ts";
import { spellingsOf } from "./categories.ts";
import { tableOfLists } from "./records.ts";
import { type Cells, columnFinder, type Table } from "./table.ts";
import { fittingOrders, secondsOf } from "./timestamps.ts";

/** What ends a recording, besides the end of a file. A column that a table lacks ends none. */
export interface Breaks {
  /** A change in any of these columns. */
  readonly columns: readonly string[];
  /** A step of this column, forwards or back, of more than `maxStep`. */
  readonly clock?: { readonly column: string; readonly maxStep: number };
}

/** A step of so many times the usual one is a gap. Loggers jitter by a few. */
const GAP_STEPS = 10;

function clockValues(cells: Cells): Float64Array {
  return cells.numbers > 0 ? cells.values : secondsOf(cells, fittingOrders(cells)[0]);
}

/** Undefined if the column never moves on. */
export function clockBreak(cells: Cells): Breaks["clock"] {
  const values = clockValues(cells).subarray(0, 100_000);
  const steps = values.map((value, row) => value - values[row - 1]).filter((step) => step > 0);
  if (steps.length === 0) return undefined;
  return { column: cells.name, maxStep: Number((GAP_STEPS * steps.sort()[steps.length >> 1]).toPrecision(3)) };
}

export function recordingsOf(table: Table, { columns, clock }: Breaks): { start: number; end: number }[] {
  const find = columnFinder(table);
  const starts = new Set([0, ...table.files.map(({ row }) => row)]);
  for (const { codes } of columns.flatMap((name) => find(name) ?? []).map(spellingsOf)) {
    for (let row = 1; row < table.rows; row++) if (codes[row] !== codes[row - 1]) starts.add(row);
  }
  const cells = clock && find(clock.column);
  if (cells) {
    const times = clockValues(cells);
    for (let row = 0, last = Number.NaN; row < table.rows; row++) {
      if (Math.abs(times[row] - last) > clock.maxStep) starts.add(row);
      last = times[row];
    }
  }
  const sorted = [...starts].filter((row) => row < table.rows).sort((a, b) => a - b);
  return sorted.map((start, at) => ({ start, end: sorted[at + 1] ?? table.rows }));
}

/** The cells of `rows`, in any order. A row of -1 is a missing cell. */
function cellsAt(cells: Cells, rows: Int32Array): Cells {
  const builder = new ColumnBuilder(rows.length);
  for (const [at, row] of rows.entries()) row < 0 ? builder.setText(at, "") : builder.setCell(at, cells, row);
  return { ...builder.finish(cells.name, rows.length), decimalMarks: cells.decimalMarks };
}

/** Per window, a row that has its commonest label, which in a tie is the latest; or -1 if most rows have none. */
function commonestRows(labels: Float64Array, ends: Int32Array, length: number): Int32Array {
  return ends.map((end) => {
    const counts = new Map<number, number>();
    let [best, most, labelled] = [-1, 0, 0];
    for (let row = end, run = 0; row > end - length; row--) {
      if (Number.isNaN(labels[row])) continue;
      run++;
      if (row > end - length + 1 && labels[row - 1] === labels[row]) continue;
      const count = (counts.get(labels[row]) ?? 0) + run;
      counts.set(labels[row], count);
      if (count > most) [best, most] = [row, count];
      labelled += run;
      run = 0;
    }
    return 2 * labelled >= length ? best : -1;
  });
}

function meanValues(values: Float64Array, ends: Int32Array, length: number): Float64Array {
  return Float64Array.from(ends, (end) => {
    let [sum, count] = [0, 0];
    for (let row = end - length + 1; row <= end; row++) {
      if (Number.isNaN(values[row])) continue;
      sum += values[row];
      count++;
    }
    return 2 * count >= length ? sum / count : Number.NaN;
  });
}

export interface Windows {
  readonly length: number;
  /** Each window's last row. */
  readonly ends: Int32Array;
  readonly features: readonly (readonly [string, Float64Array])[];
  /** The samples' target, where the table has it: values, or codes of labels. */
  readonly target?: { readonly cells: Cells; readonly values: Float64Array; readonly labelled: boolean };
  /** The columns that a window takes from its last row. */
  readonly carried: readonly Cells[];
}

/** A row for each window: its features, and its commonest label or mean value. */
export function tableOfWindows(samples: Table, { length, ends, features, target, carried }: Windows): Table {
  const means =
    target && !target.labelled ? [[target.cells.name, meanValues(target.values, ends, length)] as const] : [];
  const labels = target?.labelled ? [cellsAt(target.cells, commonestRows(target.values, ends, length))] : [];
  const made = [...tableOfLists([...features, ...means]).columns, ...labels];
  const names = new Set(made.map(({ name }) => name));
  let at = 0;
  const files = samples.files.map(({ name, row }) => {
    while (at < ends.length && ends[at] < row) at++;
    return { name, row: at };
  });
  return {
    rows: ends.length,
    columns: [...made, ...carried.flatMap((cells) => (names.has(cells.name) ? [] : cellsAt(cells, ends)))],
    files,
    lines: Uint32Array.from(ends, (row) => samples.lines[row]),
    decimal: samples.decimal,
    windowEnds: ends,
  };
}
