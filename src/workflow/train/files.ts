// Trains from files, for the `train` command and for `build`.

import { formatOf } from "../../emit/formats.ts";
import type { Model } from "../../model/model.ts";
import { readTable } from "../files/table.ts";
import { checkWritable } from "../files/write.ts";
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
  const inputs = [...paths];
  if (typeof test === "string" && test !== "none") inputs.push(test);
  if (typeof from === "string") {
    // An old model may be updated in place, by an output of its own format.
    const format = formatOf(from) ?? "model";
    const others = out.filter((path) => (output.format ?? formatOf(path)) !== format);
    await checkWritable(others, { force: true }, [from]);
  }
  await checkOutputs(out, output, inputs);
  const table = await readTable([...paths], reading);
  const model = await train(table, {
    ...pickOptions({ ...columnOptions, ...trainingOptions }, { ...options, test: undefined, from: undefined }),
    // The files heed the other output options, with or without a byte budget.
    ...(options.maxBytes === undefined ? { chip: options.chip } : { ...pickOptions(budgetedOptions, options), out }),
    probabilities: options.probabilities,
    ...((options.derive || options.rule || from) && { type: options.type }),
    ...(from && { sentinel: options.sentinel }),
    test: typeof test === "string" && test !== "none" ? await readTable(test, reading) : test,
    from,
    threads,
    onProgress,
  });
  const { type, sentinel } = options;
  if (!model.training || (type ?? sentinel) === undefined) return model;
  // A later retrain keeps the types that these files were written with.
  const settings = { ...model.training.settings, ...(type && { type }), ...(sentinel !== undefined && { sentinel }) };
  return { ...model, training: { ...model.training, settings } };
}
