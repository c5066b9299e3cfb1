// Reads Parquet, through hyparquet.

import { type AsyncBuffer, asyncBufferFromFile, parquetMetadataAsync, parquetRead, parquetSchema } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { EspalierError } from "../../error.ts";
import { floatReading } from "../../maths.ts";
import { overLimit, TABLE_LIMITS } from "../limits.ts";
import { tableOfLists } from "../records.ts";
import type { Table } from "../table.ts";

async function* rowGroups(source: AsyncBuffer, file: string, na: readonly string[]): AsyncIterable<Table> {
  const metadata = await parquetMetadataAsync(source);
  const fields = parquetSchema(metadata).children.map(({ element }) => element);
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
        for (let row = 0; row < columnData.length; row++) list[from - rowStart + row] = columnData[row];
      },
    });
    for (const { name, type, scale } of fields) {
      // A float stands for the decimal that prints it. A DECIMAL arrives multiplied out, a rounding or two from its value.
      const read =
        type === "FLOAT" ? floatReading : scale ? (value: number) => Number(value.toFixed(scale)) : undefined;
      if (read)
        lists.set(
          name,
          (lists.get(name) ?? []).map((item) => (typeof item === "number" ? read(item) : item)),
        );
    }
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
