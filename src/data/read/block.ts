// One block of delimited text into columns. It needs nothing from the blocks before it, so any thread can do it.

import { CsvError, type Options, parse } from "csv-parse/sync";
import { ColumnBuilder } from "../builder.ts";
import { TABLE_LIMITS } from "../limits.ts";
import { fitsNumbers } from "../numerals.ts";
import type { Cells } from "../table.ts";
import { countLines, FENCE, isUtf8Text } from "./bytes.ts";
import { strayQuoteTest } from "./stray-quotes.ts";
import { isFigure } from "./units.ts";

/** The delimiter that stands for any run of spaces and tabs. */
export const SPACES = " ";

export interface DelimitedLayout {
  readonly delimiter: string;
  readonly names: readonly string[];
  /** A row must have this many cells. Columns after that have no name in the header. */
  readonly least: number;
  /** The header's cells, and those of the rows of units. Files that were joined end to end repeat them. */
  readonly headers: readonly (readonly string[])[];
  /** In a file that begins with `#` lines, the first cell of each. */
  readonly comments?: readonly string[];
  /** Set if bad lines are left out. A line with words and no figure in these columns is a status line. */
  readonly skipping?: { readonly figures: readonly number[] };
  readonly na: readonly string[];
  readonly verbatim?: boolean;
}

/** Lines are counted from the block's first, which is 1. */
export interface Parsed {
  readonly columns: readonly Cells[];
  /** Per row, its line. */
  readonly lines: Uint32Array;
  /** The lines of the rows of empty cells that end the block, which are rows only if another row follows. */
  readonly blanks: readonly number[];
  /** The lines that were left out as bad. */
  readonly bad: readonly number[];
  readonly lineCount: number;
}

export interface Fault {
  readonly fault: "encoding" | "open quote" | "closing quote" | "stray quotes" | "width" | "long cell";
  readonly line: number;
  /** Whether an open quote's cell is still short enough to end in the next block. */
  readonly mayClose?: boolean;
  readonly cells?: readonly string[];
}

/** Each option costs time on every byte, so only those that these bytes call for are set. */
export function splitRecords(bytes: Buffer, delimiter: string, more: Options = {}): string[][] {
  const quoted = bytes.includes('"');
  const spaced = delimiter === SPACES;
  const keepsEmpty = spaced && quoted && bytes.includes('""');
  const options: Options = {
    delimiter: spaced ? [" ", "\t"] : delimiter,
    record_delimiter: bytes.includes("\r") ? ["\r\n", "\n", "\r"] : "\n",
    relax_column_count: true,
    ...(quoted ? { trim: !spaced } : { quote: null, escape: null }),
    ...(keepsEmpty && { cast: (cell, { quoting }) => (quoting && cell === "" ? " " : cell) }),
    ...more,
  };
  // Rows of unequal length are several times slower to parse, and runs of spaces would make them so.
  const even =
    spaced && !quoted
      ? bytes
          .toString()
          .replace(/[ \t]+/g, " ")
          .replace(/^ | $/gm, "")
      : bytes;
  const records = parse(even, options) as string[][];
  return spaced ? records.map((cells) => cells.filter((cell) => cell !== "")) : records;
}

/** A quote inside a bare cell (`5" disk`) is text. Anything after a closing quote is a fault: rows may be lost in it. */
function splitStrictly(bytes: Buffer, delimiter: string, relaxed = false): string[][] | Fault {
  try {
    return splitRecords(bytes, delimiter, { relax_quotes: relaxed });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    if (error.code === "INVALID_OPENING_QUOTE" && !relaxed) return splitStrictly(bytes, delimiter, true);
    const line = 1 + countLines(bytes.toString("utf8", 0, error.bytes as number));
    if (error.code !== "CSV_QUOTE_NOT_CLOSED") return { fault: "closing quote", line };
    return {
      fault: "open quote",
      line,
      mayClose: bytes.length - (error.bytes as number) < 3 * TABLE_LIMITS.cellCharacters,
    };
  }
}

export function isEmpty(cell: string): boolean {
  return cell.trim() === "";
}

/** How many lines a record covers. */
export function linesOf(cells: readonly string[]): number {
  let lines = 1;
  for (const cell of cells) if (cell.includes("\n") || cell.includes("\r")) lines += countLines(cell);
  return lines;
}

