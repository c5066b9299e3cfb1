// Stable retraining: each part of the old tree stays until the new rows show, significantly, that the part is wrong.

import { isDeepStrictEqual } from "node:util";
import type { Statistics, Tree } from "../../model/model.ts";
import { isSum } from "../../model/sums.ts";
import { buildTree, featuresTested, linearLeaves, nodeDepths } from "../../model/tree.ts";
import { restrictColumns } from "../budget/columns.ts";
import { fitsBudget } from "../budget/fits.ts";
import { computeRootStats, createRefitData } from "../cart/refit.ts";
import { applyClassWeights } from "../columns/preprocess.ts";
import { createRowLoss } from "../criteria/loss.ts";
import { constrainLeaves } from "../monotone/leaves.ts";
import {
  type Fitted,
  type FittedTrees,
  type LearnFunction,
  modelOf,
  type Plan,
  type TrainingContext,
} from "../plan.ts";
import { fixedAlpha } from "../prune/alphas.ts";
import { pruneTree, sortSplitsByAlpha } from "../prune/cost-complexity.ts";
import { learnGreedy } from "../prune/learn.ts";
import { roundConstantLeaves } from "../terms/linear-leaves.ts";
import { predictFromStatistics } from "../tree/leaves.ts";
import { trainedStatistics } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { countLeaves } from "../tree/subtrees.ts";
import { predictRows } from "../validation/scoring.ts";
import { type AdjustContext, adjustTree } from "./adjust.ts";
import { describeChanges } from "./changes.ts";
import { type RegrowContext, regrowTree, tryReplacement } from "./regrow.ts";
import { computeSubtreeLoss } from "./significance.ts";

/**
 * Replacing the whole tree must save this share of the loss of guessing. Replacing a part must save its share of that.
 */
const MIN_DECREASE_SHARE = 0.01;

/** A smaller tree counts as having this many leaves, so that one leaf's share of the decrease is never large. */
const MIN_COUNTED_LEAVES = 16;

function countLeavesToReplace(old: Tree): number {
  return Math.max(MIN_COUNTED_LEAVES, countLeaves(old));
}

function createAdjustContext(
  { data, schema }: TrainingContext,
  rows: Int32Array,
  params: TreeParams,
  old: Tree,
): AdjustContext {
  const refitData = createRefitData(data, rows, params);
  const loss = createRowLoss(applyClassWeights(data, rows, params), params);
  const guess = predictFromStatistics(computeRootStats(refitData), params.decision);
  const guessing = rows.reduce((sum, row) => sum + loss(row, guess), 0);
  const minDecrease = (MIN_DECREASE_SHARE * guessing) / countLeavesToReplace(old);
  const places = new Map(schema.features.map(({ name }, feature) => [name, feature]));
  return { ...refitData, places, loss, minDecrease, decision: params.decision, drifted: new Set() };
}

/**
 * Whether every leaf has the statistics that it had when the tree was trained, in which case the data has not changed.
 */
function sameRows(old: Tree, refitted: Tree): boolean {
  const describe = ({ rows, weight, counts, mean, median }: Partial<Statistics> = {}): string =>
    [rows, weight, ...(counts ?? [mean ?? median])].map((value) => (rows === 0 ? 0 : value?.toPrecision(10))).join();
  return old.nodes.every(
    (node, index) => node.kind === "split" || describe(node.statistics) === describe(refitted.nodes[index].statistics),
  );
}

function samePredictions(
  context: TrainingContext,
  rows: Int32Array,
  models: [FittedTrees, FittedTrees],
  withProbabilities = false,
): boolean {
  const [first, second] = models.map((fitted) => {
    const predicted = predictRows(modelOf(context, fitted), context.data, rows, withProbabilities);
    return [predicted.values, predicted.probabilities];
  });
  return isDeepStrictEqual(first, second);
}

/** The tree pruned to the limits on growth, lowest effective alpha first. */
function pruneToLimits(tree: Tree, { params, prune }: Plan): Tree {
  const { maxDepth, maxLeaves, minLeaf, minSplit, minGain, decision } = params;
  const minTotalGain = minGain * trainedStatistics(tree.nodes[0]).weight;
  const alpha = fixedAlpha(prune);
  const depths = nodeDepths(tree);
  const rowsAt = (index: number): number => trainedStatistics(tree.nodes[index]).rows ?? 0;
  // The default `minLeaf` and `minSplit` are not applied, so that a split which no new row reaches can stay.
  const allowed = (index: number): boolean => {
    const node = tree.nodes[index];
    const hasSmallChild =
      minLeaf > 1 && node.kind === "split" && Math.min(rowsAt(node.left), rowsAt(node.right)) < minLeaf;
    return (
      depths[index] < maxDepth &&
      !hasSmallChild &&
      (trainedStatistics(node).gain ?? 0) >= minTotalGain &&
      (minSplit <= 2 || rowsAt(index) >= minSplit)
    );
  };
  const shallow = pruneTree(tree, allowed, decision);
  const kept = new Set(sortSplitsByAlpha(shallow, alpha).slice(0, maxLeaves - 1));
  return pruneTree(shallow, (index) => kept.has(index), decision);
}

