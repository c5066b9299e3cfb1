// Feature selection for a limit on columns: rank by impurity importance, then swap columns while validation improves.

import { growPacked } from "../cart/builder.ts";
import { sharedInts } from "../columns/rank.ts";
import type { RankedColumn, TrainingData } from "../columns/training-data.ts";
import { estimateGrowWork, type Plan, type TrainingContext } from "../plan.ts";
import { candidateAlphas, MIN_ROWS_TO_VALIDATE } from "../prune/learn.ts";
import { scorePruningPath } from "../prune/score-path.ts";
import { sumGainsByFeature } from "../tree/packed.ts";
import { crossFolds, type Fold } from "../validation/folds.ts";
import { bestOf } from "../validation/scoring.ts";

/** A set of columns is scored on about this many rows, counted over the folds. */
const SCORED_ROWS = 6000;
/** This many of the least important chosen columns may each be replaced, by one of this many next most important. */
const MAX_REPLACED = 4;
const MAX_ALTERNATIVES = 16;

interface ColumnsTask {
  readonly data: TrainingData;
  readonly rows: Int32Array;
  readonly folds: readonly Fold[];
  readonly plan: Plan;
}

/** A job. Importance alone would pick two copies of one sensor, so swaps are then tried on validation rows. */
export function chooseColumns(task: ColumnsTask): number[] {
  const { data, rows, folds, plan } = task;
  const { params, tuning, maxColumns } = plan;
  const alphas = candidateAlphas(data, rows, { ...plan, prune: "cv" }).filter((_, at) => at % 3 === 0);
  const cache = new Map<string, number[]>();
  const scoreColumns = (chosen: readonly number[]): number[] => {
    const features = chosen.toSorted((a, b) => a - b);
    const cached = cache.get(features.join());
    if (cached) return cached;
    const trials = folds.map(({ train, validation }) =>
      scorePruningPath(growPacked(data, train, params, { features }), data, validation, alphas, tuning),
    );
    const scores = alphas.map((_, at) => trials.map((byAlpha) => byAlpha[at].score));
    const best = scores[bestOf(scores, tuning)];
    cache.set(features.join(), best);
    return best;
  };
  const largeTree = growPacked(data, rows, { ...params, maxDepth: Infinity, maxLeaves: Math.max(256, 4 * maxColumns) });
  const gains = sumGainsByFeature([largeTree], data.columns.length);
  const ranked = [...gains.keys()].sort((a, b) => gains[b] - gains[a]).slice(0, maxColumns + MAX_ALTERNATIVES);
  const replaceable = Math.min(MAX_REPLACED, maxColumns);
  let chosen = ranked.slice(0, maxColumns);
  for (let turn = 0; turn < 2 * replaceable; turn++) {
    const current = chosen;
    const swaps = ranked.flatMap((alternative) =>
      current.includes(alternative) ? [] : [current.with(maxColumns - 1 - (turn % replaceable), alternative)],
    );
    const sets = [current, ...swaps];
    chosen = sets[bestOf(sets.map(scoreColumns), tuning)];
  }
  return chosen.sort((a, b) => a - b);
}

/** The `plan.maxColumns` columns from which a tree predicts best, as ascending indices. */
export async function selectColumns(context: TrainingContext, rows: Int32Array, plan: Plan): Promise<number[]> {
  const { data, splitting, pool } = context;
  if (data.columns.length <= plan.maxColumns) return [...data.columns.keys()];
  const stride = Math.ceil(rows.length / SCORED_ROWS);
  const subsample = ({ train, validation }: Fold): Fold => ({
    train: train.filter((_, at) => at % stride === 0),
    validation,
  });
  const crossed = rows.length < MIN_ROWS_TO_VALIDATE ? [] : crossFolds(data, rows, splitting, plan.folds, plan.seed);
  const folds =
    crossed.length > 0
      ? crossed.slice(0, Math.ceil(SCORED_ROWS / rows.length)).map(subsample)
      : [{ train: rows, validation: rows }];
  const work =
    estimateGrowWork(data, rows, plan.params) + MAX_REPLACED * MAX_ALTERNATIVES * SCORED_ROWS * plan.maxColumns;
  return pool.run("chooseColumns", { data, rows, folds, plan }, work);
}

/** The context with every column but `features` made constant, so that no learner reads the other columns. */
export function restrictColumns(context: TrainingContext, features: readonly number[]): TrainingContext {
  const { data } = context;
  const kept = new Set(features);
  const constant: RankedColumn = {
    kind: "number",
    ranks: sharedInts(data.rows),
    distinctValues: new Float64Array(1),
    missingCount: 0,
  };
  const columns = data.columns.map((column, feature) => (kept.has(feature) ? column : constant));
  return { ...context, data: { ...data, columns } };
}
