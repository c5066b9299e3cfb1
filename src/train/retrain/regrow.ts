// The larger changes: a subtree is replaced by a new one that beats it on rows that the new one has not seen.

import type { Tree } from "../../model/model.ts";
import { buildTree, leafCount, nodeDepths } from "../../model/tree.ts";
import { growTree } from "../cart/builder.ts";
import { routeRows } from "../cart/refit.ts";
import type { Learner, Plan, TrainingContext } from "../plan.ts";
import { crossFolds } from "../validation/folds.ts";
import { Evidence, lossIn, type Scales, STRONG } from "./evidence.ts";

const FOLDS = 4;

/** Standard errors that a challenger must gain on rows that it has not seen. The old tree may well have seen them. */
const CONFIRMED = 2;

export interface Contest extends Scales {
  readonly session: TrainingContext;
  /** By row, its loss in the tree as it stands. */
  readonly losses: Float64Array;
}

function weigh(contest: Contest, tree: Tree, rows: Int32Array, evidence: Evidence = new Evidence()): Evidence {
  for (const row of rows) evidence.add(contest.losses[row] - lossIn(contest, tree, 0, row));
  return evidence;
}

/** What `learner` makes of `rows`, if the gain pays for the `replaced` leaves and holds up in cross-validation. */
export async function challenge(
  contest: Contest,
  rows: Int32Array,
  replaced: number,
  learner: Learner,
  plan: Plan,
  learned?: Tree,
): Promise<Tree | undefined> {
  const { session, data, price } = contest;
  const tree = learned ?? (await learner(session, rows, plan)).trees[0];
  if (!weigh(contest, tree, rows).passes(price * replaced, STRONG)) return undefined;
  const folds = crossFolds(data, rows, session.splitting, FOLDS, plan.seed);
  const fitted = await Promise.all(folds.map(({ train: fit }) => learner(session, fit, plan)));
  const evidence = new Evidence();
  for (const [fold, { validation: check }] of folds.entries()) weigh(contest, fitted[fold].trees[0], check, evidence);
  return evidence.passes(0, CONFIRMED) ? tree : undefined;
}

function rowsByNode({ data }: Scales, { nodes }: Tree, rows: Int32Array): Int32Array[] {
  const own = [rows];
  nodes.forEach((node, index) => {
    if (node.kind === "split") [own[node.left], own[node.right]] = routeRows(data, own[index], node.test);
  });
  return own;
}

/** Challenges each subtree with `learner`'s, lowest first, so that a fault is mended as near to it as will do. */
export async function regrowTree(
  contest: Contest,
  tree: Tree,
  rows: Int32Array,
  learner: Learner,
  plan: Plan,
): Promise<Tree> {
  const { nodes } = tree;
  const { params: growth } = plan;
  const own = rowsByNode(contest, tree, rows);
  const depths = nodeDepths(tree);
  const leaves = new Int32Array(nodes.length);
  const grafts = new Map<number, Tree>();
  let spare = growth.maxLeaves - leafCount({ trees: [tree] });
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index];
    const held = own[index];
    leaves[index] = node.kind === "leaf" ? 1 : leaves[node.left] + leaves[node.right];
    const maxDepth = growth.maxDepth - depths[index];
    const maxLeaves = leaves[index] + spare;
    // Most subtrees are sound, and that shows cheaply: too few errors to prove anything, or no gain from a quick tree.
    const ceiling = new Evidence();
    for (const row of held) ceiling.add(contest.losses[row]);
    if (!ceiling.passes(contest.price * leaves[index], STRONG)) continue;
    const quick = growTree(contest.data, held, {
      ...growth,
      maxDepth,
      maxLeaves: Math.min(maxLeaves, leaves[index] + 3),
    });
    if (!weigh(contest, quick, held).passes(contest.price * leaves[index], STRONG)) continue;
    const graft = await challenge(contest, held, leaves[index], learner, {
      ...plan,
      params: { ...growth, maxDepth, maxLeaves },
    });
    if (!graft) continue;
    grafts.set(index, graft);
    for (const row of held) contest.losses[row] = lossIn(contest, graft, 0, row);
    leaves[index] = leafCount({ trees: [graft] });
    spare = maxLeaves - leaves[index];
  }
  return buildTree({ from: tree, index: 0 }, (seed) => {
    const graft = seed.from === tree ? grafts.get(seed.index) : undefined;
    const from = graft ?? seed.from;
    const node = from.nodes[graft ? 0 : seed.index];
    return node.kind === "leaf"
      ? node
      : { ...node, left: { from, index: node.left }, right: { from, index: node.right } };
  });
}
