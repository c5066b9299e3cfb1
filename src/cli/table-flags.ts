import { EspalierError } from "../error.ts";
import type { Table } from "../workflow/files/table.ts";
import { flagOf, pickOptions } from "../workflow/options/declare.ts";
import { type ReadingOptions, readingOptions } from "../workflow/options/reading.ts";

/** The table that `--data` names, if it is given. Without it, a reading flag is refused. */
export async function optionalTable(flags: ReadingOptions & { data?: readonly string[] }): Promise<Table | undefined> {
  const reading = pickOptions(readingOptions, flags);
  if (flags.data) return (await import("../workflow/files/table.ts")).readTable(flags.data, reading);
  const [stray] = Object.keys(reading);
  if (stray) throw new EspalierError(`${flagOf(stray)} needs --data.`);
  return undefined;
}
