// Intersects two trees' leaves: the second is walked from every leaf of the first, and each pair of leaves that some
// input reaches is a box. On the way back up, boxes that a split parted for nothing are joined again.

import type { Tree } from "../../model/model.ts";
import { nodeDepths } from "../../model/tree.ts";
import { Descent } from "./descent.ts";
import type { Extents, ExtentTable } from "./extents.ts";
import { type Box, type BoxList, boxesIn, Joiner, type LeafPair, listOf } from "./joins.ts";
import { plainSide } from "./spans.ts";

/** The most boxes that are kept. Two trees of 1,000 leaves cannot reach this limit. */
export const MOST_BOXES = 1_000_000;

/** After this many tests in a row that do not cut a box, the rest of the run is searched and not walked. */
const LONG_RUN = 32;

/** Marks the splits that have the same prediction on both sides. Nothing can join across other splits. */
function joinableSplits(tree: Tree): Uint8Array {
  const shared = new Uint8Array(tree.nodes.length);
  const depths = nodeDepths(tree);
  const ancestors: number[] = [];
  const lastLeaf = new Map<number, number>();
  tree.nodes.forEach((node, index) => {
    ancestors[depths[index]] = index;
    if (node.kind === "split") return;
    const earlier = lastLeaf.get(node.value);
    lastLeaf.set(node.value, index);
    if (earlier === undefined) return;
    // In pre-order, the split that parts two leaves is the later leaf's last ancestor to come before the earlier leaf.
    let [low, high] = [0, depths[index] - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (ancestors[middle] < earlier) low = middle;
      else high = middle - 1;
    }
    shared[ancestors[low]] = 1;
  });
  return shared;
}

interface Visit {
  /** The leaf reached in the first tree, or -1 while `index` is still in that tree. */
  readonly leaf: number;
  readonly index: number;
  readonly extents: Extents;
  /** The exclusive or of the extents' hashes. */
  readonly hash: number;
}

/** Both sides of a split are done. It is the split's feature if their boxes may join, and otherwise null. */
type Merge = number | null;

/**
 * Disjoint boxes that cover exactly the inputs whose pair of leaves has a `LeafPair`, or undefined when there are more
 * than `MOST_BOXES`.
 */
export function overlay(
  table: ExtentTable,
  first: Tree,
  second: Tree,
  pairOf: (firstLeaf: number, secondLeaf: number) => LeafPair | undefined,
): Box[] | undefined {
  const [firstJoins, secondJoins] = [first, second].map(joinableSplits);
  const joiner = new Joiner(table);
  let descent: Descent | undefined;
  let found = 0;
  const done: (BoxList | undefined)[] = [];
  const waiting: (Visit | Merge)[] = [{ leaf: -1, index: 0, extents: [], hash: 0 }];
  for (let next = waiting.pop(); next !== undefined; next = waiting.pop()) {
    if (next === null || typeof next === "number") {
      const right = done.pop();
      const left = done.pop();
      done.push(left && right ? joiner.merge(left, right, next ?? undefined) : (left ?? right));
      continue;
    }
    let { leaf, index, extents, hash } = next;
    for (let run = 0; ; run++) {
      if (run >= LONG_RUN && leaf >= 0) {
        descent ??= new Descent(table, second);
        index = descent.furthest(index, extents);
        run = 0;
      }
      const node = (leaf < 0 ? first : second).nodes[index];
      if (node.kind === "leaf") {
        if (leaf >= 0) break;
        leaf = index;
        index = 0;
        continue;
      }
      const extent = table.along(extents, node.test.feature);
      const side = plainSide(extent.span, node.test);
      if (side) {
        index = side === "left" ? node.left : node.right;
        continue;
      }
      const [left, right] = table.halves(extent, node.test);
      const joins = (leaf < 0 ? firstJoins : secondJoins)[index];
      index = left ? node.left : node.right;
      if (!left || !right) continue;
      run = 0;
      hash ^= extent.hash;
      waiting.push(joins ? extent.feature : null);
      waiting.push({ leaf, index: node.right, extents: table.replace(extents, right), hash: hash ^ right.hash });
      extents = table.replace(extents, left);
      hash ^= left.hash;
    }
    const pair = pairOf(leaf, index);
    done.push(pair && listOf({ kind: pair.kind, rows: pair.rows, extents }, hash));
    if (pair && ++found - joiner.joins > MOST_BOXES) return undefined;
  }
  return boxesIn(done[0]);
}
