// `predict`: predicts every row of a table, at once or as a stream of chunks.

import { joinTables } from "../data/builder.ts";
import type { Column } from "../data/dataset.ts";
import { markChecker } from "../data/marks.ts";
import { fewNotices } from "../data/notices.ts";
import { bareNumbers } from "../data/numbers.ts";
import type { TableChunk } from "../data/read/files.ts";
import { Respellings } from "../data/respellings.ts";
import { type Cells, columnFinder, spelling, type Table } from "../data/table.ts";
import { quote } from "../error.ts";
import { predictColumns, rowsToFillTrees } from "../model/batch.ts";
import { compileModel } from "../model/batch-compile.ts";
import { inputsRead } from "../model/features.ts";
import { type Label, type Model, UNSEEN } from "../model/model.ts";
import { isStream, type StreamModel } from "../model/stream/read.ts";
import { DriftMonitor } from "../review/drift/monitor.ts";
import { counted } from "../text.ts";
import { ColumnCopier, type CopiedColumn, type Texts } from "./copied-columns.ts";
import { featureColumns } from "./features.ts";
import { asTrained, checkModel, tableFor } from "./options/arguments.ts";
import { checkOptions } from "./options/check.ts";
import { type PredictOptions, predictOptions } from "./options/predict.ts";
import { hasOnlyLabels } from "./probabilities.ts";
import { categoriesRead, readingNotices } from "./reading-notices.ts";
import { windowsOf } from "./windows.ts";

export interface Predictions {
  /** For a model that takes samples: per prediction, its window's last row in the table, from 1. */
  readonly rows?: number[];
  /** With `copy`: those columns. A window has the cells of its last row. */
  readonly copied?: CopiedColumn[];
  /** Per row, the label or the value. */
  readonly predictions: Label[];
  /** With `probabilities`: the classes, sorted. */
  readonly labels?: Label[];
  /** With `probabilities`: per row, one for each of `labels`. */
  readonly probabilities?: number[][];
  /** A sentence for each column that has drifted from training, and one for the answers. Absent when there are none. */
  readonly notices?: string[];
}

function checkRequest(model: Model, options: PredictOptions): void {
  checkModel(model);
  checkOptions(predictOptions, options, {
    model,
    hasProbabilities: !hasOnlyLabels(model),
    takesSamples: isStream(model),
  });
}

/** Some rows, with a column for each feature. */
interface Encoded {
  readonly columns: readonly Column[];
  readonly rows: number;
}

/** Predicts the `parts` together, and gives each its own predictions. */
function predictEncoded(
  model: Model,
  parts: readonly Encoded[],
  options: PredictOptions,
  drift: DriftMonitor,
): Predictions[] {
  const total = parts.reduce((sum, { rows }) => sum + rows, 0);
  const joined: { values: Float64Array }[] = [];
  for (const feature of compileModel(model).read) joined[feature] = { values: joinedColumn(parts, feature, total) };
  const all = predictColumns(model, joined, total, options.probabilities);
  const { length } = model.labels;
  let end = 0;
  return parts.map(({ columns, rows }) => {
    const start = end;
    end += rows;
    const values = all.values.subarray(start, end);
    drift.add(columns, values);
    return labelled(model, values, all.probabilities?.subarray(start * length, end * length));
  });
}

function joinedColumn(parts: readonly Encoded[], feature: number, total: number): Float64Array {
  if (parts.length === 1) return parts[0].columns[feature].values;
  const values = new Float64Array(total);
  let at = 0;
  for (const { columns, rows } of parts) {
    values.set(columns[feature].values, at);
    at += rows;
  }
  return values;
}

function labelled({ labels }: Model, values: Float64Array, probabilities: Float64Array | undefined): Predictions {
  const rows = values.length;
  const predictions: Label[] = Array(rows);
  for (let row = 0; row < rows; row++) predictions[row] = labels.length > 0 ? labels[values[row]] : values[row];
  if (!probabilities) return { predictions };
  // An imported model keeps its source's order of labels.
  const order = [...labels.keys()].sort((a, b) => (labels[a] < labels[b] ? -1 : 1));
  return {
    predictions,
    labels: order.map((label) => labels[label]),
    probabilities: predictions.map((_, row) => order.map((label) => probabilities[row * labels.length + label])),
  };
}

/** Predicts every row, in order. The table needs only the columns that the model reads. */
export function predict(model: Model, table: Table, options: PredictOptions = {}): Predictions {
  checkRequest(model, options);
  const samples = asTrained(model, table);
  // A window would take its true answer from the target, which need not be readable here.
  const target = columnFinder(samples)(model.target);
  const unlabelled = { ...samples, columns: samples.columns.filter((cells) => cells !== target) };
  const read = isStream(model) ? windowsOf(model, unlabelled, options.recording) : samples;
  const inputs = inputsRead(model, compileModel(model).read);
  const drift = new DriftMonitor(model, inputs);
  const encoded = { columns: featureColumns(model, read, inputs), rows: read.rows };
  const [predictions] = predictEncoded(model, [encoded], options, drift);
  const notices = drift.notices();
  const rows = read.windowEnds && Array.from(read.windowEnds, (row) => row + 1);
  const copier = options.copy && new ColumnCopier(options.copy);
  return {
    ...(rows && { rows }),
    ...(copier && { copied: copier.columnsOf([copier.take(table)], rows) }),
    ...predictions,
    ...(notices.length > 0 && { notices }),
  };
}

