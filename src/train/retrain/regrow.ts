// Retraining's larger changes: a subtree is replaced by a newly grown one that beats it in cross-validation.

import type { Tree } from "../../model/model.ts";
import { nodeDepths } from "../../model/tree.ts";
import { growTree } from "../cart/builder.ts";
import { routeRows } from "../cart/refit.ts";
import { type FittedTrees, type LearnFunction, modelOf, type Plan, type TrainingContext } from "../plan.ts";
import { countLeaves, replaceSubtrees } from "../tree/subtrees.ts";
import { crossFolds } from "../validation/folds.ts";
import { predictRows } from "../validation/scoring.ts";
import { computeSubtreeLoss, type LossContext, PairedLossTest, Z_TO_CHANGE } from "./significance.ts";

const FOLDS = 4;

/** The z-score that a replacement needs on rows that it has not seen. The old tree may well have seen those rows. */
const Z_TO_CONFIRM = 2;

export interface RegrowContext extends LossContext {
  readonly context: TrainingContext;
  /** By row, the row's loss in the current tree. */
  readonly losses: Float64Array;
}

function compareLosses(
  { context, data, loss, losses }: RegrowContext,
  fitted: FittedTrees,
  rows: Int32Array,
  paired = new PairedLossTest(),
): PairedLossTest {
  const { values } = predictRows(modelOf(context, fitted), data, rows, false);
  for (const [at, row] of rows.entries()) paired.add(losses[row] - loss(row, values[at]));
  return paired;
}

/** The tree that `learner` fits to `rows`, if its gain pays for the `replaced` leaves and holds in cross-validation. */
export async function tryReplacement(
  regrowing: RegrowContext,
  rows: Int32Array,
  replaced: number,
  learner: LearnFunction,
  plan: Plan,
  learned?: FittedTrees,
): Promise<FittedTrees | undefined> {
  const { context, data, minDecrease } = regrowing;
  const whole = learned ?? (await learner(context, rows, plan));
  if (!compareLosses(regrowing, whole, rows).isSignificant(minDecrease * replaced, Z_TO_CHANGE)) return undefined;
  const folds = crossFolds(data, rows, context.splitting, FOLDS, plan.seed);
  const fitted = await Promise.all(folds.map(({ train }) => learner(context, train, plan)));
  const paired = new PairedLossTest();
  for (const [fold, { validation }] of folds.entries()) compareLosses(regrowing, fitted[fold], validation, paired);
  return paired.isSignificant(0, Z_TO_CONFIRM) ? whole : undefined;
}

function routeToNodes({ data }: LossContext, { nodes }: Tree, rows: Int32Array): Int32Array[] {
  const nodeRows = [rows];
  nodes.forEach((node, index) => {
    if (node.kind === "split")
      [nodeRows[node.left], nodeRows[node.right]] = routeRows(data, nodeRows[index], node.test);
  });
  return nodeRows;
}

/** Tries to replace each subtree, bottom up, so that the smallest subtree that corrects a fault is the one replaced. */
export async function regrowTree(
  regrowing: RegrowContext,
  tree: Tree,
  rows: Int32Array,
  learner: LearnFunction,
  plan: Plan,
): Promise<Tree> {
  const { nodes } = tree;
  const { params } = plan;
  const nodeRows = routeToNodes(regrowing, tree, rows);
  const depths = nodeDepths(tree);
  const leaves = new Int32Array(nodes.length);
  const replacements = new Map<number, Tree>();
  let spareLeaves = params.maxLeaves - countLeaves(tree);
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index];
    const subtreeRows = nodeRows[index];
    leaves[index] = node.kind === "leaf" ? 1 : leaves[node.left] + leaves[node.right];
    const maxDepth = params.maxDepth - depths[index];
    const maxLeaves = leaves[index] + spareLeaves;
    // Two cheap tests clear most subtrees: too little loss for a significant gain, or no gain from a small tree.
    const minGain = regrowing.minDecrease * leaves[index];
    const upperBound = new PairedLossTest();
    for (const row of subtreeRows) upperBound.add(regrowing.losses[row]);
    if (!upperBound.isSignificant(minGain, Z_TO_CHANGE)) continue;
    const small = growTree(regrowing.data, subtreeRows, {
      ...params,
      maxDepth,
      maxLeaves: Math.min(maxLeaves, leaves[index] + 3),
    });
    if (!compareLosses(regrowing, { trees: [small] }, subtreeRows).isSignificant(minGain, Z_TO_CHANGE)) continue;
    const found = await tryReplacement(regrowing, subtreeRows, leaves[index], learner, {
      ...plan,
      params: { ...params, maxDepth, maxLeaves },
    });
    if (!found) continue;
    const [replacement] = found.trees;
    replacements.set(index, replacement);
    for (const row of subtreeRows) regrowing.losses[row] = computeSubtreeLoss(regrowing, replacement, 0, row);
    leaves[index] = countLeaves(replacement);
    spareLeaves = maxLeaves - leaves[index];
  }
  return replaceSubtrees(tree, replacements);
}
