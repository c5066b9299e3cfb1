// Boosting under a byte budget that binds. Validation chooses the size, the penalty on leaves, and whether a tree
// serves one label or all.

import { METRICS } from "../../../metrics/metric.ts";
import type { BatchPredictions } from "../../../model/batch.ts";
import { leafCount } from "../../../model/tree.ts";
import { fitsBytes, nothingFits } from "../../budget/bytes.ts";
import { chooseBudgetedSize, combineFolds, type ScoredSize, sizingNotices } from "../../ensemble/choose-size.ts";
import {
  estimateGrowWork,
  type Fitted,
  type FittedTrees,
  modelOf,
  type Plan,
  type Scoring,
  type TrainingContext,
} from "../../plan.ts";
import { createFewFolds, type Fold } from "../../validation/folds.ts";
import { scoreRows } from "../../validation/scoring.ts";
import type { BoostTask } from "../booster.ts";
import type { PathTask } from "./path.ts";
import { growSampleTrees, measurePrices } from "./prices.ts";

/** With room for more leaves than this, plain boosting does as well, and is faster. */
const MAX_LEAVES = 4000;
/** Trees that serve every label are tried if their splits cost at most this many times those of a tree for one label. */
const MAX_SHARED_PRICE = 2;
/** What validation tries adding to `--l2`. Refitting undoes the learning rate's shrinkage, so a penalty must replace it. */
const PENALTIES = { classes: [1, 10, 60], value: [20, 100, 400] };
/** While the last size still takes this share off the error, the model does not overfit, and needs no more penalty. */
const UNDERFIT_DECREASE = 0.08;
const SIZE_RATIO = 1.45;
/** Prices are estimates, so the last model is grown this much past them, and then pruned in small steps until it fits. */
const PRICE_MARGIN = 1.2;
const MIN_LEAVES_KEPT = 0.8;
const FINE_STEPS = 24;
const FINE_RATIO = 0.975;

/** A path takes about as long as this many full trees for each of its sizes. */
const SIZE_WORK = 8;

function estimateWork({ data, train, params, sizes }: PathTask): number {
  return estimateGrowWork(data, train, params) * SIZE_WORK * sizes.length;
}

/** Ascending from 0 to `room`. */
function listSizes(room: number, least: number): number[] {
  const sizes = [room];
  while (sizes[0] / SIZE_RATIO > least) sizes.unshift(sizes[0] / SIZE_RATIO);
  return [0, ...sizes];
}

/** Descending from `size` to 0. */
function listLimits(size: number, least: number): number[] {
  const limits: number[] = [];
  for (let limit = size; limit > least; limit *= limits.length < FINE_STEPS ? FINE_RATIO : 0.8) limits.push(limit);
  return [...limits, 0];
}

interface PathCandidate extends ScoredSize {
  readonly task: PathTask;
  /** An index into the task's sizes. */
  readonly stage: number;
  /** By fold. */
  readonly predictions: readonly BatchPredictions[];
}

async function validatePath(
  { pool, schema }: TrainingContext,
  task: PathTask,
  scoring: Scoring,
  folds: readonly Fold[],
): Promise<PathCandidate[]> {
  const byFold = await Promise.all(
    folds.map((fold) => pool.run("validateSizes", { ...task, ...fold, schema, scoring }, estimateWork(task))),
  );
  // Most folds must have reached a size. The others stopped early, so their last result stands for later sizes.
  const reached = byFold.map(({ length }) => length).sort((a, b) => a - b)[byFold.length >> 1];
  return task.sizes.slice(0, reached).map((_, stage) => {
    const results = byFold.map((each) => each[Math.min(stage, each.length - 1)]);
    const predictions = results.map((result) => result.predictions);
    return {
      task,
      stage,
      predictions,
      leaves: Math.max(...results.map(({ leaves }) => leaves)),
      ...combineFolds(results),
    };
  });
}

