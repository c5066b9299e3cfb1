// Tells a quoted cell of several lines from rows that lie between two stray quotes. Both are valid CSV.

import { fitsNumbers, isNumber } from "../numerals.ts";

function hasLineBreak(cell: string): boolean {
  return /[\r\n]/.test(cell);
}

/** The rows that a record's lines are if the quotes round its cell of several lines are text, and if all are whole. */
function rowsWithin(cells: readonly string[], separator: string | RegExp): string[][] | undefined {
  const column = cells.findIndex(hasLineBreak);
  if (column < 0) return undefined;
  const lines = cells[column].split(/[\r\n]+/);
  const rows = lines.map((line, index) => [
    ...(index === 0 ? cells.slice(0, column) : []),
    ...line.split(separator),
    ...(index === lines.length - 1 ? cells.slice(column + 1) : []),
  ]);
  return rows.every((row) => row.length === cells.length) ? rows : undefined;
}

/**
 * Makes the test of whether one of `records` is several rows. Each of its lines must be a whole row, with a number
 * where the record has one. Without a number to go by, the text must not be prose, whose commas have a space after
 * them, and no other record may show that the file quotes its cells.
 */
export function strayQuoteTest(
  records: readonly (readonly string[])[],
  separator: string | RegExp,
): (cells: readonly string[]) => boolean {
  const needsQuotes = (cell: string): boolean => hasLineBreak(cell) || cell.split(separator, 2).length > 1;
  let quoting: boolean | undefined;
  return (cells) => {
    const rows = rowsWithin(cells, separator);
    if (!rows) return false;
    const numeric = [...cells.keys()].filter((column) => isNumber(cells[column]));
    const holdsNumbers = (column: number): boolean => {
      const texts = rows.map((row) => row[column].trim());
      return texts.every((text) => fitsNumbers(text)) && texts.filter(isNumber).length > 1;
    };
    if (numeric.length > 0) return numeric.some(holdsNumbers);
    if (rows.some((row) => row.slice(1).some((cell) => cell.startsWith(" ")))) return false;
    quoting ??= records.some((record) => record.some(needsQuotes) && !rowsWithin(record, separator));
    return !quoting;
  };
}
