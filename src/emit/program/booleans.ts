// Booleans as numbers, for a typed language: 0 is false and 1 is true, in a `bool` or in any type that an array has.

import { goesLeft } from "../../model/evaluate.ts";
import type { Feature, Model, Node, Tree } from "../../model/model.ts";
import { buildTree } from "../../model/tree.ts";

function isBoolean(feature: Feature): boolean {
  return feature.kind === "category" && feature.boolean === true;
}

function withComparisons({ nodes, output }: Tree, features: readonly Feature[]): Tree {
  const expand = (index: number): Node => {
    const node = nodes[index];
    if (node.kind === "leaf" || !isBoolean(features[node.test.feature])) return node;
    const [falseLeft, trueLeft, missingLeft] = [0, 1, Number.NaN].map((value) => goesLeft(node.test, value));
    const threshold = falseLeft === trueLeft ? Infinity : 0.5;
    const missing = missingLeft === falseLeft ? "left" : "right";
    const [left, right] = falseLeft ? [node.left, node.right] : [node.right, node.left];
    return { kind: "split", test: { kind: "number", feature: node.test.feature, threshold, missing }, left, right };
  };
  return buildTree(0, expand, output);
}

export function booleansAsNumbers(model: Model): Model {
  const { features, trees } = model;
  if (!features.some(isBoolean)) return model;
  return {
    ...model,
    features: features.map((each) => (isBoolean(each) ? { kind: "number", name: each.name, precision: "f32" } : each)),
    trees: trees.map((tree) => withComparisons(tree, features)),
  };
}
