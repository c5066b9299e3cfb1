import { learn } from "../learn.ts";
import type { Fitted, Plan, TrainingContext } from "../plan.ts";
import type { DecisionThreshold } from "../tree/leaves.ts";
import { searchGrid } from "./grid.ts";
import { chooseDecision } from "./threshold.ts";

export interface Tuned extends Fitted {
  /** With several plans: the place of the one that was chosen, and each one's tuning score. */
  readonly grid?: { readonly best: number; readonly scores: readonly number[] };
  /** The threshold that validation chose. */
  readonly decision?: DecisionThreshold;
}

/** Every choice that training makes, made from `rows` alone: among the plans, then of a threshold, then of the model. */
export async function tune(session: TrainingContext, rows: Int32Array, plans: readonly Plan[]): Promise<Tuned> {
  const grid = plans.length > 1 ? await searchGrid(session, rows, plans) : undefined;
  const plan = plans[grid?.best ?? 0];
  const decision = plan.goal && (await chooseDecision(session, rows, plan, plan.goal));
  const fitted = await learn(session, rows, decision ? { ...plan, params: { ...plan.params, decision } } : plan);
  return { ...fitted, grid, decision };
}
