// Differential testing: rows go to every engine in batches, and its predictions are compared with the reference's.

import type { BatchPredictions } from "../model/batch.ts";
import type { Label, Model } from "../model/model.ts";
import { isStream, type StreamModel } from "../model/stream/read.ts";
import { linearLeaves, meanDepth } from "../model/tree.ts";
import { differingRows, NO_ANSWER, referencePredictions } from "./compare.ts";
import { inFolder, RunFailure } from "./programs.ts";
import { type Case, readerOf } from "./readings.ts";
import type { Ask, Runner } from "./runner.ts";
import { streamPredictions } from "./stream/reference.ts";

/** The steps that the made rows may come to: a few seconds' worth, where code is compiled and where it is not. */
const STEPS = { compiled: 50_000_000, interpreted: 8_000_000 };
const STEPS_TO_ENTER_A_TREE = 4;
/** For each label, where a tree adds a share to every one, and once more where a row's best is picked. */
const STEPS_A_LABEL = 0.25;
/** A row takes far longer to make where it has to be solved for. */
const MOST_ROWS = { set: 500_000, solved: 40_000 };

/** The samples that are made for a stream of up to so many channels. One with more gets fewer. */
const SAMPLES = { compiled: 400_000, interpreted: 80_000 };
const FEW_CHANNELS = 6;

/** Rows are run in batches of about this many cells, so that memory does not grow with a table. */
const BATCH_CELLS = 4_000_000;

export interface Answer {
  /** Null when the file gave neither one of the model's labels nor a number. */
  readonly prediction: Label | null;
  readonly probabilities?: readonly number[];
  /** Whether a stream gave no prediction at this sample. */
  readonly pending?: true;
}

export interface Difference {
  /** By column. Null is missing, and an infinity is text, which JSON can hold. */
  readonly input: Readonly<Record<string, Label | null>>;
  /** Whether the input was a Float32Array. */
  readonly floats?: true;
  readonly dataRow?: number;
  /** For a stream: the sample's place in its recording, from 1. Without it, the input is a window's whole numbers. */
  readonly sample?: number;
  /** For a stream that was debounced: the number of equal labels that it was asked to wait for. */
  readonly repeats?: number;
  readonly expected: Answer;
  readonly actual: Answer;
}

export type Run = { readonly engine: string } & (
  | { readonly status: "same"; readonly probabilities: boolean }
  | { readonly status: "differs"; readonly differing: number; readonly first: Difference }
  | { readonly status: "failed"; readonly message: string }
  | { readonly status: "not installed" }
);

/** How many rows to make by default. It is counted and not timed, so every machine checks the same rows. */
export function rowLimit({ trees, inputs, features, labels, ensemble }: Model, interpreted = false): number {
  const walks = trees.reduce((sum, tree) => sum + STEPS_TO_ENTER_A_TREE + meanDepth(tree), 0);
  const passes = ensemble?.combine === "shares" ? trees.length + 1 : ensemble ? 1 : 0;
  const cost = walks + features.length + STEPS_A_LABEL * labels.length * passes;
  const most = features.length > inputs.length || linearLeaves({ trees }).length > 0 ? MOST_ROWS.solved : MOST_ROWS.set;
  return Math.min(most, Math.ceil((interpreted ? STEPS.interpreted : STEPS.compiled) / cost));
}

/** How many samples to make for a stream by default. */
export function sampleLimit(model: StreamModel, interpreted = false): number {
  const { channels, hop } = model.stream;
  const most = interpreted ? SAMPLES.interpreted : SAMPLES.compiled;
  return Math.ceil(Math.min(most / Math.max(1, channels.length / FEW_CHANNELS), hop * rowLimit(model, interpreted)));
}

function answerAt(
  { labels, task, stream }: Model,
  answers: BatchPredictions,
  index: number,
  probabilities: boolean,
): Answer {
  const value = answers.values[index];
  if (stream && value === NO_ANSWER) return { prediction: null, pending: true };
  const prediction = task === "regression" ? (Number.isNaN(value) ? null : value) : (labels[value] ?? null);
  const shares = probabilities && answers.probabilities?.subarray(index * labels.length, (index + 1) * labels.length);
  return shares ? { prediction, probabilities: [...shares] } : { prediction };
}

function inputOf(model: Model, { row, texts }: Case): Difference["input"] {
  const { inputs } = model.stream ?? model;
  const shown = (reading: Label | null): Label | null =>
    reading === Infinity || reading === -Infinity ? String(reading) : reading;
  return Object.fromEntries(inputs.map((input, at) => [input.name, shown(readerOf(input)(row[at], texts?.[at]))]));
}

async function advance(
  model: Model,
  ask: Ask,
  run: Run,
  batch: readonly Case[],
  wanted: BatchPredictions,
): Promise<Run> {
  if (run.status === "failed" || run.status === "not installed") return run;
  const { engine } = run;
  const got = await ask(engine).catch((error: unknown) => {
    if (error instanceof RunFailure) return error;
    throw error;
  });
  if (!got) return { engine, status: "not installed" };
  if (got instanceof RunFailure) return { engine, status: "failed", message: got.message };
  const differing = differingRows(model, wanted, got);
  const probabilities = got.probabilities !== undefined;
  if (run.status === "differs") return { ...run, differing: run.differing + differing.length };
  if (differing.length === 0) return { engine, status: "same", probabilities };
  const { floats, dataRow, sample, repeats } = batch[differing[0]];
  const [expected, actual] = [wanted, got].map((answers) => answerAt(model, answers, differing[0], probabilities));
  const first = {
    input: inputOf(model, batch[differing[0]]),
    ...(floats && { floats }),
    ...(dataRow && { dataRow }),
    ...(sample && { sample }),
    ...(repeats && { repeats }),
    expected,
    actual,
  };
  return { engine, status: "differs", differing: differing.length, first };
}

/** A recording stays in one batch. */
function* batches(cases: Iterable<Case>, size: number): Generator<Case[]> {
  let batch: Case[] = [];
  for (const each of cases) {
    if (batch.length >= size && (each.sample ?? 1) === 1) {
      yield batch;
      batch = [];
    }
    batch.push(each);
  }
  if (batch.length > 0) yield batch;
}

/** Gives every case to every engine, and compares their answers with the model's. It adds to any `earlier` runs. */
export function runCases(
  model: Model,
  runner: Runner,
  cases: Iterable<Case>,
  earlier?: Run[],
): Promise<{ rows: number; runs: Run[] }> {
  return inFolder(async (folder) => {
    let runs = earlier ?? runner.engines.map((engine): Run => ({ engine, status: "same", probabilities: false }));
    let count = 0;
    for (const batch of batches(
      cases,
      BATCH_CELLS / (8 + (model.stream ?? model).features.length + model.labels.length),
    )) {
      const ask = await runner.load(folder, batch);
      const wanted = isStream(model)
        ? streamPredictions(model, batch)
        : referencePredictions(
            model,
            batch.map(({ row }) => row),
          );
      runs = await Promise.all(runs.map((run) => advance(model, ask, run, batch, wanted)));
      count += batch.length;
    }
    return { rows: count, runs };
  });
}
