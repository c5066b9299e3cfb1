// Scores a pruning path: one tree is grown per fold, and scored at every alpha and every depth limit in question.

import { METRICS, truthVariance } from "../../metrics/metric.ts";
import { growPacked } from "../cart/builder.ts";
import { applyClassWeights } from "../columns/preprocess.ts";
import type { TrainingData } from "../columns/training-data.ts";
import type { Scoring } from "../plan.ts";
import { estimateGrowWork, type Plan, type TrainingContext } from "../plan.ts";
import { findLeaves } from "../tree/find-leaves.ts";
import { findParents, type PackedTree } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import type { Fold } from "../validation/folds.ts";
import type { Candidate } from "../validation/model-selection.ts";
import { gatherTruths, scorePredictions } from "../validation/scoring.ts";
import { UNPRUNED } from "./alphas.ts";
import { computeEffectiveAlphas, countLeavesAt } from "./cost-complexity.ts";
import { listNewLeaves, PathPredictions } from "./path-predictions.ts";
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
  const gathered = gatherTruths(data, rows, scoring);
  const truths = { ...gathered, variance: scoring.metric === "r2" ? truthVariance(gathered) : undefined };
  const { needsProbabilities } = METRICS[scoring.metric];
  const path = new PathPredictions(tree, leaves, truths.truths, needsProbabilities);
  const newLeaves = listNewLeaves(tree, effectiveAlphas, alphas);
  // Plain accuracy follows from the counts, with no pass over the rows.
  const score =
    scoring.metric === "accuracy" && !truths.weights
      ? () => path.truePositives.reduce((sum, count) => sum + count) / rows.length
      : () => scorePredictions(truths, path, scoring);
  const results: AlphaResult[] = [];
  const sizes = countLeavesAt(effectiveAlphas, alphas);
  for (let at = alphas.length - 1; at >= 0; at--) {
    const unchanged = path.prune(newLeaves[at]) ? undefined : results.at(-1);
    results.push({
      score: unchanged?.score ?? score(),
      leaves: sizes[at],
      shrinkage,
      predicted: unchanged?.predicted ?? [...path.predicted],
      truePositives: unchanged?.truePositives ?? [...path.truePositives],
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
