// Reads Parquet, through hyparquet.

import { createHash } from "node:crypto";
import {
  type AsyncBuffer,
  asyncBufferFromFile,
  type Compressors,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type SchemaElement,
} from "hyparquet";
import { compressors, decompressLz4, decompressLz4Raw } from "hyparquet-compressors";
import { EspalierError } from "../../error.ts";
import { floatReading } from "../../maths.ts";
import { CELL_BYTES } from "../builder.ts";
import { overLimit, TABLE_LIMITS } from "../limits.ts";
import { type Origin, tableOfLists } from "../records.ts";
import type { Cells, Table } from "../table.ts";

/** A row group is read a few columns at a time, since cells are objects on their way in. */
const CELLS_AT_ONCE = 4_000_000;

/** The library's LZ4 fails on a page of no bytes, such as the dictionary of a column with no values. */
const COMPRESSORS: Compressors = {
  ...compressors,
  LZ4: (input, length) => (length === 0 ? new Uint8Array() : decompressLz4(input, length)),
  LZ4_RAW: (input, length) => (length === 0 ? new Uint8Array() : decompressLz4Raw(input, length)),
};

const PER_MILLISECOND = { MILLIS: 1, MICROS: 1e3, NANOS: 1e6 };

function isString({ converted_type, logical_type }: SchemaElement): boolean {
  return converted_type === "UTF8" || logical_type?.type === "STRING";
}

/** A cell over the limit, such as a picture, stands as its digest, so that its column cannot refuse the file. */
function bounded(item: unknown): unknown {
  if (typeof item !== "string" || item.length <= TABLE_LIMITS.cellCharacters) return item;
  return `sha256:${createHash("sha256").update(item).digest("hex")}`;
}

/** Months, days and milliseconds, as an ISO 8601 duration. */
function intervalText(stored: unknown): string {
  const bytes = Buffer.from(stored as Uint8Array);
  return `P${bytes.readUInt32LE(0)}M${bytes.readUInt32LE(4)}DT${bytes.readUInt32LE(8) / 1000}S`;
}

/** A DECIMAL's digits, which are stored as a whole number or as its big-endian two's complement. */
function unscaled(stored: unknown): bigint {
  if (!(stored instanceof Uint8Array)) return BigInt(stored as number | bigint);
  return BigInt.asIntN(8 * stored.length, BigInt(`0x0${Buffer.from(stored).toString("hex")}`));
}

/** The nearest double, as for the same digits in text. A whole number over 2^53 keeps its digits. */
function decimalValue(stored: unknown, scale: number): number | bigint {
  const digits = unscaled(stored);
  const value = Number(`${digits}e${-scale}`);
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  const unit = 10n ** BigInt(scale);
  return digits % unit === 0n ? digits / unit : value;
}

/**
 * What turns a column's items into cells, if they need it. hyparquet rounds a DECIMAL twice, so its `field` is changed
 * to one that hyparquet hands over as stored.
 */
function converterFor(field: SchemaElement): ((item: unknown) => unknown) | undefined {
  if (field.type === "FLOAT") return (item) => floatReading(item as number);
  if (field.converted_type === "INTERVAL") return intervalText;
  const unit =
    field.logical_type?.type === "TIME" ? field.logical_type.unit : /^TIME_(.*)/.exec(field.converted_type ?? "")?.[1];
  if (unit) {
    const per = PER_MILLISECOND[unit as keyof typeof PER_MILLISECOND];
    return (item) => new Date(Number(item) / per).toISOString().slice(11, -1).replace(".000", "");
  }
  const logical = field.logical_type?.type === "DECIMAL" ? field.logical_type : undefined;
  if (!logical && field.converted_type !== "DECIMAL") return field.type === "BYTE_ARRAY" ? bounded : undefined;
  const scale = logical?.scale ?? field.scale ?? 0;
  field.converted_type = undefined;
  if (field.type === "BYTE_ARRAY") field.type = "FIXED_LEN_BYTE_ARRAY";
  return (item) => decimalValue(item, scale);
}

async function* rowGroups(source: AsyncBuffer, origin: Required<Origin>): AsyncIterable<Table> {
  const { file } = origin;
  const metadata = await parquetMetadataAsync(source);
  const fields = parquetSchema(metadata).children.map(({ element }) => element);
  const converters = new Map(
    fields.map((field) => [field.name, field.repetition_type === "REPEATED" ? undefined : converterFor(field)]),
  );
  // hyparquet refuses these types at any depth, and hands over their bytes once they have none.
  for (const element of metadata.schema) {
    if (element.converted_type === "INTERVAL" || element.converted_type === "BSON") element.converted_type = undefined;
  }
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rows = Number(group.num_rows);
    const most = Math.min(TABLE_LIMITS.batchCells, Math.floor(TABLE_LIMITS.memoryBytes / CELL_BYTES / fields.length));
    if (rows > most)
      throw overLimit("a row group", most, "row", { file, remedy: "Write the file with smaller row groups." });
    const columns: Cells[] = [];
    const step = Math.ceil(CELLS_AT_ONCE / (rows + 1));
    for (let first = 0; first < fields.length; first += step) {
      const some = fields.slice(first, first + step);
      const lists = new Map(some.map(({ name }) => [name, new Array<unknown>(rows)]));
      await parquetRead({
        file: source,
        metadata,
        compressors: COMPRESSORS,
        columns: [...lists.keys()],
        rowStart,
        rowEnd: rowStart + rows,
        onChunk: ({ columnName, columnData, rowStart: from }) => {
          const list = lists.get(columnName) as unknown[];
          const convert = converters.get(columnName);
          for (let row = 0; row < columnData.length; row++) {
            const item = columnData[row] ?? null;
            list[from - rowStart + row] = convert && item !== null ? convert(item) : item;
          }
        },
      });
      for (const [at, cells] of tableOfLists([...lists], origin).columns.entries()) {
        columns.push(isString(some[at]) ? { ...cells, strings: true } : cells);
      }
    }
    // The file began before this part did, which keeps the row numbers in messages right.
    yield { rows, columns, files: [{ name: file, row: -rowStart }], lines: new Uint32Array(rows) };
    rowStart += rows;
  }
  if (rowStart === 0)
    yield tableOfLists(
      fields.map(({ name }) => [name, []]),
      { file },
    );
}

/** Reads a row group at a time: from the file at a path, or from bytes that came through a pipe. */
export async function* readParquet(from: string | Buffer, origin: Required<Origin>): AsyncIterable<Table> {
  const { file } = origin;
  try {
    yield* rowGroups(typeof from === "string" ? await asyncBufferFromFile(from) : new Uint8Array(from).buffer, origin);
  } catch (error) {
    if (error instanceof EspalierError) throw error;
    throw new EspalierError(`the Parquet file cannot be read: ${(error as Error).message}.`, { file });
  }
}
