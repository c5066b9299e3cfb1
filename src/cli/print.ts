// Prints results to standard output, and notices to standard error.

import { harmless } from "../text.ts";
import { toggle } from "../workflow/options/declare.ts";

export const jsonOption = { json: toggle("print one JSON object and nothing else") };

/** From the start of `printConfirmed`, which is a command's last step, how each write ends. */
let writes: Promise<NodeJS.ErrnoException | null | undefined>[] | undefined;

/** Results go to standard output. */
export function print(text: string): void {
  const write = new Promise<Error | null | undefined>((ended) => process.stdout.write(`${text}\n`, ended));
  writes?.push(write);
}

/** A reader such as `head` has seen all that it wants, which is no failure. */
function isFailure(error?: NodeJS.ErrnoException | null): boolean {
  return Boolean(error) && error?.code !== "EPIPE";
}

/** Ends the process when standard output closes or fails, unless files must first be put back. */
export function exitWithOutput(fail: (error: Error) => void): void {
  process.stdout.on("error", (error) => {
    if (writes) return;
    if (isFailure(error)) fail(error);
    process.exit();
  });
  // A notice that cannot be shown fails no run, and there is nowhere left to say so.
  process.stderr.on("error", () => {});
}

/** Runs `printAll`, and throws if standard output did not take what it printed. */
export async function printConfirmed(printAll: () => void): Promise<void> {
  writes = [];
  printAll();
  const [error] = (await Promise.all(writes)).filter(Boolean);
  if (isFailure(error)) throw error;
}

export function printJson(value: object): void {
  print(JSON.stringify(value, null, 2));
}

/** Notices go to standard error, so that they never mix with results. */
export function printNotices(notices: readonly string[]): void {
  for (const notice of notices) process.stderr.write(`note: ${harmless(notice)}\n`);
}
