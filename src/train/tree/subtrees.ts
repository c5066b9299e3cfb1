// Counts and replaces the subtrees of a model's tree.

import type { Tree } from "../../model/model.ts";
import { buildTree, leafCount } from "../../model/tree.ts";

export function countLeaves(tree: Tree): number {
  return leafCount({ trees: [tree] });
}

/** The tree with each of `replacements` in place of the subtree at that index. Of two nested ones, the outer wins. */
export function replaceSubtrees(tree: Tree, replacements: ReadonlyMap<number, Tree>): Tree {
  return buildTree({ from: tree, index: 0 }, (seed) => {
    const replacement = seed.from === tree ? replacements.get(seed.index) : undefined;
    const from = replacement ?? seed.from;
    const node = from.nodes[replacement ? 0 : seed.index];
    return node.kind === "leaf"
      ? node
      : { ...node, left: { from, index: node.left }, right: { from, index: node.right } };
  });
}
