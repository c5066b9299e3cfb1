// How an ensemble's trees are joined, and one of them in the units that a reader knows.

import type { Ensemble, Model, Tree } from "../model/model.ts";
import { countNodeRows, type FeatureRows, type NodeCounts } from "../review/node-counts.ts";
import { type OutlineNode, outlineOf } from "../review/outline.ts";

/** Whether each tree adds to a score, as in boosting, or is stored so, as in a forest of values. */
export function addsUp({ ensemble }: Model): boolean {
  return ensemble?.combine === "sum" || ensemble?.link === "softmax";
}

/**
 * Whether the model is a forest of values. A model does not say so, but such a forest is a sum whose base holds one
 * centre for each tree, and whose divisor is the number of trees times the power of ten that makes its leaves whole.
 */
export function averagesValues({ task, ensemble, trees, training }: Model): boolean {
  if (task !== "regression" || ensemble?.link !== "identity" || training?.settings.ensemble === "boost") return false;
  const scale = Number((ensemble.divisor / trees.length).toPrecision(12));
  return /^1(0*|e\+\d+)$/.test(String(scale)) && ensemble.base[0] % trees.length === 0;
}

/** The outline to show. A tree of a forest of values gives its own answers, and not its part of their total. */
export function shownOutline(
  model: Model,
  tree: Tree,
  data: FeatureRows,
  tallies: readonly NodeCounts[],
): OutlineNode[] {
  if (!averagesValues(model)) return outlineOf(model, tree, tallies);
  const { base, multiplier, divisor } = model.ensemble as Ensemble;
  const nodes = tree.nodes.map((node) =>
    node.kind === "leaf"
      ? { ...node, value: ((base[0] + node.value * model.trees.length) * multiplier) / divisor }
      : node,
  );
  const alone = { ...tree, nodes };
  return outlineOf({ ...model, ensemble: undefined }, alone, countNodeRows(alone, data));
}
