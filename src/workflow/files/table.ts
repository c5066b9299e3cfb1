// Makes a table from files, records or columns.

import { joinTables } from "../../data/builder.ts";
import { withCategories } from "../../data/categories.ts";
import { readChunks, type TableChunk } from "../../data/read/files.ts";
import { tableOfLists, tableOfRecords } from "../../data/records.ts";
import type { Table } from "../../data/table.ts";
import { EspalierError, quote } from "../../error.ts";
import { isRecord } from "../../json.ts";
import { pathList } from "../options/arguments.ts";
import { checkApplicable, checkOptions } from "../options/check.ts";
import { withDefaults } from "../options/declare.ts";
import { type ReadingOptions, readingOptions } from "../options/reading.ts";

export { shellWord } from "../../data/table.ts";
export type { Table };

const DELIMITER_NAMES = new Map(
  Object.entries({ tab: "\t", "\\t": "\t", space: " ", comma: ",", semicolon: ";", pipe: "|" }),
);

/** The rows of the files in chunks of bounded size, for a caller that need not hold every row. `verbatim` keeps each cell's text. */
export function streamTable(
  paths: string | readonly string[],
  options: ReadingOptions = {},
  verbatim = false,
): AsyncIterable<TableChunk> {
  checkOptions(readingOptions, options);
  const list = pathList(paths);
  if (list.length === 0) throw new EspalierError("a table is read from a path or a list of paths.");
  if (list.indexOf("-") !== list.lastIndexOf("-")) throw new EspalierError("standard input can be read only once.");
  const delimiter = DELIMITER_NAMES.get(options.delimiter ?? "") ?? options.delimiter;
  if (delimiter !== undefined && !/^[^"\r\n]+$/.test(delimiter)) {
    throw new EspalierError(`--delimiter takes a character, tab or space, not ${quote(delimiter)}.`);
  }
  return readChunks(list, { ...withDefaults(readingOptions, options), delimiter, verbatim }, (tableFormat, file) =>
    checkApplicable(readingOptions, options, { tableFormat }, file),
  );
}

/**
 * Reads CSV and its kin, JSON Lines, a JSON array, Parquet, .xlsx or a folder of parts. `-` is standard input. A path may hold
 * a shell's wildcards, and named ones, which become columns: `logs/{subject}/{label}[0-9]*.csv`.
 */
export async function readTable(paths: string | readonly string[], options: ReadingOptions = {}): Promise<Table> {
  return withCategories(await joinTables(streamTable(paths, options)));
}

/** A table with a column for every key. `null`, `undefined`, `NaN` and an absent key are missing cells. */
export function tableFromRecords(records: Iterable<object>): Table {
  if (typeof records !== "object" || !records?.[Symbol.iterator]) {
    throw new EspalierError("tableFromRecords takes a list of objects.");
  }
  return withCategories(tableOfRecords([...records]));
}

/** A table of arrays or typed arrays of equal length, which are copied. */
export function tableFromColumns(columns: Readonly<Record<string, ArrayLike<unknown>>>): Table {
  if (!isRecord(columns)) throw new EspalierError("tableFromColumns takes an object with an array for each column.");
  return withCategories(tableOfLists(Object.entries(columns)));
}
