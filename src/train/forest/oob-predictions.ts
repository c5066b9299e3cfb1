// Out-of-bag predictions: what a forest predicts for its validation rows, at any alpha and any number of trees.

import { brierScore, type ValidationPredictions } from "../ensemble/scorer.ts";
import { chooseLabel } from "../tree/leaves.ts";
import { type PackedTree, STATS_PER_NODE, VALUE } from "../tree/packed.ts";
import type { ForestParams, ForestTree } from "./bagging.ts";

/** One tree's predictions for some validation rows: the rows' positions, and the leaf that each row reaches. */
export interface TreePredictions {
  readonly tree: PackedTree;
  readonly positions: Int32Array;
  readonly leaves: Int32Array;
}

/** Per node, the leaf that takes the node's rows once the tree is pruned at `alpha`. */
export function mapToPrunedLeaves({ tree: { rights }, effectiveAlphas }: ForestTree, alpha: number): Int32Array {
  const leaves = new Int32Array(rights.length);
  for (let index = 0; index < rights.length; ) {
    const leaf = index;
    // A subtree ends with the leaf that its right children lead to.
    if (effectiveAlphas[leaf] <= alpha) while (rights[index] > index) index = rights[index];
    for (let below = leaf; below <= index; below++) leaves[below] = leaf;
    index++;
  }
  return leaves;
}

/** The tree's predictions for its validation rows, after pruning at `alpha` if that is given. */
export function predictWithTree(grown: ForestTree, alpha?: number): TreePredictions {
  const { tree, positions, leaves: unprunedLeaves } = grown;
  if (alpha === undefined) return { tree, positions, leaves: unprunedLeaves };
  const prunedLeaf = mapToPrunedLeaves(grown, alpha);
  const leaves = new Int32Array(unprunedLeaves.length);
  for (let at = 0; at < leaves.length; at++) leaves[at] = prunedLeaf[unprunedLeaves[at]];
  return { tree, positions, leaves };
}

/** Averages trees' predictions for rows whose `truths` are known. */
export class OobAccumulator {
  private readonly truths: Float64Array;
  private readonly classes: number;
  private readonly forest: ForestParams;
  private readonly withProbabilities: boolean;
  /** Per row, the totals over the trees that have predicted the row so far, and the number of those trees. */
  private readonly totals: Float64Array;
  private readonly treeCounts: Int32Array;
  private readonly counts: number[];

  constructor(truths: Float64Array, classes: number, forest: ForestParams, withProbabilities: boolean) {
    this.truths = truths;
    this.classes = classes;
    this.forest = forest;
    this.withProbabilities = withProbabilities;
    this.totals = new Float64Array(truths.length * Math.max(classes, 1));
    this.treeCounts = new Int32Array(truths.length);
    this.counts = Array.from({ length: classes }, () => Number.NaN);
  }

  private add({ tree: { nodeStats, countOffsets, counts }, positions, leaves }: TreePredictions): void {
    const { totals, classes } = this;
    if (classes === 0) {
      for (let at = 0; at < positions.length; at++)
        totals[positions[at]] += nodeStats[leaves[at] * STATS_PER_NODE + VALUE];
      return;
    }
    for (let at = 0; at < positions.length; at++) {
      const first = positions[at] * classes;
      const end = countOffsets[leaves[at] + 1];
      for (let pair = countOffsets[leaves[at]]; pair < end; pair += 2)
        totals[first + (counts[pair] | 0)] += counts[pair + 1];
    }
  }

  private finalise(row: number, { values, errors, probabilities }: ValidationPredictions): void {
    const { totals, treeCounts, classes, counts, truths } = this;
    const { scale, leafTotal, params } = this.forest;
    if (classes === 0) {
      values[row] = (totals[row] / treeCounts[row] + scale.centre) * scale.unit;
      errors[row] = (values[row] - truths[row]) * (values[row] - truths[row]);
      return;
    }
    const sum = leafTotal * treeCounts[row];
    for (let label = 0; label < classes; label++) counts[label] = totals[row * classes + label];
    values[row] = chooseLabel(counts, sum, params.decision);
    errors[row] = brierScore(counts, sum, truths[row]);
    for (let label = 0; probabilities && label < classes; label++)
      probabilities[row * classes + label] = counts[label] / sum;
  }

  /**
   * Per count, each row's prediction from the first `count` trees that predict the row, or from all if fewer do.
   * Counting trees per row makes an out-of-bag score that of a forest of exactly `count` trees.
   */
  predictStaged(trees: readonly TreePredictions[], counts: readonly number[]): ValidationPredictions[] {
    const { treeCounts, classes } = this;
    const rows = treeCounts.length;
    const stages = counts.map(() => ({
      values: new Float64Array(rows),
      errors: new Float64Array(rows),
      probabilities: this.withProbabilities ? new Float64Array(rows * classes) : undefined,
    }));
    const stageAt = new Int32Array(trees.length + 1).fill(-1);
    for (const [stage, count] of counts.entries()) if (count <= trees.length) stageAt[count] = stage;
    this.totals.fill(0);
    treeCounts.fill(0);
    for (const tree of trees) {
      this.add(tree);
      this.finaliseStages(tree.positions, stageAt, stages);
    }
    counts.forEach((count, stage) => {
      for (let row = 0; row < rows; row++)
        if (treeCounts[row] > 0 && treeCounts[row] < count) this.finalise(row, stages[stage]);
    });
    return stages;
  }

  private finaliseStages(positions: Int32Array, stageAt: Int32Array, stages: readonly ValidationPredictions[]): void {
    for (let at = 0, { treeCounts } = this; at < positions.length; at++) {
      const stage = stageAt[++treeCounts[positions[at]]];
      if (stage >= 0) this.finalise(positions[at], stages[stage]);
    }
  }
}

/** The positions, out of `rows`, that at least one tree predicts. */
export function findPredictedPositions(trees: readonly Pick<TreePredictions, "positions">[], rows: number): Int32Array {
  const predicted = new Int32Array(rows).fill(-1);
  for (const { positions } of trees)
    for (let at = 0; at < positions.length; at++) predicted[positions[at]] = positions[at];
  return predicted.filter((position) => position >= 0);
}
