// Stable retraining: the old tree stands, part by part, until the new rows prove a part wrong.

import type { Statistics, Tree } from "../../model/model.ts";
import { buildTree, featuresRead, leafCount, nodeDepths } from "../../model/tree.ts";
import { orderedRows, sampleOf } from "../columns/sample.ts";
import { createCriterion } from "../criteria/create.ts";
import { lossOf } from "../criteria/loss.ts";
import { type Fitted, type Learner, modelOf, type Plan, type TrainingContext } from "../plan.ts";
import { cutBack, strongestSplits } from "../prune/cost-complexity.ts";
import { learnGreedy } from "../prune/learn.ts";
import { answerFor } from "../tree/leaves.ts";
import { statisticsOf } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { answerRows } from "../validation/scoring.ts";
import { type Adjuster, adjustTree } from "./adjust.ts";
import { describeChanges } from "./changes.ts";
import { lossIn } from "./evidence.ts";
import { type Contest, challenge, regrowTree } from "./regrow.ts";

/** Replacing the whole tree must save this share of the loss of guessing, and replacing a part its share of that. */
const WHOLE_PRICE = 0.01;

function adjusterFor({ data }: TrainingContext, rows: Int32Array, growth: TreeParams, old: Tree): Adjuster {
  const sample = sampleOf(data, rows, { ...growth, missing: "learn" });
  const criterion = createCriterion(growth.criterion, sample);
  const ordered = orderedRows(data, rows, growth);
  const loss = lossOf(sample, growth);
  const guess = answerFor(criterion.summarise(ordered, 0, ordered.length), growth.decision);
  const guessing = rows.reduce((sum, row) => sum + loss(row, guess), 0);
  const price = (WHOLE_PRICE * guessing) / Math.max(16, leafCount({ trees: [old] }));
  return { data, loss, price, criterion, decision: growth.decision, drifted: new Set(), rows: ordered };
}

/** Whether every leaf holds what it held when the tree was made, in which case there is no news. */
function sameRows(old: Tree, measured: Tree): boolean {
  const held = ({ rows, weight, counts, mean, median }: Partial<Statistics> = {}): string =>
    [rows, weight, ...(counts ?? [mean ?? median])].map((figure) => (rows === 0 ? 0 : figure?.toPrecision(10))).join();
  return old.nodes.every(
    (node, index) => node.kind === "split" || held(node.statistics) === held(measured.nodes[index].statistics),
  );
}

function sameAnswers(session: TrainingContext, rows: Int32Array, ...trees: [Tree, Tree]): boolean {
  const [first, second] = trees.map(
    (tree) => answerRows(modelOf(session, { trees: [tree] }), session.data, rows, false).values,
  );
  return first.every((answer, at) => answer === second[at]);
}

/** The tree cut back to the limits on growth, weakest splits first. */
function withinLimits(tree: Tree, { params: growth, prune }: Plan): Tree {
  const { maxDepth, maxLeaves, minLeaf, minSplit, minGain, decision } = growth;
  const leastGain = minGain * statisticsOf(tree.nodes[0]).weight;
  const alpha = typeof prune === "number" && prune > 0 ? prune : -1;
  const depths = nodeDepths(tree);
  const rowsAt = (index: number): number => statisticsOf(tree.nodes[index]).rows ?? 0;
  // The default floors say nothing, so that a split which no new row happens to reach can stay.
  const allowed = (index: number): boolean => {
    const node = tree.nodes[index];
    const thin = minLeaf > 1 && node.kind === "split" && Math.min(rowsAt(node.left), rowsAt(node.right)) < minLeaf;
    return (
      depths[index] < maxDepth &&
      !thin &&
      (statisticsOf(node).gain ?? 0) >= leastGain &&
      (minSplit <= 2 || rowsAt(index) >= minSplit)
    );
  };
  const shallow = cutBack(tree, allowed, decision);
  const kept = new Set(strongestSplits(shallow, alpha).slice(0, maxLeaves - 1));
  return cutBack(shallow, (index) => kept.has(index), decision);
}

/** A drifting sensor is best met by moving thresholds first, and a drifting target by changing leaves first. */
function mendInPlace(adjuster: Adjuster, tree: Tree): Tree {
  const mend = (from: Tree): Tree => {
    const own = { ...adjuster, drifted: new Set<number>() };
    let moved = adjustTree(own, from, "tests");
    // A threshold was judged with stale ones below it, so a drifted column takes a few passes to settle.
    for (let pass = 0; pass < 3 && own.drifted.size > 0; pass++) moved = adjustTree(own, moved, "tests");
    return adjustTree(own, moved, "leaves");
  };
  const total = (of: Tree): number => adjuster.rows.reduce((sum, row) => sum + lossIn(adjuster, of, 0, row), 0);
  const [testsFirst, leavesFirst] = [mend(tree), mend(adjustTree(adjuster, tree, "leaves"))];
  return total(leavesFirst) < total(testsFirst) ? leavesFirst : testsFirst;
}

function contestFor(session: TrainingContext, adjuster: Adjuster, tree: Tree): Contest {
  const losses = new Float64Array(session.data.rows);
  for (const row of adjuster.rows) losses[row] = lossIn(adjuster, tree, 0, row);
  return { ...adjuster, session, losses };
}

/** A leaf that is certain carries no shares. */
function tidyLeaves({ nodes }: Tree): Tree {
  return buildTree(0, (index) => {
    const node = nodes[index];
    if (node.kind === "split") return node;
    const { value, shares, statistics } = node;
    return { kind: "leaf", value, ...(shares && shares[value] !== 1 && { shares }), statistics };
  });
}

/** `fresh` is how the plan would learn with no old tree. */
export async function retrain(
  session: TrainingContext,
  rows: Int32Array,
  { from, ...plan }: Plan & Required<Pick<Plan, "from">>,
  fresh: Learner,
): Promise<Fitted> {
  const { params: growth, maxColumns, maxBytes } = plan;
  const fits = (tree: Tree): boolean =>
    featuresRead({ trees: [tree] }).length <= maxColumns &&
    (session.cost?.(modelOf(session, { trees: [tree] })) ?? 0) <= maxBytes;
  const result = (tree: Tree): Fitted => ({
    trees: [tidyLeaves(tree)],
    notices: describeChanges(session.schema, from.tree, tree, from.leaves),
  });
  const adjuster = adjusterFor(session, rows, growth, from.tree);
  const measured = adjustTree(adjuster, from.tree, "nothing");
  if (from.sameOptions && sameRows(from.tree, measured) && fits(measured)) return result(measured);

  const [learned] = (await fresh(session, rows, plan)).trees;
  // A module read back has no record of its rows. But if training afresh gives its very answers, there is no news either.
  const relearned = withinLimits(adjustTree(adjuster, measured, "leaves"), plan);
  if (sameAnswers(session, rows, learned, relearned) && fits(relearned)) return result(relearned);

  const mended = withinLimits(mendInPlace(adjuster, measured), plan);
  const regrown = await regrowTree(contestFor(session, adjuster, mended), mended, rows, learnGreedy, plan);
  const best = [regrown, mended, withinLimits(measured, plan)].find(fits);
  if (!best) return { trees: [learned], notices: ["The old tree does not fit the budget, so a new one was trained."] };
  const replaced = Math.max(16, leafCount({ trees: [from.tree] }));
  const winner = await challenge(contestFor(session, adjuster, best), rows, replaced, fresh, plan, learned);
  return result(winner ?? adjustTree(adjuster, best, "nothing"));
}
