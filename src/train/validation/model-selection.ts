// Model selection: chooses among candidates (sizes, sets of columns, grid points) by their scores on the same folds.

import { METRICS } from "../../metrics/metric.ts";
import type { SizeScore } from "../../model/model.ts";
import type { Scoring } from "../plan.ts";
import { meanAndSpread } from "./scoring.ts";

export interface Candidate {
  /** One validation score per fold. A score is NaN where the fold's rows define none. */
  readonly scores: readonly number[];
}

/**
 * `best` takes the first candidate with the best mean score. `one-standard-error` takes the first that trails the best
 * by no more than the standard error of their difference over the folds.
 */
export type SelectionRule = "best" | "one-standard-error";

/** However significant, this share of what the best candidate gains over a baseline is not worth a larger model. */
const NEGLIGIBLE_GAIN = 0.002;

export function meanScore({ scores }: Candidate): number {
  return meanAndSpread(scores).mean;
}

export function isWithinStandardError(candidate: Candidate, best: Candidate): boolean {
  const { mean, spread, count } = meanAndSpread(candidate.scores.map((score, fold) => best.scores[fold] - score));
  return Math.abs(mean) <= spread / Math.sqrt(count);
}

/** List `candidates` simplest first. With a `baseline`, the one-standard-error rule also forgoes a negligible gain. */
export function chooseCandidate<Each extends Candidate>(
  candidates: readonly Each[],
  { metric }: Scoring,
  rule: SelectionRule,
  baseline?: Candidate,
): Each {
  const means = candidates.map((candidate) => METRICS[metric].sign * meanScore(candidate));
  const bestAt = means.reduce(
    (best, mean, at) => (mean > means[best] || (Number.isNaN(means[best]) && !Number.isNaN(mean)) ? at : best),
    0,
  );
  const best = candidates[bestAt];
  if (rule === "best") return best;
  const negligible = baseline ? NEGLIGIBLE_GAIN * Math.abs(meanScore(best) - meanScore(baseline)) : -Infinity;
  const isAsGood = (candidate: Candidate, at: number): boolean =>
    isWithinStandardError(candidate, best) || means[bestAt] - means[at] <= negligible;
  return candidates.slice(0, bestAt).find(isAsGood) ?? best;
}

/**
 * The validation curve that a model records, by ascending size. `leaves` and `alphas` are by candidate. Each number of
 * leaves has one point: the `chosen` candidate's, or else the first candidate's.
 */
export function listSizes(
  candidates: readonly Candidate[],
  chosen: Candidate,
  leaves: readonly number[],
  alphas?: readonly number[],
): SizeScore[] {
  const bySize = new Map<number, SizeScore>();
  candidates.forEach((candidate, at) => {
    const score = meanScore(candidate);
    if (Number.isNaN(score) || (candidate !== chosen && bySize.has(leaves[at]))) return;
    bySize.set(leaves[at], {
      leaves: leaves[at],
      score,
      ...(alphas && { alpha: alphas[at] }),
      chosen: candidate === chosen,
    });
  });
  return [...bySize.values()].sort((a, b) => a.leaves - b.leaves);
}
