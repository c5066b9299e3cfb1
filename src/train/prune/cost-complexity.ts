// Minimal cost-complexity pruning (Breiman and others, 1984): each split's effective alpha, and the tree at any alpha.

import type { Tree } from "../../model/model.ts";
import { buildTree } from "../../model/tree.ts";
import { EMPTY, SkewHeaps } from "../tree/heap.ts";
import { createLeaf, type DecisionThreshold } from "../tree/leaves.ts";
import {
  GAIN,
  isSplit,
  type PackedTree,
  pack,
  predictionAt,
  STATS_PER_NODE,
  trainedStatistics,
  WEIGHT,
} from "../tree/packed.ts";

/** The effective alpha of a leaf, which is a split at no alpha. */
const LEAF_ALPHA = -Infinity;

/**
 * Per node, its effective alpha: the least alpha at which pruning removes the node's split. A node's effective alpha is
 * never above its parent's. A split that `keeps` rejects counts as a leaf; `keeps` must reject its descendants too.
 */
export function computeEffectiveAlphas(
  { rights, nodeStats }: PackedTree,
  keeps?: (index: number) => boolean,
): Float64Array {
  // Bottom up, splits merge into blocks that are pruned together. A split's block absorbs the block below with the
  // highest gain per split, while that raises its own gain per split. The other blocks are pruned earlier, and wait in
  // a heap.
  const heaps = new SkewHeaps();
  const gains: number[] = [];
  const sizes: number[] = [];
  const blocks = new Int32Array(rights.length).fill(EMPTY);
  const effectiveAlphas = new Float64Array(rights.length).fill(LEAF_ALPHA);
  for (let index = rights.length - 1; index >= 0; index--) {
    if (rights[index] === index || (keeps && !keeps(index))) continue;
    let below = heaps.merge(blocks[index + 1], blocks[rights[index]]);
    let gain = nodeStats[index * STATS_PER_NODE + GAIN] / nodeStats[WEIGHT];
    let size = 1;
    for (; below !== EMPTY && heaps.keys[below] >= gain / size; below = heaps.pop(below)) {
      gain += gains[below];
      size += sizes[below];
    }
    gains.push(gain);
    sizes.push(size);
    effectiveAlphas[index] = gain / size;
    blocks[index] = heaps.merge(heaps.add(gain / size), below);
  }
  return capByParents(rights, effectiveAlphas);
}

function capByParents(rights: Int32Array, effectiveAlphas: Float64Array): Float64Array {
  for (let index = 0; index < rights.length; index++) {
    if (rights[index] === index) continue;
    effectiveAlphas[index + 1] = Math.min(effectiveAlphas[index + 1], effectiveAlphas[index]);
    effectiveAlphas[rights[index]] = Math.min(effectiveAlphas[rights[index]], effectiveAlphas[index]);
  }
  return effectiveAlphas;
}

/**
 * The effective alphas if redundant splits are pruned too. A split whose children both predict what it does takes the
 * highest alpha of any split below that changes a prediction.
 */
export function lowerRedundantAlphas(tree: PackedTree, effectiveAlphas: Float64Array): Float64Array {
  const { rights } = tree;
  const lowered = new Float64Array(rights.length).fill(LEAF_ALPHA);
  const predictions = new Float64Array(rights.length);
  for (let index = rights.length - 1; index >= 0; index--) {
    const right = rights[index];
    predictions[index] = predictionAt(tree, index);
    if (right === index) continue;
    const changes = predictions[index + 1] !== predictions[index] || predictions[right] !== predictions[index];
    lowered[index] = changes ? effectiveAlphas[index] : Math.max(lowered[index + 1], lowered[right]);
  }
  return lowered;
}

/** How many of `alphas`, which descend, prune a split with this effective alpha. */
export function countPruning(alphas: readonly number[], effectiveAlpha: number): number {
  let low = 0;
  for (let high = alphas.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (effectiveAlpha > alphas[middle]) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The number of leaves after pruning at each of `alphas`, which descend. */
export function countLeavesAt(effectiveAlphas: Float64Array, alphas: readonly number[]): number[] {
  // Per alpha, the splits that it is the first to keep.
  const added = new Int32Array(alphas.length + 1);
  for (let index = 0; index < effectiveAlphas.length; index++) {
    if (effectiveAlphas[index] === LEAF_ALPHA) continue;
    added[countPruning(alphas, effectiveAlphas[index])]++;
  }
  let leaves = 1;
  return alphas.map((_, at) => {
    leaves += added[at];
    return leaves;
  });
}

/** The tree with a leaf in place of each split that `keeps` rejects. */
export function pruneTree(tree: Tree, keeps: (index: number) => boolean, decision?: DecisionThreshold): Tree {
  return buildTree(
    0,
    (index) => {
      const node = tree.nodes[index];
      if (node.kind === "split" && keeps(index)) return node;
      const { gain: _gain, ...statistics } = trainedStatistics(node);
      return node.kind === "leaf" ? node : createLeaf(statistics, decision);
    },
    tree.output,
  );
}

export function pruneAtAlpha(tree: Tree, alpha: number, decision?: DecisionThreshold): Tree {
  const effectiveAlphas = computeEffectiveAlphas(pack(tree));
  return pruneTree(tree, (index) => effectiveAlphas[index] > alpha, decision);
}

/**
 * The splits whose effective alpha is above `alpha`, highest first. The sort is stable, so a parent precedes its
 * children.
 */
export function sortSplitsByAlpha(tree: Tree, alpha = LEAF_ALPHA): number[] {
  const effectiveAlphas = computeEffectiveAlphas(pack(tree));
  return [...effectiveAlphas.keys()]
    .filter((index) => effectiveAlphas[index] > alpha)
    .sort((a, b) => effectiveAlphas[b] - effectiveAlphas[a]);
}

/** The tree without the splits that change no prediction. */
export function pruneRedundantSplits(tree: Tree, decision?: DecisionThreshold): Tree {
  const lowered = lowerRedundantAlphas(pack(tree, decision), new Float64Array(tree.nodes.length));
  return pruneTree(tree, (index) => lowered[index] > LEAF_ALPHA, decision);
}

/** Each alpha at which the pruned tree changes, ascending from 0, with the number of leaves from there on. */
export function computePruningPath(tree: PackedTree): { alpha: number; leaves: number }[] {
  const effectiveAlphas = computeEffectiveAlphas(tree)
    .filter((_, index) => isSplit(tree, index))
    .sort();
  const path = [{ alpha: 0, leaves: effectiveAlphas.length + 1 }];
  effectiveAlphas.forEach((alpha, pruned) => {
    if (alpha > 0 && alpha !== effectiveAlphas[pruned + 1])
      path.push({ alpha, leaves: effectiveAlphas.length - pruned });
  });
  return path;
}
