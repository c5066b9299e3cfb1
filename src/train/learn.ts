import type { Fitted, Plan, TrainingContext } from "./plan.ts";
import { learnGreedy } from "./prune/learn.ts";

/** Learns from `rows` in the way that `plan` asks. Ways other than the usual are loaded only when they are used. */
export async function learn(session: TrainingContext, rows: Int32Array, plan: Plan): Promise<Fitted> {
  if (plan.ensemble) return (await import("./ensemble/learn.ts")).learnEnsemble(session, rows, plan);
  const { from } = plan;
  if (from) return (await import("./retrain/retrain.ts")).retrain(session, rows, { ...plan, from }, learn);
  const { params: growth, effort, maxBytes, maxColumns } = plan;
  const searched = effort > 0 && Math.min(growth.maxDepth, growth.maxLeaves) < Infinity;
  if (searched || Math.min(maxBytes, maxColumns) < Infinity)
    return (await import("./budget/learn.ts")).learnInBudget(session, rows, plan);
  return learnGreedy(session, rows, plan);
}
