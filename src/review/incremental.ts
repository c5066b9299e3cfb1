// Incremental prediction: a model's predictions for the same rows, again and again, each time with one column replaced.
//
// A row can change leaf only below the first split on that column that the row meets. So only the rows under such
// splits descend again, from there, and an ensemble's totals are updated for the leaves that changed. The update is
// exact in fixed point. A sum of floats is added in another order than the model's, and so may differ in its last bit.
// The sums over a replaced column change with it, and linear leaves are computed again.

import {
  addLeaves,
  applyRules,
  type BatchPredictions,
  type CompiledTree,
  compileModel,
  fillColumn,
  type RawScores,
  startingTotals,
  writePredictions,
} from "../model/batch.ts";
import { compileSums } from "../model/batch-sums.ts";
import { operandsOfFeature } from "../model/features.ts";
import { descend, featureAt, type RowBlock } from "../model/flat.ts";
import type { Model } from "../model/model.ts";
import { isSum } from "../model/sums.ts";
import { featuresTested } from "../model/tree.ts";

/** Where one tree sends the unchanged rows. */
interface Routing {
  readonly tree: CompiledTree;
  readonly leaves: Int32Array;
  /** A subtree is one run of nodes, so a subtree's rows are one run of this list. */
  readonly rowsByLeaf: Int32Array;
  /** Per node, and once more at the end: the number of rows that reach earlier nodes' leaves. */
  readonly rowOffsets: Int32Array;
  /** Per node, the node after its subtree. */
  readonly subtreeEnds: Int32Array;
  /** Per feature, the splits on the feature that have no other split on it above them. */
  readonly topSplits: ReadonlyMap<number, readonly number[]>;
}

function routeRows(tree: CompiledTree, block: RowBlock, rows: Int32Array): Routing {
  const { rights } = tree;
  const leaves = new Int32Array(rows.length);
  descend(tree, block, rows, leaves);
  const rowOffsets = new Int32Array(rights.length + 1);
  for (const leaf of leaves) rowOffsets[leaf]++;
  for (let node = 0; node < rights.length; node++) rowOffsets[node + 1] += rowOffsets[node];
  const rowsByLeaf = new Int32Array(rows.length);
  for (let row = rows.length - 1; row >= 0; row--) rowsByLeaf[--rowOffsets[leaves[row]]] = row;

  const subtreeEnds = new Int32Array(rights.length);
  for (let node = rights.length - 1; node >= 0; node--)
    subtreeEnds[node] = rights[node] === node ? node + 1 : subtreeEnds[rights[node]];
  const topSplits = new Map<number, number[]>();
  for (let node = 0; node < rights.length; node++) {
    if (rights[node] === node || rowOffsets[node] === rowOffsets[subtreeEnds[node]]) continue;
    const found = topSplits.get(featureAt(tree, node));
    if (!found) topSplits.set(featureAt(tree, node), [node]);
    else if (node >= subtreeEnds[found[found.length - 1]]) found.push(node);
  }
  return { tree, leaves, rowsByLeaf, rowOffsets, subtreeEnds, topSplits };
}

/** Lists the rows that meet a split on one of `features`, each beside the first such split. Returns their number. */
function listAffectedRows(
  { rowsByLeaf, rowOffsets, subtreeEnds, topSplits }: Routing,
  features: readonly number[],
  rows: Int32Array,
  nodes: Int32Array,
): number {
  let count = 0;
  let covered = 0;
  for (const node of features.flatMap((feature) => topSplits.get(feature) ?? []).sort((a, b) => a - b)) {
    if (node < covered) continue;
    covered = subtreeEnds[node];
    for (let at = rowOffsets[node], end = rowOffsets[subtreeEnds[node]]; at < end; at++, count++) {
      rows[count] = rowsByLeaf[at];
      nodes[count] = node;
    }
  }
  return count;
}

/**
 * Moves `rows` from their old leaves to `nodes`, updating `scores`, and flags in `moved` the rows that changed leaf.
 */
