import { EspalierError } from "../../error.ts";
import type { Model, Tree } from "../../model/model.ts";
import { leafCount } from "../../model/tree.ts";
import { modelOf, type Plan, type TrainingContext } from "../plan.ts";
import { cutBack, strongestSplits } from "../prune/cost-complexity.ts";

/**
 * The last of `count` ever larger models that costs at most `maxBytes`, as its place. Models much larger than that
 * are never made. It is an error if not even the first fits.
 */
function largestFitting(
  { cost }: TrainingContext,
  maxBytes: number,
  count: number,
  modelAt: (place: number) => Model,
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
    const place = over === count ? Math.min(4 * fits + 16, count - 1) : (fits + over) >> 1;
    if (cost(modelAt(place)) <= maxBytes) fits = place;
    else over = place;
  }
  return fits;
}

export function leafCountOf(tree: Tree): number {
  return leafCount({ trees: [tree] });
}

/** The tree itself if it fits, or else the most of its strongest splits that do. */
export function withinBytes(session: TrainingContext, tree: Tree, { maxBytes, params: growth }: Plan): Tree {
  if (maxBytes === Infinity) return tree;
  const splits = strongestSplits(tree);
  const pruned = (count: number): Tree => {
    const kept = new Set(splits.slice(0, count));
    return count === splits.length ? tree : cutBack(tree, (index) => kept.has(index), growth.decision);
  };
  return pruned(
    largestFitting(session, maxBytes, splits.length + 1, (count) => modelOf(session, { trees: [pruned(count)] })),
  );
}

/** The most leaves that a tree may have, judging those that `maxBytes` allows by `like`, which fits. */
export function leafBudget(session: TrainingContext, like: Tree, { maxBytes, params: growth }: Plan): number {
  const { cost } = session;
  if (!cost || maxBytes === Infinity) return growth.maxLeaves;
  const [bytes, bare] = [like, cutBack(like, () => false)].map((tree) => cost(modelOf(session, { trees: [tree] })));
  const leaves = leafCountOf(like);
  const perLeaf = Math.max(1, (bytes - bare) / Math.max(1, leaves - 1));
  return Math.min(growth.maxLeaves, leaves + Math.round((maxBytes - bytes) / perLeaf));
}
