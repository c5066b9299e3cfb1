// Makes a finished tree obey monotone constraints, by pooling the leaves that are out of order.

import type { Leaf, Node, Tree } from "../../model/model.ts";
import type { Constraints } from "../../model/monotone.ts";
import { buildTree, leafProbabilities } from "../../model/tree.ts";
import { chooseLabel, roundMean } from "../tree/leaves.ts";
import { trainedStatistics } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { fitIsotonic, orderLeaves, raiseIntoOrder } from "./isotonic.ts";

/** A pooled probability is a whole number of these parts. */
const PARTS = 10_000;

const TWO_LABELS = { labels: [0, 1] };

function byNode({ nodes }: Tree, amountOf: (leaf: Leaf) => number): Float64Array {
  const amounts = new Float64Array(nodes.length);
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index];
    if (node.kind === "leaf") amounts[index] = amountOf(node);
  }
  return amounts;
}

const weightOf = (leaf: Leaf): number => trainedStatistics(leaf).weight;

/** The tree with each leaf replaced, and without the splits that this leaves with equal sides. */
function replaceLeaves(tree: Tree, replace: (leaf: Leaf, index: number) => Leaf): Tree {
  const nodes: Node[] = [...tree.nodes];
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index];
    if (node.kind === "leaf") {
      nodes[index] = replace(node, index);
      continue;
    }
    const left = nodes[node.left];
    const right = nodes[node.right];
    if (left.kind === "split" || right.kind === "split") continue;
    if (left.value !== right.value || left.shares?.[1] !== right.shares?.[1]) continue;
    nodes[index] = left;
  }
  // Most merged splits are merged again into their parents, so only those that remain are given statistics.
  const nodeAt = (index: number): Node => {
    const node = nodes[index];
    if (node.kind === "split" || tree.nodes[index].kind === "leaf") return node;
    const { gain: _gain, ...statistics } = trainedStatistics(tree.nodes[index]);
    const { value, shares } = node;
    return shares ? { kind: "leaf", value, shares, statistics } : { kind: "leaf", value, statistics };
  };
  return buildTree(0, nodeAt, tree.output);
}

/** A single tree whose values, or whose labels and probabilities, obey. It is the same object if they did already. */
export function constrainLeaves(tree: Tree, { constraints, decision }: TreeParams): Tree {
  if (!constraints) return tree;
  const order = orderLeaves(tree, constraints);
  const { counts, impurity = 0, rows = 1 } = trainedStatistics(tree.nodes[0]);
  const answers = byNode(tree, ({ value }) => value);
  const before = counts ? byNode(tree, (leaf) => leafProbabilities(TWO_LABELS, leaf)[1]) : answers;
  const pooled = fitIsotonic(order, before, byNode(tree, weightOf));
  const round = (mean: number): number => (counts ? Math.round(mean * PARTS) / PARTS : roundMean(mean, impurity, rows));
  // Rounding may take a pooled value past a neighbour that has more digits.
  const after = raiseIntoOrder(
    order,
    pooled.map((mean, at) => (mean === before[at] ? mean : round(mean))),
  );
  const labelAt = (share: number, at: number): number =>
    share === before[at] ? answers[at] : chooseLabel([1 - share, share], 1, decision);
  const values = counts ? raiseIntoOrder(order, after.map(labelAt)) : after;
  if (order.leaves.every((at) => after[at] === before[at] && values[at] === answers[at])) return tree;
  return replaceLeaves(tree, ({ statistics }, at) => {
    const [value, share] = [values[at], after[at]];
    if (!counts || share === value) return { kind: "leaf", value, statistics };
    return { kind: "leaf", value, shares: [Number((1 - share).toFixed(12)), share], statistics };
  });
}

/** The same for a forest's tree, whose values, votes or shares are whole numbers. */
export function constrainWholeLeaves(tree: Tree, constraints: Constraints | undefined): Tree {
  if (!constraints) return tree;
  const amounts = byNode(tree, ({ value, shares }) => shares?.[1] ?? value);
  const pooled = fitIsotonic(orderLeaves(tree, constraints), amounts, byNode(tree, weightOf));
  return replaceLeaves(tree, (leaf, at) => {
    const { shares, statistics } = leaf;
    const amount = Math.round(pooled[at]) + 0;
    if (amount === amounts[at]) return leaf;
    if (!shares) return { kind: "leaf", value: amount, statistics };
    const rest = shares[0] + shares[1] - amount;
    return { kind: "leaf", value: Number(amount > rest), shares: [rest, amount], statistics };
  });
}
