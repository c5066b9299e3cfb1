// Batch prediction: each tree takes a block of rows in turn. It is tested against evaluate.ts.

import { addTreesByBits, SET_ROWS } from "./batch-bits.ts";
import { compileModel } from "./batch-compile.ts";
import { addTrees, blankTestColumns, MOST_BLOCK_ROWS, setTestColumn, type TestColumns } from "./batch-descend.ts";
import { computeSum } from "./computed-columns.ts";
import { predictionFromTotals, probabilitiesFromTotals } from "./evaluate.ts";
import type { Leaf, LinearLeaf, Model, Rule, SumFeature } from "./model.ts";
import { rulePlaces } from "./rules.ts";
import { linearPrediction, quantiser } from "./sums.ts";
import { leafProbabilities } from "./tree.ts";

export interface BatchPredictions {
  /** Per row, the value or the index of the label. */
  readonly values: Float64Array;
  /** When asked for: row after row, one probability per label. */
  readonly probabilities?: Float64Array;
}

/** Some rows' readings. Only the features that the model reads have them. */
export interface Block {
  readonly rows: number;
  /** One per feature. */
  readonly columns: { readonly values: Float64Array }[];
  readonly tests: TestColumns;
}

/** A block's readings and totals take no more cells than this. */
const BLOCK_CELLS = 1 << 21;

const UNREAD = { values: new Float64Array(0) };

export function setColumn({ columns, tests }: Block, feature: number, values: Float64Array): void {
  columns[feature] = { values };
  setTestColumn(tests, feature, values);
}

function placeOf({ features }: Model, name: string): number {
  return features.findIndex((feature) => feature.name === name);
}

/** Computes the features `sums` from the block's other columns. */
export function setSums(model: Model, block: Block, sums: readonly number[]): void {
  const named = (name: string): Float64Array => block.columns[placeOf(model, name)].values;
  for (const sum of sums)
    setColumn(block, sum, computeSum((model.features[sum] as SumFeature).terms, block.rows, named));
}

/** `column` is asked only for the features that the model reads, and never for a sum. */
export function blockOf(model: Model, column: (feature: number) => Float64Array, rows: number): Block {
  const { read, sums } = compileModel(model);
  const { length } = model.features;
  const block = { rows, columns: Array(length).fill(UNREAD), tests: blankTestColumns(length, rows) };
  for (const feature of read) setColumn(block, feature, column(feature));
  setSums(model, block, sums);
  return block;
}

/** A column for each of the model's totals. */
export function startingTotals(model: Model, rows: number): Float64Array[] {
  const { base } = compileModel(model).trees;
  const cells = new Float64Array(rows * base.length);
  return base.map((start, output) => cells.subarray(output * rows, (output + 1) * rows).fill(start));
}

type LinearFunction = (columns: Block["columns"], row: number) => number;

const linearFunctions = new WeakMap<Model, Map<LinearLeaf, LinearFunction>>();

function linearFunction(model: Model, linear: LinearLeaf): LinearFunction {
  const known = linearFunctions.get(model) ?? new Map<LinearLeaf, LinearFunction>();
  const found = known.get(linear);
  if (found) return found;
  const terms = linear.terms.map((term) => ({
    place: placeOf(model, term.name),
    weight: term.weight,
    quantise: quantiser(term),
  }));
  const predict: LinearFunction = (columns, row) => {
    let total = 0;
    for (const { place, weight, quantise } of terms) total += weight * quantise(columns[place].values[row]);
    return linearPrediction(linear, total);
  };
  linearFunctions.set(model, known.set(linear, predict));
  return predict;
}

