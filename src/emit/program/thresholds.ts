// Fitting thresholds to machine types, so that a typed comparison parts readings exactly as the model does.

import { EspalierError } from "../../error.ts";
import { floatThreshold } from "../../maths.ts";
import type { Model, Node, NumberTest, Tree } from "../../model/model.ts";
import { buildTree } from "../../model/tree.ts";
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

function fitTree({ nodes, output }: Tree, inputs: readonly TypedInput[]): Tree {
  const expand = (index: number): Node => {
    for (let node = nodes[index]; ; node = nodes[node.left]) {
      if (node.kind === "leaf" || node.test.kind === "category") return node;
      const input = inputs[node.test.feature];
      // A sum is no input, and keeps its threshold in the table's units.
      if (!input) return node;
      const threshold = thresholdFor(node.test, input);
      const alwaysLeft =
        threshold === input.type.range?.[1] && (input.missing.length === 0 || node.test.missing === "left");
      if (!alwaysLeft) return { ...node, test: { ...node.test, threshold: threshold || 0 } };
    }
  };
  return buildTree(0, expand, output);
}

/** The model with each threshold as a value of its input's type, and without tests for missing values that cannot occur. */
export function fitThresholds(model: Model, { inputs }: Signature): Model {
  return { ...model, trees: model.trees.map((tree) => fitTree(tree, inputs)) };
}
