// Gradient boosting with early stopping: validation chooses the number of rounds and, under a loose byte budget, the depth.

import type { Ensemble } from "../../model/model.ts";
import { LIMITS } from "../../model/validate.ts";
import {
  chooseEnsembleSize,
  choosesSize,
  combineFolds,
  type EnsembleCandidate,
  fixesTreeCount,
  listGeometricCounts,
  sizingNotices,
} from "../ensemble/choose-size.ts";
import { compactStatistics } from "../ensemble/compact-nodes.ts";
import { checkNodeLimit, createSumEnsemble } from "../ensemble/fixed-point.ts";
import type { FittedTrees } from "../plan.ts";
import { type EnsemblePlan, estimateGrowWork, type Fitted, type Plan, type TrainingContext } from "../plan.ts";
import { countPackedLeaves } from "../tree/packed.ts";
import { unpack } from "../tree/unpack.ts";
import type { Fold } from "../validation/folds.ts";
import { createValidationFolds } from "../validation/folds.ts";
import type { BoostTask } from "./booster.ts";
import type { ValidatedBoosting } from "./budget/learn.ts";
import { marginThreshold } from "./objective.ts";
import type { BoostResult } from "./rounds.ts";

const DEFAULT_ROUNDS = 100;
/** The default limit under early stopping. */
const MAX_ROUNDS = 1000;
const DEFAULT_DEPTH = 6;

/** A round takes about this share of the time of one full tree. */
const ROUND_WORK = 0.2;
/** A row's gradients and partitioning take as long as this many more columns would. */
const ROW_WORK = 6;

function createTask({ data }: TrainingContext, train: Int32Array, plan: Plan, features: readonly number[]): BoostTask {
  const { params, seed } = plan;
  const { learningRate, l1, l2, rowSample, columnSample = 1 } = plan.ensemble as EnsemblePlan;
  const limited = params.maxDepth < Infinity || params.maxLeaves < Infinity;
  return {
    data,
    train,
    features,
    params: limited ? params : { ...params, maxDepth: DEFAULT_DEPTH },
    learningRate,
    l1,
    l2,
    rowSample,
    columnSample,
    seed,
    maxNodes: Math.min(2 * plan.maxBytes, LIMITS.nodes),
  };
}

function estimateWork({ data, train, params }: BoostTask, rounds: number): number {
  return (
    estimateGrowWork(data, train, params) *
    ROUND_WORK *
    Math.min(rounds, DEFAULT_ROUNDS) *
    (data.classes > 2 ? data.classes : 1)
  );
}

function runBoosting({ pool }: TrainingContext, task: BoostTask, rounds: number): Promise<BoostResult> {
  // Validation's estimate leaves this out, since it often stops after few rounds.
  const withRowWork = 1 + ROW_WORK / Math.max(task.data.columns.length, 1);
  return pool.run("boostTrees", { ...task, rounds }, estimateWork(task, rounds) * withRowWork);
}

function assemble({ data, params }: BoostTask, boosted: BoostResult, rounds: number): FittedTrees {
  const { base, scale } = boosted;
  const trees = boosted.trees.slice(0, rounds * base.length);
  checkNodeLimit(trees.reduce((sum, { rights }) => sum + rights.length, 0));
  const sum = createSumEnsemble(trees, base, scale, 1);
  const ensemble: Ensemble =
    data.classes === 2
      ? { ...sum, link: "sigmoid", threshold: { label: 1, above: marginThreshold(scale, params.decision) } }
      : { ...sum, link: data.classes > 0 ? "softmax" : "identity" };
  const factory = compactStatistics();
  return { trees: trees.map((tree, number) => unpack(tree, factory, undefined, number % base.length)), ensemble };
}

/**
 * A candidate for each of `counts` that validation reached before stopping early, and that is within the node limit.
 */
async function validateCandidates(
  context: TrainingContext,
  task: BoostTask,
  { tuning }: Plan,
  folds: readonly Fold[],
  counts: readonly number[],
): Promise<EnsembleCandidate[]> {
  const byFold = await Promise.all(
    folds.map((fold) => {
      const foldTask = { ...task, train: fold.train, validation: fold.validation, counts, scoring: tuning };
      return context.pool.run("validateRounds", foldTask, estimateWork(foldTask, counts[counts.length - 1]));
    }),
  );
  if (byFold.some((results) => results.length === 0)) return [];
  // Most folds must have reached a count. The other folds stopped early, so their last score stands for later counts.
  const reached = counts.slice(0, byFold.map((results) => results.length).sort((a, b) => a - b)[folds.length >> 1]);
  const boosted = await runBoosting(context, task, reached[reached.length - 1]);
  const outputs = boosted.base.length;
  return reached
    .filter((count) => count * outputs <= boosted.trees.length)
    .map((count, stage) => ({
      count,
      leaves: boosted.trees.slice(0, count * outputs).reduce((sum, tree) => sum + countPackedLeaves(tree), 0),
      ...combineFolds(byFold.map((results) => results[Math.min(stage, results.length - 1)])),
      build: () => assemble(task, boosted, count),
    }));
}

/** Undefined unless a byte budget binds, and leaves the number of trees free. */
export async function validateBudgeted(
  context: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  features: readonly number[],
): Promise<ValidatedBoosting | undefined> {
  if (plan.maxBytes === Infinity || fixesTreeCount(plan) || context.data.classes === 1) return undefined;
  const { validateWithinBytes } = await import("./budget/learn.ts");
  return validateWithinBytes(
    context,
    createTask(context, rows, plan, features),
    plan,
    plan.ensemble?.trees ?? MAX_ROUNDS,
  );
}

export async function learnBoosted(
  context: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  features: readonly number[],
): Promise<Fitted> {
  const budgeted = await validateBudgeted(context, rows, plan, features);
  if (budgeted) return budgeted.fit();
  const task = createTask(context, rows, plan, features);
  const folds = choosesSize(plan) ? createValidationFolds(context, rows, plan) : [];
  const stopsEarly = plan.prune !== "none" && folds.length > 0;
  const rounds = plan.ensemble?.trees ?? (stopsEarly ? MAX_ROUNDS : DEFAULT_ROUNDS);
  const notices = sizingNotices(plan, folds);
  if (!stopsEarly && plan.maxBytes === Infinity) {
    return { ...assemble(task, await runBoosting(context, task, rounds), rounds), notices };
  }
  const counts = fixesTreeCount(plan) ? [rounds] : listGeometricCounts(rounds, 1.2);
  const { maxDepth } = task.params;
  const shallower = plan.maxBytes < Infinity ? [1, 2, 3, 4, 6, 9].filter((depth) => depth < maxDepth) : [];
  const scoredFolds = folds.length > 0 ? folds : [{ train: rows, validation: rows }];
  const atDepth = (depth: number): BoostTask => ({ ...task, params: { ...task.params, maxDepth: depth } });
  const byTreeSize = await Promise.all([
    validateCandidates(context, { ...atDepth(0), maxNodes: Infinity }, plan, scoredFolds, counts.slice(0, 1)),
    ...[...shallower, maxDepth].map((depth) => validateCandidates(context, atDepth(depth), plan, scoredFolds, counts)),
  ]);
  const { chosen, sizes } = chooseEnsembleSize(context, plan, byTreeSize, folds.length > 0);
  return { ...chosen.build(), sizes, notices };
}
