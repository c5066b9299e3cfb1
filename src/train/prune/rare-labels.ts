// Keeps rare labels through pruning. Pruning by accuracy can drop a rare label altogether, so the few splits that lead
// to a predictable label are protected.

import type { TrainingData } from "../columns/training-data.ts";
import { countClasses } from "../criteria/criterion.ts";
import { countsAt, findParents, type PackedTree, predictionAt } from "../tree/packed.ts";
import type { AlphaCandidate } from "./score-path.ts";

/** The labels that some candidate predicted correctly in validation, far more often than chance would. */
export function findPredictableLabels(
  { classes, targets }: TrainingData,
  rows: Int32Array,
  candidates: readonly AlphaCandidate[],
): number[] {
  const counts = classes > 0 ? countClasses({ classes, targets, weights: undefined }, rows, 0, rows.length) : [];
  return [...counts.keys()].filter((label) =>
    candidates.some(({ results }) => {
      const correct = results.reduce((sum, { truePositives }) => sum + truePositives[label], 0);
      const byChance =
        results.reduce((sum, { predicted }) => sum + predicted[label], 0) * (counts[label] / rows.length);
      return correct >= 3 && correct > 1 + byChance + 4 * Math.sqrt(byChance);
    }),
  );
}

/**
 * For each of `labels` that the tree pruned at `alpha` never predicts, finds the node where the label gains
 * most for each split that it adds, and makes the effective alphas of the node's ancestors infinite.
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
    // Per node, the splits above it that pruning would remove, and the leaf that its rows would then reach.
    const [added, leaves] = [new Int32Array(parents.length), new Int32Array(parents.length)];
    for (let index = 1, bestGain = -Infinity; index < parents.length; index++) {
      const parent = parents[index];
      added[index] = raised[parent] > alpha ? 0 : added[parent] + 1;
      leaves[index] = added[index] > 0 ? leaves[parent] : index;
      if (predictionAt(tree, index) !== label || added[index] === 0) continue;
      const counts = countsAt(tree, index);
      const gain = (counts[label] - counts[predictionAt(tree, leaves[index])]) / added[index];
      if (gain > bestGain) [best, bestGain] = [index, gain];
    }
    for (let index = best < 0 ? -1 : parents[best]; index >= 0; index = parents[index]) raised[index] = Infinity;
  }
  return raised;
}
