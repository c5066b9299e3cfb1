import { EspalierError } from "../../error.ts";
import type { Model, Tree } from "../../model/model.ts";
import { leafCount } from "../../model/tree.ts";
import { modelOf, type Plan, type TrainingContext } from "../plan.ts";
import { pruneTree, rankSplits } from "../prune/cost-complexity.ts";

/**
 * The last of `count` ever larger models that costs at most `maxBytes`, as its place. Models much larger than that
 * are never made. It is an error if not even the first fits.
 */
function largestFitting(
  { cost }: TrainingContext,
  maxBytes: number,
  count: number,
  modelAt: (position: number) => Model,
): number {
  if (!cost) return count - 1;
  const least = cost(modelAt(0));
  if (least > maxBytes) {
    throw new EspalierError(`no model fits in ${maxBytes} bytes: the smallest takes ${least}.`, {
      remedy: `Give --max-bytes ${least} or more.`,
    });
  }
  let fits = 0;
  for (let over = count; over - fits > 1; ) {
    const position = over === count ? Math.min(4 * fits + 16, count - 1) : (fits + over) >> 1;
    if (cost(modelAt(position)) <= maxBytes) fits = position;
    else over = position;
  }
  return fits;
}

export function countLeaves(tree: Tree): number {
  return leafCount({ trees: [tree] });
}

/** The tree itself if it fits, or else the most of its strongest splits that do. */
export function pruneToBytes(context: TrainingContext, tree: Tree, { maxBytes, params }: Plan): Tree {
  if (maxBytes === Infinity) return tree;
  const splits = rankSplits(tree);
  const pruned = (count: number): Tree => {
    const kept = new Set(splits.slice(0, count));
    return count === splits.length ? tree : pruneTree(tree, (index) => kept.has(index), params.decision);
  };
  return pruned(
    largestFitting(context, maxBytes, splits.length + 1, (count) => modelOf(context, { trees: [pruned(count)] })),
  );
}

/** The most leaves that a tree may have, judging those that `maxBytes` allows by `like`, which fits. */
export function estimateMaxLeaves(context: TrainingContext, like: Tree, { maxBytes, params }: Plan): number {
  const { cost } = context;
  if (!cost || maxBytes === Infinity) return params.maxLeaves;
  const [bytes, bare] = [like, pruneTree(like, () => false)].map((tree) => cost(modelOf(context, { trees: [tree] })));
  const leaves = countLeaves(like);
  const perLeaf = Math.max(1, (bytes - bare) / Math.max(1, leaves - 1));
  return Math.min(params.maxLeaves, leaves + Math.round((maxBytes - bytes) / perLeaf));
}
