// Grid search: cross-validates every plan on the same folds, and picks the best.

import { learn } from "../learn.ts";
import { modelOf, type Plan, type TrainingContext } from "../plan.ts";
import { candidateAlphas, crossValidatePaths } from "../prune/learn.ts";
import { crossFolds, type Fold } from "../validation/folds.ts";
import { bestOf, meanAndSpread, scoreRows, simplestOf } from "../validation/scoring.ts";

/**
 * Plans with the same key can share one tree per fold. Under a limit on leaves, depth changes the top of a tree too.
 */
function sharedTreeKey(plan: Plan): string {
  const { params, tuning, prune } = plan;
  const maxDepth = params.maxLeaves < Infinity ? params.maxDepth : 0;
  return JSON.stringify([{ ...params, maxDepth }, tuning, prune]);
}

/** Whether a greedy tree with cost-complexity pruning can stand in for the plan's model. */
function growsGreedily({ ensemble, prune, maxBytes, maxColumns }: Plan): boolean {
  return !ensemble && prune !== "holdout" && maxBytes === Infinity && maxColumns === Infinity;
}

function scoreByLearning(context: TrainingContext, folds: readonly Fold[], plan: Plan): Promise<number[]> {
  return Promise.all(
    folds.map(async ({ train, validation }) => {
      const fitted = await learn(context, train, { ...plan, effort: 0 });
      return scoreRows(modelOf(context, fitted), context.data, validation, plan.tuning);
    }),
  );
}

/** Per plan, its score in each fold. */
async function scorePlans(
  context: TrainingContext,
  rows: Int32Array,
  folds: readonly Fold[],
  plans: readonly Plan[],
): Promise<number[][]> {
  const keys = plans.map(sharedTreeKey);
  const depthsByKey = new Map(keys.map((key): [string, number[]] => [key, []]));
  for (const [at, { params }] of plans.entries()) depthsByKey.get(keys[at])?.push(params.maxDepth);
  const pathsByKey = new Map<string, ReturnType<typeof crossValidatePaths>>();
  return Promise.all(
    plans.map(async (plan, at) => {
      if (!growsGreedily(plan)) return scoreByLearning(context, folds, plan);
      const depths = depthsByKey.get(keys[at]) ?? [];
      const paths =
        pathsByKey.get(keys[at]) ??
        crossValidatePaths(context, folds, plan, depths, candidateAlphas(context.data, rows, plan));
      pathsByKey.set(keys[at], paths);
      const scores = (await paths)[depths.indexOf(plan.params.maxDepth)].map((trials) =>
        trials.map(({ score }) => score),
      );
      return scores[simplestOf(scores, plan.tuning)];
    }),
  );
}

/** The index of the first of the best `plans`, and each plan's mean score. These are tuning scores, not test scores. */
export async function searchGrid(
  context: TrainingContext,
  rows: Int32Array,
  plans: readonly Plan[],
): Promise<{ best: number; scores: number[] }> {
  const [{ folds: count, seed, tuning }] = plans;
  const folds = crossFolds(context.data, rows, context.splitting, count, seed);
  const scores = await scorePlans(context, rows, folds, plans);
  return { best: bestOf(scores, tuning), scores: scores.map((each) => meanAndSpread(each).mean) };
}
