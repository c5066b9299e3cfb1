// What a worker thread loads. Each export runs one task in the bundle's entry of the same name.

import { chunkLoader } from "./chunks.ts";

const load = chunkLoader();

function runner(entry: string): (task: unknown) => Promise<unknown> {
  return async (task) => ((await load(entry)).default as (task: unknown) => unknown)(task);
}

export const read = runner("./read");
export const train = runner("./train");
