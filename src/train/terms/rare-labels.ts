// Restores rare labels to a tree with sums, by the plain search's means.

import { computeSum } from "../../model/computed-columns.ts";
import type { Tree } from "../../model/model.ts";
import { leavesOf } from "../../model/tree.ts";
import { Ranker } from "../columns/rank.ts";
import { valueAt } from "../columns/training-data.ts";
import { type FittedTrees, modelOf, type Plan, type TrainingContext } from "../plan.ts";
import { restoreLabels } from "../search/rare-labels.ts";

/** The context in which the sums of `fitted` are columns like any other. */
function withSumColumns(context: TrainingContext, fitted: FittedTrees): TrainingContext {
  const { data, schema } = context;
  const columnOf = (name: string): Float64Array => {
    const column = data.columns[schema.features.findIndex((feature) => feature.name === name)];
    return new Float64Array(data.rows).map((_, row) => valueAt(column, row));
  };
  const ranker = new Ranker();
  const added = (fitted.sums ?? []).map(
    ({ terms }) => ({ kind: "number", ...ranker.rank(computeSum(terms, data.rows, columnOf)) }) as const,
  );
  const { features } = modelOf(context, fitted);
  return { ...context, data: { ...data, columns: [...data.columns, ...added] }, schema: { ...schema, features } };
}

/** Restores each label that the pruned `greedy` tree predicts and the searched tree does not, where the budget has room. */
export function keepRareLabels(
  context: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  fitted: FittedTrees,
  greedy: Tree,
): FittedTrees {
  const [tree] = fitted.trees;
  if (context.data.classes === 0 || leavesOf(tree).length >= plan.params.maxLeaves) return fitted;
  const [wanted, present] = [greedy, tree].map((each) => new Set(leavesOf(each).map(({ value }) => value)));
  const lost = [...wanted].filter((label) => !present.has(label)).sort((a, b) => a - b);
  if (lost.length === 0) return fitted;
  return { ...fitted, trees: [restoreLabels(withSumColumns(context, fitted), rows, plan, tree, lost)] };
}
