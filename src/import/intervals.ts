// A split may send one number, such as a zero that means missing, against the flow of the numbers around it. One
// comparison cannot say that, so such a split becomes several, each with its own copy of a subtree.

import { EspalierError } from "../error.ts";
import type { Leaf, Node, NumberTest, Side, Split, Test, Tree } from "../model/model.ts";
import { buildTree, type PendingSplit } from "../model/tree.ts";

/** The readings above the previous interval's `end`, up to this one's, go to `side`. The last ends at `Infinity`. */
export interface Interval {
  readonly end: number;
  readonly side: Side;
}

type Intervals = ReadonlyMap<Test, readonly Interval[]>;

/** Copies double at each level, so a deep tree could have more than any memory holds. */
const MOST_COPIES = 1_000_000;

/** The readings of each feature that reach a node. */
type Bounds = ReadonlyMap<number, { readonly above: number; readonly atMost: number; readonly missing: boolean }>;

const UNBOUNDED = { above: -Infinity, atMost: Infinity, missing: true };

/** The numbers between `above` and `atMost`, cut into runs that each go to one child. Neighbours differ. */
function runsOf(split: Split, test: NumberTest, intervals: Intervals, above: number, atMost: number): ChildInterval[] {
  if (above >= atMost) return [];
  const all: readonly Interval[] = intervals.get(test) ?? [
    { end: test.threshold, side: "left" },
    { end: Infinity, side: "right" },
  ];
  const runs = all
    .filter(({ end }, at) => end > above && (all[at - 1]?.end ?? -Infinity) < atMost)
    .map(({ end, side }) => ({ end: Math.min(end, atMost), child: split[side] }));
  return runs.filter((run, at) => run.child !== runs[at + 1]?.child);
}

interface ChildInterval {
  readonly end: number;
  readonly child: number;
}

interface Seed {
  readonly index: number;
  readonly bounds: Bounds;
}

/** The first node at or under the seed's that has a choice to make, and which of `nodes` it comes from. */
function expand(nodes: readonly Node[], intervals: Intervals, seed: Seed): [Leaf | PendingSplit<Seed>, number] {
  const { bounds } = seed;
  for (let { index } = seed; ; ) {
    const node = nodes[index];
    if (node.kind === "leaf") return [node, index];
    const { test } = node;
    if (test.kind === "category") {
      return [{ ...node, left: { index: node.left, bounds }, right: { index: node.right, bounds } }, index];
    }
    const { above, atMost, missing } = bounds.get(test.feature) ?? UNBOUNDED;
    const runs = runsOf(node, test, intervals, above, atMost);
    const gapChild = node[test.missing];
    const { end, child } = runs[0] ?? { end: atMost, child: gapChild };
    if (runs.length < 2 && (!missing || child === gapChild)) {
      index = child;
      continue;
    }
    // Part the first run from the rest, which come back to this same node with less to tell apart.
    const gapsLeft = child === gapChild;
    const left = new Map(bounds).set(test.feature, { above, atMost: end, missing: missing && gapsLeft });
    const right = new Map(bounds).set(test.feature, { above: end, atMost, missing: missing && !gapsLeft });
    const parting: Test = { ...test, threshold: end, missing: gapsLeft ? "left" : "right" };
    return [{ ...node, test: parting, left: { index: child, bounds: left }, right: { index, bounds: right } }, index];
  }
}

/** Copies share their original's weight and gain evenly, which keeps the tree's mean and its importances. */
function shareStatistics(tree: Tree, origins: readonly number[]): Tree {
  const copies = new Map<number, number>();
  for (const origin of origins) copies.set(origin, (copies.get(origin) ?? 0) + 1);
  const nodes = [...tree.nodes];
  const weightOf = (index: number): number => nodes[index].statistics?.weight ?? 0;
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index];
    const among = copies.get(origins[index]) ?? 1;
    if (!node.statistics) continue;
    const statistics =
      node.kind === "leaf"
        ? { weight: weightOf(index) / among }
        : { weight: weightOf(node.left) + weightOf(node.right), gain: (node.statistics.gain ?? 0) / among };
    nodes[index] = { ...node, statistics };
  }
  return { ...tree, nodes };
}

/** `trees`, with each test that has `intervals` following them. `cause` and `remedy` are for a result that is too large. */
export function routeIntervals(
  trees: readonly Tree[],
  intervals: Intervals,
  { cause, remedy }: { readonly cause: string; readonly remedy: string },
): readonly Tree[] {
  if (intervals.size === 0) return trees;
  let spare = trees.reduce((sum, tree) => sum + tree.nodes.length, MOST_COPIES);
  return trees.map(({ nodes, output }) => {
    const origins: number[] = [];
    const next = (seed: Seed): Leaf | PendingSplit<Seed> => {
      if (spare-- === 0) {
        throw new EspalierError(`${cause} would add more than the limit of ${MOST_COPIES} nodes to this model.`, {
          remedy,
        });
      }
      const [node, origin] = expand(nodes, intervals, seed);
      origins.push(origin);
      return node;
    };
    return shareStatistics(buildTree({ index: 0, bounds: new Map() }, next, output), origins);
  });
}