function repeats(headers: DelimitedLayout["headers"], cells: readonly string[]): boolean {
  for (const header of headers) {
    if (header.length < 2 || !cells[0].includes(header[0])) continue;
    if (header.every((name, index) => cells[index]?.trim() === name)) return true;
  }
  return false;
}

function isComment(cells: readonly string[], { comments, least }: DelimitedLayout): boolean {
  if (!comments || (!/^#(\s|$)/.test(cells[0]) && !comments.includes(cells[0]))) return false;
  return cells.length !== least || !cells.slice(1).some(isFigure);
}

/** Whether a line of the right width is a message, or a header that a restart joined to a cut line. */
function isStatus(cells: readonly string[], { skipping, headers: [header], na }: DelimitedLayout): boolean {
  if (header?.length > 1 && header.every((name, at) => (at ? cells[at]?.trim() === name : cells[0].endsWith(name))))
    return true;
  const texts = skipping?.figures.map((at) => cells[at]?.trim() ?? "") ?? [];
  return !texts.some(isFigure) && texts.some((text) => !fitsNumbers(text) && !na.includes(text));
}

/** Each line as a record, so that a cut line's open quote takes no other with it. One that cannot be split has no cells. */
function splitByLine(bytes: Buffer, delimiter: string): (string[] | undefined)[] {
  const lines = bytes
    .toString()
    .replace(/(\r\n?|\n)$/, "")
    .split(/\r\n?|\n/);
  return lines.map((line) => {
    const records = splitStrictly(Buffer.from(line), delimiter);
    return Array.isArray(records) ? (records[0] ?? []) : undefined;
  });
}

/** `byLine` is for a block whose quotes are at fault, when bad lines are left out. */
export function parseBlock(bytes: Buffer, layout: DelimitedLayout, byLine = false): Parsed | Fault {
  const { delimiter, names, least, headers, comments, skipping, na } = layout;
  if (!isUtf8Text(bytes)) return { fault: "encoding", line: 1 };
  const records = byLine ? splitByLine(bytes, delimiter) : splitStrictly(bytes, delimiter);
  if (!Array.isArray(records)) return skipping && !records.mayClose ? parseBlock(bytes, layout, true) : records;
  const quoted = !byLine && bytes.includes('"');
  const bad: number[] = [];
  const long = bytes.length > TABLE_LIMITS.cellCharacters;
  const builders = names.map(() => new ColumnBuilder(records.length, na));
  const lines = new Uint32Array(records.length);
  const joinsRows = strayQuoteTest(byLine ? [] : (records as string[][]), delimiter === SPACES ? /[ \t]+/ : delimiter);
  const kept: string[][] | undefined = layout.verbatim ? [] : undefined;
  let rows = 0;
  let filled = 0;
  let next = 1;
  for (const cells of records) {
    const line = next;
    next += quoted && cells ? linesOf(cells) : 1;
    if (!cells) {
      bad.push(line);
      continue;
    }
    const blank = cells.every(isEmpty);
    if (blank ? cells.length < least : repeats(headers, cells) || (comments && isComment(cells, layout))) continue;
    const misfit = cells.length < least || (cells.length > names.length && !cells.slice(names.length).every(isEmpty));
    if (misfit && cells.length === 1 && FENCE.test(cells[0])) continue;
    if (misfit || (next > line + 1 && joinsRows(cells)) || (skipping && isStatus(cells, layout))) {
      if (!skipping) return { fault: misfit ? "width" : "stray quotes", line, cells };
      if (next > line + 1) return parseBlock(bytes, layout, true);
      bad.push(line);
      continue;
    }
    if (long && cells.some((cell) => cell.length > TABLE_LIMITS.cellCharacters)) return { fault: "long cell", line };
    for (let column = 0; column < builders.length; column++) builders[column].setText(rows, cells[column] ?? "");
    kept?.push(cells);
    lines[rows++] = line;
    if (!blank) filled = rows;
  }
  kept?.splice(filled);
  return {
    columns: builders.map((builder, column) => {
      const cells = builder.finish(names[column], filled);
      return kept ? { ...cells, verbatim: kept.map((row) => row[column] ?? "") } : cells;
    }),
    lines: lines.subarray(0, filled),
    blanks: [...lines.subarray(filled, rows)],
    bad,
    lineCount: next - 1,
  };
}
