// Isotonic regression of a tree's leaves, by generalised pooling of adjacent violators (Burdakov and others, 2006).

import type { Tree } from "../../model/model.ts";
import { type Constraints, visitNeighbours } from "../../model/monotone.ts";

/** The partial order that constraints put on a tree's leaves. Leaves are named by their index among the nodes. */
export interface LeafOrder {
  /** Each leaf comes after all that are below it. */
  readonly leaves: readonly number[];
  /** By node, the neighbouring leaves that may not exceed it. */
  readonly below: readonly (readonly number[] | undefined)[];
}

export function orderLeaves(tree: Tree, constraints: Constraints): LeafOrder {
  const below = new Array<number[] | undefined>(tree.nodes.length).fill(undefined);
  visitNeighbours(tree, constraints, (lower, upper) => {
    below[upper] ??= [];
    below[upper].push(lower);
  });
  const leaves: number[] = [];
  for (const pending = [0]; pending.length > 0; ) {
    const index = pending.pop() as number;
    const node = tree.nodes[index];
    if (node.kind === "leaf") leaves.push(index);
    else if (constraints.directions[node.test.feature] < 0) pending.push(node.left, node.right);
    else pending.push(node.right, node.left);
  }
  return { leaves, below };
}

/**
 * Values in that order, near `values` in weighted squared error; all by node. Each leaf in turn starts a block, which
 * absorbs the highest block below it while that is higher. A leaf that is not pooled keeps its value exactly.
 */
export function fitIsotonic(
  { leaves, below }: LeafOrder,
  values: ArrayLike<number>,
  weights: ArrayLike<number>,
): Float64Array {
  const means = Float64Array.from(values);
  const totals = Float64Array.from(weights);
  const blocks = new Int32Array(means.length).map((_, index) => index);
  const blockOf = (leaf: number): number => {
    let at = leaf;
    while (blocks[at] !== at) at = blocks[at] = blocks[blocks[at]];
    return at;
  };
  const blocksBelow = [...below];
  const listedAt = new Int32Array(means.length);
  let listings = 0;
  for (const leaf of leaves) {
    for (let listed = below[leaf]; listed; ) {
      const distinct: number[] = [];
      let highest = leaf;
      listedAt[leaf] = ++listings;
      for (const each of listed) {
        const block = blockOf(each);
        if (listedAt[block] === listings) continue;
        listedAt[block] = listings;
        distinct.push(block);
        if (means[block] > means[highest]) highest = block;
      }
      blocksBelow[leaf] = distinct;
      if (highest === leaf) break;
      totals[leaf] += totals[highest];
      const share = totals[leaf] > 0 ? totals[highest] / totals[leaf] : 0.5;
      // The absorbed block must not rise, even by a rounding error, since earlier blocks may lie just above it.
      means[leaf] = Math.min(means[leaf] + share * (means[highest] - means[leaf]), means[highest]);
      blocks[highest] = leaf;
      listed = distinct.concat(blocksBelow[highest] ?? []);
    }
  }
  return means.map((_, index) => means[blockOf(index)]);
}

/** Raises each of `values` to the highest below it, in place. */
export function raiseIntoOrder({ leaves, below }: LeafOrder, values: Float64Array): Float64Array {
  for (const leaf of leaves)
    for (const lower of below[leaf] ?? []) values[leaf] = Math.max(values[leaf], values[lower]);
  return values;
}
