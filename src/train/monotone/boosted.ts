// Makes a boosted tree's leaves obey monotone constraints, before they are added to the margins.

import type { Test } from "../../model/model.ts";
import type { Constraints } from "../../model/monotone.ts";
import { buildTree } from "../../model/tree.ts";
import { fitIsotonic, orderLeaves } from "./isotonic.ts";

/** A split, or a leaf with its Newton step and the hessian that weighs it. */
type Described<Node> =
  | { readonly test: Test; readonly left: Node; readonly right: Node }
  | { readonly step: number; readonly weight: number };

/** By node, the steps after those that are out of order are pooled. */
export function constrainSteps<Node>(
  root: Node,
  constraints: Constraints,
  describe: (node: Node) => Described<Node>,
): Map<Node, number> {
  const nodes: Node[] = [];
  const steps: number[] = [];
  const weights: number[] = [];
  const tree = buildTree(root, (node) => {
    const described = describe(node);
    const isSplit = "test" in described;
    nodes.push(node);
    steps.push(isSplit ? 0 : described.step);
    weights.push(isSplit ? 0 : described.weight);
    if (!isSplit) return { kind: "leaf", value: 0 };
    return { kind: "split", test: described.test, left: described.left, right: described.right };
  });
  const pooled = fitIsotonic(orderLeaves(tree, constraints), steps, weights);
  return new Map(nodes.map((node, index) => [node, pooled[index]]));
}