/** A drifting sensor calls for moving thresholds first, and a drifting target for changing leaves first. Tries both. */
function adjustInPlace(adjusting: AdjustContext, tree: Tree): Tree {
  const adjust = (from: Tree): Tree => {
    const attempt = { ...adjusting, drifted: new Set<number>() };
    let moved = adjustTree(attempt, from, "tests");
    // A threshold was evaluated with stale thresholds below it, so a drifted feature takes a few passes to settle.
    for (let pass = 0; pass < 3 && attempt.drifted.size > 0; pass++) moved = adjustTree(attempt, moved, "tests");
    return adjustTree(attempt, moved, "leaves");
  };
  const totalLoss = (candidate: Tree): number =>
    adjusting.rows.reduce((sum, row) => sum + computeSubtreeLoss(adjusting, candidate, 0, row), 0);
  const [testsFirst, leavesFirst] = [adjust(tree), adjust(adjustTree(adjusting, tree, "leaves"))];
  return totalLoss(leavesFirst) < totalLoss(testsFirst) ? leavesFirst : testsFirst;
}

function createRegrowContext(context: TrainingContext, adjusting: AdjustContext, tree: Tree): RegrowContext {
  const losses = new Float64Array(context.data.rows);
  for (const row of adjusting.rows) losses[row] = computeSubtreeLoss(adjusting, tree, 0, row);
  return { ...adjusting, context, losses };
}

/** A leaf that is certain carries no shares. */
function dropCertainShares({ nodes }: Tree): Tree {
  return buildTree(0, (index) => {
    const node = nodes[index];
    if (node.kind === "split" || node.linear) return node;
    const { value, shares, statistics } = node;
    return { kind: "leaf", value, ...(shares && shares[value] !== 1 && { shares }), statistics };
  });
}

/** `learnAfresh` is how the plan would learn with no old tree. */
export async function learnFromOld(
  context: TrainingContext,
  rows: Int32Array,
  { from, ...plan }: Plan & Required<Pick<Plan, "from">>,
  learnAfresh: LearnFunction,
): Promise<Fitted> {
  const { params } = plan;
  const fits = (tree: Tree): boolean => {
    const rounded = roundConstantLeaves(constrainLeaves(tree, params));
    return rounded !== undefined && fitsBudget(context, { trees: [rounded] }, plan);
  };
  const result = (found: Tree, sums?: Fitted["sums"]): Fitted => {
    const trees = [dropCertainShares(constrainLeaves(roundConstantLeaves(found) ?? found, params))];
    const model = modelOf(context, { trees, sums });
    const hasTerms =
      featuresTested(model).some((feature) => isSum(model.features[feature])) || linearLeaves(model).length > 0;
    const notices = describeChanges(model, from.was, trees[0], from.leaves);
    if (plan.terms > 1 && !hasTerms) notices.push("The tree has no terms: no new tree with them is clearly better.");
    return { trees, sums, notices };
  };
  // A tree that is learned afresh owes nothing to the old one, not even its sums.
  const { features } = context.schema;
  const own = [...features.keys()].filter((feature) => !isSum(features[feature]));
  const afresh: LearnFunction = (whole, some, given) => learnAfresh(restrictColumns(whole, own), some, given);
  const adjusting = createAdjustContext(context, rows, params, from.tree);
  const refitted = adjustTree(adjusting, from.tree, "nothing");
  if (from.sameOptions && sameRows(from.tree, refitted) && fits(refitted)) return result(refitted);

  const { trees, sums } = await afresh(context, rows, plan);
  const learned = { trees, sums };
  // A module that was read back has no statistics, but if training afresh gives its predictions, nothing has changed.
  // Shrunken leaves differ from their rows on purpose, so they are compared before they are adjusted.
  const kept = pruneToLimits(refitted, plan);
  const asLearned = samePredictions(context, rows, [learned, { trees: [kept] }], context.data.classes > 0);
  if (asLearned && fits(kept)) return result(kept);
  const relearned = pruneToLimits(adjustTree(adjusting, refitted, "leaves"), plan);
  if (samePredictions(context, rows, [learned, { trees: [relearned] }]) && fits(relearned)) return result(relearned);

  const adjusted = pruneToLimits(adjustInPlace(adjusting, refitted), plan);
  const regrown = await regrowTree(
    createRegrowContext(context, adjusting, adjusted),
    adjusted,
    rows,
    learnGreedy,
    plan,
  );
  const best = [regrown, adjusted, kept].map((tree) => constrainLeaves(tree, params)).find(fits);
  if (!best) return { ...learned, notices: ["The old tree does not fit the budget, so a new one was trained."] };
  const replaced = countLeavesToReplace(from.tree);
  const replacement = await tryReplacement(
    createRegrowContext(context, adjusting, best),
    rows,
    replaced,
    afresh,
    plan,
    learned,
  );
  return replacement ? result(replacement.trees[0], replacement.sums) : result(adjustTree(adjusting, best, "nothing"));
}
