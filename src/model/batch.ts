// Batch prediction: each tree takes a block of rows in turn. It is tested against evaluate.ts.

import { compileLinearLeaves, compileSums } from "./batch-sums.ts";
import { predictionFromTotals, probabilitiesFromTotals, ruleHolds } from "./evaluate.ts";
import { operandsOfFeature } from "./features.ts";
import { descend, type FlatTree, flatten, type RowBlock } from "./flat.ts";
import type { Ensemble, Leaf, Model, Rule, Tree } from "./model.ts";
import { isSum } from "./sums.ts";
import { featuresRead, leafProbabilities } from "./tree.ts";

export interface BatchPredictions {
  /** Per row, the value or the index of the label. */
  readonly values: Float64Array;
  /** When asked for: row after row, one probability per label. */
  readonly probabilities?: Float64Array;
}

/** A tree of an ensemble, with what its leaves add to the totals. */
export interface CompiledTree extends FlatTree {
  /** A leaf's addends are those from its own entry here up to the next node's. */
  readonly starts: Int32Array;
  /** Two numbers to an addend: the total that it is for, and its amount. */
  readonly addends: Float64Array;
}

/** A block's readings, and its totals, take no more cells than this, which keeps them in the processor's cache. */
const BLOCK_CELLS = 1 << 17;

function compileTree(tree: Tree, ensemble: Ensemble | undefined): CompiledTree {
  const { nodes, output } = tree;
  const starts = new Int32Array(nodes.length + 1);
  const addends: number[] = [];
  for (let index = 0; ensemble && index < nodes.length; index++) {
    const node = nodes[index];
    if (node.kind === "leaf") {
      const { value, shares = [] } = node;
      if (ensemble.combine === "sum") addends.push(output, value);
      else if (ensemble.combine === "vote") addends.push(value, 1);
      else
        for (let label = 0; label < shares.length; label++) if (shares[label] > 0) addends.push(label, shares[label]);
    }
    starts[index + 1] = addends.length;
  }
  return { ...flatten(tree), starts, addends: new Float64Array(addends) };
}

interface CompiledModel {
  readonly trees: readonly CompiledTree[];
  /** The features to fill a block with. The sums are then computed from them. */
  readonly read: readonly number[];
  readonly addSums: ReturnType<typeof compileSums>;
  readonly linear: ReturnType<typeof compileLinearLeaves>;
  /** For a single tree, the prediction at each leaf. */
  readonly values: Float64Array;
}

/** A model never changes, and a stream of rows asks for the same one again and again. */
const compiled = new WeakMap<Model, CompiledModel>();

/** A model's trees laid flat, and the features that they read. */
export function compileModel(model: Model): CompiledModel {
  const known = compiled.get(model);
  if (known) return known;
  const { features } = model;
  const read = featuresRead(model);
  const terms = new Set(
    read.flatMap((feature) => (isSum(features[feature]) ? operandsOfFeature(features[feature]) : [])),
  );
  const found = {
    trees: model.trees.map((tree) => compileTree(tree, model.ensemble)),
    read: [
      ...read.filter((feature) => !isSum(features[feature]) && !terms.has(features[feature].name)),
      ...features.flatMap(({ name }, feature) => (terms.has(name) ? feature : [])),
    ],
    addSums: compileSums(model, read),
    linear: compileLinearLeaves(model),
    values: new Float64Array(
      model.ensemble ? [] : model.trees[0].nodes.map((node) => (node.kind === "leaf" ? node.value : 0)),
    ),
  };
  compiled.set(model, found);
  return found;
}

/** Adds each row's leaf to its `totals`, which are row after row. */
export function addLeaves(
  { starts, addends }: CompiledTree,
  leaves: Int32Array,
  ensemble: Ensemble,
  totals: Float64Array,
): void {
  const outputs = ensemble.base.length;
  const floats = ensemble.arithmetic === "f32";
  for (let row = 0; row < leaves.length; row++) {
    for (let at = starts[leaves[row]], end = starts[leaves[row] + 1]; at < end; at += 2) {
      const cell = row * outputs + (addends[at] | 0);
      const total = totals[cell] + addends[at + 1];
      totals[cell] = floats ? Math.fround(total) : total;
    }
  }
}

export function fillColumn({ cells, width }: RowBlock, feature: number, values: Float64Array): void {
  for (let row = 0; row < values.length; row++) cells[row * width + feature] = values[row];
}

