// Incremental prediction: a model's predictions for the same rows, again and again, each time with one column replaced.
//
// A row can change leaf only below the first split on that column that the row meets. So only the rows under such
// splits descend again, from there, and an ensemble's totals are updated for the leaves that changed. The update is
// exact in fixed point. A sum of floats is added in another order than the model's, and so may differ in its last bit.
// The sums over a replaced column change with it, and linear leaves are computed again.

import {
  applyRules,
  type BatchPredictions,
  type Block,
  blockOf,
  setColumn,
  setSums,
  startingTotals,
  writePredictions,
} from "../model/batch.ts";
import { type CompiledTrees, compileModel } from "../model/batch-compile.ts";
import { addLeaves, descendRows } from "../model/batch-descend.ts";
import { operandsOfFeature } from "../model/features.ts";
import { featureAt } from "../model/flat.ts";
import type { Model } from "../model/model.ts";
import { linearLeaves } from "../model/tree.ts";

/** Where one tree sends the unchanged rows. Nodes are counted from its root, except in `leaves`. */
interface Routing {
  readonly root: number;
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

function routeRows(trees: CompiledTrees, tree: number, block: Block, rows: Int32Array): Routing {
  const root = trees.roots[tree];
  const rights = trees.rights.subarray(root, trees.roots[tree + 1]).map((right) => right - root);
  const leaves = new Int32Array(rows.length).fill(root);
  descendRows(trees, block.tests, rows, leaves, rows.length);
  const rowOffsets = new Int32Array(rights.length + 1);
  for (const leaf of leaves) rowOffsets[leaf - root]++;
  for (let node = 0; node < rights.length; node++) rowOffsets[node + 1] += rowOffsets[node];
  const rowsByLeaf = new Int32Array(rows.length);
  for (let row = rows.length - 1; row >= 0; row--) rowsByLeaf[--rowOffsets[leaves[row] - root]] = row;

  const subtreeEnds = new Int32Array(rights.length);
  for (let node = rights.length - 1; node >= 0; node--)
    subtreeEnds[node] = rights[node] === node ? node + 1 : subtreeEnds[rights[node]];
  const topSplits = new Map<number, number[]>();
  for (let node = 0; node < rights.length; node++) {
    if (rights[node] === node || rowOffsets[node] === rowOffsets[subtreeEnds[node]]) continue;
    const found = topSplits.get(featureAt(trees, root + node));
    if (!found) topSplits.set(featureAt(trees, root + node), [node]);
    else if (node >= subtreeEnds[found[found.length - 1]]) found.push(node);
  }
  return { root, leaves, rowsByLeaf, rowOffsets, subtreeEnds, topSplits };
}

/** Lists the rows that meet a split on one of `features`, each beside the first such split. Returns their number. */
function listAffectedRows(
  { root, rowsByLeaf, rowOffsets, subtreeEnds, topSplits }: Routing,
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
      nodes[count] = root + node;
    }
  }
  return count;
}

/** Moves `rows` from their `oldLeaves` to `nodes`, updating `totals`, and flags in `moved` those that changed leaf. */
function moveRows(
  { starts, addends }: CompiledTrees,
  oldLeaves: Int32Array,
  rows: Int32Array,
  nodes: Int32Array,
  totals: readonly Float64Array[],
  moved: Uint8Array,
): void {
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    const from = oldLeaves[row];
    const to = nodes[at];
    if (from === to) continue;
    moved[row] = 1;
    for (let at = starts[from]; at < starts[from + 1]; at += 2) totals[addends[at] | 0][row] -= addends[at + 1];
    for (let at = starts[to]; at < starts[to + 1]; at += 2) totals[addends[at] | 0][row] += addends[at + 1];
  }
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
  const { features, labels } = model;
  const { trees, sums } = compileModel(model);
  const block = blockOf(model, column, rows);
  const rowList = new Int32Array(rows).map((_, row) => row);
  const nodes = new Int32Array(rows);
  const routings = model.trees.map((_, tree) => routeRows(trees, tree, block, rowList));

  const totals = startingTotals(model, rows);
  for (const { leaves } of routings) addLeaves(trees, totals, rowList, leaves, rows);
  const newTotals = startingTotals(model, rows);
  const moved = new Uint8Array(rows);
  // A linear leaf's prediction changes even for a row that stays there.
  const alwaysMoved = Number(linearLeaves(model).length > 0);
  const allocate = (): BatchPredictions => ({
    values: new Float64Array(rows),
    probabilities: withProbabilities ? new Float64Array(rows * labels.length) : undefined,
  });
  const [baseline, predictions] = [allocate(), allocate()];
  writePredictions(model, block, totals, baseline);
  // A row that a rule answers now may be left to the trees once a column is replaced.
  const ofTrees = model.rules ? structuredClone(baseline) : baseline;
  applyRules(model, block, baseline);

  const predictWith = (feature: number, values: Float64Array): BatchPredictions => {
    const changedSums = sums.filter((sum) => operandsOfFeature(features[sum]).includes(features[feature].name));
    const changed = [feature, ...changedSums];
    const replaced = { rows, columns: [...block.columns], tests: [...block.tests] };
    setColumn(replaced, feature, values);
    setSums(model, replaced, changedSums);
    for (const [output, column] of totals.entries()) newTotals[output].set(column);
    moved.fill(alwaysMoved);
    for (const routing of routings) {
      const count = listAffectedRows(routing, changed, rowList, nodes);
      descendRows(trees, replaced.tests, rowList, nodes, count);
      moveRows(trees, routing.leaves, rowList.subarray(0, count), nodes, newTotals, moved);
    }
    predictions.values.set(ofTrees.values);
    predictions.probabilities?.set(ofTrees.probabilities ?? []);
    writePredictions(model, replaced, newTotals, predictions, 0, moved);
    applyRules(model, replaced, predictions);
    return predictions;
  };
  return { baseline, predictWith };
}
