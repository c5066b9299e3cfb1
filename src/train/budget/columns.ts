// Feature selection for a limit on columns: sort by impurity importance, then swap columns while validation improves.

import { featuresNeeded } from "../../model/features.ts";
import type { Tree } from "../../model/model.ts";
import { sampleInputsFor } from "../../model/stream/read.ts";
import { growPacked } from "../cart/builder.ts";
import { sharedInts } from "../columns/rank.ts";
import type { RankedColumn, TrainingData } from "../columns/training-data.ts";
import { estimateGrowWork, type Plan, type TrainingContext } from "../plan.ts";
import { listCandidateAlphas } from "../prune/alphas.ts";
import { type AlphaResult, scorePruningPath, toAlphaCandidates, validateTree } from "../prune/score-path.ts";
import { sumGainsByFeature } from "../tree/packed.ts";
import type { Fold } from "../validation/folds.ts";
import { createValidationFolds } from "../validation/folds.ts";
import { type Candidate, chooseCandidate } from "../validation/model-selection.ts";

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
  /** Per feature, the inputs that it needs. */
  readonly sources: readonly (readonly number[])[];
}

/** The features that need no input but `inputs`, ascending. */
function featuresOver(inputs: readonly number[], sources: ColumnsTask["sources"]): number[] {
  const chosen = new Set(inputs);
  return [...sources.keys()].filter((feature) => sources[feature].every((input) => chosen.has(input)));
}

/** A job. Importance alone would pick two copies of one sensor, so swaps are then tried on validation rows. */
export function searchColumns(task: ColumnsTask): number[] {
  const { data, rows, folds, plan, sources } = task;
  const { params, tuning, maxColumns } = plan;
  const alphas = listCandidateAlphas(data, rows, params).filter((_, at) => at % 3 === 0);
  const cache = new Map<string, Candidate>();
  const scoreColumns = (columns: number[]): Candidate & { columns: number[] } => {
    const features = featuresOver(columns, sources);
    const scoreFold = (fold: Fold): AlphaResult[] => {
      const tree = growPacked(data, fold.train, params, { features });
      return scorePruningPath(validateTree(tree, data, fold, params), data, alphas, tuning);
    };
    const best =
      cache.get(features.join()) ?? chooseCandidate(toAlphaCandidates(folds.map(scoreFold), alphas), tuning, "best");
    cache.set(features.join(), best);
    return { columns, scores: best.scores };
  };
  const largeTree = growPacked(data, rows, { ...params, maxDepth: Infinity, maxLeaves: Math.max(256, 4 * maxColumns) });
  const gains: number[] = [];
  sumGainsByFeature([largeTree], data.columns.length).forEach((gain, feature) => {
    for (const input of sources[feature]) gains[input] = (gains[input] ?? 0) + gain;
  });
  const byImportance = [...new Set(sources.flat())]
    .sort((a, b) => gains[b] - gains[a] || a - b)
    .slice(0, maxColumns + MAX_ALTERNATIVES);
  const replaceable = Math.min(MAX_REPLACED, maxColumns);
  let chosen = byImportance.slice(0, maxColumns);
  for (let turn = 0; turn < 2 * replaceable; turn++) {
    const current = chosen;
    const swaps = byImportance.flatMap((alternative) =>
      current.includes(alternative) ? [] : [current.with(maxColumns - 1 - (turn % replaceable), alternative)],
    );
    chosen = chooseCandidate([current, ...swaps].map(scoreColumns), tuning, "best").columns;
  }
  return featuresOver(chosen, sources);
}

/** The features of the `plan.maxColumns` inputs from which a tree predicts best, as ascending indices. */
async function selectInputs(context: TrainingContext, rows: Int32Array, plan: Plan): Promise<number[]> {
  const { data, pool, schema } = context;
  const { length: inputs } = (schema.stream ?? schema).inputs;
  if (inputs <= plan.maxColumns) return [...data.columns.keys()];
  // The inputs that the rules read are counted already, and cost the trees nothing more.
  const taken = context.ruled?.inputs ?? [];
  const sources = schema.features.map((_, feature) => {
    if (schema.stream) return sampleInputsFor(schema.stream, [feature]);
    const needed = feature < inputs ? [feature] : featuresNeeded(schema, [feature]);
    return needed.filter((each) => each < inputs && !taken.includes(each));
  });
  const stride = Math.ceil(rows.length / SCORED_ROWS);
  const subsample = ({ train, validation }: Fold): Fold => ({
    train: train.filter((_, at) => at % stride === 0),
    validation,
  });
  const crossed = createValidationFolds(context, rows, plan);
  const folds =
    crossed.length > 0
      ? crossed.slice(0, Math.ceil(SCORED_ROWS / rows.length)).map(subsample)
      : [{ train: rows, validation: rows }];
  const work =
    estimateGrowWork(data, rows, plan.params) + MAX_REPLACED * MAX_ALTERNATIVES * SCORED_ROWS * plan.maxColumns;
  return pool.run(
    "searchColumns",
    { data, rows, folds, plan: { ...plan, maxColumns: plan.maxColumns - taken.length }, sources },
    work,
  );
}

/** The features that a learner may test, as ascending indices. A stream's statistics also cost flash and RAM. */
export async function selectColumns(
  context: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  roomFor?: Tree,
): Promise<number[]> {
  const features = await selectInputs(context, rows, plan);
  const { stream } = context.schema;
  if (!stream || Math.min(plan.maxBytes, plan.maxRam) === Infinity) return features;
  return (await import("./statistics.ts")).selectStatistics(context, stream, rows, plan, features, roomFor);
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
