// Pruning by accuracy happily drops a rare label altogether. This puts back the few splits that it needs.

import type { Tree } from "../model/model.ts";
import { answerFor, type Decision } from "./leaves.ts";
import { statisticsOf } from "./prune.ts";
import type { Trial } from "./validate-sizes.ts";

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

/** Marks in `kept` the splits that lead to the best node for each of `labels` that the kept tree never gives. */
export function keepLabels({ nodes }: Tree, kept: Uint8Array, labels: readonly number[], decision?: Decision): void {
  if (labels.length === 0) return;
  const parents = new Int32Array(nodes.length).fill(-1);
  const answers = nodes.map((node) => answerFor(statisticsOf(node), decision));
  nodes.forEach((node, index) => {
    if (node.kind === "split") parents[node.left] = parents[node.right] = index;
  });
  const isLeaf = (index: number): boolean => kept[index] === 0 && (index === 0 || kept[parents[index]] === 1);
  const leadOf = (index: number): number => {
    const { counts = [], weight } = statisticsOf(nodes[index]);
    return 2 * counts[answers[index]] - weight;
  };
  const given = new Set(answers.filter((_, index) => isLeaf(index)));
  for (const label of labels.filter((each) => !given.has(each))) {
    let best = -1;
    for (let index = 0; index < nodes.length; index++) {
      if (answers[index] === label && kept[index] === 0 && (best < 0 || leadOf(index) > leadOf(best))) best = index;
    }
    for (let index = best < 0 ? -1 : parents[best]; index >= 0; index = parents[index]) kept[index] = 1;
  }
}
