// Detects each file's format, and reads several files as one stream of table chunks.

import { statSync } from "node:fs";
import { EspalierError, quote } from "../../error.ts";
import { ColumnBuilder } from "../builder.ts";
import { sureMarks } from "../marks.ts";
import { type Cells, columnFinder, isBlank, ROW_NAMES, type Table } from "../table.ts";
import { allOf, asUtf8, bytesOf, peek, unzipped } from "./bytes.ts";
import { missingWords, readDelimited } from "./delimited.ts";
import { isPart, withDoubledQuotes } from "./folders.ts";
import type { ReadSettings } from "./settings.ts";
import { type TableFile, tableFiles } from "./wildcards.ts";

type FileSettings = ReadSettings & { readonly encoding: string };

export type TableFormat = "delimited" | "JSON" | "Parquet" | "a workbook";

/** Called with each file's format before any row is read. It throws to refuse a setting that the format cannot use. */
type FormatCheck = (format: TableFormat, file: string) => void;

/** A chunk of a table. In a `sparse` one, a column is absent where no record of the chunk has it. */
export type TableChunk = Table & { readonly sparse?: boolean };

/** The format is told from the first bytes, so that a pipe needs no flag. */
async function* readFile(path: string, settings: FileSettings, checkFormat: FormatCheck): AsyncIterable<TableChunk> {
  const file = path === "-" ? "standard input" : path;
  const source = bytesOf(path, file);
  const na = missingWords(settings.na);
  const origin = { file, na, verbatim: Boolean(settings.verbatim) };
  try {
    const [first, raw] = await peek(source, 2);
    // Only a file on disk has a size, and can be read out of order.
    const size = path === "-" ? 0 : statSync(path).size;
    const zipped = first[0] === 0x1f && first[1] === 0x8b;
    const [magic, bytes] = await peek(zipped ? await unzipped(raw, file) : raw, 256);
    if (magic.length === 0 && isPart(path)) return;
    const start = magic.toString("latin1", 0, 256);
    if (magic.toString("hex", 0, 4) === "504b0304") {
      const { sheetAsCsv } = await import("./workbook/workbook.ts");
      const csv = await sheetAsCsv(await allOf(bytes, file, "Save the sheet as CSV."), file, settings.sheet);
      checkFormat("a workbook", file);
      return yield* readDelimited(csv, file, { ...settings, delimiter: "," }, 0);
    }
    if (start.startsWith("PAR1") && magic[4] < 32) {
      checkFormat("Parquet", file);
      const from =
        size > 0 && !zipped ? path : await allOf(bytes, file, "Give the Parquet file by its path, and not zipped.");
      for await (const chunk of (await import("./parquet.ts")).readParquet(from, origin)) yield { ...chunk, na };
      return;
    }
    if (/^version |[^\t-\xff]/.test(start)) (await import("../../foreign-files.ts")).refuseForeign(magic, file);
    const [head, text] = await peek(asUtf8(bytes, file, settings.encoding), 256);
    const opening = /^\s*(\{\s*["}]|\[\s*[{\]])/.exec(head.toString("utf8", 0, 256))?.[1];
    checkFormat(opening ? "JSON" : "delimited", file);
    if (!opening)
      return yield* readDelimited(isPart(path) ? withDoubledQuotes(text, file) : text, file, settings, size);
    const { readJsonArray, readJsonLines } = await import("./json.ts");
    const chunks = (opening[0] === "[" ? readJsonArray : readJsonLines)(text, origin, settings.skipBadLines);
    for await (const chunk of chunks) yield { ...chunk, na, sparse: opening[0] === "{" };
  } finally {
    // Not awaited: a pipe that is still being read from may never give its next bytes.
    source.return(undefined);
  }
}

/** `chunk` with a column for each named wildcard, and each partition that it lacks. A row of empty cells stays empty, so that it is no example. */
function withCaptures(chunk: TableChunk, { path, captures, partitions, pattern }: TableFile): TableChunk {
  const find = columnFinder(chunk);
  const added = [...captures, ...partitions.filter(([name]) => !find(name))].map(([name, text]) => {
    if (find(name)) {
      throw new EspalierError(`${quote(name)} is both a column of this file and a wildcard in its path.`, {
        file: path,
        remedy: "Give the wildcard another name, or write * in its place.",
      });
    }
    const builder = new ColumnBuilder(chunk.rows, chunk.na);
    for (let row = 0; row < chunk.rows; row++) {
      builder.setText(row, chunk.columns.every((cells) => isBlank(cells, row)) ? "" : text);
    }
    return builder.finish(name, chunk.rows);
  });
  return { ...chunk, columns: [...chunk.columns, ...added], files: [{ name: path, row: 0, pattern }] };
}

/** Row names, or the column with neither a name nor a cell that a separator at the end of each line makes. */
function mayBeAbsent({ name, numbers, words }: Cells): boolean {
  return name === ROW_NAMES || (/^c\d+$/.test(name) && numbers === 0 && words.length === 0);
}

/** `chunk` under the names that the first file gave its columns. */
function alignedWith(first: TableChunk, chunk: TableChunk): TableChunk {
  const find = columnFinder(first);
  const columns = chunk.columns.map((cells) => ({ ...cells, name: find(cells.name)?.name ?? cells.name }));
  const onlyIn = (one: Table["columns"], other: Table["columns"]): string | undefined => {
    const names = new Set(other.map(({ name }) => name));
    return one.find((cells) => !names.has(cells.name) && !mayBeAbsent(cells))?.name;
  };
  const extra = first.sparse ? undefined : onlyIn(columns, first.columns);
  const odd = extra ?? (chunk.sparse ? undefined : onlyIn(first.columns, columns));
  if (odd !== undefined) {
    const [has, lacks] = (extra === undefined ? [first, chunk] : [chunk, first]).map(({ files }) => files[0].name);
    throw new EspalierError(`there is no column ${quote(odd)}, which ${has} has.`, {
      file: lacks,
      remedy: "Files that are read as one table must have the same columns, in any order.",
    });
  }
  return new Set(columns.map(({ name }) => name)).size === columns.length ? { ...chunk, columns } : chunk;
}

/** The rows of the files, in order, in chunks of bounded size. */
export async function* readChunks(
  paths: readonly string[],
  settings: FileSettings,
  checkFormat: FormatCheck,
): AsyncIterable<TableChunk> {
  let first: TableChunk | undefined;
  const marks = new Map<string, number>();
  const files = tableFiles(paths);
  for (const [index, file] of files.entries()) {
    for await (const own of readFile(file.path, settings, checkFormat)) {
      const read = file.pattern || file.partitions.length > 0 ? withCaptures(own, file) : own;
      first ??= read;
      const chunk = index > 0 ? alignedWith(first, read) : read;
      // What earlier rows showed of a column's decimal mark holds for these rows too.
      const columns = chunk.columns.map((cells) => {
        const decimalMarks = sureMarks(cells) | (marks.get(cells.name) ?? 0);
        marks.set(cells.name, decimalMarks);
        return { ...cells, decimalMarks };
      });
      yield { ...chunk, columns, decimal: settings.decimal, unnamed: settings.noHeader && !settings.names };
    }
  }
  if (!first) throw new EspalierError("the table is empty.", { file: paths[0] });
}
