// Trains from files, for the `train` command and for `build`.

import { resolve } from "node:path";
import { EspalierError } from "../../error.ts";
import type { Model } from "../../model/model.ts";
import { readTable } from "../files/table.ts";
import { checkOutputs } from "../generate.ts";
import { pickOptions } from "../options/declare.ts";
import { budgetedOptions, type OutputOptions, outputOptions } from "../options/output.ts";
import { columnOptions, type ReadingOptions, readingOptions } from "../options/reading.ts";
import { trainingOptions } from "../options/training.ts";
import { type TrainOptions, train } from "./train.ts";

export type TrainFilesOptions = TrainOptions & ReadingOptions & OutputOptions & { readonly out?: readonly string[] };

/** The `train` command up to the point of writing: checks the outputs, reads the tables, and trains. */
export async function trainFiles(paths: readonly string[], options: TrainFilesOptions): Promise<Model> {
  const { test, from, out = [], threads, onProgress } = options;
  const reading = pickOptions(readingOptions, options);
  const output = pickOptions(outputOptions, options);
  const inputs = [...paths, ...(typeof test === "string" ? [test] : [])].map((path) => resolve(path));
  const lost = out.find((path) => inputs.includes(resolve(path)));
  if (lost)
    throw new EspalierError("this is a table to train or test on, which not even --force replaces.", {
      file: lost,
      remedy: "Give --out another name.",
    });
  await checkOutputs(out, output);
  const table = await readTable([...paths], reading);
  return train(table, {
    ...pickOptions({ ...columnOptions, ...trainingOptions }, { ...options, test: undefined, from: undefined }),
    // The files heed the other output options, with or without a byte budget.
    ...(options.maxBytes === undefined ? { chip: options.chip } : { ...pickOptions(budgetedOptions, options), out }),
    test: typeof test === "string" && test !== "none" ? await readTable(test, reading) : test,
    from,
    threads,
    onProgress,
  });
}
