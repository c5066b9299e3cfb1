import type { Tree } from "../../model/model.ts";
import { buildTree, nodeDepths } from "../../model/tree.ts";
import { leafCountOf, withinBytes } from "../budget/bytes.ts";
import { growPacked } from "../cart/builder.ts";
import { refitTree, routeRows } from "../cart/refit.ts";
import { sampleOf, withFill } from "../columns/sample.ts";
import type { Plan, TrainingContext } from "../plan.ts";
import { keepingLabels } from "../prune/rare-labels.ts";
import { statisticsOf } from "../tree/packed.ts";
import { inFull, unpack } from "../tree/unpack.ts";

/** The tree with the few splits that give `label`, grown in the leaf that has most of it and room below. */
function grafted(
  { data }: TrainingContext,
  rows: Int32Array,
  { params: growth }: Plan,
  tree: Tree,
  label: number,
): Tree {
  const { nodes } = tree;
  const depths = nodeDepths(tree);
  const held = nodes.map((node, index) =>
    node.kind === "leaf" && depths[index] < growth.maxDepth ? (statisticsOf(node).counts?.[label] ?? 0) : 0,
  );
  const host = held.reduce((best, count, index) => (count > held[best] ? index : best), 0);
  if (held[host] === 0) return tree;
  let own = rows;
  for (let node = nodes[0]; node.kind === "split"; node = nodes[host < node.right ? node.left : node.right])
    own = routeRows(data, own, node.test)[host < node.right ? 0 : 1];
  // Weights, imputed values and the least gain are those of the whole tree, not of the leaf.
  const sample = sampleOf(data, rows, growth);
  const grown = growPacked(sample, own, {
    ...growth,
    classWeight: undefined,
    missing: "learn",
    maxDepth: growth.maxDepth - depths[host],
    maxLeaves: Infinity,
    minGain: (growth.minGain * statisticsOf(nodes[0]).weight) / statisticsOf(nodes[host]).weight,
  });
  const kept = keepingLabels(grown, new Float64Array(grown.rights.length), 0, [label]);
  const scion = unpack(grown, inFull(growth.decision), (index) => kept[index] > 0);
  const joined = buildTree({ from: tree, index: 0 }, (seed) => {
    const { from, index } = seed.from === tree && seed.index === host ? { from: scion, index: 0 } : seed;
    const node = from.nodes[index];
    if (node.kind === "leaf") return node;
    const [left, right] = [node.left, node.right].map((child) => ({ from, index: child }));
    return { kind: "split", test: withFill(sample, node.test), left, right };
  });
  return refitTree(joined, data, rows, growth);
}

/** Gives back each of `labels` that the tree never answers, where the budget has room. */
export function withLabels(
  session: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  tree: Tree,
  labels: readonly number[],
): Tree {
  return labels.reduce((current, label) => {
    const given = current.nodes.some((node) => node.kind === "leaf" && node.value === label);
    if (given || leafCountOf(current) >= plan.params.maxLeaves) return current;
    const next = grafted(session, rows, plan, current, label);
    return leafCountOf(next) <= plan.params.maxLeaves && withinBytes(session, next, plan) === next ? next : current;
  }, tree);
}
