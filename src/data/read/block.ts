// One block of delimited text into columns. It needs nothing from the blocks before it, so any thread can do it.

import { CsvError, type Options, parse } from "csv-parse/sync";
import { ColumnBuilder } from "../builder.ts";
import { TABLE_LIMITS } from "../limits.ts";
import type { Cells } from "../table.ts";
import { countLines, isUtf8Text } from "./bytes.ts";
import { strayQuoteTest } from "./stray-quotes.ts";

/** The delimiter that stands for any run of spaces and tabs. */
export const SPACES = " ";

export interface DelimitedLayout {
  readonly delimiter: string;
  readonly names: readonly string[];
  /** A row must have this many cells. Columns after that have no name in the header. */
  readonly least: number;
  /** The header's cells. Files that were joined end to end repeat them. */
  readonly header?: readonly string[];
  readonly na: readonly string[];
}

/** Lines are counted from the block's first, which is 1. */
export interface Parsed {
  readonly columns: readonly Cells[];
  /** Per row, its line. */
  readonly lines: Uint32Array;
  /** The lines of the rows of empty cells that end the block, which are rows only if another row follows. */
  readonly blanks: readonly number[];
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

function repeats(header: readonly string[], cells: readonly string[]): boolean {
  return header.length > 1 && header.every((name, index) => cells[index]?.trim() === name);
}

export function parseBlock(bytes: Buffer, { delimiter, names, least, header, na }: DelimitedLayout): Parsed | Fault {
  if (!isUtf8Text(bytes)) return { fault: "encoding", line: 1 };
  const records = splitStrictly(bytes, delimiter);
  if (!Array.isArray(records)) return records;
  const quoted = bytes.includes('"');
  const long = bytes.length > TABLE_LIMITS.cellCharacters;
  const builders = names.map(() => new ColumnBuilder(records.length, na));
  const lines = new Uint32Array(records.length);
  const joinsRows = strayQuoteTest(records, delimiter === SPACES ? /[ \t]+/ : delimiter);
  let rows = 0;
  let filled = 0;
  let next = 1;
  for (const cells of records) {
    const line = next;
    next += quoted ? linesOf(cells) : 1;
    const blank = cells.every(isEmpty);
    if (blank ? cells.length < least : header && repeats(header, cells)) continue;
    if (cells.length < least || (cells.length > names.length && !cells.slice(names.length).every(isEmpty))) {
      return { fault: "width", line, cells };
    }
    if (next > line + 1 && joinsRows(cells)) return { fault: "stray quotes", line, cells };
    if (long && cells.some((cell) => cell.length > TABLE_LIMITS.cellCharacters)) return { fault: "long cell", line };
    for (let column = 0; column < builders.length; column++) builders[column].setText(rows, cells[column] ?? "");
    lines[rows++] = line;
    if (!blank) filled = rows;
  }
  return {
    columns: builders.map((builder, column) => builder.finish(names[column], filled)),
    lines: lines.subarray(0, filled),
    blanks: [...lines.subarray(filled, rows)],
    lineCount: next - 1,
  };
}
