// Finds the delimiter and the header from a file's first lines.

import { EspalierError, quote } from "../../error.ts";
import { overLimit, TABLE_LIMITS } from "../limits.ts";
import { fitsNumbers, isNumber } from "../numerals.ts";
import { ROW_NAMES } from "../table.ts";
import { type DelimitedLayout, isEmpty, linesOf, SPACES, splitRecords } from "./block.ts";
import type { ReadSettings } from "./settings.ts";

const SAMPLE_RECORDS = 50;

/** In order of preference: a comma is the likeliest to be inside cells. */
const DELIMITERS = ["\t", ";", "|", ",", SPACES];

interface SampledRow {
  readonly cells: readonly string[];
  readonly line: number;
  /** The line after its last. */
  readonly next: number;
}

/** The first rows that are not blank. Faults are left for the reading proper to report. */
function sampleRows(bytes: Buffer, delimiter: string, firstLine: number): SampledRow[] {
  const lenient = { to: SAMPLE_RECORDS, relax_quotes: true, skip_records_with_error: true };
  let next = firstLine;
  return splitRecords(bytes, delimiter, lenient).flatMap((cells) => {
    const line = next;
    next += linesOf(cells);
    return cells.every(isEmpty) ? [] : { cells: cells.map((cell) => cell.trim()), line, next };
  });
}

/** The commonest number of cells; of equals, the one further down, since titles are on top. */
function usualWidth(rows: readonly SampledRow[]): number {
  const counts = new Map<number, number>();
  let usual = 0;
  for (const { cells } of rows) {
    counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
    if ((counts.get(cells.length) as number) >= (counts.get(usual) ?? 0)) usual = cells.length;
  }
  return usual;
}

/** How well a delimiter explains the rows: the share that it cuts into the usual number of cells. */
function fitOf(rows: readonly SampledRow[], delimiter: string): number {
  const width = usualWidth(rows.filter(({ cells }) => cells.length > 1));
  const usual = rows.filter(({ cells }) => cells.length === width);
  if (usual.length === 0) return 0;
  const last = usual[usual.length - 1].cells;
  if (delimiter === SPACES) {
    const words = !last.some(isNumber) && (rows[0].cells.length !== width || usual.length < rows.length);
    const underOneName = rows[0].cells.length === 1 && rows[1]?.cells.some((cell) => /\d/.test(cell));
    if (words || underOneName || last.some((cell) => /[,;|]$/.test(cell))) return 0;
  }
  // Numbers that runs of spaces set apart are several cells, though a tab is among the runs.
  if (delimiter === "\t" && last.some((cell) => /^[-+.\d]+\s{2,}[-+.\d]/.test(cell))) return 0;
  // One name over cells such as `1,5` is one column with decimal commas.
  const decimals = ({ cells }: SampledRow): boolean => isNumber(cells.join(","));
  if (delimiter === "," && rows[0].cells.length === 1 && rows.slice(1).every(decimals)) return 0;
  const beginsTable = rows[0].cells.length > 1 || usual.length * 2 >= rows.length;
  return beginsTable ? usual.length / rows.length : 0;
}

function findDelimiter(bytes: Buffer, firstLine: number): string {
  // Where nothing fits there is one column, and a delimiter that is in no text keeps it whole.
  let best = { delimiter: "\0", fit: 0 };
  for (const delimiter of DELIMITERS) {
    if (best.fit === 1 || !bytes.includes(delimiter)) continue;
    const fit = fitOf(sampleRows(bytes, delimiter, firstLine), delimiter);
    if (fit > best.fit) best = { delimiter, fit };
  }
  return best.delimiter;
}

function isTitle(rows: readonly SampledRow[], index: number, width: number): boolean {
  const [{ cells, next }, below] = [rows[index], rows[index + 1]];
  if (!below || width === 1) return false;
  const filled = cells.filter((cell) => cell !== "").length;
  const namesBelow = !below.cells.some(isNumber);
  if (filled === 1 && cells[0] !== "") return width > 2 || namesBelow;
  if (cells.length >= width && filled * 2 > width) return false;
  if (cells[0].startsWith("#") && cells.length < width - 1) return true;
  if (filled * 2 <= width) return cells[0] !== "" && namesBelow;
  const numbersFurther = rows[index + 2]?.cells.some(isNumber);
  return namesBelow && (below.line > next || (numbersFurther && below.cells.length === width));
}

/** Where the header is: past notes of another width, if a row of names over numbers follows them, and past titles. */
function headerIndex(rows: readonly SampledRow[]): number {
  const width = usualWidth(rows);
  const full = rows.findIndex(({ cells }) => cells.length === width);
  const plain = !rows[full].cells.slice(1).some(fitsNumbers) && rows[full + 1]?.cells.slice(1).some(isNumber);
  let index = plain ? full : 0;
  while (isTitle(rows, index, width)) index++;
  return index;
}