/** A path for each penalty, ascending, until a greater one is not needed or has not helped. */
async function validatePenalties(
  context: TrainingContext,
  task: PathTask,
  scoring: Scoring,
  folds: readonly Fold[],
): Promise<PathCandidate[][]> {
  const paths: PathCandidate[][] = [];
  let least = Infinity;
  for (const penalty of PENALTIES[task.data.classes > 0 ? "classes" : "value"]) {
    const path = await validatePath(context, { ...task, l2: task.l2 + penalty }, scoring, folds);
    const errors = path.map(({ error }) => error);
    paths.push(path);
    const [before, last] = errors.slice(-2);
    if (Math.min(...errors) >= least || last < (1 - UNDERFIT_DECREASE) * before) break;
    least = Math.min(...errors);
  }
  return paths;
}

/** The candidate fitted to all the rows, and pruned until it fits, or has no split. */
async function fitCandidate(
  context: TrainingContext,
  { task, stage }: PathCandidate,
  maxBytes: number,
): Promise<FittedTrees> {
  const { leaf, test } = task.prices;
  const size = stage + 1 < task.sizes.length ? task.sizes[stage] : PRICE_MARGIN * task.sizes[stage] + 8 * (leaf + test);
  const sizes = [...task.sizes.slice(0, stage + 1), size];
  const models = await context.pool.run(
    "fitSizes",
    { ...task, sizes, limits: listLimits(size, leaf) },
    estimateWork(task),
  );
  return models.find((each) => fitsBytes(context, each, maxBytes)) ?? models[models.length - 1];
}

/** The size that validation chose: its predictions for each of `createFewFolds`, and the way to fit it to all rows. */
export interface ValidatedBoosting {
  readonly predictions: readonly BatchPredictions[];
  fit(): Promise<Fitted>;
}

/** Undefined if the budget is loose enough for plain boosting. `rounds` is the most trees for one label. */
export async function validateWithinBytes(
  context: TrainingContext,
  boosting: BoostTask,
  plan: Plan,
  rounds: number,
): Promise<ValidatedBoosting | undefined> {
  const { data } = context;
  const { maxBytes, tuning } = plan;
  const rows = boosting.train;
  const sample = await growSampleTrees(context, boosting);
  const layouts = (data.classes > 2 ? [false, true] : [false]).map((shared) => {
    const prices = measurePrices(context, sample, shared);
    const split = prices.leaf + prices.test;
    return { shared, prices, split, sizes: listSizes(Math.max(maxBytes - prices.fixed, 2 * split), 8 * split) };
  });
  if (maxBytes - layouts[0].prices.fixed > MAX_LEAVES * layouts[0].prices.leaf) return undefined;
  const folds = createFewFolds(context, rows, plan);
  const scoredFolds = folds.length > 0 ? folds : [{ train: rows, validation: rows }];
  const byLayout = await Promise.all(
    layouts
      .filter(({ split }) => split <= MAX_SHARED_PRICE * layouts[0].split)
      .map((layout) => validatePenalties(context, { ...boosting, ...layout, rounds }, tuning, scoredFolds)),
  );
  const first = chooseBudgetedSize(byLayout.flat(2), tuning);
  const fit = async (): Promise<Fitted> => {
    let { record } = first;
    let fitted = await fitCandidate(context, first.chosen, maxBytes);
    const others = byLayout.flat(2).filter(({ task }) => task.shared !== first.chosen.task.shared);
    // Where the prices were far too low, the size that won was never on offer, and the other layout may be better.
    if (others.length > 0 && leafCount(fitted) < MIN_LEAVES_KEPT * first.chosen.leaves) {
      const second = chooseBudgetedSize(others, tuning);
      const other = await fitCandidate(context, second.chosen, maxBytes);
      const [before, after] = [fitted, other].map((each) => scoreRows(modelOf(context, each), data, rows, tuning));
      if (METRICS[tuning.metric].sign * (after - before) > 0) [fitted, record] = [other, second.record];
    }
    if (!fitsBytes(context, fitted, maxBytes)) throw nothingFits(context, fitted, maxBytes);
    const sizes = folds.length > 0 ? record(leafCount(fitted)) : undefined;
    return { ...fitted, sizes, notices: sizingNotices(plan, folds) };
  };
  return { predictions: first.chosen.predictions, fit };
}
