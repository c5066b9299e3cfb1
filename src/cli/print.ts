// Prints results to standard output, and notices to standard error.

import { harmless } from "../text.ts";
import { toggle } from "../workflow/options/declare.ts";

export const jsonOption = { json: toggle("print one JSON object and nothing else") };

/** Results go to standard output. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: object): void {
  print(JSON.stringify(value, null, 2));
}

/** Notices go to standard error, so that they never mix with results. */
export function printNotices(notices: readonly string[]): void {
  for (const notice of notices) process.stderr.write(`note: ${harmless(notice)}\n`);
}
