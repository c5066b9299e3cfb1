import { learnBoosted } from "../boost/learn.ts";
import { bestColumns } from "../budget/columns.ts";
import { learnForest } from "../forest/learn.ts";
import type { Fitted, Plan, TrainingContext } from "../plan.ts";

export async function learnEnsemble(session: TrainingContext, rows: Int32Array, plan: Plan): Promise<Fitted> {
  // However small its trees, an ensemble can use all that its columns say, so they are judged by a tree of any size.
  const growth = { ...plan.params, maxDepth: Infinity, maxLeaves: Infinity };
  const features = await bestColumns(session, rows, { ...plan, params: growth });
  return (plan.ensemble?.kind === "boost" ? learnBoosted : learnForest)(session, rows, plan, features);
}
