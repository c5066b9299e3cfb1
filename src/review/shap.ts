import type { Leaf, Model, Tree } from "../model/model.ts";
import { featuresRead } from "../model/tree.ts";
import { type Readings, tallyNodes, trainingTallies } from "./tally.ts";
import { TreeShap } from "./tree-shap.ts";

/** What a base and its SHAP values add up to. A `score` is what the model's link turns into its answer. */
export type ShapScale = "value" | "probability" | "log-odds" | "score";

export interface ShapValues {
  readonly scale: ShapScale;
  /** Per row, the mean output over the training rows. */
  readonly bases: Float64Array;
  /** Row after row, one value per feature. */
  readonly values: Float64Array;
}

function scaleOf({ task, ensemble }: Model): ShapScale {
  if (!ensemble || ensemble.link === "identity") return task === "regression" ? "value" : "probability";
  return ensemble.link === "sigmoid" ? "log-odds" : "score";
}

/** The output for `label` is `start + unit *` the sum of what each tree adds to `total`. */
function outputOf({ ensemble, labels }: Model, label: number): { total: number; start: number; unit: number } {
  if (!ensemble) return { total: label, start: 0, unit: 1 };
  const unit = ensemble.multiplier / ensemble.divisor;
  if (ensemble.base.length >= labels.length) return { total: label, start: ensemble.base[label] * unit, unit };
  // A single margin speaks for the second label, and so against the first.
  const start = ensemble.base[0] * unit;
  if (label === 1) return { total: 0, start, unit };
  return { total: 0, start: (ensemble.link === "identity" ? 1 : 0) - start, unit: -unit };
}

/** What `tree` adds to the output for `label`, as `TreeShap` takes it; undefined when it feeds another total. */
function nodeValues(model: Model, tree: Tree, label: number): Float64Array | undefined {
  const { total, unit } = outputOf(model, label);
  const combine = model.ensemble?.combine ?? (model.task === "regression" ? "sum" : "shares");
  if (combine === "sum" && tree.output !== total) return undefined;
  const added = ({ value, shares }: Leaf): number =>
    combine === "sum" ? value : combine === "shares" && shares ? shares[total] : Number(value === total);
  return Float64Array.from(tree.nodes, (node) => (node.kind === "leaf" ? unit * added(node) : 1));
}

/**
 * Explains each row's output for its entry in `labels` (all 0 for regression).
 * The rows of `background` stand in for the training rows of a tree that does not record them.
 */
export function shapOf(model: Model, data: Readings, labels: ArrayLike<number>, background = data): ShapValues {
  const width = model.features.length;
  const values = new Float64Array(data.rows * width);
  const bases = new Float64Array(data.rows).map((_, index) => outputOf(model, labels[index]).start);
  const asked = new Set(Array.from(labels));
  const row = new Float64Array(width);
  for (const tree of model.trees) {
    const read = featuresRead({ trees: [tree] });
    const tallies = trainingTallies(tree) ?? tallyNodes(tree, background);
    const shap = new TreeShap(
      tree,
      tallies.map(({ weight }) => weight),
    );
    for (const label of asked) {
      const added = nodeValues(model, tree, label);
      if (!added) continue;
      const expectation = shap.expectation(added);
      for (let index = 0; index < data.rows; index++) {
        if (labels[index] !== label) continue;
        for (const feature of read) row[feature] = data.columns[feature].values[index];
        bases[index] += expectation;
        shap.add(row, added, values, index * width);
      }
    }
  }
  return { scale: scaleOf(model), bases, values };
}
