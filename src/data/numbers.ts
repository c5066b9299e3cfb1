// A column read as numbers.

import { codeNumbers } from "../spelling.ts";
import { decimalMark, inputMark, type NumberFormat } from "./marks.ts";
import { COMMA, isAmount, isNumber, meansNoNumber, POINT, readNumber } from "./numerals.ts";
import { type Cells, cellError, isBlank, shellWord, spelling, type Table } from "./table.ts";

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
  /** For a model's input, how the training table wrote it. */
  readonly format?: NumberFormat;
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
  const mark = rules.format ? inputMark(table, cells, rules.format) : decimalMark(table, cells);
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
