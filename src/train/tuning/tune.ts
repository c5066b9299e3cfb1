// Hyperparameter tuning, then the final fit: every choice that training makes from a set of rows.

import { learn } from "../learn.ts";
import type { Fitted, Plan, TrainingContext } from "../plan.ts";
import { rowsForTrees } from "../rules.ts";
import type { DecisionThreshold } from "../tree/leaves.ts";
import { searchGrid } from "./grid.ts";
import { chooseDecision } from "./threshold.ts";

export interface Tuned extends Fitted {
  /** With several plans: the index of the chosen plan, and each plan's tuning score. */
  readonly grid?: { readonly best: number; readonly scores: readonly number[] };
  /** The threshold that validation chose. */
  readonly decision?: DecisionThreshold;
}

/** Chooses among the `plans`, then chooses a decision threshold, then fits the model, all from `rows` alone. */
export async function tune(context: TrainingContext, rows: Int32Array, plans: readonly Plan[]): Promise<Tuned> {
  const left = rowsForTrees(context, rows);
  const grid = plans.length > 1 ? await searchGrid(context, left, plans) : undefined;
  const plan = plans[grid?.best ?? 0];
  const decision = plan.goal && (await chooseDecision(context, rows, plan, plan.goal));
  const fitted = await learn(context, left, decision ? { ...plan, params: { ...plan.params, decision } } : plan);
  return { ...fitted, grid, decision };
}
