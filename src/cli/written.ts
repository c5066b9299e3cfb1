import type { Written } from "../workflow/write.ts";

/** One line for each file that a command wrote, or found up to date. */
export function describeWritten(files: readonly Written[]): string {
  return files
    .map(({ name, bytes, changed }) => `${changed ? "wrote" : "unchanged"} ${name} (${bytes} bytes)`)
    .join("\n");
}