/** Writes what the trees predict for a block's rows, or for `only` those that are flagged, from place `from`. */
export function writePredictions(
  model: Model,
  { rows, columns }: Block,
  totals: readonly Float64Array[],
  { values, probabilities }: BatchPredictions,
  from = 0,
  only?: Uint8Array,
): void {
  const { ensemble, labels, trees } = model;
  const own = totals.map(() => Number.NaN);
  for (let row = 0; row < rows; row++) {
    if (only && !only[row]) continue;
    if (ensemble) {
      for (let output = 0; output < own.length; output++) own[output] = totals[output][row];
      values[from + row] = predictionFromTotals(model, ensemble, own);
      probabilities?.set(probabilitiesFromTotals(model, ensemble, own), (from + row) * labels.length);
    } else {
      const leaf = trees[0].nodes[totals[0][row]] as Leaf;
      values[from + row] = leaf.linear ? linearFunction(model, leaf.linear)(columns, row) : leaf.value;
      probabilities?.set(leafProbabilities(model, leaf), (from + row) * labels.length);
    }
  }
}

/** Makes a rule's answer the prediction at `place`. */
export function writeRule({ value }: Rule, { values, probabilities }: BatchPredictions, place: number): void {
  values[place] = value;
  if (!probabilities) return;
  const labels = probabilities.length / values.length;
  probabilities.fill(0, place * labels, (place + 1) * labels)[place * labels + value] = 1;
}

/** Overwrites the predictions, from place `from`, of those of a block's rows that a rule holds for. */
export function applyRules({ rules }: Model, { columns, rows }: Block, predictions: BatchPredictions, from = 0): void {
  if (!rules) return;
  const places = rulePlaces(rules, columns, rows);
  for (let row = 0; row < rows; row++) if (places[row] >= 0) writeRule(rules[places[row]], predictions, from + row);
}

/** The rows in a block at which starting a node's loop costs little beside its turns. */
export function rowsToFillTrees(model: Model): number {
  return Math.min((16 * compileModel(model).trees.rights.length) / model.trees.length, MOST_BLOCK_ROWS);
}

/** Small trees take no more rows than stay in the processor's cache. */
function blockRows(model: Model): number {
  const { trees, read, sums } = compileModel(model);
  const wanted = Math.max(4 * SET_ROWS, rowsToFillTrees(model));
  const room = Math.max(SET_ROWS, BLOCK_CELLS / (read.length + sums.length + trees.base.length));
  return SET_ROWS * Math.floor(Math.min(wanted, room) / SET_ROWS);
}

/** Gives one feature's readings of the rows `from..to`. */
export type ColumnReader = (feature: number, from: number, to: number) => Float64Array;

/** Predicts `rows` rows. `read` is asked only for the features that the model reads. */
export function predictBlocks(
  model: Model,
  read: ColumnReader,
  rows: number,
  withProbabilities: boolean,
): BatchPredictions {
  const { labels } = model;
  const values = new Float64Array(rows);
  const probabilities = withProbabilities && labels.length > 0 ? new Float64Array(rows * labels.length) : undefined;
  const predictions = { values, probabilities };
  const size = blockRows(model);
  const compiled = compileModel(model);
  for (let from = 0; from < rows; from += size) {
    const to = Math.min(rows, from + size);
    const block = blockOf(model, (feature) => read(feature, from, to), to - from);
    const totals = startingTotals(model, block.rows);
    const bits = block.rows >= SET_ROWS / 2 && compiled.bits();
    if (bits) addTreesByBits(compiled.trees, bits, block.tests, totals, block.rows);
    else addTrees(compiled.trees, block.tests, totals, block.rows);
    writePredictions(model, block, totals, predictions, from);
    applyRules(model, block, predictions, from);
  }
  return predictions;
}

/** Predicts a table held as one array per feature. Only the features that the model reads are touched. */
export function predictColumns(
  model: Model,
  columns: readonly { readonly values: Float64Array }[],
  rows: number,
  withProbabilities = false,
): BatchPredictions {
  const read: ColumnReader = (feature, from, to) => columns[feature].values.subarray(from, to);
  return predictBlocks(model, read, rows, withProbabilities);
}
