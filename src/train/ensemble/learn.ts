// Learns an ensemble: feature selection under a limit on columns, then a forest or boosting.

import { learnBoosted } from "../boost/learn.ts";
import { selectColumns } from "../budget/columns.ts";
import { learnForest } from "../forest/learn.ts";
import type { Fitted, Plan, TrainingContext } from "../plan.ts";

/** However small its trees, an ensemble can use all that its columns say, so columns are scored by an unlimited tree. */
export function selectEnsembleColumns(context: TrainingContext, rows: Int32Array, plan: Plan): Promise<number[]> {
  return selectColumns(context, rows, { ...plan, params: { ...plan.params, maxDepth: Infinity, maxLeaves: Infinity } });
}

export async function learnEnsemble(context: TrainingContext, rows: Int32Array, plan: Plan): Promise<Fitted> {
  const features = await selectEnsembleColumns(context, rows, plan);
  return (plan.ensemble?.kind === "boost" ? learnBoosted : learnForest)(context, rows, plan, features);
}