/** The first cell of a header that is more like the rows below it than like their names. */
function dataLikeCell(header: readonly string[], below: readonly SampledRow[]): string | undefined {
  const numbered = header.filter(isNumber);
  // pandas names columns 0, 1, 2 when they have no names.
  if (numbered.length > 2 && numbered.every((cell, index) => cell === String(index))) return undefined;
  const rows = below.filter(({ cells }) => cells.some((cell, column) => cell !== header[column]));
  if (numbered.length > 0) {
    const isName = (cell: string, column: number): boolean =>
      !fitsNumbers(cell) && rows.length > 0 && rows.every(({ cells }) => fitsNumbers(cells[column]));
    return header.some(isName) ? undefined : numbered[0];
  }
  const recurring = header.filter((cell, column) => cell !== "" && rows.some(({ cells }) => cells[column] === cell));
  return recurring.length > 1 && recurring.length * 2 > header.length ? recurring[0] : undefined;
}

/** R leaves the row names' column out of the header, so that each row has a cell more, and a different first one. */
function hasRowNames(header: readonly string[], below: readonly SampledRow[]): boolean {
  return (
    below.length > 0 &&
    below.every(({ cells }) => cells.length === header.length + 1) &&
    below.some(({ cells }) => cells[header.length] !== "") &&
    new Set(below.map(({ cells }) => cells[0])).size === below.length &&
    below.every(({ cells }) => /^\d+$/.test(cells[0]) || !isNumber(cells[0]))
  );
}

function checkNames(names: readonly string[], file: string, line?: number): void {
  if (names.length > TABLE_LIMITS.columns) throw overLimit("the table", TABLE_LIMITS.columns, "column", { file });
  const seen = new Map<string, number>();
  for (const [index, name] of names.entries()) {
    if (name.length > TABLE_LIMITS.cellCharacters) {
      throw overLimit("a cell", TABLE_LIMITS.cellCharacters, "character", { file, line });
    }
    if (seen.has(name)) {
      const remedy = line ? "Rename one, or name every column anew with --header --names a,b,c." : "Correct --names.";
      const problem = `columns ${seen.get(name)} and ${index + 1} are both named ${quote(name)}.`;
      throw new EspalierError(problem, { file, line, remedy });
    }
    seen.set(name, index + 1);
  }
}

function headerNames(header: SampledRow, below: readonly SampledRow[], settings: ReadSettings, file: string): string[] {
  const suspect = settings.header ? undefined : dataLikeCell(header.cells, below);
  if (suspect !== undefined) {
    throw new EspalierError(`the header looks like data: ${quote(suspect)} would be a column's name.`, {
      file,
      line: header.line,
      remedy:
        "Give --no-header or --names a,b,c if the file has none, --header if these are names, or --skip-lines N if it is further down.",
    });
  }
  return hasRowNames(header.cells, below) ? ["", ...header.cells] : [...header.cells];
}

/** `bytes` begin at `firstLine`. Rows begin at `dataLine`. */
export function findLayout(
  bytes: Buffer,
  firstLine: number,
  settings: ReadSettings,
  file: string,
): { layout: Omit<DelimitedLayout, "na">; dataLine: number } {
  const declared = /^"?sep=(.)"?[,;\t]*[\r\n]/i.exec(bytes.toString("utf8", 0, 200))?.[1];
  const delimiter = settings.delimiter ?? declared ?? findDelimiter(bytes, firstLine);
  const rows = sampleRows(bytes, delimiter, firstLine).slice(declared ? 1 : 0);
  if (rows.length === 0) {
    if (bytes.includes('"')) throw new EspalierError("a quote is never closed.", { file, line: firstLine });
    throw new EspalierError("the table is empty.", { file });
  }
  const headed = settings.header || !(settings.noHeader || settings.names);
  const top = headed && settings.skipLines === undefined ? headerIndex(rows) : 0;
  const first = rows[top];
  const below = rows.slice(top + (settings.unitsRow ? 2 : 1));
  const given = settings.names ?? (headed ? headerNames(first, below, settings, file) : first.cells.map(() => ""));
  const names = given.map(
    (name, index) => name.trim().normalize() || (index === 0 && headed ? ROW_NAMES : `c${index + 1}`),
  );
  checkNames(names, file, settings.names ? undefined : first.line);
  const least = headed || settings.names ? given.findLastIndex((name) => name !== "") + 1 : names.length;
  const above = rows[top + Number(headed) + Number(settings.unitsRow ?? false) - 1];
  return {
    layout: { delimiter, names, least, header: headed ? first.cells : undefined },
    dataLine: above?.next ?? first.line,
  };
}
