// With `zero_as_missing`, a split may send zero against the flow of the numbers around it. One comparison cannot say
// that, so such a split becomes up to three, each with its own copy of a subtree.

import { EspalierError } from "../../error.ts";
import { nextDown } from "../../maths.ts";
import type { Leaf, Node, NumberTest, Split, Test, Tree } from "../../model/model.ts";
import { buildTree, type PendingSplit } from "../../model/tree.ts";

/** LightGBM reads any magnitude up to this as 0. */
const LAST_ZERO = Math.fround(1e-35);
const LAST_NEGATIVE = nextDown(-LAST_ZERO);

/** Copies double at each level, so a deep tree could have more than any memory holds. */
const MOST_COPIES = 1_000_000;

/** A threshold that keeps the numbers which count as 0 together, on the side where 0 is. */
export function clearOfZero(threshold: number): number {
  if (Math.abs(threshold) > LAST_ZERO) return threshold;
  return threshold < 0 ? LAST_NEGATIVE : LAST_ZERO;
}

/** The readings of each feature that reach a node. */
type Bounds = ReadonlyMap<number, { readonly above: number; readonly atMost: number; readonly missing: boolean }>;

const UNBOUNDED = { above: -Infinity, atMost: Infinity, missing: true };

/** The numbers between `above` and `atMost`, cut into runs that each go to one child. Neighbours differ. */
function runsOf(
  split: Split,
  test: NumberTest,
  zeroIsMissing: boolean,
  above: number,
  atMost: number,
): ChildInterval[] {
  if (above >= atMost) return [];
  const cuts = [test.threshold, LAST_NEGATIVE, LAST_ZERO].filter((cut) => cut > above && cut < atMost);
  const runs = [...cuts.sort((a, b) => a - b), atMost].map((end) => {
    const zero = zeroIsMissing && Math.abs(end) <= LAST_ZERO;
    return { end, child: split[zero ? test.missing : end <= test.threshold ? "left" : "right"] };
  });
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
function expand(
  nodes: readonly Node[],
  zeroIsMissing: ReadonlySet<Test>,
  seed: Seed,
): [Leaf | PendingSplit<Seed>, number] {
  const { bounds } = seed;
  for (let { index } = seed; ; ) {
    const node = nodes[index];
    if (node.kind === "leaf") return [node, index];
    const { test } = node;
    if (test.kind === "category") {
      return [{ ...node, left: { index: node.left, bounds }, right: { index: node.right, bounds } }, index];
    }
    const { above, atMost, missing } = bounds.get(test.feature) ?? UNBOUNDED;
    const runs = runsOf(node, test, zeroIsMissing.has(test), above, atMost);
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

/** `trees`, with each test among `zeroIsMissing` sending zero where it sends a missing value. */
export function routeZeros(trees: readonly Tree[], zeroIsMissing: ReadonlySet<Test>): readonly Tree[] {
  if (zeroIsMissing.size === 0) return trees;
  let spare = trees.reduce((sum, tree) => sum + tree.nodes.length, MOST_COPIES);
  return trees.map(({ nodes, output }) => {
    const origins: number[] = [];
    const next = (seed: Seed): Leaf | PendingSplit<Seed> => {
      if (spare-- === 0) throw tooManyCopies();
      const [node, origin] = expand(nodes, zeroIsMissing, seed);
      origins.push(origin);
      return node;
    };
    return shareStatistics(buildTree({ index: 0, bounds: new Map() }, next, output), origins);
  });
}

function tooManyCopies(): EspalierError {
  return new EspalierError(`zero_as_missing would add more than the limit of ${MOST_COPIES} nodes to this model.`, {
    remedy: "Train it with NaN in place of the zeros that are missing, and without zero_as_missing.",
  });
}
