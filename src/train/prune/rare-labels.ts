// Keeps rare labels through pruning. Pruning by accuracy can drop a rare label altogether, so the few splits that lead
// to a predictable label are protected.

import { countsAt, findParents, type PackedTree, predictionAt, STATS_PER_NODE, WEIGHT } from "../tree/packed.ts";
import type { Trial } from "./score-path.ts";

/**
 * The labels that trees of some size found in rows they had not seen, far more often than chance would.
 * `trials` has a list per size, with a trial per fold; `shares` is each label's share of the rows.
 */
export function findPredictableLabels(trials: readonly (readonly Trial[])[], shares: readonly number[]): number[] {
  return [...shares.keys()].filter((label) =>
    trials.some((folds) => {
      const right = folds.reduce((sum, trial) => sum + trial.truePositives[label], 0);
      const byChance = folds.reduce((sum, trial) => sum + trial.predicted[label], 0) * shares[label];
      return right >= 3 && right > 1 + byChance + 4 * Math.sqrt(byChance);
    }),
  );
}

/**
 * For each of `labels` that the tree pruned at `alpha` never predicts, finds the node where the label has the largest
 * margin, and makes the effective alphas of the node's ancestors infinite.
 */
export function protectLabels(
  tree: PackedTree,
  effectiveAlphas: Float64Array,
  alpha: number,
  labels: readonly number[],
): Float64Array {
  if (labels.length === 0) return effectiveAlphas;
  const parents = findParents(tree);
  const predicted = new Set<number>();
  for (let index = 0; index < parents.length; index++) {
    if (effectiveAlphas[index] <= alpha && (index === 0 || effectiveAlphas[parents[index]] > alpha))
      predicted.add(predictionAt(tree, index));
  }
  const raised = effectiveAlphas.slice();
  for (const label of labels.filter((each) => !predicted.has(each))) {
    let best = -1;
    for (let index = 0, bestMargin = -Infinity; index < parents.length; index++) {
      if (predictionAt(tree, index) !== label || raised[index] > alpha) continue;
      const margin = 2 * countsAt(tree, index)[label] - tree.nodeStats[index * STATS_PER_NODE + WEIGHT];
      if (margin > bestMargin) [best, bestMargin] = [index, margin];
    }
    for (let index = best < 0 ? -1 : parents[best]; index >= 0; index = parents[index]) raised[index] = Infinity;
  }
  return raised;
}
