import { chooseDecision } from "./decision.ts";
import { searchGrid } from "./grid.ts";
import { learn } from "./learn.ts";
import type { Decision } from "./leaves.ts";
import type { Fitted, Plan, Session } from "./plan.ts";

export interface Tuned extends Fitted {
  /** With several plans: the place of the one that was chosen, and each one's tuning score. */
  readonly grid?: { readonly best: number; readonly scores: readonly number[] };
  /** The threshold that validation chose. */
  readonly decision?: Decision;
}

/** Every choice that training makes, made from `rows` alone: among the plans, then of a threshold, then of the model. */
export async function tune(session: Session, rows: Int32Array, plans: readonly Plan[]): Promise<Tuned> {
  const grid = plans.length > 1 ? await searchGrid(session, rows, plans) : undefined;
  const plan = plans[grid?.best ?? 0];
  const decision = plan.goal && (await chooseDecision(session, rows, plan, plan.goal));
  const fitted = await learn(session, rows, decision ? { ...plan, growth: { ...plan.growth, decision } } : plan);
  return { ...fitted, grid, decision };
}
