// Scores a pruning path: one tree is grown per fold, and scored at every alpha and every depth limit in question.

import { METRICS } from "../../metrics/metric.ts";
import { growPacked } from "../cart/builder.ts";
import { applyClassWeights } from "../columns/preprocess.ts";
import type { TrainingData } from "../columns/training-data.ts";
import type { Scoring } from "../plan.ts";
import { estimateGrowWork, type Plan, type TrainingContext } from "../plan.ts";
import { findLeaves } from "../tree/find-leaves.ts";
import { countsAt, findParents, type PackedTree, predictionAt, STATS_PER_NODE, WEIGHT } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import type { Fold } from "../validation/folds.ts";
import type { Candidate } from "../validation/model-selection.ts";
import { gatherTruths, scorePredictions } from "../validation/scoring.ts";
import { UNPRUNED } from "./alphas.ts";
import { computeEffectiveAlphas, countLeavesAt } from "./cost-complexity.ts";
import { chooseShrinkage, listShrinkages, shrinkPacked } from "./shrinkage.ts";

/** How one fold's tree scored at one alpha. */
export interface AlphaResult {
  readonly score: number;
  readonly leaves: number;
  /** The same at every alpha. */
  readonly shrinkage: number;
  /** Per label, the number of validation rows predicted to have the label, and how many of those rows do have it. */
  readonly predicted: readonly number[];
  readonly truePositives: readonly number[];
}

/** One alpha, with its result in each fold. */
export interface AlphaCandidate extends Candidate {
  readonly results: readonly AlphaResult[];
}

/** A candidate per alpha, from each fold's results at those alphas. */
export function toAlphaCandidates(
  byFold: readonly (readonly AlphaResult[])[],
  alphas: readonly number[],
): AlphaCandidate[] {
  return alphas.map((_, at) => {
    const results = byFold.map((path) => path[at]);
    return { results, scores: results.map(({ score }) => score) };
  });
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

/** A fold's tree with the shrinkage that suits its validation rows, and the leaves that those rows reach. */
interface ValidatedTree {
  readonly tree: PackedTree;
  readonly rows: Int32Array;
  readonly leaves: Int32Array;
  readonly shrinkage: number;
}

export function validateTree(
  grown: PackedTree,
  data: TrainingData,
  { train, validation: rows }: Fold,
  params: TreeParams,
  shrinkages: readonly number[] = [0],
): ValidatedTree {
  const leaves = findLeaves(grown, data, rows);
  const shrinkage = chooseShrinkage(grown, applyClassWeights(data, train, params), rows, leaves, shrinkages);
  return { tree: shrinkPacked(grown, shrinkage, params.decision), rows, leaves, shrinkage };
}

/** Scores a fold's tree at each of `alphas`, which descend. */
export function scorePruningPath(
  { tree, rows, leaves, shrinkage }: ValidatedTree,
  data: TrainingData,
  alphas: readonly number[],
  scoring: Scoring,
  effectiveAlphas: Float64Array = computeEffectiveAlphas(tree),
): AlphaResult[] {
  const truths = gatherTruths(data, rows, scoring);
  const scorer = new PruningPathScorer(
    tree,
    effectiveAlphas,
    leaves,
    truths.truths,
    METRICS[scoring.metric].needsProbabilities,
  );
  const results: AlphaResult[] = [];
  const sizes = countLeavesAt(effectiveAlphas, alphas);
  for (let at = alphas.length - 1; at >= 0; at--) {
    const unchanged = scorer.pruneTo(alphas[at]) ? undefined : results.at(-1);
    results.push({
      score: unchanged?.score ?? scorePredictions(truths, scorer, scoring),
      leaves: sizes[at],
      shrinkage,
      predicted: unchanged?.predicted ?? [...scorer.predicted],
      truePositives: unchanged?.truePositives ?? [...scorer.truePositives],
    });
  }
  return results.reverse();
}

interface FoldPathsTask {
  readonly data: TrainingData;
  readonly fold: Fold;
  readonly params: TreeParams;
  /** Limits up to `params.maxDepth`. Without a limit on leaves, a shallower tree is the top of a deeper one. */
  readonly depths: readonly number[];
  readonly alphas: readonly number[];
  readonly shrinkages: readonly number[];
  readonly scoring: Scoring;
}

/** A job: per depth limit, the fold's result at each alpha. */
export function scoreFoldPaths(task: FoldPathsTask): AlphaResult[][] {
  const { data, fold, params, depths, alphas, shrinkages, scoring } = task;
  const tree = growPacked(data, fold.train, { ...params, minAlpha: alphas.at(-1) });
  const validated = validateTree(tree, data, fold, params, shrinkages);
  const nodeDepths = new Int32Array(tree.rights.length);
  for (const [index, parent] of findParents(tree).entries())
    if (parent >= 0) nodeDepths[index] = nodeDepths[parent] + 1;
  if (alphas[0] === UNPRUNED) {
    // With minus its depth as its effective alpha, a split is pruned at each limit it reaches, so one path scores all.
    const limits = depths.map((limit) => -limit).sort((a, b) => b - a);
    const effectiveAlphas = Float64Array.from(nodeDepths).map((depth) => -depth);
    const results = scorePruningPath(validated, data, limits, scoring, effectiveAlphas);
    return depths.map((limit) => [results[limits.indexOf(-limit)]]);
  }
  return depths.map((limit) => {
    const effectiveAlphas = computeEffectiveAlphas(tree, (index) => nodeDepths[index] < limit);
    return scorePruningPath(validated, data, alphas, scoring, effectiveAlphas);
  });
}

/** Per depth limit, a candidate per alpha. */
export async function crossValidatePaths(
  { data, pool }: TrainingContext,
  folds: readonly Fold[],
  plan: Plan,
  depths: readonly number[],
  alphas: readonly number[],
): Promise<AlphaCandidate[][]> {
  const params = { ...plan.params, maxDepth: Math.max(...depths) };
  const byFold = await Promise.all(
    folds.map((fold) => {
      const task = { data, fold, params, depths, alphas, shrinkages: listShrinkages(data, plan), scoring: plan.tuning };
      return pool.run("scoreFoldPaths", task, estimateGrowWork(data, fold.train, params));
    }),
  );
  return depths.map((_, at) =>
    toAlphaCandidates(
      byFold.map((paths) => paths[at]),
      alphas,
    ),
  );
}
