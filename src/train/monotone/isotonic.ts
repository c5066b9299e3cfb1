// Isotonic regression of a tree's leaves, by generalised pooling of adjacent violators (Burdakov and others, 2006).

import { flatten } from "../../model/flat.ts";
import type { Tree } from "../../model/model.ts";
import type { Constraints } from "../../model/monotone.ts";
import { visitNeighbours } from "../../model/neighbours.ts";
import { allRows } from "../columns/training-data.ts";
import { enlarge } from "../tree/packed.ts";

const END = -1;

/** The partial order that constraints put on a tree's leaves. Leaves are named by their index among the nodes. */
export interface LeafOrder {
  /** Each leaf comes after all that are below it. */
  readonly leaves: readonly number[];
  /** Linked lists of the neighbouring leaves that may not exceed a leaf: by node, its first link. */
  readonly firstLinks: Int32Array;
  /** By link, the lower leaf and the next link. */
  readonly lowers: Int32Array;
  readonly nextLinks: Int32Array;
}

export function orderLeaves(tree: Tree, constraints: Constraints): LeafOrder {
  const firstLinks = new Int32Array(tree.nodes.length).fill(END);
  let lowers = new Int32Array(4 * tree.nodes.length);
  let nextLinks = new Int32Array(lowers.length);
  let links = 0;
  visitNeighbours(flatten(tree), constraints.ranges, constraints.directions, {
    visit(lower, upper) {
      if (links === lowers.length) [lowers, nextLinks] = [enlarge(lowers), enlarge(nextLinks)];
      lowers[links] = lower;
      nextLinks[links] = firstLinks[upper];
      firstLinks[upper] = links++;
    },
  });
  const leaves: number[] = [];
  for (const pending = [0]; pending.length > 0; ) {
    const index = pending.pop() as number;
    const node = tree.nodes[index];
    if (node.kind === "leaf") leaves.push(index);
    else if (constraints.directions[node.test.feature] < 0) pending.push(node.left, node.right);
    else pending.push(node.right, node.left);
  }
  return { leaves, firstLinks, lowers: lowers.subarray(0, links), nextLinks: nextLinks.subarray(0, links) };
}

/** Blocks of pooled leaves: disjoint sets, each named by its last leaf, with their links to the blocks below them. */
class Blocks {
  readonly means: Float64Array;
  private readonly totals: Float64Array;
  private readonly parents: Int32Array;
  private readonly lowers: Int32Array;
  private readonly nextLinks: Int32Array;
  private readonly firstLinks: Int32Array;
  private readonly lastLinks: Int32Array;
  /** By block, a bound on the means of the blocks below it. It stays true, since a finished block never rises. */
  private readonly ceilings: Float64Array;
  /** By block, the last leaf that found a link to it. */
  private readonly seenBy: Int32Array;
  /** The blocks below the current one that may be higher than it. */
  private readonly violators: number[] = [];

  constructor({ firstLinks, lowers, nextLinks }: LeafOrder, values: ArrayLike<number>, weights: ArrayLike<number>) {
    this.means = new Float64Array(values);
    this.totals = new Float64Array(weights);
    this.parents = allRows(values.length);
    this.lowers = lowers;
    this.nextLinks = nextLinks.slice();
    this.firstLinks = firstLinks.slice();
    this.lastLinks = new Int32Array(values.length);
    this.ceilings = new Float64Array(values.length).fill(-Infinity);
    this.seenBy = new Int32Array(values.length).fill(END);
  }

  blockOf(leaf: number): number {
    const { parents } = this;
    let at = leaf;
    while (parents[at] !== at) at = parents[at] = parents[parents[at]];
    return at;
  }

  /** Notes which blocks below `block` are higher than `leaf`'s, and drops the links to blocks that it has already seen. */
  private findViolators(block: number, leaf: number): void {
    const { means, lowers, nextLinks, firstLinks, seenBy } = this;
    const mean = means[leaf];
    let ceiling = this.ceilings[leaf];
    let last = END;
    for (let link = firstLinks[block]; link !== END; link = nextLinks[link]) {
      const below = this.blockOf(lowers[link]);
      if (seenBy[below] !== leaf) {
        seenBy[below] = leaf;
        last = link;
        if (means[below] > mean) this.violators.push(below);
        else ceiling = Math.max(ceiling, means[below]);
      } else if (last === END) firstLinks[block] = nextLinks[link];
      else nextLinks[last] = nextLinks[link];
    }
    this.lastLinks[block] = last;
    this.ceilings[leaf] = ceiling;
  }

  private takeHighestViolator(): number {
    const { violators, means } = this;
    let highest = 0;
    for (let at = 1; at < violators.length; at++) if (means[violators[at]] > means[violators[highest]]) highest = at;
    const block = violators[highest];
    violators[highest] = violators[violators.length - 1];
    violators.pop();
    return block;
  }

  private absorb(block: number, leaf: number): void {
    const { means, totals, ceilings, firstLinks, lastLinks } = this;
    totals[leaf] += totals[block];
    const share = totals[leaf] > 0 ? totals[block] / totals[leaf] : 0.5;
    // The absorbed block must not rise, even by a rounding error, since earlier blocks may lie just above it.
    means[leaf] = Math.min(means[leaf] + share * (means[block] - means[leaf]), means[block]);
    this.parents[block] = leaf;
    if (ceilings[block] > means[leaf]) this.findViolators(block, leaf);
    else ceilings[leaf] = Math.max(ceilings[leaf], ceilings[block]);
    if (firstLinks[block] === END) return;
    this.nextLinks[lastLinks[leaf]] = firstLinks[block];
    lastLinks[leaf] = lastLinks[block];
  }

  /** Starts a block with `leaf`, which absorbs the highest block below it while that is higher. */
  add(leaf: number): void {
    const { violators, means, ceilings } = this;
    this.seenBy[leaf] = leaf;
    this.findViolators(leaf, leaf);
    while (violators.length > 0) {
      const highest = this.takeHighestViolator();
      if (means[highest] > means[leaf]) this.absorb(highest, leaf);
      else {
        ceilings[leaf] = Math.max(ceilings[leaf], means[highest]);
        violators.length = 0;
      }
    }
  }
}

/** Values in that order, near `values` in weighted squared error; all by node. A leaf that is not pooled keeps its own. */
export function fitIsotonic(order: LeafOrder, values: ArrayLike<number>, weights: ArrayLike<number>): Float64Array {
  const blocks = new Blocks(order, values, weights);
  const { means } = blocks;
  for (const leaf of order.leaves) blocks.add(leaf);
  for (const leaf of order.leaves) means[leaf] = means[blocks.blockOf(leaf)];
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
