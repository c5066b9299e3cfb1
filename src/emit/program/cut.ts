// Cutting a tree into functions that are small and shallow enough for every compiler and engine.

import type { Tree } from "../../model/model.ts";

/** The most that one function may hold. */
export interface FunctionLimits {
  readonly splits: number;
  /** Splits on the way from its first to a leaf or a call. */
  readonly depth: number;
}

/**
 * The nodes at which a function starts, in pre-order, so the root is first. A function runs from its node down to
 * leaves and to other functions' nodes. Cuts are made bottom up, so a change moves none but those above it.
 */
export function cutTree(tree: Tree, limits: FunctionLimits): Set<number> {
  const { nodes } = tree;
  const splits = new Int32Array(nodes.length);
  const depth = new Int32Array(nodes.length);
  const starts = [0];
  const cut = (index: number): void => {
    starts.push(index);
    splits[index] = depth[index] = 0;
  };
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index];
    if (node.kind === "leaf") continue;
    const { left, right } = node;
    if (depth[left] === limits.depth) cut(left);
    if (depth[right] === limits.depth) cut(right);
    while (splits[left] + splits[right] >= limits.splits) cut(splits[left] >= splits[right] ? left : right);
    splits[index] = 1 + splits[left] + splits[right];
    depth[index] = 1 + Math.max(depth[left], depth[right]);
  }
  return new Set(starts.sort((a, b) => a - b));
}
