// Starts a pool of worker threads, for the reader and the trainer alike.

import type { Tinypool } from "tinypool";

/** `entry` is the path under `dist` of a module whose default export runs one task. */
export async function startThreads(entry: string, minThreads: number, maxThreads: number): Promise<Tinypool> {
  const { Tinypool } = await import("tinypool");
  return new Tinypool({
    filename: new URL(`../dist/${entry}`, import.meta.url).href,
    minThreads,
    maxThreads,
    concurrentTasksPerWorker: 2,
    idleTimeout: 60_000,
    // A worker would inherit Node's flags, and some flags, such as --input-type, stop a worker from loading a file.
    execArgv: [],
  });
}
