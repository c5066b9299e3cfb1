import { learnGreedy } from "./greedy.ts";
import type { Fitted, Plan, Session } from "./plan.ts";

/** Learns from `rows` in the way that `plan` asks. Ways other than the usual are loaded only when they are used. */
export async function learn(session: Session, rows: Int32Array, plan: Plan): Promise<Fitted> {
  if (plan.ensemble) return (await import("./ensemble/learn-ensemble.ts")).learnEnsemble(session, rows, plan);
  const { from } = plan;
  if (from) return (await import("./retrain/retrain.ts")).retrain(session, rows, { ...plan, from }, learn);
  const { growth, effort, maxBytes, maxColumns } = plan;
  const searched = effort > 0 && Math.min(growth.maxDepth, growth.maxLeaves) < Infinity;
  if (searched || Math.min(maxBytes, maxColumns) < Infinity)
    return (await import("./search/budget.ts")).learnInBudget(session, rows, plan);
  return learnGreedy(session, rows, plan);
}
