// Names the cause when a log has a row for each reading, and not a column for each sensor.

import { EspalierError, quote } from "../error.ts";
import { type Cells, fileOf, isBlank, type Table } from "./table.ts";

export const ONE_READING = "the table is in long format, with one sensor's value on each line";
export const PIVOT =
  "A row must hold all the readings of one moment. Pivot the table, so that each sensor has a column.";

const KEY_NAME = /entity|sensor|topic|field|metric|measure|variable|param|channel|signal|tag|key|name|type/i;
const VALUE_NAME = /^_?(state|val(ue)?|reading|payload|measurement|result)$/i;

function keyColumns({ columns, rows }: Table): Cells[] {
  return columns.filter(
    ({ name, numbers, words }) => KEY_NAME.test(name) && numbers === 0 && words.length > 1 && words.length * 2 <= rows,
  );
}

function longFormatError(table: Table, key: Cells, name: string): EspalierError {
  const problem = `${ONE_READING}: ${quote(name)} is a cell of ${quote(key.name)}, and not a column.`;
  return new EspalierError(problem, { ...fileOf(table), remedy: PIVOT });
}

/** The error for a column that is wanted, if its `name` is a sensor's in such a log. */
export function namedInCells(table: Table, name: string): EspalierError | undefined {
  const key = keyColumns(table).find(({ words }) => words.includes(name));
  const hasValues = table.columns.length <= 3 || table.columns.some((cells) => VALUE_NAME.test(cells.name));
  return key && hasValues ? longFormatError(table, key, name) : undefined;
}

/** Throws if `cells` are numbers for some sensors and words for the others. */
export function checkOneQuantity(table: Table, cells: Cells): void {
  if (cells.words.length < 2 || !VALUE_NAME.test(cells.name)) return;
  for (const key of keyColumns(table)) {
    const [numeric, worded] = [new Set<number>(), new Map<number, Set<number>>()];
    for (const [row, code] of key.codes.entries()) {
      if (code === 0 || isBlank(cells, row)) continue;
      if (/\d/.test(cells.words[cells.codes[row] - 1] ?? "0")) numeric.add(code);
      else worded.set(code, (worded.get(code) ?? new Set<number>()).add(cells.codes[row]));
    }
    const found = [...worded].find(([code, words]) => !numeric.has(code) && words.size > 1);
    if (found && numeric.size > 0) throw longFormatError(table, key, key.words[found[0] - 1]);
  }
}
