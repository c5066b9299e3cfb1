// The usual way to learn: grow a tree greedily, and prune it as far as validation allows.

import { METRICS } from "../../metrics/metric.ts";
import type { SizeScore, Tree } from "../../model/model.ts";
import { growPacked, growTree } from "../cart/builder.ts";
import { refitTree } from "../cart/refit.ts";
import { decimalExponent, roundTo } from "../columns/rounding.ts";
import { orderForCriterion, preprocess } from "../columns/sample.ts";
import type { TrainingData } from "../columns/training-data.ts";
import { createCriterion } from "../criteria/create.ts";
import { countClasses } from "../criteria/criterion.ts";
import { estimateGrowWork, type Fitted, type Plan, type TrainingContext } from "../plan.ts";
import { leafImpurity } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { fullStatistics, unpack } from "../tree/unpack.ts";
import { crossFolds, type Fold, holdoutFolds } from "../validation/folds.ts";
import { meanAndSpread, simplestOf } from "../validation/scoring.ts";
import {
  computeEffectiveAlphas,
  countLeavesAt,
  lowerRedundantAlphas,
  pruneAtAlpha,
  pruneRedundantSplits,
  pruningPath,
} from "./cost-complexity.ts";
import { findPredictableLabels, protectLabels } from "./rare-labels.ts";
import { type Trial, UNPRUNED } from "./score-path.ts";

/** With fewer rows than this, validation is noise, and it would prune every tree to a single leaf. */
export const MIN_ROWS_TO_VALIDATE = 20;

export const HOLDOUT_SHARE = 0.25;

/** Past this many rows, alpha stays above this share of the impurity. The finer splits would be most of the memory. */
const VAST_ROWS = 250_000;
const FINEST_ALPHA = 1e-5;

/** The alphas that `plan` chooses among, descending. They are the same in every fold, so no fold waits for another. */
export function candidateAlphas(data: TrainingData, rows: Int32Array, { prune, params }: Plan): number[] {
  if (prune !== "cv") return [typeof prune === "number" && prune > 0 ? prune : UNPRUNED];
  const criterion = createCriterion(params.criterion, preprocess(data, rows, { ...params, missing: "learn" }));
  const { impurity } = criterion.computeStats(orderForCriterion(data, rows, params), 0, rows.length);
  const alphas: number[] = [];
  const vast = rows.length > VAST_ROWS && impurity > 0;
  for (let alpha = 2 * impurity; alpha > impurity * (vast ? FINEST_ALPHA : 0.001 / rows.length); alpha *= 0.8) {
    alphas.push(roundTo(alpha, decimalExponent(alpha) - 2));
  }
  return vast ? alphas : [...alphas, 0];
}

/** Per depth, then per alpha, a trial per fold. */
export async function crossValidatePaths(
  context: TrainingContext,
  folds: readonly Fold[],
  plan: Plan,
  depths: readonly number[],
  alphas: readonly number[],
): Promise<Trial[][][]> {
  const { data, pool } = context;
  const params = { ...plan.params, maxDepth: Math.max(...depths) };
  const byFold = await Promise.all(
    folds.map((fold) => {
      const task = { data, fold, params, depths, alphas, scoring: plan.tuning };
      return pool.run("scoreFoldPaths", task, estimateGrowWork(data, fold.train, params));
    }),
  );
  return depths.map((_depth, depth) => alphas.map((_alpha, alpha) => byFold.map((trials) => trials[depth][alpha])));
}

interface PruneTask {
  readonly data: TrainingData;
  readonly rows: Int32Array;
  readonly params: TreeParams;
  readonly alphas: readonly number[];
  readonly chosen: number;
  /** Labels that pruning must not take out of the tree. */
  readonly labels: readonly number[];
  /** Whether only answers matter, so that splits which change only probabilities go too. */
  readonly predictionsOnly: boolean;
}

