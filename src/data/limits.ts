// The limits on a table's size, and the error for input past a limit.

import { totalmem } from "node:os";
import { EspalierError, type Mistake } from "../error.ts";
import { counted } from "../text.ts";

/** Set well above real use. docs/tables.md states them. */
export const TABLE_LIMITS = {
  cellCharacters: 1_000_000,
  rowBytes: 16_000_000,
  columns: 100_000,
  classes: 1_000,
  categories: 65_535,
  /** Of a JSON array, a workbook or a piped Parquet file, which cannot be read in pieces. */
  wholeBytes: 250_000_000,
  /** Of the parts of a workbook that are read. */
  unpackedBytes: 500_000_000,
  /** Of a list of records, a sheet or a column of a Parquet row group, which are held as objects on their way in. */
  batchCells: 100_000_000,
  /** Of a table's different texts, at 64 bytes each beside their characters. Unlike numbers, they fill the engine's heap. */
  textBytes: 1_000_000_000,
  /** Half of the machine's memory, or of its container's, which leaves the other half to train in. */
  memoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2,
} as const;

export function overLimit(what: string, limit: number, unit: string, where: Mistake): EspalierError {
  return new EspalierError(`${what} is over the limit of ${counted(limit, unit)}.`, where);
}
