// Measures what more columns add to the cross-validated score of a pruned greedy tree.

import { DATE_PARTS } from "../../calendar.ts";
import type { Column } from "../../data/dataset.ts";
import { METRICS } from "../../metrics/metric.ts";
import { Ranker } from "../columns/rank.ts";
import { allRows, type TrainingData } from "../columns/training-data.ts";
import type { Plan, Scoring } from "../plan.ts";
import { listCandidateAlphas } from "../prune/alphas.ts";
import { chooseAlpha } from "../prune/choose-alpha.ts";
import { scoreFoldPaths, toAlphaCandidates } from "../prune/score-path.ts";
import { listShrinkages } from "../prune/shrinkage.ts";
import type { Fold } from "../validation/folds.ts";
import { type Candidate, meanScore } from "../validation/model-selection.ts";
import { meanAndSpread } from "../validation/scoring.ts";

/** How large a gain must be: in standard errors over the folds, and as a share of the error that was left. */
export interface LeastGain {
  readonly standardErrors: number;
  readonly errorShare: number;
}

/** The values of each feature that `--keep` makes of a timestamp. */
export function dateParts(seconds: Float64Array): Float64Array[] {
  return Object.values(DATE_PARTS).map((part) => seconds.map(part));
}

export function withColumns(data: TrainingData, added: readonly Column[]): TrainingData {
  const ranker = new Ranker();
  return {
    ...data,
    columns: [...data.columns, ...added.map(({ kind, values }) => ({ kind, ...ranker.rank(values) }))],
  };
}

/** Each fold's score, at the size that training would choose. */
export function validateColumns(data: TrainingData, folds: readonly Fold[], plan: Plan): Candidate {
  const { params, tuning: scoring } = plan;
  const alphas = listCandidateAlphas(data, allRows(data.rows), params);
  const task = { data, params, depths: [params.maxDepth], alphas, shrinkages: listShrinkages(data, plan), scoring };
  const paths = folds.map((fold) => scoreFoldPaths({ ...task, fold })[0]);
  return chooseAlpha(toAlphaCandidates(paths, alphas), scoring);
}

export function isGain(before: Candidate, after: Candidate, { metric }: Scoring, least: LeastGain): boolean {
  // Setting outliers apart raises R² in each fold that has none, even on noise, but never past 0.
  if (metric === "r2" && !(meanScore(after) > 0)) return false;
  const { sign } = METRICS[metric];
  const { mean, spread, count } = meanAndSpread(
    after.scores.map((score, fold) => sign * (score - before.scores[fold])),
  );
  const error = (sign > 0 ? 1 : 0) - sign * meanScore(before);
  return count > 1 && mean > Math.max((least.standardErrors * spread) / Math.sqrt(count), least.errorShare * error);
}
