// What the commands that write files share: the check for `--out`, and the list of files written.

import { EspalierError } from "../error.ts";
import type { Written } from "../workflow/files/write.ts";

/** One line for each file that a command wrote, or found up to date. */
export function describeWritten(files: readonly Written[]): string {
  return files
    .map(({ name, bytes, changed }) => `${changed ? "wrote" : "unchanged"} ${name} (${bytes} bytes)`)
    .join("\n");
}

/** The paths given with `--out`, for a command that has no other result. */
export function requireOut(out: readonly string[] | undefined, example: string): readonly string[] {
  if (out) return out;
  throw new EspalierError("there is nothing to write.", { remedy: `Name a file, as in --out ${example}.` });
}
