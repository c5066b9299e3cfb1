// Learns an ensemble: feature selection under a limit on columns, then a forest or boosting.

import { learnBoosted } from "../boost/learn.ts";
import { selectColumns } from "../budget/columns.ts";
import { learnForest } from "../forest/learn.ts";
import type { Fitted, Plan, TrainingContext } from "../plan.ts";

export async function learnEnsemble(context: TrainingContext, rows: Int32Array, plan: Plan): Promise<Fitted> {
  // However small its trees, an ensemble can use all that its columns say, so columns are scored by an unlimited tree.
  const params = { ...plan.params, maxDepth: Infinity, maxLeaves: Infinity };
  const features = await selectColumns(context, rows, { ...plan, params });
  return (plan.ensemble?.kind === "boost" ? learnBoosted : learnForest)(context, rows, plan, features);
}
