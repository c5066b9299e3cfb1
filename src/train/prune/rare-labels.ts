// Pruning by accuracy happily drops a rare label altogether. This puts back the few splits that it needs.

import { answerAt, countsAt, FIGURES, type PackedTree, parentsOf, WEIGHT } from "../tree/packed.ts";
import type { Trial } from "./score-path.ts";

/**
 * The labels that trees of some size found in rows they had not seen, far more often than chance would.
 * `trials` has a list per size, with a trial per fold; `shares` is each label's share of the rows.
 */
export function tellableLabels(trials: readonly (readonly Trial[])[], shares: readonly number[]): number[] {
  return [...shares.keys()].filter((label) =>
    trials.some((folds) => {
      const right = folds.reduce((sum, trial) => sum + trial.right[label], 0);
      const byChance = folds.reduce((sum, trial) => sum + trial.given[label], 0) * shares[label];
      return right >= 3 && right > 1 + byChance + 4 * Math.sqrt(byChance);
    }),
  );
}

/** The `strengths`, with no end to those of the splits that lead to the best node for each of `labels` that `alpha` loses. */
export function keepingLabels(
  tree: PackedTree,
  strengths: Float64Array,
  alpha: number,
  labels: readonly number[],
): Float64Array {
  if (labels.length === 0) return strengths;
  const parents = parentsOf(tree);
  const given = new Set<number>();
  for (let index = 0; index < parents.length; index++) {
    if (strengths[index] <= alpha && (index === 0 || strengths[parents[index]] > alpha))
      given.add(answerAt(tree, index));
  }
  const raised = strengths.slice();
  for (const label of labels.filter((each) => !given.has(each))) {
    let best = -1;
    for (let index = 0, most = -Infinity; index < parents.length; index++) {
      if (answerAt(tree, index) !== label || raised[index] > alpha) continue;
      const lead = 2 * countsAt(tree, index)[label] - tree.figures[index * FIGURES + WEIGHT];
      if (lead > most) [best, most] = [index, lead];
    }
    for (let index = best < 0 ? -1 : parents[best]; index >= 0; index = parents[index]) raised[index] = Infinity;
  }
  return raised;
}
