import { testAt } from "../../model/flat.ts";
import type { Leaf, Node, Statistics, Tree } from "../../model/model.ts";
import { type DecisionThreshold, leafFor } from "./leaves.ts";
import { CENTRE, countsAt, FIGURES, GAIN, IMPURITY, type PackedTree, ROWS, WEIGHT } from "./packed.ts";

/** How packed nodes become the model's. */
export interface Finish {
  leaf(tree: PackedTree, index: number): Leaf;
  split(tree: PackedTree, index: number): Statistics;
}

/** Each shape is written out, since V8 would give a spread object one of its own. Only a split has a `gain`. */
function statisticsAt(tree: PackedTree, index: number, gain?: number): Statistics {
  const { figures, classes, medians } = tree;
  const at = index * FIGURES;
  const weight = figures[at + WEIGHT];
  const rows = figures[at + ROWS] | 0;
  const impurity = figures[at + IMPURITY];
  if (classes > 0) {
    const counts = countsAt(tree, index);
    return gain === undefined ? { weight, rows, counts, impurity } : { weight, rows, counts, impurity, gain };
  }
  if (medians) {
    const median = figures[at + CENTRE];
    return gain === undefined ? { weight, rows, median, impurity } : { weight, rows, median, impurity, gain };
  }
  const mean = figures[at + CENTRE];
  return gain === undefined ? { weight, rows, mean, impurity } : { weight, rows, mean, impurity, gain };
}

/** A single tree keeps all that training saw. */
export function inFull(decision?: DecisionThreshold): Finish {
  return {
    leaf: (tree, index) => leafFor(statisticsAt(tree, index), decision),
    split: (tree, index) => statisticsAt(tree, index, tree.figures[index * FIGURES + GAIN]),
  };
}

/**
 * The tree, down to the first splits that `keeps` refuses. This spares the drafts that `buildTree` takes: V8 makes
 * objects straight in its old space only when nearly all that come from one place survive.
 */
export function unpack(tree: PackedTree, finish: Finish, keeps?: (index: number) => boolean, output = 0): Tree {
  const { rights } = tree;
  const nodes: Node[] = [];
  // The splits whose right child is still to come, by their places in `tree` and in `nodes`.
  const waiting: number[] = [];
  for (let index = 0; ; ) {
    if (rights[index] > index && (!keeps || keeps(index))) {
      const statistics = finish.split(tree, index);
      waiting.push(index, nodes.length);
      nodes.push({ kind: "split", test: testAt(tree, index++), left: nodes.length + 1, right: 0, statistics });
      continue;
    }
    nodes.push(finish.leaf(tree, index));
    if (waiting.length === 0) return { nodes, output };
    (nodes[waiting.pop() as number] as { right: number }).right = nodes.length;
    index = rights[waiting.pop() as number];
  }
}
