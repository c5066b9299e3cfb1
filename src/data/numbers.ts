// A column read as numbers.

import { codeNumbers } from "../spelling.ts";
import { COMMA, type DecimalMark, isAmount, isNumber, meansNoNumber, POINT, readNumber } from "./numerals.ts";
import { type Cells, cellError, isBlank, shellWord, spelling, type Table } from "./table.ts";

/** The marks that are surely decimal ones in `cells`, counting numbers such as `1,234.5`. */
function sureMarks(cells: Cells): number {
  let marks = cells.decimalMarks;
  for (const word of cells.words) {
    const byPoint = !Number.isNaN(readNumber(word, "."));
    if (byPoint === Number.isNaN(readNumber(word, ","))) marks |= byPoint ? POINT : COMMA;
  }
  return marks;
}

/** Whether a column of numbers shows that its points set thousands apart, as `1.234,5` does. */
export function hasThousandsPoints(cells: Cells): boolean {
  if (cells.decimalMarks & POINT) return false;
  return (Boolean(cells.marks & POINT) || cells.words.some((word) => word.includes("."))) && sureMarks(cells) === COMMA;
}

const marksOfTables = new WeakMap<Table, number>();

/** The marks that are surely decimal ones in some column. */
function tableMarks(table: Table): number {
  let marks = marksOfTables.get(table);
  marks ??= table.columns.reduce((all, cells) => all | cells.decimalMarks, 0);
  marksOfTables.set(table, marks);
  return marks;
}

/** The mark to read a column by. The column itself must show it where a cell such as `1,234` has two readings. */
function decimalMark(table: Table, cells: Cells): DecimalMark {
  if (table.decimal) return table.decimal;
  const sure = sureMarks(cells);
  if (sure === POINT) return ".";
  if (sure === COMMA) return ",";
  if (cells.marks === 0 && sure === 0) return ".";
  const commas = sure === 0 && (tableMarks(table) || (table.commasBefore && COMMA)) === COMMA;
  if (sure === 0 && cells.marks === (commas ? COMMA : POINT)) return commas ? "," : ".";
  const odd = commas || (sure !== 0 && !(cells.marks & COMMA)) ? "." : ",";
  const row = cells.values.findIndex((_, at) => spelling(cells, at).includes(odd));
  if (row < 0) return odd === "." ? "," : ".";
  const text = spelling(cells, row);
  if (sure !== 0) {
    const remedy = "Write every number in the column with the same decimal mark.";
    throw cellError(table, cells, row, "is in a column that has both decimal points and decimal commas.", remedy);
  }
  const [byPoint, byComma] = [readNumber(text, "."), readNumber(text, ",")];
  const remedy = `Give --decimal . to read ${byPoint}, or --decimal , to read ${byComma}.`;
  throw cellError(table, cells, row, "can be read in two ways.", remedy);
}

/** How a column that has been read as numbers writes them, which settles a lone cell such as `1,234` later. */
export function numberFormat(table: Table, cells: Cells): { decimal?: ","; grouped?: true } {
  const written = cells.marks !== 0 || cells.words.length > 0;
  const commas = (written ? decimalMark(table, cells) : table.decimal) === ",";
  const [other, sign] = commas ? [POINT, "."] : [COMMA, ","];
  const grouped = Boolean(cells.marks & other) || cells.words.some((word) => word.includes(sign));
  return { ...(commas && { decimal: "," }), ...(grouped && { grouped }) };
}

/** Whether a word neither is a number nor says that one is missing. */
export function isText(word: string): boolean {
  return !isNumber(word) && !meansNoNumber(word);
}

/** Whether a column is numbers that need no second look. */
export function isPlain(table: Table, { words, marks, decimalMarks }: Cells): boolean {
  if (table.na?.length) return false;
  return words.length === 0 && (marks === 0 || (marks === POINT && decimalMarks === POINT && table.decimal !== ","));
}

interface NumberRules {
  /** Ends the sentence that says what to do about a word, after the advice to give `--na`. */
  readonly otherwise: string;
  /** A model answers an infinite reading, but cannot be trained on one. */
  readonly infinite?: boolean;
}

/** Per row, the number or NaN. It is the table's own array when that needs no change, as it mostly does not. */
export function numbersOf(table: Table, cells: Cells, rules: NumberRules): Float64Array {
  const numbers = writtenNumbers(table, cells, rules);
  const codes = codeNumbers([...(table.na ?? []), ...(cells.missingCodes ?? [])]).filter((code) =>
    numbers.includes(code),
  );
  return codes.length > 0 ? numbers.map((value) => (codes.includes(value) ? NaN : value)) : numbers;
}

function writtenNumbers(table: Table, cells: Cells, rules: NumberRules): Float64Array {
  const refuse = (row: number, problem: string): never => {
    const text = spelling(cells, row);
    const fix = isAmount(text) ? "Save the column as plain numbers, with no unit" : "Correct it";
    const first = table.lines[row] > 0 && table.files.some((file) => file.row === row) && !isAmount(text);
    const hint =
      table.lines[row] === 1
        ? " If this row is the header, give --header."
        : " If this row holds units, give --units-row.";
    const remedy = `${fix}, or give --na ${shellWord(text)} if it means missing${rules.otherwise}.${first ? hint : ""}`;
    throw cellError(table, cells, row, problem, remedy);
  };
  const stray = cells.words.findIndex(isText);
  if (stray >= 0) refuse(cells.codes.indexOf(stray + 1), "is not a number.");
  const mark = decimalMark(table, cells);
  const other = mark === "." ? COMMA : POINT;
  const unread = cells.words.some((word) => !meansNoNumber(word) && !Number.isFinite(Number(word)));
  if (!unread && !(cells.marks & other)) return cells.values;
  return cells.values.map((value, row) => {
    if (isBlank(cells, row) || !(Number.isNaN(value) || cells.forms[row] & other)) return value;
    const text = spelling(cells, row);
    if (meansNoNumber(text)) return NaN;
    const number = readNumber(text, mark);
    if (Number.isNaN(number)) refuse(row, `is not a number whose decimal mark is "${mark}".`);
    if (!rules.infinite && !Number.isFinite(number)) refuse(row, "is not a finite number.");
    return number;
  });
}
