// Builds a table's columns cell by cell, and joins or subsets tables.

import { codeNumbers, NUMERAL } from "../spelling.ts";
import { overLimit, TABLE_LIMITS } from "./limits.ts";
import { fewNotices } from "./notices.ts";
import { BARE, COMMA, isPadded, MISSING_WORD, PLACES, PLUS, POINT, QUESTION_MARK } from "./numerals.ts";
import type { Cells, Table } from "./table.ts";

const POWERS = [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
/** A value, a form and a code. */
export const CELL_BYTES: number = 8 + 1 + 4;
const NO_CODES = new Int32Array(0);

/** `array`, or a copy with room for `length` items. Room that is never written takes no memory. */
function withRoom<T extends Float64Array | Uint8Array | Int32Array | Uint32Array>(array: T, length: number): T {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => T)(Math.max(length, array.length * 2));
  larger.set(array);
  return larger;
}

/** Collects one column's cells. Every format of file, and every table in memory, goes through here. */
export class ColumnBuilder {
  private values: Float64Array;
  private forms: Uint8Array;
  private codes: Int32Array = NO_CODES;
  private readonly words = new Map<string, number>();
  private readonly missingWords: ReadonlySet<string>;
  private readonly missingNumbers: readonly number[];
  /** Roughly what the words take. */
  wordBytes = 0;

  /** Each of the `rows` is to be set once. `na` lists more ways to write a missing cell. */
  constructor(rows: number, na: readonly string[] = []) {
    this.values = new Float64Array(rows);
    this.forms = new Uint8Array(rows);
    this.missingWords = new Set(na);
    this.missingNumbers = codeNumbers(na);
  }

  setNumber(row: number, value: number, form = 0): void {
    // `999,000` may be thousands and `0999` a category, so those are held against the codes once they are read as numbers.
    const plain = this.missingNumbers.length > 0 && (form & PLACES) !== 3 && (form & PLACES) !== PLACES;
    this.values[row] = plain && this.missingNumbers.includes(value) ? NaN : value;
    this.forms[row] = form;
  }

  setText(row: number, text: string): void {
    if (this.setDecimal(row, text)) return;
    const known = this.words.get(text);
    // Most text has been seen before, and so is already trimmed, composed and known to be no number.
    if (known !== undefined && text.charCodeAt(0) > 57) {
      this.values[row] = NaN;
      this.codes[row] = known;
      return;
    }
    const cell = text.trim();
    if (cell !== text) this.setText(row, cell);
    else if (cell === "") this.values[row] = NaN;
    else if (this.missingWords.has(cell)) this.setNumber(row, NaN, MISSING_WORD);
    else if (cell === "?") this.setNumber(row, NaN, QUESTION_MARK);
    else if (NUMERAL.test(cell)) this.setNumeral(row, cell);
    else this.setWord(row, NaN, cell.normalize().replace(/\r\n?/g, "\n"));
  }

  /** Takes a plain decimal of at most 15 digits. They and the power of ten are exact, so the quotient rounds right. */
  private setDecimal(row: number, text: string): boolean {
    const { length } = text;
    if (length === 0 || length > 17) return false;
    const sign = text.charCodeAt(0);
    const start = sign === 45 || sign === 43 ? 1 : 0;
    let form = sign === 43 ? PLUS : 0;
    let digits = 0;
    let mark = length;
    for (let at = start; at < length; at++) {
      const code = text.charCodeAt(at);
      if (code >= 48 && code <= 57) digits = digits * 10 + (code - 48);
      else if ((code === 46 || code === 44) && mark === length) {
        mark = at;
        form |= code === 46 ? POINT : COMMA;
      } else return false;
    }
    const whole = mark - start;
    const places = mark === length ? 0 : length - mark - 1;
    if (whole + places === 0 || whole + places > 15 || places === PLACES) return false;
    if (whole > 1 && text.charCodeAt(start) === 48) return false;
    const size = digits / POWERS[places];
    this.setNumber(row, sign === 45 ? -size : size, form | places | (whole === 0 ? BARE : 0));
    return true;
  }

  private setNumeral(row: number, text: string): void {
    const mark = text.includes(".") ? POINT : text.includes(",") ? COMMA : 0;
    const value = Number(mark === COMMA ? text.replace(",", ".") : text);
    this.setNumber(row, value, mark | PLACES);
    if (!Number.isFinite(value)) this.setWord(row, NaN, text);
    // `007`, `12E3` and twenty digits may be codes, so their spelling is kept. A long fraction is a measurement.
    else if (mark === 0 || text.length < 8 || (text.length < 12 && isPadded(text))) {
      this.setWord(row, value, text);
    }
  }

  private setWord(row: number, value: number, word: string): void {
    const code = this.codeOf(word);
    this.values[row] = value;
    this.codes[row] = code;
  }

  private codeOf(word: string): number {
    let code = this.words.get(word);
    if (code === undefined) {
      code = this.words.size + 1;
      this.words.set(word, code);
      this.wordBytes += 64 + word.length;
      this.codes = withRoom(this.codes, this.values.length);
    }
    return code;
  }

  /** Sets the rows from `start` up to `end`, making room for them: to `cells`, or else to missing. */
  setRun(start: number, end: number, cells?: Cells): void {
    this.values = withRoom(this.values, end);
    this.forms = withRoom(this.forms, end);
    if (this.words.size > 0) this.codes = withRoom(this.codes, this.values.length);
    if (!cells) {
      this.values.fill(NaN, start, end);
      return;
    }
    this.values.set(cells.values, start);
    this.forms.set(cells.forms, start);
    const codes = [0, ...cells.words.map((word) => this.codeOf(word))];
    for (let row = 0; row < cells.codes.length; row++) this.codes[start + row] = codes[cells.codes[row]];
  }

