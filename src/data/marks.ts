// Decides a column's decimal mark, on which the value of a cell such as `1,234` depends.

import type { EspalierError } from "../error.ts";
import { COMMA, type DecimalMark, PLACES, POINT, readNumber, splitAmount } from "./numerals.ts";
import { type Cells, cellError, spelling, type Table } from "./table.ts";

/** How a training table wrote a column of numbers. */
export interface NumberFormat {
  readonly decimal?: ",";
  readonly grouped?: true;
}

/** The mark that `text` must have to be a number, or 0 if either will do. Undefined if it is no number. */
function sureMark(text: string): number | undefined {
  const [byPoint, byComma] = [!Number.isNaN(readNumber(text, ".")), !Number.isNaN(readNumber(text, ","))];
  if (byPoint !== byComma) return byPoint ? POINT : COMMA;
  return byPoint ? 0 : undefined;
}

/** The marks that are surely decimal ones in `cells`, counting numbers such as `1,234.5` and `$4.50`. */
export function sureMarks(cells: Cells): number {
  let marks = cells.decimalMarks;
  for (const word of cells.words) {
    if (!/[.,]/.test(word)) continue;
    marks |= sureMark(word) ?? sureMark(splitAmount(word)?.number ?? "") ?? 0;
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
  const amounts = ({ words }: Cells): boolean => words.slice(0, 20).some((word) => splitAmount(word)?.unit);
  marks ??= table.columns.reduce((all, cells) => all | (amounts(cells) ? sureMarks(cells) : cells.decimalMarks), 0);
  marksOfTables.set(table, marks);
  return marks;
}

function twoReadings(table: Table, cells: Cells, row: number, cause = ""): EspalierError {
  const text = spelling(cells, row);
  const remedy = `Give --decimal . to read ${readNumber(text, ".")}, or --decimal , to read ${readNumber(text, ",")}.`;
  return cellError(table, cells, row, `can be read in two ways${cause}.`, remedy);
}

/** The mark to read a column by. The column itself must show it where a cell such as `1,234` has two readings. */
export function decimalMark(table: Table, cells: Cells, commasBefore = table.commasBefore): DecimalMark {
  if (table.decimal) return table.decimal;
  const sure = sureMarks(cells);
  if (sure === POINT) return ".";
  if (sure === COMMA) return ",";
  if (cells.marks === 0 && sure === 0) return ".";
  const commas = sure === 0 && (tableMarks(table) || (commasBefore && COMMA)) === COMMA;
  if (sure === 0 && cells.marks === (commas ? COMMA : POINT)) return commas ? "," : ".";
  const odd = commas || (sure !== 0 && !(cells.marks & COMMA)) ? "." : ",";
  const row = cells.values.findIndex((_, at) => spelling(cells, at).includes(odd));
  if (row < 0) return odd === "." ? "," : ".";
  if (sure !== 0) {
    const remedy = "Write every number in the column with the same decimal mark.";
    throw cellError(table, cells, row, "is in a column that has both decimal points and decimal commas.", remedy);
  }
  throw twoReadings(table, cells, row);
}

/** How a column that has been read as numbers writes them, which settles a lone cell such as `1,234` later. */
export function numberFormat(table: Table, cells: Cells): NumberFormat {
  const written = cells.marks !== 0 || cells.words.length > 0;
  const commas = (written ? decimalMark(table, cells) : table.decimal) === ",";
  const [other, sign] = commas ? [POINT, "."] : [COMMA, ","];
  const grouped = Boolean(cells.marks & other) || cells.words.some((word) => word.includes(sign));
  return { ...(commas && { decimal: "," }), ...(grouped && { grouped }) };
}

/** The first row whose cell has two readings and one of `marks`, or -1. */
function ambiguousRow({ marks: written, values, forms, words, codes }: Cells, marks: number): number {
  const word = words.findIndex(
    (each) =>
      marks & (each.includes(",") ? COMMA : POINT) && Math.abs(readNumber(each, ".") - readNumber(each, ",")) > 0,
  );
  if (word >= 0) return codes.indexOf(word + 1);
  for (let row = 0; written & marks && row < forms.length; row++) {
    const size = Math.abs(values[row]);
    if ((forms[row] & PLACES) === 3 && forms[row] & marks && size >= 1 && size < 1000) return row;
  }
  return -1;
}

/** Whether the column, or else its table, shows that the decimal mark is not `mark`. */
function contradicts(table: Table, cells: Cells, mark: DecimalMark, commasBefore?: boolean): boolean {
  const other = mark === "." ? COMMA : POINT;
  const sure = sureMarks(cells);
  return sure ? Boolean(sure & other) : (tableMarks(table) || (commasBefore && COMMA)) === other;
}

/**
 * The mark to read a model's input by. A cell that the training table's format settles has that reading, as it has in
 * a module that takes text, and is refused where its file shows the other mark. Any other is left to its file.
 */
export function inputMark(table: Table, cells: Cells, { decimal, grouped }: NumberFormat): DecimalMark {
  if (table.decimal) return table.decimal;
  const mark = decimal ?? ".";
  const [own, other] = decimal ? [COMMA, POINT] : [POINT, COMMA];
  const settled = ambiguousRow(cells, grouped ? own | other : own);
  if (settled >= 0) {
    if (contradicts(table, cells, mark, table.commasBefore && !grouped)) {
      throw twoReadings(table, cells, settled, ": the file's other numbers and the model differ in their decimal mark");
    }
    // `1.200` is also how any program writes 1.2, so it is 1200 only in a file that shows decimal commas.
    const pointed = decimal && (sureMarks(cells) || tableMarks(table)) !== COMMA ? ambiguousRow(cells, POINT) : -1;
    if (pointed >= 0) throw twoReadings(table, cells, pointed);
    if (grouped || ambiguousRow(cells, other) < 0) return mark;
  }
  return decimalMark(table, cells, decimal === "," || table.commasBefore);
}

/** Checks an input in each chunk of a table in turn. It refuses a cell that a later chunk shows to have been misread. */
export function markChecker(format: NumberFormat): (chunk: Table, cells: Cells) => void {
  let first: { mark: DecimalMark; error: EspalierError } | undefined;
  return (chunk, cells) => {
    if (chunk.decimal) return;
    const row = ambiguousRow(cells, POINT | COMMA);
    const mark = row < 0 ? undefined : inputMark(chunk, cells, format);
    if (first && ((mark ?? first.mark) !== first.mark || contradicts(chunk, cells, first.mark))) throw first.error;
    if (mark && !first) {
      first = { mark, error: twoReadings(chunk, cells, row, ": numbers further down have another decimal mark") };
    }
  };
}
