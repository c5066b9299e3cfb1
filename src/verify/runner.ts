// What verify needs in order to run a generated file, and to measure it.

import type { TargetPredictions } from "./compare.ts";
import type { Folder } from "./programs.ts";
import type { Case } from "./readings.ts";

/** What a generated file answers in one engine or compiler, or undefined when that is not installed. */
export type Ask = (engine: string) => Promise<TargetPredictions | undefined>;

/** What a file takes on a chip, in bytes. `ram` is static RAM. */
export interface Footprint {
  readonly flash: number;
  readonly stack: number;
  readonly ram: number;
}

/** The way to run one generated file. */
export interface Runner {
  readonly engines: readonly string[];
  /** Writes a batch of rows, once for all the engines. Every batch goes to the same folder. */
  load(folder: Folder, cases: readonly Case[]): Promise<Ask>;
}