  /** Sets `row` to the cell at `from` in `cells`. */
  setCell(row: number, cells: Cells, from: number): void {
    if (cells.codes[from] > 0) this.setText(row, cells.words[cells.codes[from] - 1]);
    else this.setNumber(row, cells.values[from], cells.forms[from]);
  }

  /** Whether some cell of `cells` is one that this builder takes as missing. */
  findsMissing({ words, values }: Cells): boolean {
    return (
      words.some((word) => this.missingWords.has(word)) || this.missingNumbers.some((each) => values.includes(each))
    );
  }

  finish(name: string, rows: number): Cells {
    const values = this.values.subarray(0, rows);
    const forms = this.forms.subarray(0, rows);
    let numbers = 0;
    let marks = 0;
    let decimalMarks = 0;
    for (let row = 0; row < rows; row++) {
      const size = Math.abs(values[row]);
      if (Number.isNaN(size)) continue;
      numbers++;
      marks |= forms[row];
      if ((forms[row] & PLACES) !== 3 || size < 1 || size >= 1000) decimalMarks |= forms[row];
    }
    marks &= POINT | COMMA;
    decimalMarks &= marks;
    const codes = this.codes.subarray(0, rows);
    return { name, values, forms, words: [...this.words.keys()], codes, numbers, marks, decimalMarks };
  }
}

/** The given rows of `cells`. */
function takeCells(cells: Cells, rows: Uint32Array): Cells {
  const builder = new ColumnBuilder(rows.length);
  for (let row = 0; row < rows.length; row++) builder.setCell(row, cells, rows[row]);
  const { name, missingCodes, strings, verbatim } = cells;
  const kept = verbatim && { verbatim: Array.from(rows, (row) => verbatim[row]) };
  return { ...builder.finish(name, rows.length), missingCodes, strings, ...kept };
}

/** `cells` as if they had been read with `na` too. */
export function withMissing(cells: Cells, na: readonly string[]): Cells {
  const rows = cells.values.length;
  const builder = new ColumnBuilder(rows, na);
  const missingCodes = [...(cells.missingCodes ?? []), ...na];
  if (!builder.findsMissing(cells)) return { ...cells, missingCodes };
  for (let row = 0; row < rows; row++) builder.setCell(row, cells, row);
  // In a part of a long file, the marks also hold what earlier parts showed.
  return { ...builder.finish(cells.name, rows), decimalMarks: cells.decimalMarks, missingCodes };
}

/** The given rows of `table`, which are in ascending order. */
export function takeRows(table: Table, rows: Uint32Array): Table {
  if (rows.length === table.rows) return table;
  const { windowEnds } = table;
  const firstFrom = (start: number): number => rows.findLastIndex((row) => row < start) + 1;
  return {
    ...table,
    rows: rows.length,
    columns: table.columns.map((cells) => takeCells(cells, rows)),
    files: table.files.map((file) => ({ ...file, row: firstFrom(file.row) })),
    lines: rows.map((row) => table.lines[row]),
    windowEnds: windowEnds && Int32Array.from(rows, (row) => windowEnds[row]),
  };
}

/** One table of the rows of `parts`. A column that a part lacks is missing there. */
export async function joinTables(parts: AsyncIterable<Table>, memory = TABLE_LIMITS.memoryBytes): Promise<Table> {
  const builders = new Map<string, ColumnBuilder>();
  const files: { name: string; row: number }[] = [];
  let lines = new Uint32Array(0);
  let rows = 0;
  let last: Table | undefined;
  const notices: string[] = [];
  const na = new Set<string>();
  const notStrings = new Set<string>();
  for await (const part of parts) {
    const file = part.files[0].name;
    notices.push(...(part.notices ?? []));
    const end = rows + part.rows;
    const given = new Map(part.columns.map((cells) => [cells.name, cells]));
    const added = [...given.keys()].filter((name) => !builders.has(name));
    const width = builders.size + added.length;
    if (width > TABLE_LIMITS.columns) throw overLimit("the table", TABLE_LIMITS.columns, "column", { file });
    let text = 0;
    for (const { wordBytes } of builders.values()) text += wordBytes;
    if (text > TABLE_LIMITS.textBytes || text + end * width * CELL_BYTES > memory) {
      const [what, limit] =
        text > TABLE_LIMITS.textBytes ? ["the table's text", TABLE_LIMITS.textBytes] : ["the table", memory];
      const remedy = "Use a sample of the rows. `espalier predict` takes a table of any length.";
      throw overLimit(what, Math.floor(limit / 1e6), "megabyte", { file, line: part.lines[0], remedy });
    }
    for (const name of added) {
      const builder = new ColumnBuilder(0);
      builder.setRun(0, rows);
      builders.set(name, builder);
    }
    for (const [name, builder] of builders) builder.setRun(rows, end, given.get(name));
    if (files.at(-1)?.name !== file) files.push({ ...part.files[0], row: rows });
    lines = withRoom(lines, end);
    lines.set(part.lines, rows);
    rows = end;
    last = part;
    for (const { name, strings, numbers } of part.columns) if (!strings && numbers > 0) notStrings.add(name);
    for (const word of part.na ?? []) na.add(word);
  }
  const columns = [...builders].map(([name, builder]) => {
    const cells = builder.finish(name, rows);
    return cells.numbers > 0 && !notStrings.has(name) ? { ...cells, strings: true } : cells;
  });
  return {
    rows,
    columns,
    files,
    lines: lines.subarray(0, rows),
    decimal: last?.decimal,
    unnamed: last?.unnamed,
    na: [...na],
    ...(notices.length > 0 && { notices: fewNotices(notices) }),
  };
}
