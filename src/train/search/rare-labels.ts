// Restores rare labels after a search, by growing the few splits that lead to each label.

import type { Tree } from "../../model/model.ts";
import { nodeDepths } from "../../model/tree.ts";
import { pruneToBytes } from "../budget/bytes.ts";
import { TreeBuilder } from "../cart/builder.ts";
import { refitTree, routeRows } from "../cart/refit.ts";
import { preprocess } from "../columns/preprocess.ts";
import { constrainLeaves } from "../monotone/leaves.ts";
import type { Plan, TrainingContext } from "../plan.ts";
import { protectLabels } from "../prune/rare-labels.ts";
import { shrinkLeaves } from "../prune/shrinkage.ts";
import { trainedStatistics } from "../tree/packed.ts";
import { countLeaves, replaceSubtrees } from "../tree/subtrees.ts";
import { fullStatistics, unpack } from "../tree/unpack.ts";

/** The tree with splits that lead to `label`, in the leaf above `maxDepth` that has the most rows of the label. */
function growLabel({ data }: TrainingContext, rows: Int32Array, { params }: Plan, tree: Tree, label: number): Tree {
  const { nodes } = tree;
  const depths = nodeDepths(tree);
  const labelCounts = nodes.map((node, index) =>
    node.kind === "leaf" && depths[index] < params.maxDepth ? (trainedStatistics(node).counts?.[label] ?? 0) : 0,
  );
  const leaf = labelCounts.reduce((best, count, index) => (count > labelCounts[best] ? index : best), 0);
  if (labelCounts[leaf] === 0) return tree;
  let leafRows = rows;
  for (let node = nodes[0]; node.kind === "split"; node = nodes[leaf < node.right ? node.left : node.right])
    leafRows = routeRows(data, leafRows, node.test)[leaf < node.right ? 0 : 1];
  // Class weights, imputed values and the least gain come from all the rows, and not from the leaf's rows.
  const grown = new TreeBuilder(preprocess(data, rows, params), leafRows.length, {
    ...params,
    maxDepth: params.maxDepth - depths[leaf],
    maxLeaves: Infinity,
    minGain: (params.minGain * trainedStatistics(nodes[0]).weight) / trainedStatistics(nodes[leaf]).weight,
  }).grow(leafRows);
  const kept = protectLabels(grown, new Float64Array(grown.rights.length), 0, [label]);
  const subtree = unpack(grown, fullStatistics(params.decision), (index) => kept[index] > 0);
  return refitTree(replaceSubtrees(tree, new Map([[leaf, subtree]])), data, rows, params);
}

/** Restores each of `labels` that the tree never predicts, where the budget has room. */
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
    const next = constrainLeaves(
      shrinkLeaves(growLabel(context, rows, plan, current, label), plan.params),
      plan.params,
    );
    return countLeaves(next) <= plan.params.maxLeaves && pruneToBytes(context, next, plan) === next ? next : current;
  }, tree);
}
