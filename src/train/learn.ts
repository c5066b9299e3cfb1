// Dispatches a plan to its learner: an ensemble, a retrain, a tree within a budget, or a pruned greedy tree.

import type { Fitted, Plan, TrainingContext } from "./plan.ts";
import { learnGreedy } from "./prune/learn.ts";

/** Fits a model to `rows`. Every learner but the default is loaded only when used. */
export async function learn(context: TrainingContext, rows: Int32Array, plan: Plan): Promise<Fitted> {
  if (plan.ensemble?.kind === "auto")
    return (await import("./ensemble/auto.ts")).learnAnyKind(context, rows, plan, learn);
  if (plan.ensemble) return (await import("./ensemble/learn.ts")).learnEnsemble(context, rows, plan);
  const { from } = plan;
  if (from) return (await import("./retrain/learn.ts")).learnFromOld(context, rows, { ...plan, from }, learn);
  const { params, effort, maxBytes, maxRam, maxColumns } = plan;
  const searched = effort > 0 && (plan.terms > 1 || Math.min(params.maxDepth, params.maxLeaves) < Infinity);
  if (searched || Math.min(maxBytes, maxRam, maxColumns) < Infinity)
    return (await import("./budget/learn.ts")).learnInBudget(context, rows, plan);
  return learnGreedy(context, rows, plan);
}
