// The alphas of cost-complexity pruning that validation chooses among.

import { computeRootStats, createRefitData } from "../cart/refit.ts";
import { decimalExponent, roundTo } from "../columns/rounding.ts";
import type { TrainingData } from "../columns/training-data.ts";
import type { Plan } from "../plan.ts";
import type { TreeParams } from "../tree/params.ts";

/** An alpha that prunes nothing, not even splits that gain nothing. */
export const UNPRUNED = -1;

/** Past this many rows, alpha stays above this share of the root's impurity. Finer splits would fill memory. */
const LARGE_TABLE_ROWS = 250_000;
const LARGE_TABLE_MIN_ALPHA = 1e-5;

/** The alpha of a plan that does not choose one by validation. */
export function fixedAlpha(prune: Plan["prune"]): number {
  return typeof prune === "number" && prune > 0 ? prune : UNPRUNED;
}

/** A descending geometric series from the root's impurity. All folds use these alphas, so no fold waits for another. */
export function listCandidateAlphas(data: TrainingData, rows: Int32Array, params: TreeParams): number[] {
  const { impurity } = computeRootStats(createRefitData(data, rows, params));
  const large = rows.length > LARGE_TABLE_ROWS && impurity > 0;
  const minAlpha = impurity * (large ? LARGE_TABLE_MIN_ALPHA : 0.001 / rows.length);
  const alphas: number[] = [];
  for (let alpha = 2 * impurity; alpha > minAlpha; alpha *= 0.8)
    alphas.push(roundTo(alpha, decimalExponent(alpha) - 2));
  return large ? alphas : [...alphas, 0];
}
