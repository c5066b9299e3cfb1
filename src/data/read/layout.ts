// Finds the header and the first row from a file's first lines.

import { EspalierError, quote } from "../../error.ts";
import { overLimit, TABLE_LIMITS } from "../limits.ts";
import { fitsNumbers, isNumber } from "../numerals.ts";
import { ROW_NAMES } from "../table.ts";
import { type DelimitedLayout, isEmpty } from "./block.ts";
import { countLines } from "./bytes.ts";
import { cellsIn, findDelimiter, type SampledRow, sampleRows, usualWidth } from "./delimiter.ts";
import type { ReadSettings } from "./settings.ts";
import { describingRows, figureColumns, isFigure } from "./units.ts";

function isTitle(rows: readonly SampledRow[], index: number, width: number): boolean {
  const [{ cells, next }, below] = [rows[index], rows[index + 1]];
  if (!below || width === 1) return false;
  // Campbell's loggers describe themselves in a line that may be as wide as the table.
  if (cells[0] === "TOA5") return true;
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
  const firstRow = rows[full + 1 + describingRows(cellsIn(rows.slice(full + 1)))];
  const plain = !rows[full].cells.slice(1).some(fitsNumbers) && firstRow?.cells.slice(1).some(isNumber);
  let index = plain ? full : 0;
  while (isTitle(rows, index, width)) index++;
  return index;
}

