// Simplification: drops unreachable branches, and merges a split whose two subtrees are equal.

import type { Feature, Leaf, Model, Test, Tree } from "./model.ts";
import { nodeRegions } from "./region.ts";
import { linearKey } from "./sums.ts";
import { buildTree } from "./tree.ts";

function testKey(test: Test): string {
  const rule = test.kind === "number" ? test.threshold : `${test.categories} ${test.unseen}`;
  return `${test.feature} ${test.missing} ${rule}`;
}

function simplifyTree(tree: Tree, features: readonly Feature[], keepShares: boolean): Tree {
  const { nodes } = tree;
  const reached = new Uint8Array(nodes.length);
  for (const { index } of nodeRegions(tree, features)) reached[index] = 1;

  // Bottom up, each node finds its stand-in: the first node met that has the same tests and the same answers.
  const standIn = new Int32Array(nodes.length);
  const met = new Map<string | number, number>();
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index];
    if (!reached[index]) continue;
    let key: string | number;
    if (node.kind === "leaf") {
      if (node.linear) key = linearKey(node.linear);
      else key = keepShares && node.shares ? `${node.value}:${node.shares}` : node.value;
    } else if (reached[node.left] && reached[node.right] && standIn[node.left] !== standIn[node.right]) {
      key = `${standIn[node.left]} ${standIn[node.right]} ${testKey(node.test)}`;
    } else {
      standIn[index] = standIn[reached[node.left] ? node.left : node.right];
      continue;
    }
    standIn[index] = met.get(key) ?? index;
    met.set(key, standIn[index]);
  }

  const bare = ({ value, shares, linear }: Leaf): Leaf => {
    if (linear) return { kind: "leaf", value, linear };
    return keepShares && shares ? { kind: "leaf", value, shares } : { kind: "leaf", value };
  };
  return buildTree(
    standIn[0],
    (index) => {
      const node = nodes[index];
      if (node.kind === "leaf") return bare(node);
      return { kind: "split", test: node.test, left: standIn[node.left], right: standIn[node.right] };
    },
    tree.output,
  );
}

/**
 * The same answers from fewer splits: without branches that no input reaches, splits whose sides are alike, or
 * anything that training recorded. Unless `probabilities` are wanted, leaves with the same label are alike.
 */
export function simplify(model: Model, probabilities: boolean): Model {
  const { training: _training, ...rest } = model;
  const keepShares = model.ensemble ? model.ensemble.combine === "shares" : probabilities;
  return { ...rest, trees: model.trees.map((tree) => simplifyTree(tree, model.features, keepShares)) };
}
