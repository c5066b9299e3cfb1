// Reads the optional table of the commands that take `--data`.

import type { Table } from "../workflow/files/table.ts";
import { checkApplicable } from "../workflow/options/check.ts";
import { eachRequiring, pickOptions } from "../workflow/options/declare.ts";
import { type ReadingOptions, readingOptions } from "../workflow/options/reading.ts";
import { needsData } from "../workflow/options/requirements.ts";

/** The table that `--data` names, if any. Without a table, a reading flag is refused. */
export async function optionalTable(flags: ReadingOptions & { data?: readonly string[] }): Promise<Table | undefined> {
  const reading = pickOptions(readingOptions, flags);
  checkApplicable(eachRequiring(readingOptions, needsData), reading, { hasData: flags.data !== undefined });
  return flags.data && (await import("../workflow/files/table.ts")).readTable(flags.data, reading);
}
