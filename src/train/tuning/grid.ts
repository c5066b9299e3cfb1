// Grid search: cross-validates every plan on the same folds, and picks the best.

import { learn } from "../learn.ts";
import { modelOf, type Plan, type TrainingContext } from "../plan.ts";
import { fixedAlpha, listCandidateAlphas } from "../prune/alphas.ts";
import { chooseAlpha } from "../prune/choose-alpha.ts";
import { crossValidatePaths } from "../prune/score-path.ts";
import { crossFolds, type Fold } from "../validation/folds.ts";
import { type Candidate, chooseCandidate, meanScore } from "../validation/model-selection.ts";
import { scoreRows } from "../validation/scoring.ts";

/**
 * Plans with the same key can share one tree per fold. Under a limit on leaves, depth changes the top of a tree too.
 */
function sharedTreeKey(plan: Plan): string {
  const { params, tuning, prune } = plan;
  const maxDepth = params.maxLeaves < Infinity ? params.maxDepth : 0;
  return JSON.stringify([{ ...params, maxDepth }, tuning, prune]);
}

/** Whether a greedy tree with cost-complexity pruning can stand in for the plan's model. */
function growsGreedily({ ensemble, prune, maxBytes, maxRam, maxColumns }: Plan): boolean {
  return !ensemble && prune !== "holdout" && Math.min(maxBytes, maxRam, maxColumns) === Infinity;
}

async function scoreByLearning(context: TrainingContext, folds: readonly Fold[], plan: Plan): Promise<Candidate> {
  const scores = folds.map(async ({ train, validation }) => {
    const fitted = await learn(context, train, { ...plan, effort: 0 });
    return scoreRows(modelOf(context, fitted), context.data, validation, plan.tuning);
  });
  return { scores: await Promise.all(scores) };
}

/** A candidate per plan. */
async function scorePlans(
  context: TrainingContext,
  rows: Int32Array,
  folds: readonly Fold[],
  plans: readonly Plan[],
): Promise<Candidate[]> {
  const keys = plans.map(sharedTreeKey);
  const depthsByKey = new Map(keys.map((key): [string, number[]] => [key, []]));
  for (const [at, { params }] of plans.entries()) depthsByKey.get(keys[at])?.push(params.maxDepth);
  const pathsByKey = new Map<string, ReturnType<typeof crossValidatePaths>>();
  return Promise.all(
    plans.map(async (plan, at) => {
      if (!growsGreedily(plan)) return scoreByLearning(context, folds, plan);
      const depths = depthsByKey.get(keys[at]) ?? [];
      const { params, prune, tuning } = plan;
      const listAlphas = (): number[] =>
        prune === "cv" ? listCandidateAlphas(context.data, rows, params) : [fixedAlpha(prune)];
      const paths = pathsByKey.get(keys[at]) ?? crossValidatePaths(context, folds, plan, depths, listAlphas());
      pathsByKey.set(keys[at], paths);
      return chooseAlpha((await paths)[depths.indexOf(params.maxDepth)], tuning);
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
  const candidates = await scorePlans(context, rows, folds, plans);
  return { best: candidates.indexOf(chooseCandidate(candidates, tuning, "best")), scores: candidates.map(meanScore) };
}
