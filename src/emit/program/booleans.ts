// Booleans as numbers, for a typed language: 0 is false and 1 is true, in a `bool` or in any type that an array has.

import { goesLeft } from "../../model/evaluate.ts";
import type { Feature, Model, Node, NumberTest, RuleCondition, Test, Tree } from "../../model/model.ts";
import { buildTree } from "../../model/tree.ts";

function isBoolean(feature: Feature): boolean {
  return feature.kind === "category" && feature.boolean === true;
}

/** The comparison for a boolean's test, and whether it sends each reading to the other side. */
function comparisonFor(test: Test): { test: NumberTest; swapped: boolean } {
  const [falseLeft, trueLeft, missingLeft] = [0, 1, Number.NaN].map((value) => goesLeft(test, value));
  const threshold = falseLeft === trueLeft ? Infinity : 0.5;
  const missing = missingLeft === falseLeft ? "left" : "right";
  return { test: { kind: "number", feature: test.feature, threshold, missing }, swapped: !falseLeft };
}

function asComparison(condition: RuleCondition, features: readonly Feature[]): RuleCondition {
  if (!isBoolean(features[condition.test.feature])) return condition;
  const { test, swapped } = comparisonFor(condition.test);
  return { test, side: (condition.side === "left") === swapped ? "right" : "left" };
}

function withComparisons({ nodes, output }: Tree, features: readonly Feature[]): Tree {
  const expand = (index: number): Node => {
    const node = nodes[index];
    if (node.kind === "leaf" || !isBoolean(features[node.test.feature])) return node;
    const { test, swapped } = comparisonFor(node.test);
    const [left, right] = swapped ? [node.right, node.left] : [node.left, node.right];
    return { kind: "split", test, left, right };
  };
  return buildTree(0, expand, output);
}

export function booleansAsNumbers(model: Model): Model {
  const { features, rules, trees } = model;
  if (!features.some(isBoolean)) return model;
  return {
    ...model,
    features: features.map((each) => (isBoolean(each) ? { kind: "number", name: each.name, precision: "f32" } : each)),
    rules: rules?.map((rule) => ({ ...rule, conditions: rule.conditions.map((each) => asComparison(each, features)) })),
    trees: trees.map((tree) => withComparisons(tree, features)),
  };
}