/** A job: the tree pruned at the chosen alpha, and the number of leaves that each alpha would leave. */
export function growAndPrune({ data, rows, params, alphas, chosen, labels, predictionsOnly }: PruneTask): {
  tree: Tree;
  leaves: number[];
} {
  const grown = growPacked(data, rows, { ...params, minAlpha: alphas.at(-1) });
  const plain = computeEffectiveAlphas(grown);
  const lower = (effectiveAlphas: Float64Array): Float64Array =>
    predictionsOnly ? lowerRedundantAlphas(grown, effectiveAlphas) : effectiveAlphas;
  const effectiveAlphas = lower(plain);
  const raised = protectLabels(grown, plain, alphas[chosen], labels);
  const kept = raised === plain ? effectiveAlphas : lower(raised);
  const tree = unpack(grown, fullStatistics(params.decision), (index) => kept[index] > alphas[chosen]);
  return { tree, leaves: alphas.map((alpha, at) => countLeavesAt(at === chosen ? kept : effectiveAlphas, alpha)) };
}

/** One point per number of leaves: the chosen one, or else the first. */
export function distinctSizes(points: readonly SizeScore[]): SizeScore[] {
  const bySize = new Map<number, SizeScore>();
  for (const point of points) {
    if (!Number.isNaN(point.score) && (point.chosen || !bySize.has(point.leaves))) bySize.set(point.leaves, point);
  }
  return [...bySize.values()].sort((a, b) => a.leaves - b.leaves);
}

async function crossValidated(
  context: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  folds: readonly Fold[],
): Promise<Fitted> {
  const { data, pool } = context;
  const { params, tuning } = plan;
  const alphas = candidateAlphas(data, rows, plan);
  const [trials] = await crossValidatePaths(context, folds, plan, [params.maxDepth], alphas);
  const scores = trials.map((byFold) => byFold.map((trial) => trial.score));
  const chosen = simplestOf(scores, tuning);
  const counts = data.classes > 0 ? countClasses({ ...data, weights: undefined }, rows, 0, rows.length) : [];
  const labels = findPredictableLabels(
    trials,
    counts.map((count) => count / rows.length),
  );
  const task = {
    data,
    rows,
    params,
    alphas,
    chosen,
    labels,
    predictionsOnly: !METRICS[tuning.metric].needsProbabilities,
  };
  const { tree, leaves } = await pool.run("growAndPrune", task, estimateGrowWork(data, rows, params));
  const points = alphas.map((alpha, at) => ({
    leaves: leaves[at],
    score: meanAndSpread(scores[at]).mean,
    alpha,
    chosen: at === chosen,
  }));
  return { trees: [tree], sizes: { metric: tuning.metric, points: distinctSizes(points) }, notices: [] };
}

/** The whole cost-complexity path of the greedy tree on `rows`, with each step's total impurity. */
export function wholePath(
  data: TrainingData,
  rows: Int32Array,
  params: TreeParams,
): { alpha: number; leaves: number; impurity: number }[] {
  const tree = growPacked(data, rows, params);
  let impurity = leafImpurity(tree);
  return pruningPath(tree).map(({ alpha, leaves }, step, path) => {
    if (step > 0) impurity += alpha * (path[step - 1].leaves - leaves);
    return { alpha, leaves, impurity };
  });
}

export async function learnGreedy(context: TrainingContext, rows: Int32Array, plan: Plan): Promise<Fitted> {
  const { data, splitting, pool } = context;
  const { prune, params, seed } = plan;
  if (prune === "none" || typeof prune === "number") {
    const tree = growTree(data, rows, params);
    return {
      trees: [prune === "none" || prune === 0 ? tree : pruneAtAlpha(tree, prune, params.decision)],
      notices: [],
    };
  }
  const folds =
    prune === "cv"
      ? crossFolds(data, rows, splitting, plan.folds, seed)
      : holdoutFolds(data, rows, splitting, HOLDOUT_SHARE, seed);
  if (rows.length < MIN_ROWS_TO_VALIDATE || folds.length === 0) {
    const tree = pruneRedundantSplits(growTree(data, rows, params), params.decision);
    return {
      trees: [tree],
      notices: [
        `There are too few ${folds.length > 0 || splitting.kind !== "groups" ? "rows" : "groups"} to validate on, so the tree is not pruned.`,
      ],
    };
  }
  if (prune === "cv") return crossValidated(context, rows, plan, folds);
  const task = { data, fold: folds[0], params };
  const tree = await pool.run("pruneOnHoldout", task, estimateGrowWork(data, rows, params));
  return { trees: [pruneRedundantSplits(refitTree(tree, data, rows, params), params.decision)], notices: [] };
}