/** Before the link and the decision: an ensemble's totals row after row, or else a single tree's leaves. */
export interface RawScores {
  readonly totals: Float64Array;
  readonly leaves: Int32Array;
}

export function startingTotals({ ensemble }: Model, rows: number): Float64Array {
  const base = ensemble?.base ?? [];
  const totals = new Float64Array(rows * base.length);
  for (let cell = 0; cell < totals.length; cell++) totals[cell] = base[cell % base.length];
  return totals;
}

/** Writes the predictions of the `rows` listed, each at its own place counted from `from`. */
export function writePredictions(
  model: Model,
  { totals, leaves }: RawScores,
  rows: Int32Array,
  predictions: BatchPredictions,
  from = 0,
): void {
  const { ensemble, labels, trees } = model;
  const { values, probabilities } = predictions;
  const atLeaf = compileModel(model).values;
  const own = [...(ensemble?.base ?? [])];
  for (let place = 0; place < rows.length; place++) {
    const row = rows[place];
    if (ensemble) {
      for (let output = 0; output < own.length; output++) own[output] = totals[row * own.length + output];
      values[from + row] = predictionFromTotals(model, ensemble, own);
      probabilities?.set(probabilitiesFromTotals(model, ensemble, own), (from + row) * labels.length);
    } else {
      values[from + row] = atLeaf[leaves[row]];
      probabilities?.set(leafProbabilities(model, trees[0].nodes[leaves[row]] as Leaf), (from + row) * labels.length);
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

/** Overwrites the predictions, from place `from`, of those of a block's first `rows` rows that a rule holds for. */
export function applyRules(
  { rules }: Model,
  { cells, width }: RowBlock,
  rows: number,
  predictions: BatchPredictions,
  from = 0,
): void {
  for (let row = 0; rules && row < rows; row++) {
    const rule = rules.find((each) => ruleHolds(each, cells, row * width));
    if (rule) writeRule(rule, predictions, from + row);
  }
}

/** Predicts the `rows` of `readings`, which count from 0, into `predictions` from place `from`. */
function predictBlock(
  model: Model,
  readings: RowBlock,
  rows: Int32Array,
  predictions: BatchPredictions,
  from: number,
): void {
  const { ensemble } = model;
  const leaves = new Int32Array(rows.length);
  const totals = startingTotals(model, rows.length);
  const { trees, addSums, linear } = compileModel(model);
  addSums(readings, rows.length);
  for (const tree of trees) {
    descend(tree, readings, rows, leaves.fill(0));
    if (ensemble) addLeaves(tree, leaves, ensemble, totals);
  }
  writePredictions(model, { totals, leaves }, rows, predictions, from);
  for (let row = 0; linear && row < rows.length; row++) {
    const predict = linear[leaves[row]];
    if (predict) predictions.values[from + row] = predict(readings.cells, row * readings.width);
  }
  applyRules(model, readings, rows.length, predictions, from);
}

/** Writes one feature's readings of the rows `from..to` into the first rows of a block. */
export type BlockFiller = (block: RowBlock, feature: number, from: number, to: number) => void;

/** Predicts `rows` rows, whose features `fill` gives. `fill` is asked only for the features that the model reads. */
export function predictFilled(
  model: Model,
  fill: BlockFiller,
  rows: number,
  withProbabilities: boolean,
): BatchPredictions {
  const { features, labels } = model;
  const width = Math.max(features.length, 1);
  const most = Math.min(rows, Math.max(64, Math.floor(BLOCK_CELLS / Math.max(width, labels.length))));
  const block = { cells: new Float64Array(most * width), width };
  const places = new Int32Array(most).map((_, row) => row);
  const values = new Float64Array(rows);
  const probabilities = withProbabilities && labels.length > 0 ? new Float64Array(rows * labels.length) : undefined;
  for (let from = 0; from < rows; from += most) {
    const to = Math.min(rows, from + most);
    for (const feature of compileModel(model).read) fill(block, feature, from, to);
    predictBlock(model, block, places.subarray(0, to - from), { values, probabilities }, from);
  }
  return { values, probabilities };
}

/** Predicts a table held as one array per feature. Only the features that the model reads are touched. */
export function predictColumns(
  model: Model,
  columns: readonly { readonly values: Float64Array }[],
  rows: number,
  withProbabilities = false,
): BatchPredictions {
  const fill: BlockFiller = (block, feature, from, to) =>
    fillColumn(block, feature, columns[feature].values.subarray(from, to));
  return predictFilled(model, fill, rows, withProbabilities);
}
