// Chooses an ensemble's size by validation: how large its trees are, and how many trees it has.

import { METRICS } from "../../metrics/metric.ts";
import type { SizeScore } from "../../model/model.ts";
import { chooseWithinBytes, type EnsembleSize } from "../budget/bytes.ts";
import type { Fitted, Plan, Scoring, TrainingContext } from "../plan.ts";
import type { Fold } from "../validation/folds.ts";
import { type Candidate, chooseCandidate, listSizes, meanScore } from "../validation/model-selection.ts";
import type { EnsembleResult } from "./scorer.ts";

export interface ScoredSize extends Candidate {
  readonly leaves: number;
  /** Summed over the folds. */
  readonly error: number;
}

export interface EnsembleCandidate extends ScoredSize, EnsembleSize {}

/** A score on few rows is noisy and jumps, so a size must also keep this share of the best decrease in error. */
const MIN_ERROR_DECREASE = 0.99;

export function combineFolds(results: readonly EnsembleResult[]): Pick<EnsembleCandidate, "scores" | "error"> {
  return { scores: results.map(({ score }) => score), error: results.reduce((sum, { error }) => sum + error, 0) };
}

/** Integers from 1 that each grow by about `ratio`, and end with `max`. */
export function listGeometricCounts(max: number, ratio: number): number[] {
  const counts: number[] = [];
  for (let count = 1; count < max; count = Math.max(count + 1, Math.round(count * ratio))) counts.push(count);
  return [...counts, max];
}

export function choosesSize({ prune, maxBytes }: Plan): boolean {
  return prune !== "none" || maxBytes < Infinity;
}

/** With `--prune none`, `--trees` is exact, and a budget may only make the trees smaller. */
export function fixesTreeCount({ prune, ensemble }: Plan): boolean {
  return prune === "none" && ensemble?.trees !== undefined;
}

export function sizingNotices({ prune }: Plan, folds: readonly Fold[]): string[] {
  return prune === "none" || folds.length > 0
    ? []
    : ["There is too little data to validate on, so the ensemble is not pruned."];
}

/** The candidates whose error is near the least, smallest first. */
function keepLowErrors<Each extends ScoredSize>(candidates: readonly Each[], baseline: Each): Each[] {
  const least = Math.min(...candidates.map(({ error }) => error));
  const allowed = least + (1 - MIN_ERROR_DECREASE) * Math.max(baseline.error - least, 0);
  return candidates.filter(({ error }) => error <= allowed).sort((a, b) => a.leaves - b.leaves);
}

/** The Pareto front: every size that scored better than all smaller sizes, and the chosen size. */
function listParetoSizes(candidates: readonly ScoredSize[], chosen: Candidate, { metric }: Scoring): SizeScore[] {
  const { sign } = METRICS[metric];
  const sorted = candidates.toSorted((a, b) => a.leaves - b.leaves || sign * (meanScore(b) - meanScore(a)));
  const leaves = sorted.map((candidate) => candidate.leaves);
  let best = -Infinity;
  return listSizes(sorted, chosen, leaves).filter((point) => {
    const better = sign * point.score > best;
    if (better) best = sign * point.score;
    return better || point.chosen;
  });
}

/**
 * `byTreeSize` goes from the smallest trees to the largest, and lists each tree size by ascending count. The very first
 * candidate has no split. Unless `validated`, the scores are from the training rows, and serve only to meet a budget.
 */
export function chooseEnsembleSize<Each extends EnsembleCandidate>(
  context: TrainingContext,
  { prune, maxBytes, tuning }: Plan,
  byTreeSize: readonly (readonly Each[])[],
  validated: boolean,
): { chosen: Each; sizes: Fitted["sizes"] } {
  const all = byTreeSize.flat();
  const [baseline] = all;
  const rule = prune !== "none" && validated ? "one-standard-error" : "best";
  const choose = (candidates: readonly Each[]): Each =>
    chooseCandidate(keepLowErrors(candidates, baseline), tuning, rule, baseline);
  const preferred = prune === "none" ? all[all.length - 1] : choose(all);
  const chosen = chooseWithinBytes(context, maxBytes, byTreeSize, preferred, choose);
  const sizes = validated ? { metric: tuning.metric, points: listParetoSizes(all, chosen, tuning) } : undefined;
  return { chosen, sizes };
}

/**
 * The best of `candidates` that are all within a budget, of which the first has no split. `record` gives the validation
 * curve, once the chosen size has been fitted to all rows and its leaves are known.
 */
export function chooseBudgetedSize<Each extends ScoredSize>(
  candidates: readonly Each[],
  tuning: Scoring,
): { chosen: Each; record: (leaves: number) => Fitted["sizes"] } {
  const chosen = chooseCandidate(keepLowErrors(candidates, candidates[0]), tuning, "best");
  const record = (leaves: number): Fitted["sizes"] => {
    const kept = { ...chosen, leaves };
    const all = candidates.map((each) => (each === chosen ? kept : each));
    return { metric: tuning.metric, points: listParetoSizes(all, kept, tuning) };
  };
  return { chosen, record };
}
