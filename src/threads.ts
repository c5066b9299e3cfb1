// Worker threads, for the reader and the trainer alike.

import type { Tinypool } from "tinypool";

/** `entry` is the path under `dist` of a module whose default export does one task. */
export async function startThreads(entry: string, least: number, most: number): Promise<Tinypool> {
  const { Tinypool } = await import("tinypool");
  return new Tinypool({
    filename: new URL(`../dist/${entry}`, import.meta.url).href,
    minThreads: least,
    maxThreads: most,
    concurrentTasksPerWorker: 2,
    idleTimeout: 60_000,
    // A worker would inherit Node's flags, and some, such as --input-type, stop it from loading a file.
    execArgv: [],
  });
}
