// Scores a pruning path: one tree is grown per fold, and scored at every alpha and every depth limit in question.

import { METRICS } from "../../metrics/metric.ts";
import { descend, featureAt } from "../../model/flat.ts";
import { growPacked } from "../cart/builder.ts";
import { allRows, buildRowBlock, fillFeature, type TrainingData } from "../columns/training-data.ts";
import type { Scoring } from "../plan.ts";
import {
  countsAt,
  findParents,
  isSplit,
  type PackedTree,
  predictionAt,
  STATS_PER_NODE,
  WEIGHT,
} from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import type { Fold } from "../validation/folds.ts";
import { gatherTruths, scorePredictions } from "../validation/scoring.ts";
import { computeEffectiveAlphas } from "./cost-complexity.ts";

/** Rows descend a tree in batches of this many values, so that scoring never holds a second copy of the table. */
const BATCH_VALUES = 1 << 17;

/** An alpha that prunes nothing, not even splits that gain nothing. */
export const UNPRUNED = -1;

/** How one fold's tree scored at one alpha. */
export interface Trial {
  readonly score: number;
  /** Per label, the number of validation rows predicted to have the label, and how many of those rows do have it. */
  readonly predicted: readonly number[];
  readonly truePositives: readonly number[];
}

/** The leaf that each of `rows` reaches. */
export function findLeaves(tree: PackedTree, data: TrainingData, rows: Int32Array): Int32Array {
  const features = new Set<number>();
  for (let index = 0; index < tree.rights.length; index++)
    if (isSplit(tree, index)) features.add(featureAt(tree, index));
  const leaves = new Int32Array(rows.length);
  const batch = allRows(Math.min(rows.length, Math.ceil(BATCH_VALUES / (data.columns.length + 1))));
  const block = buildRowBlock(data, batch, []);
  for (let from = 0; from < rows.length; from += batch.length) {
    const batchRows = rows.subarray(from, from + batch.length);
    for (const feature of features) fillFeature(block, feature, data.columns[feature], batchRows);
    descend(tree, block, batch.subarray(0, batchRows.length), leaves.subarray(from));
  }
  return leaves;
}

/** Each validation row's leaf and prediction as alpha rises. Rows only move up, so one pass scores the whole path. */
class PruningPathScorer {
  readonly values: Float64Array;
  readonly probabilities: Float64Array | undefined;
  readonly predicted: number[];
  readonly truePositives: number[];
  private readonly truths: Float64Array;
  private readonly tree: PackedTree;
  private readonly effectiveAlphas: Float64Array;
  private readonly parents: Int32Array;
  private readonly nodes: Int32Array;
  /** By row, the effective alpha of the split above the row's leaf. The row moves up when alpha reaches that value. */
  private readonly nextAlphas: Float64Array;

  constructor(
    tree: PackedTree,
    effectiveAlphas: Float64Array,
    leaves: Int32Array,
    truths: Float64Array,
    withProbabilities: boolean,
  ) {
    this.values = new Float64Array(leaves.length).fill(Number.NaN);
    this.predicted = new Array(tree.classes).fill(0);
    this.truePositives = new Array(tree.classes).fill(0);
    this.truths = truths;
    this.probabilities = withProbabilities ? new Float64Array(leaves.length * tree.classes) : undefined;
    this.tree = tree;
    this.effectiveAlphas = effectiveAlphas;
    this.parents = findParents(tree);
    this.nodes = leaves.slice();
    this.nextAlphas = new Float64Array(leaves.length).fill(-Infinity);
  }

  private setPrediction(at: number, prediction: number): void {
    const previous = this.values[at];
    this.values[at] = prediction;
    if (this.tree.classes === 0) return;
    this.predicted[prediction]++;
    this.truePositives[prediction] += Number(prediction === this.truths[at]);
    if (Number.isNaN(previous)) return;
    this.predicted[previous]--;
    this.truePositives[previous] -= Number(previous === this.truths[at]);
  }

