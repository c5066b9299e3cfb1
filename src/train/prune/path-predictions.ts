// Validation rows' predictions along a pruning path. As alpha rises, only the rows under a new leaf are visited.

import { countsAt, findParents, type PackedTree, predictionAt, STATS_PER_NODE, WEIGHT } from "../tree/packed.ts";
import { countPruning } from "./cost-complexity.ts";

/** Per alpha, the nodes that are leaves at that alpha, but not at the next smaller one. */
export function listNewLeaves(tree: PackedTree, effectiveAlphas: Float64Array, alphas: readonly number[]): number[][] {
  const parents = findParents(tree);
  const newLeaves = alphas.map((): number[] => []);
  const pruning = new Int32Array(parents.length);
  for (let index = 0; index < parents.length; index++) {
    const above = index > 0 ? pruning[parents[index]] : 0;
    const own = parents[index + 1] === index ? countPruning(alphas, effectiveAlphas[index]) : alphas.length;
    pruning[index] = Math.max(own, above);
    if (own > above) newLeaves[own - 1].push(index);
  }
  return newLeaves;
}

/** Per node, how many rows reach a leaf that comes before it. */
function countRowsBefore(leaves: Int32Array, nodes: number): Int32Array {
  const starts = new Int32Array(nodes + 1);
  for (let at = 0; at < leaves.length; at++) starts[leaves[at] + 1]++;
  for (let index = 0; index < nodes; index++) starts[index + 1] += starts[index];
  return starts;
}

export class PathPredictions {
  readonly values: Float64Array;
  readonly probabilities: Float64Array | undefined;
  readonly predicted: number[];
  readonly truePositives: number[];
  private readonly tree: PackedTree;
  private readonly truths: Float64Array;
  /** The rows in the order of their leaves. Nodes are in pre-order, so each node's rows are one range of this. */
  private readonly order: Int32Array;
  private readonly starts: Int32Array;
  private readonly ends: Int32Array;

  /** `leaves` holds each row's leaf in the whole tree. No row has a prediction until `prune` gives it one. */
  constructor(tree: PackedTree, leaves: Int32Array, truths: Float64Array, withProbabilities: boolean) {
    const parents = findParents(tree);
    const starts = countRowsBefore(leaves, parents.length);
    const ends = starts.slice();
    const order = new Int32Array(leaves.length);
    this.values = new Float64Array(leaves.length).fill(Number.NaN);
    this.probabilities = withProbabilities ? new Float64Array(leaves.length * tree.classes) : undefined;
    this.predicted = new Array(tree.classes).fill(0);
    this.truePositives = new Array(tree.classes).fill(0);
    this.tree = tree;
    this.truths = truths;
    this.order = order;
    this.starts = starts;
    this.ends = ends;
    for (let at = 0; at < leaves.length; at++) order[ends[leaves[at]]++] = at;
    for (let index = parents.length - 1; index > 0; index--)
      ends[parents[index]] = Math.max(ends[parents[index]], ends[index]);
  }

  /** Returns whether any row's prediction changed. */
  private predict(start: number, end: number, prediction: number): boolean {
    const { order, values, truths, predicted, truePositives } = this;
    let changed = false;
    for (let at = start; at < end; at++) {
      const row = order[at];
      const previous = values[row];
      if (previous === prediction) continue;
      values[row] = prediction;
      changed = true;
      if (predicted.length === 0) continue;
      predicted[prediction]++;
      truePositives[prediction] += prediction === truths[row] ? 1 : 0;
      if (Number.isNaN(previous)) continue;
      predicted[previous]--;
      truePositives[previous] -= previous === truths[row] ? 1 : 0;
    }
    return changed;
  }

  /** Makes leaves of `nodes`. Returns whether any prediction may have changed. */
  prune(nodes: readonly number[]): boolean {
    const { tree, order, starts, ends, probabilities } = this;
    let changed = false;
    for (const index of nodes) {
      const start = starts[index];
      const end = ends[index];
      if (start === end) continue;
      if (this.predict(start, end, predictionAt(tree, index)) || probabilities) changed = true;
      if (!probabilities) continue;
      const weight = tree.nodeStats[index * STATS_PER_NODE + WEIGHT];
      const shares = countsAt(tree, index).map((count) => count / weight);
      for (let at = start; at < end; at++) probabilities.set(shares, order[at] * tree.classes);
    }
    return changed;
  }
}
