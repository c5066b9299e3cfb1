// Intersects two trees' leaves: the second is walked from every leaf of the first, and each pair of leaves that some
// input reaches is a box. On the way back up, boxes that a split parted for nothing are joined again.

import type { Split, Tree } from "../../model/model.ts";
import { type Extents, type ExtentTable, plainSide } from "./extents.ts";

/** What is known of the inputs that reach one pair of leaves. */
export interface LeafPair {
  /** Stands for the pair of predictions. Only boxes of one kind can join. */
  readonly kind: number;
  /** The rows of the data that lie in the box. */
  readonly rows: readonly number[];
}

export interface Box extends LeafPair {
  readonly extents: Extents;
}

/** `hash` is the exclusive or of the extents' hashes, so one extent can be taken out of the hash. */
interface HashedBox extends Box {
  readonly hash: number;
}

/** The most boxes that are kept. Two trees of 1,000 leaves cannot reach this limit. */
export const MOST_BOXES = 1_000_000;

/** Two disjoint boxes as one, if the boxes differ on only one feature and their union along that feature is a range. */
export function joined(table: ExtentTable, a: Box, b: Box): Box | undefined {
  if (a.kind !== b.kind) return undefined;
  const [feature, ...others] = table.differences(a.extents, b.extents, 2);
  const extent = others.length === 0 && table.union(table.along(a.extents, feature), table.along(b.extents, feature));
  return extent ? { kind: a.kind, rows: a.rows.concat(b.rows), extents: table.replace(a.extents, extent) } : undefined;
}

/** A split whose left side gave the boxes from `start`, and whose right side gave the boxes from `middle`. */
interface SplitBoundary {
  readonly feature: number;
  readonly start: number;
  middle: number;
}

/**
 * Joins boxes across a boundary. Two boxes can join only along the feature of the split that separated them, so after
 * every boundary no two boxes can join; and a changed region that is one box always comes out as one.
 */
function joinAcross(table: ExtentTable, boxes: HashedBox[], { feature, start, middle }: SplitBoundary): void {
  if (start === middle || middle === boxes.length) return;
  const keyOf = (box: HashedBox): number => box.hash ^ table.along(box.extents, feature).hash ^ box.kind;
  // A hash table of the left side's boxes, chained through `earlier`. Both hold a box's place plus 1.
  const mask = (2 << (32 - Math.clz32(middle - start))) - 1;
  const latest = new Array<number>(mask + 1).fill(0);
  const earlier: number[] = [];
  const keys: number[] = [];
  for (let index = start; index < middle; index++) {
    const key = keyOf(boxes[index]);
    keys.push(key);
    earlier.push(latest[key & mask]);
    latest[key & mask] = keys.length;
  }
  let kept = middle;
  for (let index = middle; index < boxes.length; index++) {
    const key = keyOf(boxes[index]);
    let both: Box | undefined;
    for (let at = latest[key & mask]; at > 0 && !both; at = earlier[at - 1]) {
      both = keys[at - 1] === key ? joined(table, boxes[start + at - 1], boxes[index]) : undefined;
      if (both)
        boxes[start + at - 1] = hashed(both, both.extents, key ^ both.kind ^ table.along(both.extents, feature).hash);
    }
    if (!both) boxes[kept++] = boxes[index];
  }
  boxes.length = kept;
}

function hashed({ kind, rows }: LeafPair, extents: Extents, hash: number): HashedBox {
  return { kind, rows, extents, hash };
}

/** Marks the splits that have the same prediction on both sides. Nothing can join across other splits. */
function joinableSplits({ nodes }: Tree): Uint8Array {
  const shared = new Uint8Array(nodes.length);
  const lastLeaf = new Map<number, number>();
  nodes.forEach((node, index) => {
    if (node.kind === "split") return;
    const earlier = lastLeaf.get(node.value);
    lastLeaf.set(node.value, index);
    for (let at = 0; earlier !== undefined; ) {
      const { left, right } = nodes[at] as Split;
      if (earlier < right && right <= index) {
        shared[at] = 1;
        return;
      }
      at = index < right ? left : right;
    }
  });
  return shared;
}

interface Visit {
  /** The leaf reached in the first tree, or -1 while `index` is still in that tree. */
  readonly leaf: number;
  readonly index: number;
  readonly extents: Extents;
  readonly hash: number;
  /** The boundary whose right side this is. */
  readonly rightOf?: SplitBoundary;
}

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
  const boxes: HashedBox[] = [];
  const [firstJoins, secondJoins] = [first, second].map(joinableSplits);
  const waiting: (Visit | SplitBoundary)[] = [{ leaf: -1, index: 0, extents: [], hash: 0 }];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    if ("middle" in next) {
      joinAcross(table, boxes, next);
      continue;
    }
    if (next.rightOf) next.rightOf.middle = boxes.length;
    let { leaf, index, extents, hash } = next;
    for (;;) {
      const node = (leaf < 0 ? first : second).nodes[index];
      if (node.kind === "leaf") {
        if (leaf >= 0) break;
        leaf = index;
        index = 0;
        continue;
      }
      const extent = table.along(extents, node.test.feature);
      const side = plainSide(extent.range, node.test);
      if (side) {
        index = side === "left" ? node.left : node.right;
        continue;
      }
      const [left, right] = table.halves(extent, node.test);
      const joins = (leaf < 0 ? firstJoins : secondJoins)[index];
      index = left ? node.left : node.right;
      if (!left || !right) continue;
      const rightOf = joins ? { feature: extent.feature, start: boxes.length, middle: 0 } : undefined;
      if (rightOf) waiting.push(rightOf);
      hash ^= extent.hash;
      waiting.push({
        leaf,
        index: node.right,
        extents: table.replace(extents, right),
        hash: hash ^ right.hash,
        rightOf,
      });
      extents = table.replace(extents, left);
      hash ^= left.hash;
    }
    const pair = pairOf(leaf, index);
    if (pair && boxes.push(hashed(pair, extents, hash)) > MOST_BOXES) return undefined;
  }
  return boxes;
}
