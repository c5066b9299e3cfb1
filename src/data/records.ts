// Makes a table from records or lists that are in memory.

import { EspalierError, quote } from "../error.ts";
import { isRecord, isTooDeep, TOO_DEEP } from "../json.ts";
import { floatReading } from "../maths.ts";
import { counted } from "../text.ts";
import { ColumnBuilder } from "./builder.ts";
import { overLimit, TABLE_LIMITS } from "./limits.ts";
import type { Cells, Table } from "./table.ts";

function textOf(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (value instanceof Date) return value.toJSON() ?? "";
  if (typeof value !== "object") return String(value);
  return JSON.stringify(value, (_key, inner) => (typeof inner === "bigint" ? String(inner) : inner));
}

/** Where records came from, if from a file, and more ways that it writes a missing cell. */
export interface Origin {
  readonly file?: string;
  readonly na?: readonly string[];
  /** Whether each column also keeps its cells' text. */
  readonly verbatim?: boolean;
}

function cellsOf(name: string, items: ArrayLike<unknown>, { file, na, verbatim }: Origin): Cells {
  const builder = new ColumnBuilder(items.length, na);
  const floats = items instanceof Float32Array;
  for (let row = 0; row < items.length; row++) {
    const item = items[row];
    if (typeof item === "number" && Math.abs(item) !== Infinity) {
      builder.setNumber(row, floats ? floatReading(item) : item + 0);
      continue;
    }
    if (isTooDeep(item)) throw new EspalierError(`a cell is ${TOO_DEEP}.`, { file, column: name });
    const text = textOf(item);
    if (text.length > TABLE_LIMITS.cellCharacters) {
      throw overLimit("a cell", TABLE_LIMITS.cellCharacters, "character", { file, column: name });
    }
    builder.setText(row, text);
  }
  const cells = builder.finish(name.trim().normalize(), items.length);
  return verbatim ? { ...cells, verbatim: Array.from(items, textOf) } : cells;
}

/** A table of named lists of equal length. */
export function tableOfLists(lists: readonly (readonly [string, ArrayLike<unknown>])[], origin: Origin = {}): Table {
  const { file } = origin;
  if (lists.length > TABLE_LIMITS.columns) throw overLimit("the table", TABLE_LIMITS.columns, "column", { file });
  const rows = lists[0]?.[1]?.length ?? 0;
  const seen = new Set<string>();
  const columns = lists.map(([column, items]) => {
    if (typeof items !== "object" || typeof items?.length !== "number") {
      throw new EspalierError("a column must be an array or a typed array.", { column });
    }
    if (items.length !== rows) {
      const problem = `there are ${counted(items.length, "cell")}, but ${quote(lists[0][0])} has ${rows}.`;
      throw new EspalierError(problem, { column });
    }
    const cells = cellsOf(column, items, origin);
    if (seen.has(cells.name)) throw new EspalierError("two columns have this name.", { file, column });
    seen.add(cells.name);
    return cells;
  });
  return { rows, columns, files: file ? [{ name: file, row: 0 }] : [], lines: new Uint32Array(rows) };
}

/** An object of named cells, unlike a list, a date or any other value that has a text of its own. */
function isNested(value: unknown): value is object {
  return isRecord(value) && !("toJSON" in value) && Object.prototype.toString.call(value) === "[object Object]";
}

/**
 * A table with a column for every key, in order of appearance. A key that a record lacks is a missing cell. The keys of
 * a nested object are columns such as `air.temp`.
 */
export function tableOfRecords(records: readonly unknown[], origin: Origin = {}): Table {
  const { file } = origin;
  const lists = new Map<string, unknown[]>();
  const parents = new Set<string>();
  const add = (record: object, row: number, prefix: string): void => {
    for (const [key, value] of Object.entries(record)) {
      const name = prefix + key;
      if (isNested(value)) {
        if (!prefix && isTooDeep(value)) throw new EspalierError(`a cell is ${TOO_DEEP}.`, { file, column: name });
        parents.add(name);
        add(value, row, `${name}.`);
        continue;
      }
      let list = lists.get(name);
      if (!list) {
        if ((lists.size + 1) * records.length > TABLE_LIMITS.batchCells) {
          throw overLimit("a list of records", TABLE_LIMITS.batchCells, "cell", { file });
        }
        list = new Array(records.length);
        lists.set(name, list);
      }
      if (list[row] !== undefined) {
        throw new EspalierError("a key and a nested key both have this name.", {
          file,
          column: name,
          remedy: "Rename one.",
        });
      }
      list[row] = value;
    }
  };
  for (const [row, record] of records.entries()) {
    if (!isRecord(record)) throw new EspalierError(`record ${row + 1} is not an object of named cells.`, { file });
    add(record, row, "");
  }
  // A null in place of an object says only that its cells are missing.
  for (const name of parents)
    if (lists.get(name)?.every((value) => value === null || value === undefined)) lists.delete(name);
  return { ...tableOfLists([...lists], origin), rows: records.length, lines: new Uint32Array(records.length) };
}