function moveRows(
  { tree, leaves: oldLeaves }: Routing,
  rows: Int32Array,
  nodes: Int32Array,
  scores: RawScores,
  moved: Uint8Array,
): void {
  const { starts, addends } = tree;
  const { totals, leaves } = scores;
  const outputs = totals.length / leaves.length;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    const from = oldLeaves[row];
    const to = nodes[at];
    if (from === to) continue;
    moved[row] = 1;
    leaves[row] = to;
    const first = (row * outputs) | 0;
    for (let at = starts[from]; at < starts[from + 1]; at += 2) totals[first + (addends[at] | 0)] -= addends[at + 1];
    for (let at = starts[to]; at < starts[to + 1]; at += 2) totals[first + (addends[at] | 0)] += addends[at + 1];
  }
}

function listFlagged(flags: Uint8Array, into: Int32Array): Int32Array {
  let count = 0;
  for (let row = 0; row < flags.length; row++) if (flags[row]) into[count++] = row;
  return into.subarray(0, count);
}

export interface IncrementalPredictor {
  readonly baseline: BatchPredictions;
  /** The predictions when `feature` has these `values` instead. The result is valid until the next call. */
  predictWith(feature: number, values: Float64Array): BatchPredictions;
}

/** `column` gives the `rows` values of a feature that the model reads. It is never asked for a sum. */
export function incrementalPredictor(
  model: Model,
  column: (feature: number) => Float64Array,
  rows: number,
  withProbabilities: boolean,
): IncrementalPredictor {
  const { ensemble, features, labels } = model;
  const { trees, read, addSums, linear } = compileModel(model);
  const block = { cells: new Float64Array(rows * (features.length || 1)), width: features.length || 1 };
  for (const feature of read) fillColumn(block, feature, column(feature));
  addSums(block, rows);
  const rowList = new Int32Array(rows).map((_, row) => row);
  const nodes = new Int32Array(rows);
  const routings = trees.map((tree) => routeRows(tree, block, rowList));

  const totals = startingTotals(model, rows);
  if (ensemble) for (const { tree, leaves } of routings) addLeaves(tree, leaves, ensemble, totals);
  const scores = { totals: totals.slice(), leaves: routings[0].leaves.slice() };
  const moved = new Uint8Array(rows);
  const allocate = (): BatchPredictions => ({
    values: new Float64Array(rows),
    probabilities: withProbabilities ? new Float64Array(rows * labels.length) : undefined,
  });
  const [baseline, predictions] = [allocate(), allocate()];
  const writeLinear = ({ values }: BatchPredictions): void => {
    for (let row = 0; linear && row < rows; row++) {
      const predict = linear[scores.leaves[row]];
      if (predict) values[row] = predict(block.cells, row * block.width);
    }
  };
  writePredictions(model, scores, rowList, baseline);
  writeLinear(baseline);
  // A row that a rule answers now may be left to the trees once a column is replaced.
  const ofTrees = model.rules ? structuredClone(baseline) : baseline;
  applyRules(model, block, rows, baseline);
  const sums = featuresTested(model).filter((feature) => isSum(features[feature]));

  const predictWith = (feature: number, values: Float64Array): BatchPredictions => {
    const changedSums = sums.filter((sum) => operandsOfFeature(features[sum]).includes(features[feature].name));
    const addChangedSums = compileSums(model, changedSums);
    const changed = [feature, ...changedSums];
    scores.totals.set(totals);
    scores.leaves.set(routings[0].leaves);
    moved.fill(0);
    fillColumn(block, feature, values);
    addChangedSums(block, rows);
    for (const routing of routings) {
      const count = listAffectedRows(routing, changed, rowList, nodes);
      if (count === 0) continue;
      descend(routing.tree, block, rowList.subarray(0, count), nodes);
      moveRows(routing, rowList.subarray(0, count), nodes, scores, moved);
    }
    predictions.values.set(ofTrees.values);
    predictions.probabilities?.set(ofTrees.probabilities ?? []);
    writePredictions(model, scores, listFlagged(moved, rowList), predictions);
    writeLinear(predictions);
    applyRules(model, block, rows, predictions);
    fillColumn(block, feature, column(feature));
    addChangedSums(block, rows);
    return predictions;
  };
  return { baseline, predictWith };
}