  /** Moves each row up to its leaf in the tree pruned at `alpha`. Returns whether any prediction may have changed. */
  pruneTo(alpha: number): boolean {
    const { tree, effectiveAlphas, parents, nodes, nextAlphas, probabilities } = this;
    let changed = false;
    for (let at = 0; at < nodes.length; at++) {
      if (nextAlphas[at] > alpha) continue;
      let index = nodes[at];
      while (index > 0 && effectiveAlphas[parents[index]] <= alpha) index = parents[index];
      nodes[at] = index;
      nextAlphas[at] = index > 0 ? effectiveAlphas[parents[index]] : Infinity;
      const prediction = predictionAt(tree, index);
      if (prediction === this.values[at] && !probabilities) continue;
      this.setPrediction(at, prediction);
      const weight = tree.nodeStats[index * STATS_PER_NODE + WEIGHT];
      probabilities?.set(
        countsAt(tree, index).map((count) => count / weight),
        at * tree.classes,
      );
      changed = true;
    }
    return changed;
  }
}

/** Scores `tree` on `rows` at each of `alphas`, which descend. */
export function scorePruningPath(
  tree: PackedTree,
  data: TrainingData,
  rows: Int32Array,
  alphas: readonly number[],
  scoring: Scoring,
  effectiveAlphas: Float64Array = computeEffectiveAlphas(tree),
  leaves: Int32Array = findLeaves(tree, data, rows),
): Trial[] {
  const truths = gatherTruths(data, rows, scoring);
  const scorer = new PruningPathScorer(
    tree,
    effectiveAlphas,
    leaves,
    truths.truths,
    METRICS[scoring.metric].needsProbabilities,
  );
  const results: Trial[] = [];
  for (const alpha of alphas.toReversed()) {
    const unchanged = !scorer.pruneTo(alpha) && results.at(-1);
    results.push(
      unchanged || {
        score: scorePredictions(truths, scorer, scoring),
        predicted: [...scorer.predicted],
        truePositives: [...scorer.truePositives],
      },
    );
  }
  return results.reverse();
}

export interface FoldPathsTask {
  readonly data: TrainingData;
  readonly fold: Fold;
  readonly params: TreeParams;
  /** Depth limits to try. Without a limit on leaves, a shallower tree is the top of a deeper one. */
  readonly depths: readonly number[];
  readonly alphas: readonly number[];
  readonly scoring: Scoring;
}

/** A job: per depth limit, the fold's result at each alpha. */
export function scoreFoldPaths({ data, fold, params, depths, alphas, scoring }: FoldPathsTask): Trial[][] {
  const maxDepth = Math.max(...depths);
  const tree = growPacked(data, fold.train, { ...params, maxDepth, minAlpha: alphas.at(-1) });
  const leaves = findLeaves(tree, data, fold.validation);
  const nodeDepths = new Int32Array(tree.rights.length);
  for (const [index, parent] of findParents(tree).entries())
    if (parent >= 0) nodeDepths[index] = nodeDepths[parent] + 1;
  if (alphas[0] === UNPRUNED) {
    // With minus its depth as its effective alpha, a split is pruned at each limit it reaches, so one path scores all.
    const limits = depths.map((limit) => -limit).sort((a, b) => b - a);
    const effectiveAlphas = Float64Array.from(nodeDepths).map((depth) => -depth);
    const results = scorePruningPath(tree, data, fold.validation, limits, scoring, effectiveAlphas, leaves);
    return depths.map((limit) => [results[limits.indexOf(-limit)]]);
  }
  return depths.map((limit) => {
    const effectiveAlphas = computeEffectiveAlphas(tree, (index) => nodeDepths[index] < limit);
    return scorePruningPath(tree, data, fold.validation, alphas, scoring, effectiveAlphas, leaves);
  });
}
