// Monotone constraints on a tree that a learner still holds in its own form, as boosting and the search do.

import type { Test } from "../../model/model.ts";
import type { Constraints } from "../../model/monotone.ts";
import { buildTree } from "../../model/tree.ts";
import { fitIsotonic, orderLeaves } from "./isotonic.ts";

/** A split, or a leaf with its best value and its weight. */
type Described<Node> =
  | { readonly test: Test; readonly left: Node; readonly right: Node }
  | { readonly value: number; readonly weight: number };

/** By node, the leaves' values after those that are out of order are pooled. */
export function poolLeaves<Node>(
  root: Node,
  constraints: Constraints,
  describe: (node: Node) => Described<Node>,
): Map<Node, number> {
  const nodes: Node[] = [];
  const values: number[] = [];
  const weights: number[] = [];
  const tree = buildTree(root, (node) => {
    const described = describe(node);
    const isSplit = "test" in described;
    nodes.push(node);
    values.push(isSplit ? 0 : described.value);
    weights.push(isSplit ? 0 : described.weight);
    if (!isSplit) return { kind: "leaf", value: 0 };
    return { kind: "split", test: described.test, left: described.left, right: described.right };
  });
  const pooled = fitIsotonic(orderLeaves(tree, constraints), values, weights);
  return new Map(nodes.map((node, index) => [node, pooled[index]]));
}
