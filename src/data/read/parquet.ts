// Reads Parquet, through hyparquet.

import {
  type AsyncBuffer,
  asyncBufferFromFile,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type SchemaElement,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { EspalierError } from "../../error.ts";
import { floatReading } from "../../maths.ts";
import { overLimit, TABLE_LIMITS } from "../limits.ts";
import { tableOfLists } from "../records.ts";
import type { Table } from "../table.ts";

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
  const logical = field.logical_type?.type === "DECIMAL" ? field.logical_type : undefined;
  if (!logical && field.converted_type !== "DECIMAL") return undefined;
  const scale = logical?.scale ?? field.scale ?? 0;
  field.converted_type = undefined;
  if (field.type === "BYTE_ARRAY") field.type = "FIXED_LEN_BYTE_ARRAY";
  return (item) => decimalValue(item, scale);
}

async function* rowGroups(source: AsyncBuffer, file: string, na: readonly string[]): AsyncIterable<Table> {
  const metadata = await parquetMetadataAsync(source);
  const fields = parquetSchema(metadata).children.map(({ element }) => element);
  const converters = new Map(
    fields.map((field) => [field.name, field.repetition_type === "REPEATED" ? undefined : converterFor(field)]),
  );
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rows = Number(group.num_rows);
    if (rows * fields.length > TABLE_LIMITS.batchCells)
      throw overLimit("a row group", TABLE_LIMITS.batchCells, "cell", { file });
    const lists = new Map(fields.map(({ name }) => [name, new Array<unknown>(rows)]));
    await parquetRead({
      file: source,
      metadata,
      compressors,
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
    // The file began before this part did, which keeps the row numbers in messages right.
    yield { ...tableOfLists([...lists], { file, na }), files: [{ name: file, row: -rowStart }] };
    rowStart += rows;
  }
  if (rowStart === 0)
    yield tableOfLists(
      fields.map(({ name }) => [name, []]),
      { file },
    );
}

/** Reads a row group at a time: from the file at a path, or from bytes that came through a pipe. */
export async function* readParquet(from: string | Buffer, file: string, na: readonly string[]): AsyncIterable<Table> {
  try {
    yield* rowGroups(
      typeof from === "string" ? await asyncBufferFromFile(from) : new Uint8Array(from).buffer,
      file,
      na,
    );
  } catch (error) {
    if (error instanceof EspalierError) throw error;
    throw new EspalierError(`the Parquet file cannot be read: ${(error as Error).message}.`, { file });
  }
}