/** Per column that had any: how many cells were of no category that the model knows, and the first. */
type Unseen = Map<string, { cells: number; example: string }>;

function countUnseen(unseen: Unseen, cells: Cells, { name, values }: Column): void {
  const row = values.indexOf(UNSEEN);
  if (row < 0) return;
  const count = unseen.get(name) ?? { cells: 0, example: spelling(cells, row) };
  for (const value of values) if (value === UNSEEN) count.cells++;
  unseen.set(name, count);
}

/** A window may span two chunks, so a stream's samples are joined first. */
async function predictWindows(
  model: StreamModel,
  chunks: AsyncIterable<TableChunk>,
  { copy, ...options }: PredictOptions,
  notices: string[],
): Promise<Predictions> {
  const copier = copy && new ColumnCopier(copy);
  const texts: Texts[] = [];
  async function* copying(): AsyncIterable<TableChunk> {
    for await (const chunk of chunks) {
      if (copier) texts.push(copier.take(chunk));
      yield chunk;
    }
  }
  const samples = await joinTables(copying());
  const { notices: drifted = [], ...whole } = predict(model, samples, options);
  notices.push(...readingNotices(model, samples), ...drifted);
  if (whole.predictions.length === 0) notices.push(`No recording has the ${model.stream.length} samples of a window.`);
  return copier ? { ...whole, copied: copier.columnsOf(texts, whole.rows) } : whole;
}

const MOST_GATHERED_CELLS = 1 << 20;

/** Predicts a table a chunk at a time, in constant memory. `notices` is added to after the last chunk. */
export async function* predictChunks(
  model: Model,
  chunks: AsyncIterable<TableChunk>,
  options: PredictOptions,
  notices: string[],
): AsyncIterable<Predictions> {
  checkRequest(model, options);
  if (isStream(model)) return yield await predictWindows(model, chunks, options, notices);
  const read = inputsRead(model, compileModel(model).read);
  const unseen: Unseen = new Map();
  const drift = new DriftMonitor(model, read);
  const markChecks = model.inputs.map((input) => (input.kind === "number" ? markChecker(input) : undefined));
  // A key may first appear late in JSON Lines, or never if misspelt. So predictions wait for every column.
  const held: [Predictions, Texts[]][] = [];
  const copier = options.copy && new ColumnCopier(options.copy);
  const release = (): Predictions[] =>
    held.splice(0).map(([answers, texts]) => (copier ? { copied: copier.columnsOf(texts), ...answers } : answers));
  // Deep trees are faster on more rows than a chunk has.
  const gathered: (Encoded & { texts: Texts[] })[] = [];
  const wanted = model.ensemble ? Math.min(rowsToFillTrees(model), MOST_GATHERED_CELLS / model.features.length) : 0;
  const predictGathered = (): void => {
    const parts = gathered.splice(0);
    for (const [at, answers] of predictEncoded(model, parts, options, drift).entries())
      held.push([answers, parts[at].texts]);
  };
  const respellings = new Respellings(categoriesRead(model));
  let awaited = read;
  let last: Table | undefined;
  const reading: string[] = [];
  for await (const given of chunks) {
    reading.push(...(given.notices ?? []));
    const chunk = tableFor(model, given);
    const texts = copier ? [copier.take(given)] : [];
    respellings.find(chunk);
    const find = columnFinder(chunk);
    const present = new Set(read.filter((input) => !given.sparse || find(model.inputs[input].name)));
    const columns = featureColumns(model, chunk, [...present]);
    for (const index of present) {
      const input = model.inputs[index];
      const cells = find(input.name) as Cells;
      if (input.kind === "number") markChecks[index]?.(chunk, bareNumbers(cells, input));
      // A partial list leaves out categories that training saw.
      if (input.kind === "category" && !input.partial) countUnseen(unseen, cells, columns[index]);
    }
    gathered.push({ columns, rows: chunk.rows, texts });
    if (gathered.reduce((sum, { rows }) => sum + rows, 0) >= wanted) predictGathered();
    awaited = awaited.filter((input) => !present.has(input));
    if (awaited.length === 0 && (!copier || copier.settled)) yield* release();
    last = chunk;
  }
  if (last && awaited.length > 0) featureColumns(model, last, awaited);
  predictGathered();
  yield* release();
  notices.push(...fewNotices(reading), ...respellings.notices());
  for (const [name, { cells, example }] of unseen) {
    notices.push(
      `${quote(name)} has ${counted(cells, "cell")} of no category that the model knows, such as ${quote(example)}.`,
    );
  }
  notices.push(...drift.notices());
}
