// Starts a pool of worker threads, for the reader and the trainer alike.

import type { Tinypool } from "tinypool";
import { packageFile } from "./package.ts";

/** `entry` is the export of `start/worker.ts` that runs each task. */
export async function startThreads(entry: "read" | "train", minThreads: number, maxThreads: number): Promise<Tinypool> {
  const { Tinypool } = await import("tinypool");
  return new Tinypool({
    filename: packageFile("dist/worker.cjs").href,
    name: entry,
    minThreads,
    maxThreads,
    concurrentTasksPerWorker: 2,
    idleTimeout: 60_000,
    // A worker would inherit Node's flags, and some flags, such as --input-type, stop a worker from loading a file.
    execArgv: [],
  });
}
