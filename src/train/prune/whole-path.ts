// `--path`: every step of the greedy tree's cost-complexity path, with its cross-validated score.

import type { PruningStep } from "../../model/model.ts";
import { growPacked } from "../cart/builder.ts";
import { allRows } from "../columns/training-data.ts";
import type { Plan, Scoring, TrainingContext } from "../plan.ts";
import { rowsForTrees } from "../rules.ts";
import { computeLeafImpurity } from "../tree/packed.ts";
import { createValidationFolds } from "../validation/folds.ts";
import { meanAndSpread } from "../validation/scoring.ts";
import { computePruningPath } from "./cost-complexity.ts";
import { crossValidatePaths } from "./score-path.ts";

/** Scoring a step visits every row. Past this many visits, the steps that are scored differ in size by `SPACING`. */
const MOST_VISITS = 2e7;
const SPACING = 1.02;

/** The places of the steps to score, from the smallest tree up. */
function stepsToScore(path: readonly PruningStep[], rows: number): number[] {
  const spacing = path.length * rows > MOST_VISITS ? SPACING : 1;
  const places: number[] = [];
  for (let at = path.length - 1, least = 0; at >= 0; at--) {
    if (at > 0 && path[at].leaves < least) continue;
    places.push(at);
    least = path[at].leaves * spacing;
  }
  return places;
}

/** As in CART, each fold's tree is pruned at the geometric mean of the range of alphas that a step holds for. */
export async function wholePath(context: TrainingContext, plan: Plan, scoring: Scoring): Promise<PruningStep[]> {
  const rows = rowsForTrees(context, allRows(context.data.rows));
  const tree = growPacked(context.data, rows, plan.params);
  let impurity = computeLeafImpurity(tree);
  const path = computePruningPath(tree).map(({ alpha, leaves }, step, steps): PruningStep => {
    if (step > 0) impurity += alpha * (steps[step - 1].leaves - leaves);
    return { alpha, leaves, impurity };
  });
  const folds = createValidationFolds(context, rows, plan);
  if (folds.length === 0) return path;
  const places = stepsToScore(path, rows.length);
  const alphas = places.map((at) => (path[at + 1] ? Math.sqrt(path[at].alpha * path[at + 1].alpha) : Number.MAX_VALUE));
  // As under `--prune ALPHA`, the leaves are not shrunk.
  const fixed: Plan = { ...plan, prune: 0, tuning: scoring };
  const [candidates] = await crossValidatePaths(context, folds, fixed, [plan.params.maxDepth], alphas);
  for (const [place, at] of places.entries()) {
    const { mean } = meanAndSpread(candidates[place].scores);
    if (Number.isFinite(mean)) path[at] = { ...path[at], score: mean };
  }
  return path;
}
