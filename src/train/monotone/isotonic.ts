// Isotonic regression of a tree's leaves, by generalised pooling of adjacent violators (Burdakov and others, 2006).

import type { Tree } from "../../model/model.ts";
import { type Constraints, visitNeighbours } from "../../model/monotone.ts";

const END = -1;

/** The partial order that constraints put on a tree's leaves. Leaves are named by their index among the nodes. */
export interface LeafOrder {
  /** Each leaf comes after all that are below it. */
  readonly leaves: readonly number[];
  /** Linked lists of the neighbouring leaves that may not exceed a leaf: by node, its first link. */
  readonly firstLinks: Int32Array;
  /** By link, the lower leaf and the next link. */
  readonly lowers: readonly number[];
  readonly nextLinks: readonly number[];
}

export function orderLeaves(tree: Tree, constraints: Constraints): LeafOrder {
  const firstLinks = new Int32Array(tree.nodes.length).fill(END);
  const lowers: number[] = [];
  const nextLinks: number[] = [];
  visitNeighbours(tree, constraints, (lower, upper) => {
    nextLinks.push(firstLinks[upper]);
    firstLinks[upper] = lowers.push(lower) - 1;
  });
  const leaves: number[] = [];
  for (const pending = [0]; pending.length > 0; ) {
    const index = pending.pop() as number;
    const node = tree.nodes[index];
    if (node.kind === "leaf") leaves.push(index);
    else if (constraints.directions[node.test.feature] < 0) pending.push(node.left, node.right);
    else pending.push(node.right, node.left);
  }
  return { leaves, firstLinks, lowers, nextLinks };
}

/**
 * Values in that order, near `values` in weighted squared error; all by node. Each leaf in turn starts a block, which
 * absorbs the highest block below it while that is higher. A leaf that is not pooled keeps its value exactly.
 */
export function fitIsotonic(order: LeafOrder, values: ArrayLike<number>, weights: ArrayLike<number>): Float64Array {
  const { leaves, lowers } = order;
  const [means, totals] = [new Float64Array(values), new Float64Array(weights)];
  const [firstLinks, nextLinks] = [order.firstLinks.slice(), new Int32Array(order.nextLinks)];
  // Disjoint sets, each named by its last leaf.
  const blocks = new Int32Array(means.length);
  for (let index = 0; index < blocks.length; index++) blocks[index] = index;
  const blockOf = (leaf: number): number => {
    let at = leaf;
    while (blocks[at] !== at) at = blocks[at] = blocks[blocks[at]];
    return at;
  };
  const seenIn = new Int32Array(means.length);
  let pass = 0;
  for (const leaf of leaves) {
    while (firstLinks[leaf] !== END) {
      let highest = leaf;
      let last = END;
      seenIn[leaf] = ++pass;
      // Each pass drops the links within the block, and all but one to any other block.
      for (let link = firstLinks[leaf]; link !== END; link = nextLinks[link]) {
        const block = blockOf(lowers[link]);
        if (seenIn[block] !== pass) last = link;
        else if (last === END) firstLinks[leaf] = nextLinks[link];
        else nextLinks[last] = nextLinks[link];
        seenIn[block] = pass;
        if (means[block] > means[highest]) highest = block;
      }
      if (highest === leaf) break;
      totals[leaf] += totals[highest];
      const share = totals[leaf] > 0 ? totals[highest] / totals[leaf] : 0.5;
      // The absorbed block must not rise, even by a rounding error, since earlier blocks may lie just above it.
      means[leaf] = Math.min(means[leaf] + share * (means[highest] - means[leaf]), means[highest]);
      blocks[highest] = leaf;
      nextLinks[last] = firstLinks[highest];
    }
  }
  for (const leaf of leaves) means[leaf] = means[blockOf(leaf)];
  return means;
}

/** Raises each of `values` to the highest below it, in place. */
export function raiseIntoOrder(
  { leaves, firstLinks, lowers, nextLinks }: LeafOrder,
  values: Float64Array,
): Float64Array {
  for (const leaf of leaves) {
    for (let link = firstLinks[leaf]; link !== END; link = nextLinks[link])
      values[leaf] = Math.max(values[leaf], values[lowers[link]]);
  }
  return values;
}
