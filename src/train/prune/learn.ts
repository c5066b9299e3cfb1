// The default learner: grows a greedy CART tree, and prunes it as far as validation allows.

import { METRICS } from "../../metrics/metric.ts";
import type { Tree } from "../../model/model.ts";
import { growPacked, growTree } from "../cart/builder.ts";
import { refitTree } from "../cart/refit.ts";
import type { TrainingData } from "../columns/training-data.ts";
import { constrainLeaves } from "../monotone/leaves.ts";
import { estimateGrowWork, type Fitted, type Plan, type TrainingContext } from "../plan.ts";
import type { TreeParams } from "../tree/params.ts";
import { countLeaves } from "../tree/subtrees.ts";
import { fullStatistics, unpack } from "../tree/unpack.ts";
import type { Fold } from "../validation/folds.ts";
import { createValidationFolds, isOneGroup } from "../validation/folds.ts";
import { listSizes } from "../validation/model-selection.ts";
import { listCandidateAlphas } from "./alphas.ts";
import { chooseAlpha, medianShrinkage } from "./choose-alpha.ts";
import {
  computeEffectiveAlphas,
  countLeavesAt,
  lowerRedundantAlphas,
  pruneAtAlpha,
  pruneRedundantSplits,
} from "./cost-complexity.ts";
import { findPredictableLabels, protectLabels } from "./rare-labels.ts";
import { crossValidatePaths } from "./score-path.ts";
import { shrinkLeaves, shrinkPacked } from "./shrinkage.ts";

interface PruneTask {
  readonly data: TrainingData;
  readonly rows: Int32Array;
  readonly params: TreeParams;
  readonly alphas: readonly number[];
  /** An index into `alphas`. */
  readonly chosen: number;
  /** Labels that pruning must not take out of the tree. */
  readonly labels: readonly number[];
  /** Whether a split that changes probabilities, but no prediction, is pruned too. */
  readonly predictionsOnly: boolean;
}

/** A job: the tree pruned at the chosen alpha, and the number of leaves that each alpha would leave. */
export function growAndPrune({ data, rows, params, alphas, chosen, labels, predictionsOnly }: PruneTask): {
  tree: Tree;
  leaves: number[];
} {
  const grown = growPacked(data, rows, { ...params, minAlpha: alphas.at(-1) });
  const plain = computeEffectiveAlphas(grown);
  const shrunken = shrinkPacked(grown, params.shrinkage ?? 0, params.decision);
  const lower = (effectiveAlphas: Float64Array): Float64Array =>
    predictionsOnly ? lowerRedundantAlphas(shrunken, effectiveAlphas) : effectiveAlphas;
  const effectiveAlphas = lower(plain);
  const raised = protectLabels(shrunken, plain, alphas[chosen], labels);
  const kept = raised === plain ? effectiveAlphas : lower(raised);
  const tree = unpack(grown, fullStatistics(params.decision), (index) => kept[index] > alphas[chosen]);
  const leaves = countLeavesAt(effectiveAlphas, alphas).with(chosen, countLeaves(tree));
  return { tree: shrinkLeaves(tree, params), leaves };
}

async function pruneByCrossValidation(
  context: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  folds: readonly Fold[],
): Promise<Fitted> {
  const { data, pool } = context;
  const { params, tuning } = plan;
  const alphas = listCandidateAlphas(data, rows, params);
  const [candidates] = await crossValidatePaths(context, folds, plan, [params.maxDepth], alphas);
  const chosen = chooseAlpha(candidates, tuning);
  const shrinkage = medianShrinkage(chosen);
  const labels = findPredictableLabels(data, rows, candidates);
  const predictionsOnly = !METRICS[tuning.metric].needsProbabilities;
  const task = {
    data,
    rows,
    params: { ...params, shrinkage },
    alphas,
    chosen: candidates.indexOf(chosen),
    labels,
    predictionsOnly,
  };
  const { tree, leaves } = await pool.run("growAndPrune", task, estimateGrowWork(data, rows, params));
  const points = listSizes(candidates, chosen, leaves, alphas);
  return { trees: [tree], shrinkage, sizes: { metric: tuning.metric, points }, notices: [] };
}

async function growPruned(context: TrainingContext, rows: Int32Array, plan: Plan): Promise<Fitted> {
  const { data, splitting, pool } = context;
  const { prune, params } = plan;
  if (prune === "none" || typeof prune === "number") {
    const tree = growTree(data, rows, params);
    return {
      trees: [prune === "none" || prune === 0 ? tree : pruneAtAlpha(tree, prune, params.decision)],
      notices: [],
    };
  }
  const folds = createValidationFolds(context, rows, plan, prune);
  if (folds.length === 0) {
    const tree = pruneRedundantSplits(growTree(data, rows, params), params.decision);
    const lacking = isOneGroup(splitting, rows) ? "groups" : "rows";
    return { trees: [tree], notices: [`There are too few ${lacking} to validate on, so the tree is not pruned.`] };
  }
  if (prune === "cv") return pruneByCrossValidation(context, rows, plan, folds);
  const task = { data, fold: folds[0], params };
  const tree = await pool.run("pruneOnHoldout", task, estimateGrowWork(data, rows, params));
  return { trees: [pruneRedundantSplits(refitTree(tree, data, rows, params), params.decision)], notices: [] };
}

export async function learnGreedy(context: TrainingContext, rows: Int32Array, plan: Plan): Promise<Fitted> {
  const fitted = await growPruned(context, rows, plan);
  return { ...fitted, trees: [constrainLeaves(fitted.trees[0], plan.params)] };
}
