// The table as it was read, with column look-up and errors that point at a cell.

import { EspalierError, type Mistake, quote, suggest } from "../error.ts";
import type { AmountFormat } from "./dataset.ts";
import { type DecimalMark, spell } from "./numerals.ts";

export interface Categories {
  readonly categories: readonly string[];
  /** Per row, the category's code, or NaN. */
  readonly values: Float64Array;
}

/** A column as it was read, before anything says whether it holds numbers, categories or labels. */
export interface Cells {
  readonly name: string;
  /** Per row, the cell's number, taking a point or a comma as its decimal mark. NaN if it is missing or text. */
  readonly values: Float64Array;
  /** Per row, how the number is spelled: see numerals.ts. */
  readonly forms: Uint8Array;
  /** Each different text, and each number whose spelling no form gives, in order of appearance. */
  readonly words: readonly string[];
  /** Per row, 1 + the index of the cell's word, or 0. Empty when there are no words. */
  readonly codes: Int32Array;
  /** How many of `values` are numbers. */
  readonly numbers: number;
  /** `POINT` and `COMMA`, for each mark that some number has. */
  readonly marks: number;
  /** The same, for marks that cannot be setting thousands apart. */
  readonly decimalMarks: number;
  /** Ways to write a missing cell that hold for this column, beside the table's. */
  readonly missingCodes?: readonly string[];
  /** Whether its file declares it to be strings. */
  readonly strings?: boolean;
  /** The column as categories, where that was worked out ahead. */
  readonly sorted?: Categories;
  /** Per row, the file's own text, where reading was asked to keep it. */
  readonly verbatim?: readonly string[];
}

/** Rows and named columns, from a file or from memory. Treat it as opaque but for `rows`, `notices` and the columns' names. */
export interface Table {
  readonly rows: number;
  readonly columns: readonly Cells[];
  /** The files that the rows came from, each with its first row, and the path with wildcards that matched it. */
  readonly files: readonly { readonly name: string; readonly row: number; readonly pattern?: string }[];
  /** Per row, its line in its file. 0 where there are no lines. */
  readonly lines: Uint32Array;
  /** As the user gave it. */
  readonly decimal?: DecimalMark;
  /** Whether the model that it is read for was trained on a table with decimal commas. */
  readonly commasBefore?: boolean;
  /** By column, how the table of the model that it is read for wrote amounts. */
  readonly amounts?: ReadonlyMap<string, AmountFormat>;
  /** Whether that model has no record of its table, so that amounts may have any one unit. */
  readonly anyUnit?: boolean;
  /** The further ways to write a missing cell that have been applied. */
  readonly na?: readonly string[];
  /** Whether the columns are named for their places, for want of a header. */
  readonly unnamed?: boolean;
  /** What reading left out or changed, as sentences for the user. */
  readonly notices?: readonly string[];
  /** In a table of windows: per row, the window's last row in the table of samples. */
  readonly windowEnds?: Int32Array;
}

/** The name given to the column that R and pandas write without one. */
export const ROW_NAMES = "row names";

/** A cell as the table spelled it; empty if it is missing. */
export function spelling(cells: Cells, row: number): string {
  if (cells.codes[row] > 0) return cells.words[cells.codes[row] - 1];
  return Number.isNaN(cells.values[row]) ? "" : spell(cells.values[row], cells.forms[row]);
}

export function isBlank(cells: Cells, row: number): boolean {
  return Number.isNaN(cells.values[row]) && !(cells.codes[row] > 0);
}

export function fileOf(table: Table): Mistake {
  return { file: table.files[0]?.name };
}

/** A complaint about one cell. `problem` goes on from the cell's text. */
export function cellError(table: Table, cells: Cells, row: number, problem: string, remedy: string): EspalierError {
  const file = table.files.findLast((each) => each.row <= row);
  const line = table.lines[row] || undefined;
  const place = line ? "" : ` in row ${row - (file?.row ?? 0) + 1}`;
  return new EspalierError(`${quote(spelling(cells, row))}${place} ${problem}`, {
    file: file?.name,
    line,
    column: cells.name,
    remedy,
  });
}

/** Text as one word of a shell command. */
export function shellWord(text: string): string {
  if (text.length > 400 || /[\p{Cc}\p{Cf}]/u.test(text)) return quote(text).replace(/[$`!]/g, "\\$&");
  return /^[\p{L}\p{N}_.,/+-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function folded(name: string): string {
  // The `#` before a header is no part of the first name, but a user or a model may have it so.
  return name
    .trim()
    .normalize()
    .toLowerCase()
    .replace(/^#\s*(?=.)/, "");
}

/** Looks columns up by name: exactly, or else in any letter case when only one fits. */
export function columnFinder(table: Table): (name: string) => Cells | undefined {
  const exact = new Map(table.columns.map((cells) => [cells.name, cells]));
  let loose: Map<string, Cells | undefined> | undefined;
  return (name) => {
    if (exact.has(name)) return exact.get(name);
    if (!loose) {
      loose = new Map();
      for (const cells of table.columns)
        loose.set(folded(cells.name), loose.has(folded(cells.name)) ? undefined : cells);
    }
    return exact.get(name.trim().normalize()) ?? loose.get(folded(name));
  };
}

/** The names in a flag's list. It is cut at commas, so a name that holds one arrives in pieces. */
export function listedNames(find: ReturnType<typeof columnFinder>, names: readonly string[]): readonly string[] {
  const whole = names.length > 1 && !names.every(find) && (find(names.join(",")) || find(names.join(", ")));
  return whole ? [whole.name] : names;
}

/** `purpose` goes on from "there is no column NAME". */
export function noSuchColumn(table: Table, name: string, purpose: string): EspalierError {
  const names = table.columns.map((cells) => cells.name);
  return new EspalierError(`there is no column ${quote(name)}${purpose}.`, {
    ...fileOf(table),
    remedy: suggest(name, names),
  });
}

export function requireColumn(
  table: Table,
  name: string,
  purpose: string,
  absent: typeof noSuchColumn = noSuchColumn,
): Cells {
  const cells = columnFinder(table)(name);
  if (!cells) throw absent(table, name, purpose);
  return cells;
}
