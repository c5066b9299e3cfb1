// Fitting thresholds to machine types, so that a typed comparison parts readings exactly as the model does.

import { EspalierError } from "../../error.ts";
import { floatThreshold } from "../../maths.ts";
import type { Model, Node, NumberTest, Tree } from "../../model/model.ts";
import { buildTree, mapTests } from "../../model/tree.ts";
import { WHOLE_DOUBLES, WHOLE_FLOATS } from "./formulas.ts";
import type { Signature, TypedInput } from "./program.ts";
import { TYPES } from "./scalars.ts";

const GREATEST_FLOAT = 3.4028234663852886e38;

/** The greatest value of the input's type that goes left. Throws when the type cannot tell the two sides apart. */
function thresholdFor({ threshold }: NumberTest, { type, input }: TypedInput): number {
  // Some libraries write a huge number where they mean infinity. Either one only parts present from missing.
  const parts = threshold < GREATEST_FLOAT;
  if (type === TYPES.f64) return threshold;
  if (type.range) {
    if (!parts) return type.range[1];
    if (threshold >= type.range[0] && threshold < type.range[1] && Math.abs(threshold) < WHOLE_DOUBLES)
      return Math.floor(threshold);
  } else {
    const needsDouble = input.kind === "number" && input.precision === "f64";
    if (!parts || Math.abs(threshold) <= (needsDouble ? WHOLE_FLOATS : GREATEST_FLOAT))
      return floatThreshold(threshold);
  }
  throw new EspalierError(`${type.name} cannot hold the readings on both sides of the threshold ${threshold}.`, {
    column: input.name,
    remedy: "Give --type a type that can, for this column or for all.",
  });
}

/** Whether a fitted test sends every reading of its input left. */
export function sendsAllLeft({ threshold, missing }: NumberTest, input: TypedInput): boolean {
  return threshold === input.type.range?.[1] && (input.missing.length === 0 || missing === "left");
}

function fitTest(test: NumberTest, input: TypedInput): NumberTest {
  return { ...test, threshold: thresholdFor(test, input) || 0 };
}

function fitTree({ nodes, output }: Tree, inputs: readonly TypedInput[]): Tree {
  const expand = (index: number): Node => {
    for (let node = nodes[index]; ; node = nodes[node.left]) {
      if (node.kind === "leaf" || node.test.kind === "category") return node;
      const input = inputs[node.test.feature];
      // A sum is no input, and keeps its threshold in the table's units.
      if (!input) return node;
      const test = fitTest(node.test, input);
      if (!sendsAllLeft(test, input)) return { ...node, test };
    }
  };
  return buildTree(0, expand, output);
}

/** The model with each threshold as a value of its input's type, and without tests for missing values that cannot occur. */
export function fitThresholds(model: Model, { inputs }: Signature): Model {
  const fitted = mapTests({ rules: model.rules, trees: [] }, (test) =>
    test.kind === "number" && inputs[test.feature] ? fitTest(test, inputs[test.feature]) : test,
  );
  return { ...model, ...fitted, trees: model.trees.map((tree) => fitTree(tree, inputs)) };
}
