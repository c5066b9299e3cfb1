// Converts a packed tree to the model's objects, pruning it on the way.

import { testAt } from "../../model/flat.ts";
import type { Leaf, Node, Statistics, Test, Tree } from "../../model/model.ts";
import { createLeaf, type DecisionThreshold } from "./leaves.ts";
import { countsAt, GAIN, IMPURITY, type PackedTree, ROWS, STATS_PER_NODE, VALUE, WEIGHT } from "./packed.ts";

/** Makes the model's leaves, and the tests and statistics of its splits, from packed nodes. */
export interface NodeFactory {
  leaf(tree: PackedTree, index: number): Leaf;
  test(tree: PackedTree, index: number): Test;
  split(tree: PackedTree, index: number): Statistics;
}

/** Each object shape is written out, since V8 gives every spread object a new shape. Only a split has a `gain`. */
function statisticsAt(tree: PackedTree, index: number, gain?: number): Statistics {
  const { nodeStats, classes, medians } = tree;
  const at = index * STATS_PER_NODE;
  const weight = nodeStats[at + WEIGHT];
  const rows = nodeStats[at + ROWS] | 0;
  const impurity = nodeStats[at + IMPURITY];
  if (classes > 0) {
    const counts = countsAt(tree, index);
    return gain === undefined ? { weight, rows, counts, impurity } : { weight, rows, counts, impurity, gain };
  }
  if (medians) {
    const median = nodeStats[at + VALUE];
    return gain === undefined ? { weight, rows, median, impurity } : { weight, rows, median, impurity, gain };
  }
  const mean = nodeStats[at + VALUE];
  return gain === undefined ? { weight, rows, mean, impurity } : { weight, rows, mean, impurity, gain };
}

/** Nodes with all their statistics, as a single tree keeps them. */
export function fullStatistics(decision?: DecisionThreshold): NodeFactory {
  return {
    leaf: (tree, index) => createLeaf(statisticsAt(tree, index), decision),
    test: testAt,
    split: (tree, index) => statisticsAt(tree, index, tree.nodeStats[index * STATS_PER_NODE + GAIN]),
  };
}

/**
 * The tree, with a leaf in place of each split that `keeps` rejects. `buildTree` is not used, because it allocates
 * temporary nodes, and V8 pretenures objects only when nearly all from one allocation site survive.
 */
export function unpack(tree: PackedTree, factory: NodeFactory, keeps?: (index: number) => boolean, output = 0): Tree {
  const { rights } = tree;
  const nodes: Node[] = [];
  // The splits whose right child is still to come: each one's index in `tree`, then its index in `nodes`.
  const pending: number[] = [];
  for (let index = 0; ; ) {
    if (rights[index] > index && (!keeps || keeps(index))) {
      const statistics = factory.split(tree, index);
      pending.push(index, nodes.length);
      nodes.push({ kind: "split", test: factory.test(tree, index++), left: nodes.length + 1, right: 0, statistics });
      continue;
    }
    nodes.push(factory.leaf(tree, index));
    if (pending.length === 0) return { nodes, output };
    (nodes[pending.pop() as number] as { right: number }).right = nodes.length;
    index = rights[pending.pop() as number];
  }
}
