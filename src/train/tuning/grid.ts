import { learn } from "../learn.ts";
import { modelOf, type Plan, type TrainingContext } from "../plan.ts";
import { candidateAlphas, validateGrowth } from "../prune/learn.ts";
import { crossFolds, type Fold } from "../validation/folds.ts";
import { bestOf, meanAndSpread, scoreRows, simplestOf } from "../validation/scoring.ts";

/** Plans with the same key can share one tree per fold. A limit on leaves makes depth change more than the bottom. */
function familyKey(plan: Plan): string {
  const { params: growth, tuning, prune } = plan;
  const maxDepth = growth.maxLeaves < Infinity ? growth.maxDepth : 0;
  return JSON.stringify([{ ...growth, maxDepth }, tuning, prune]);
}

/** Whether a greedy tree and cost-complexity pruning stand for what the plan would learn. */
function growsGreedily({ ensemble, prune, maxBytes, maxColumns }: Plan): boolean {
  return !ensemble && prune !== "holdout" && maxBytes === Infinity && maxColumns === Infinity;
}

function scoreByLearning(session: TrainingContext, folds: readonly Fold[], plan: Plan): Promise<number[]> {
  return Promise.all(
    folds.map(async ({ train: fit, validation: check }) => {
      const fitted = await learn(session, fit, { ...plan, effort: 0 });
      return scoreRows(modelOf(session, fitted), session.data, check, plan.tuning);
    }),
  );
}

/** Per plan, its score in each fold. */
async function scorePlans(
  session: TrainingContext,
  rows: Int32Array,
  folds: readonly Fold[],
  plans: readonly Plan[],
): Promise<number[][]> {
  const keys = plans.map(familyKey);
  const depthsByKey = new Map(keys.map((key): [string, number[]] => [key, []]));
  for (const [at, { params: growth }] of plans.entries()) depthsByKey.get(keys[at])?.push(growth.maxDepth);
  const families = new Map<string, ReturnType<typeof validateGrowth>>();
  return Promise.all(
    plans.map(async (plan, at) => {
      if (!growsGreedily(plan)) return scoreByLearning(session, folds, plan);
      const depths = depthsByKey.get(keys[at]) ?? [];
      const family =
        families.get(keys[at]) ??
        validateGrowth(session, folds, plan, depths, candidateAlphas(session.data, rows, plan));
      families.set(keys[at], family);
      const scores = (await family)[depths.indexOf(plan.params.maxDepth)].map((trials) =>
        trials.map(({ score }) => score),
      );
      return scores[simplestOf(scores, plan.tuning)];
    }),
  );
}

/** The place of the first of the best `plans`, and each one's mean score. These are tuning scores. */
export async function searchGrid(
  session: TrainingContext,
  rows: Int32Array,
  plans: readonly Plan[],
): Promise<{ best: number; scores: number[] }> {
  const [{ folds: count, seed, tuning }] = plans;
  const folds = crossFolds(session.data, rows, session.splitting, count, seed);
  const scores = await scorePlans(session, rows, folds, plans);
  return { best: bestOf(scores, tuning), scores: scores.map((each) => meanAndSpread(each).mean) };
}
