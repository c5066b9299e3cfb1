// The byte budget: measures a model's generated code, and finds a tree or an ensemble that fits.

import { EspalierError } from "../../error.ts";
import type { Tree } from "../../model/model.ts";
import { streamWith } from "../../model/stream/read.ts";
import { counted, figureText } from "../../text.ts";
import { constrainLeaves } from "../monotone/leaves.ts";
import { type FittedTrees, modelOf, type Plan, type TrainingContext } from "../plan.ts";
import { pruneTree, sortSplitsByAlpha } from "../prune/cost-complexity.ts";
import { shrinkLeaves } from "../prune/shrinkage.ts";
import { countLeaves } from "../tree/subtrees.ts";

export function countBytes(context: TrainingContext, fitted: FittedTrees): number {
  return context.cost?.(modelOf(context, fitted)) ?? 0;
}

/** The state of a stream that computes only the statistics `features`. */
export function countRam({ schema: { stream }, stateBytes }: TrainingContext, features: readonly number[]): number {
  return stream && stateBytes ? stateBytes(streamWith(stream, features)) : 0;
}

export function fitsBytes(context: TrainingContext, fitted: FittedTrees, maxBytes: number): boolean {
  return countBytes(context, fitted) <= maxBytes;
}

export class NothingFitsError extends EspalierError {}

/** The error for a budget that not even the `smallest` model, which has no split, fits. */
export function nothingFits(context: TrainingContext, smallest: FittedTrees, maxBytes: number): EspalierError {
  const bytes = countBytes(context, smallest);
  return new NothingFitsError(
    `no model fits in ${counted(maxBytes, "byte")}: the smallest takes ${figureText(bytes)}${context.ruled ? ", with its rules" : ""}.`,
    {
      remedy: `Give --max-bytes ${bytes} or more.`,
    },
  );
}

/**
 * The tree itself if it fits. Otherwise the tree with as many splits as fit, by highest effective alpha. Monotone
 * constraints change leaves, and so bytes, and are imposed before each tree is measured.
 */
export function pruneToBytes(context: TrainingContext, tree: Tree, { maxBytes, params }: Plan): Tree {
  if (maxBytes === Infinity) return constrainLeaves(tree, params);
  const splits = sortSplitsByAlpha(tree);
  const keepSplits = (count: number): Tree => {
    const kept = new Set(splits.slice(0, count));
    if (count === splits.length) return constrainLeaves(tree, params);
    const pruned = pruneTree(tree, (index) => kept.has(index), params.decision);
    return constrainLeaves(shrinkLeaves(pruned, params), params);
  };
  const smallest = { trees: [keepSplits(0)] };
  if (!fitsBytes(context, smallest, maxBytes)) throw nothingFits(context, smallest, maxBytes);
  // An exponential search, so that no tree much larger than the budget is measured.
  let fitting = 0;
  for (let tooMany = splits.length + 1; tooMany - fitting > 1; ) {
    const count = tooMany > splits.length ? Math.min(4 * fitting + 16, splits.length) : (fitting + tooMany) >> 1;
    if (fitsBytes(context, { trees: [keepSplits(count)] }, maxBytes)) fitting = count;
    else tooMany = count;
  }
  return keepSplits(fitting);
}

/** The most leaves that the plan allows, with the bytes per leaf estimated from `tree`, which fits. */
export function estimateMaxLeaves(context: TrainingContext, tree: Tree, { maxBytes, params }: Plan): number {
  if (maxBytes === Infinity) return params.maxLeaves;
  const [bytes, rootBytes] = [tree, pruneTree(tree, () => false)].map((each) => countBytes(context, { trees: [each] }));
  const leaves = countLeaves(tree);
  const perLeaf = Math.max(1, (bytes - rootBytes) / Math.max(1, leaves - 1));
  return Math.min(params.maxLeaves, leaves + Math.round((maxBytes - bytes) / perLeaf));
}

/** One size of an ensemble. Its model is built only if it is measured or chosen. */
export interface EnsembleSize {
  /** Trees, or rounds of boosting. */
  readonly count: number;
  readonly leaves: number;
  build(): FittedTrees;
}

/**
 * The `preferred` size if it fits. Otherwise the size that `choose` takes from the smaller sizes that fit.
 * `byTreeSize` goes from the smallest trees to the largest, and lists each tree size by ascending count.
 */
export function chooseWithinBytes<Size extends EnsembleSize>(
  context: TrainingContext,
  maxBytes: number,
  byTreeSize: readonly (readonly Size[])[],
  preferred: Size,
  choose: (sizes: readonly Size[]) => Size,
): Size {
  // A leaf takes at least a byte, so a size with more leaves than bytes is not measured.
  const fits = (size: Size): boolean =>
    size.leaves <= Math.min(preferred.leaves, maxBytes) && fitsBytes(context, size.build(), maxBytes);
  if (maxBytes === Infinity || fits(preferred)) return preferred;
  // Larger trees never fit in greater numbers, so one walk along the boundary finds all the sizes that fit.
  let maxCount = Infinity;
  const fitting = byTreeSize.flatMap((sizes) => {
    const kept = sizes.filter(({ count }) => count <= maxCount);
    while (kept.length > 0 && !fits(kept[kept.length - 1])) maxCount = (kept.pop() as Size).count - 1;
    return kept;
  });
  // Bytes only nearly follow that order, so the chosen size is measured itself.
  while (fitting.length > 0) {
    const chosen = choose(fitting);
    if (fits(chosen)) return chosen;
    fitting.splice(fitting.indexOf(chosen), 1);
  }
  throw nothingFits(context, byTreeSize[0][0].build(), maxBytes);
}
