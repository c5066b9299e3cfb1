import type { Tree } from "../../model/model.ts";
import { buildTree, nodeDepths } from "../../model/tree.ts";
import { countLeaves, pruneToBytes } from "../budget/bytes.ts";
import { growPacked } from "../cart/builder.ts";
import { refitTree, routeRows } from "../cart/refit.ts";
import { preprocess, routeMissingAsImputed } from "../columns/sample.ts";
import type { Plan, TrainingContext } from "../plan.ts";
import { protectLabels } from "../prune/rare-labels.ts";
import { trainedStatistics } from "../tree/packed.ts";
import { fullStatistics, unpack } from "../tree/unpack.ts";

/** The tree with the few splits that give `label`, grown in the leaf that has most of it and room below. */
function growLabel({ data }: TrainingContext, rows: Int32Array, { params }: Plan, tree: Tree, label: number): Tree {
  const { nodes } = tree;
  const depths = nodeDepths(tree);
  const labelCounts = nodes.map((node, index) =>
    node.kind === "leaf" && depths[index] < params.maxDepth ? (trainedStatistics(node).counts?.[label] ?? 0) : 0,
  );
  const target = labelCounts.reduce((best, count, index) => (count > labelCounts[best] ? index : best), 0);
  if (labelCounts[target] === 0) return tree;
  let leafRows = rows;
  for (let node = nodes[0]; node.kind === "split"; node = nodes[target < node.right ? node.left : node.right])
    leafRows = routeRows(data, leafRows, node.test)[target < node.right ? 0 : 1];
  // Weights, imputed values and the least gain are those of the whole tree, not of the leaf.
  const sample = preprocess(data, rows, params);
  const grown = growPacked(sample, leafRows, {
    ...params,
    classWeight: undefined,
    missing: "learn",
    maxDepth: params.maxDepth - depths[target],
    maxLeaves: Infinity,
    minGain: (params.minGain * trainedStatistics(nodes[0]).weight) / trainedStatistics(nodes[target]).weight,
  });
  const kept = protectLabels(grown, new Float64Array(grown.rights.length), 0, [label]);
  const subtree = unpack(grown, fullStatistics(params.decision), (index) => kept[index] > 0);
  const joined = buildTree({ from: tree, index: 0 }, (seed) => {
    const { from, index } = seed.from === tree && seed.index === target ? { from: subtree, index: 0 } : seed;
    const node = from.nodes[index];
    if (node.kind === "leaf") return node;
    const [left, right] = [node.left, node.right].map((child) => ({ from, index: child }));
    return { kind: "split", test: routeMissingAsImputed(sample, node.test), left, right };
  });
  return refitTree(joined, data, rows, params);
}

/** Gives back each of `labels` that the tree never answers, where the budget has room. */
export function restoreLabels(
  context: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  tree: Tree,
  labels: readonly number[],
): Tree {
  return labels.reduce((current, label) => {
    const predicted = current.nodes.some((node) => node.kind === "leaf" && node.value === label);
    if (predicted || countLeaves(current) >= plan.params.maxLeaves) return current;
    const next = growLabel(context, rows, plan, current, label);
    return countLeaves(next) <= plan.params.maxLeaves && pruneToBytes(context, next, plan) === next ? next : current;
  }, tree);
}
