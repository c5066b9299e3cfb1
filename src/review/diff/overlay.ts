// Lays one tree over another: the second is walked from every leaf of the first, and each pair of leaves that some
// input reaches is a box. On the way back up, boxes that a split parted for nothing are joined again.

import type { Split, Tree } from "../../model/model.ts";
import { plainSide, type Spans, type SpanTable } from "./spans.ts";

/** What is known of the inputs that reach one pair of leaves. */
export interface Outcome {
  /** Stands for the pair of answers. Only boxes of one kind can join. */
  readonly kind: number;
  /** The rows of the data that lie in the box. */
  readonly rows: readonly number[];
}

export interface Box extends Outcome {
  readonly spans: Spans;
}

/** `hash` is the exclusive or of the spans' hashes, so one span can be taken out of it. */
interface HashedBox extends Box {
  readonly hash: number;
}

/** The most boxes that are kept. Two trees of 1,000 leaves cannot reach it. */
export const MOST_BOXES = 1_000_000;

/** Two disjoint boxes as one, where they differ only on one feature and one range can say both. */
export function joined(table: SpanTable, a: Box, b: Box): Box | undefined {
  if (a.kind !== b.kind) return undefined;
  const [feature, ...others] = table.differences(a.spans, b.spans, 2);
  const span = others.length === 0 && table.union(table.along(a.spans, feature), table.along(b.spans, feature));
  return span ? { kind: a.kind, rows: a.rows.concat(b.rows), spans: table.replace(a.spans, span) } : undefined;
}

/** A split whose left side gave the boxes from `start`, and whose right side gave those from `middle`. */
interface Seam {
  readonly feature: number;
  readonly start: number;
  middle: number;
}

/**
 * Joins boxes across a seam. Two boxes can only join along the feature of the split that parted them, so once every
 * seam is closed no two can; and a changed region that is one box always comes out as one.
 */
function closeSeam(table: SpanTable, boxes: HashedBox[], { feature, start, middle }: Seam): void {
  if (start === middle || middle === boxes.length) return;
  const keyOf = (box: HashedBox): number => box.hash ^ table.along(box.spans, feature).hash ^ box.kind;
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
        boxes[start + at - 1] = hashed(both, both.spans, key ^ both.kind ^ table.along(both.spans, feature).hash);
    }
    if (!both) boxes[kept++] = boxes[index];
  }
  boxes.length = kept;
}

function hashed({ kind, rows }: Outcome, spans: Spans, hash: number): HashedBox {
  return { kind, rows, spans, hash };
}

/** Marks the splits that have some answer on both sides. Nothing can join across the others. */
function sharedAnswers({ nodes }: Tree): Uint8Array {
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
  readonly spans: Spans;
  readonly hash: number;
  /** The seam whose right side this is. */
  readonly rightOf?: Seam;
}

/**
 * Disjoint boxes that cover exactly the inputs whose pair of leaves has an outcome, or undefined when there are more
 * than `MOST_BOXES`.
 */
export function overlay(
  table: SpanTable,
  first: Tree,
  second: Tree,
  outcomeOf: (firstLeaf: number, secondLeaf: number) => Outcome | undefined,
): Box[] | undefined {
  const boxes: HashedBox[] = [];
  const [firstJoins, secondJoins] = [first, second].map(sharedAnswers);
  const waiting: (Visit | Seam)[] = [{ leaf: -1, index: 0, spans: [], hash: 0 }];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    if ("middle" in next) {
      closeSeam(table, boxes, next);
      continue;
    }
    if (next.rightOf) next.rightOf.middle = boxes.length;
    let { leaf, index, spans, hash } = next;
    for (;;) {
      const node = (leaf < 0 ? first : second).nodes[index];
      if (node.kind === "leaf") {
        if (leaf >= 0) break;
        leaf = index;
        index = 0;
        continue;
      }
      const span = table.along(spans, node.test.feature);
      const side = plainSide(span.range, node.test);
      if (side) {
        index = side === "left" ? node.left : node.right;
        continue;
      }
      const [left, right] = table.halves(span, node.test);
      const joins = (leaf < 0 ? firstJoins : secondJoins)[index];
      index = left ? node.left : node.right;
      if (!left || !right) continue;
      const rightOf = joins ? { feature: span.feature, start: boxes.length, middle: 0 } : undefined;
      if (rightOf) waiting.push(rightOf);
      hash ^= span.hash;
      waiting.push({ leaf, index: node.right, spans: table.replace(spans, right), hash: hash ^ right.hash, rightOf });
      spans = table.replace(spans, left);
      hash ^= left.hash;
    }
    const outcome = outcomeOf(leaf, index);
    if (outcome && boxes.push(hashed(outcome, spans, hash)) > MOST_BOXES) return undefined;
  }
  return boxes;
}
