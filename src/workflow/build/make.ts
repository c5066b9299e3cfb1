// Trains one model of the config file, and renders its files in memory.

import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { formatOf } from "../../emit/formats.ts";
import { EspalierError } from "../../error.ts";
import { formatModel, parseModel } from "../../model/file.ts";
import type { Model, Training } from "../../model/model.ts";
import { loadModel } from "../files/model.ts";
import type { FileToWrite } from "../files/write.ts";
import { checkOutputs, renderOutputs } from "../generate.ts";
import { pickOptions } from "../options/declare.ts";
import { type OutputOptions, outputOptions } from "../options/output.ts";
import { trainFiles } from "../train/files.ts";
import { withDeclaredTypes } from "../train/interface.ts";
import type { ModelEntry } from "./config.ts";

/** A model and its files, still in memory. */
export interface RenderedModel {
  readonly model: Model;
  /** What this build's training had to say, which a model that was kept does not record. */
  readonly training?: Training;
  readonly files: readonly FileToWrite[];
}

const MOST_ROUNDS = 10;

export async function checkEntryOutputs(
  { options, fromItself }: ModelEntry,
  force: boolean,
  inputs: readonly string[],
): Promise<void> {
  if (fromItself && (options.format ?? formatOf(options.from ?? "")) !== "model") {
    throw new EspalierError("a model retrains from its own model file, not from its generated code.", {
      remedy: 'List a NAME.json in "out", and give that as "from".',
    });
  }
  await checkOutputs(options.out, { ...pickOptions(outputOptions, options), force }, inputs);
}

function sameButForTraining(a: Model, b: Model): boolean {
  const [one, other] = [a, b].map((model) => formatModel({ ...model, training: undefined }));
  // The reading conventions, unlike the rest of `training`, affect predictions.
  return one === other && isDeepStrictEqual(a.training?.reading, b.training?.reading);
}

/**
 * Retrains until a model comes back unchanged, and keeps that model as it was. The next build or check starts from
 * the kept model, and so reaches the same fixed point.
 */
async function retrainUntilStable(
  path: string,
  retrain: (from?: Model) => Promise<Model>,
  options: OutputOptions,
): Promise<Omit<RenderedModel, "files">> {
  let last = existsSync(path) ? await loadModel(path) : undefined;
  let training: Training | undefined;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const model = await retrain(last);
    training ??= model.training;
    if (last && sameButForTraining(withDeclaredTypes(last, options), model)) return { model: last, training };
    last = parseModel(formatModel(model));
  }
  throw new EspalierError(`retraining still changed the model after ${MOST_ROUNDS} rounds on the same data.`, {
    file: path,
    remedy: "Delete the file to start from a fresh tree.",
  });
}

export async function makeModel({ data, options, fromItself }: ModelEntry): Promise<RenderedModel> {
  // `checkEntryOutputs` has checked that the outputs may be replaced, and writing checks again.
  const retrain = (from?: Model | string): Promise<Model> => trainFiles(data, { ...options, from, force: true });
  const { model, training } =
    fromItself && options.from
      ? await retrainUntilStable(options.from, retrain, options)
      : await retrain(options.from).then((fresh) => ({ model: fresh, training: fresh.training }));
  return { model, training, files: await renderOutputs(model, options.out, pickOptions(outputOptions, options)) };
}