/** The first cell of a header that is more like the rows below it than like their names. */
function dataLikeCell(header: readonly string[], below: readonly SampledRow[]): string | undefined {
  const numbered = header.filter(isNumber);
  // pandas names columns 0, 1, 2 when they have no names.
  if (numbered.length > 2 && numbered.every((cell, index) => cell === String(index))) return undefined;
  // A restart may write the header again, even straight after a cut line.
  const differs = (cell: string, column: number): boolean =>
    column ? cell !== header[column] : !cell.endsWith(header[0]);
  const rows = below.filter(({ cells }) => cells.some(differs));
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

/** A header without the `#` that makes it a comment. A column may also be named `#`, or `# of rooms`. */
function withoutHash(cells: readonly string[], width: number): readonly string[] {
  const [first, ...rest] = cells;
  if (first === "#") return rest.length === width ? rest : cells;
  const name = first.replace(/^#+\s*(?![\s#]|of )/i, "");
  return rest.some((cell) => cell === name || cell.startsWith("#")) ? cells : [name, ...rest];
}

interface Sample {
  readonly delimiter: string;
  readonly rows: readonly SampledRow[];
  /** The first cells of the `#` lines above the rows. */
  readonly comments?: readonly string[];
  /** Whether the first row is known to be the header. */
  readonly atHeader?: boolean;
}

/** The rows under the `#` lines that begin a file. One of those is the header if the rows have none. */
function sampleUnderComments(bytes: Buffer, firstLine: number, headed: boolean, given?: string): Sample | undefined {
  if (!/^\s*#/.test(bytes.toString("latin1", 0, 200))) return undefined;
  const above = /^(?:[ \t]*(?:#(?!N\/A).*)?[\r\n])*/.exec(bytes.toString("latin1"))?.[0] ?? "";
  const [body, next] = [bytes.subarray(above.length), firstLine + countLines(above)];
  const delimiter = given ?? findDelimiter(body, next);
  const rows = sampleRows(body, delimiter, next);
  if (rows.length === 0) return undefined;
  const width = usualWidth(rows);
  const lines = above
    .split(/\r\n?|\n/)
    .flatMap((text, at) => sampleRows(Buffer.from(text, "latin1"), delimiter, firstLine + at));
  const wide = lines.filter(({ cells }) => withoutHash(cells, width).length === width);
  const figures = rows.slice(1).some(({ cells }) => cells.some(isFigure));
  // Cells such as `#ff0000` and `#12` begin rows.
  const isRow = ({ cells }: SampledRow): boolean =>
    /^#[^\s#]/.test(cells[0]) &&
    (cells.slice(1).some(isFigure) || (!figures && !cells[0].includes(" ") && (!headed || wide.length > 1)));
  if (wide.some(isRow)) return undefined;
  const own = rows.slice(headerIndex(rows));
  const named = figureColumns(cellsIn(own.slice(1)), width).some((at) => !fitsNumbers(own[0].cells[at]));
  const hasHeader =
    named &&
    !own[0].cells.every(isFigure) &&
    (wide.length === 0 || !(own[0].cells.some(isFigure) || describingRows(cellsIn(own))));
  const describes = ({ cells }: SampledRow): boolean =>
    describingRows([withoutHash(cells, width), ...cellsIn(rows)]) > 0;
  const header = headed && !hasHeader ? (wide.findLast((row) => !describes(row)) ?? wide[0]) : undefined;
  const comments = lines.flatMap((row) => (row === header ? [] : row.cells[0]));
  return { delimiter, rows: header ? [{ ...header, next }, ...rows] : rows, comments, atHeader: header !== undefined };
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
  const names = withoutHash(header.cells, usualWidth(below));
  return hasRowNames(names, below) ? ["", ...names] : [...names];
}

export interface FoundLayout {
  readonly layout: Omit<DelimitedLayout, "na">;
  /** Where the rows begin. */
  readonly dataLine: number;
  /** The lines that were found to hold units or types. */
  readonly unitLines: readonly number[];
  /** Whether most of the first rows fit, so that one that does not is a bad line and no sign of a wrong layout. */
  readonly fits: boolean;
}

/** `bytes` begin at `firstLine`. */
export function findLayout(bytes: Buffer, firstLine: number, settings: ReadSettings, file: string): FoundLayout {
  const headed = Boolean(settings.header || !(settings.noHeader || settings.names));
  const searches = settings.skipLines === undefined;
  const declared = /^"?sep=(.)"?[,;\t]*[\r\n]/i.exec(bytes.toString("utf8", 0, 200))?.[1];
  const commented = searches ? sampleUnderComments(bytes, firstLine, headed, settings.delimiter) : undefined;
  const delimiter = commented?.delimiter ?? settings.delimiter ?? declared ?? findDelimiter(bytes, firstLine);
  const rows = commented?.rows ?? sampleRows(bytes, delimiter, firstLine).slice(declared ? 1 : 0);
  if (rows.length === 0) {
    if (bytes.includes('"')) throw new EspalierError("a quote is never closed.", { file, line: firstLine });
    throw new EspalierError("the table is empty.", { file });
  }
  const top = headed && searches && !commented?.atHeader ? headerIndex(rows) : 0;
  const first = rows[top];
  const asked = top + Number(headed) + Number(settings.unitsRow ?? false);
  const start = asked + (headed ? describingRows(cellsIn(rows.slice(asked))) : 0);
  const below = rows.slice(start);
  const unnamed = new Array<string>(settings.skipBadLines ? usualWidth(rows) : first.cells.length).fill("");
  const given = settings.names ?? (headed ? headerNames(first, below, settings, file) : unnamed);
  const names = given.map(
    (name, index) => name.trim().normalize() || (index === 0 && headed ? ROW_NAMES : `c${index + 1}`),
  );
  checkNames(names, file, settings.names ? undefined : first.line);
  const least = headed || settings.names ? given.findLastIndex((name) => name !== "") + 1 : names.length;
  const fitting = below.filter(({ cells }) => cells.length >= least && cells.slice(names.length).every(isEmpty));
  return {
    layout: {
      delimiter,
      names,
      least,
      headers: headed ? cellsIn(rows.slice(top, start)) : [],
      comments: commented?.comments,
      skipping: settings.skipBadLines ? { figures: figureColumns(cellsIn(fitting), names.length) } : undefined,
    },
    dataLine: rows[start - 1]?.next ?? first.line,
    unitLines: rows.slice(asked, start).map(({ line }) => line),
    fits: fitting.length * 2 >= below.length,
  };
}
