// Choosing an ensemble's size: how large its trees are, and how many it has.

import { EspalierError } from "../../error.ts";
import { METRICS } from "../../metrics/metric.ts";
import { gather } from "../../metrics/outcomes.ts";
import type { BatchPredictions } from "../../model/batch.ts";
import type { SizeScore } from "../../model/model.ts";
import { counted } from "../../text.ts";
import type { PreprocessedData } from "../columns/sample.ts";
import type { TrainingData } from "../columns/training-data.ts";
import { type Fitted, modelOf, type Plan, type Scoring, type TrainingContext } from "../plan.ts";
import { MIN_ROWS_TO_VALIDATE } from "../prune/learn.ts";
import { crossFolds, type Fold } from "./folds.ts";
import { bestOf, gatherTruths, meanAndSpread, scorePredictions, simplestOf } from "./scoring.ts";

/** How an ensemble did on one fold. */
export interface Trial {
  readonly score: number;
  /** The squared error of its values or probabilities, summed by weight. */
  readonly error: number;
}

export interface Candidate {
  /** Trees, or rounds. */
  readonly count: number;
  readonly leaves: number;
  /** One per fold. */
  readonly trials: readonly Trial[];
  build(): Pick<Fitted, "trees" | "ensemble">;
}

/** A score on few rows is noisy and moves in jumps, so a size must also keep this share of the best fall in error. */
const FALL_KEPT = 0.99;

/** However sure validation is of it, this share of what the best size gains over the smallest is not worth growing for. */
const NEGLIGIBLE = 0.002;

/** Whole numbers from 1 that each grow by about `ratio`, and end with `most`. */
export function geometricCounts(most: number, ratio: number): number[] {
  const counts: number[] = [];
  for (let count = 1; count < most; count = Math.max(count + 1, Math.round(count * ratio))) counts.push(count);
  return [...counts, most];
}

export function choosesSize({ prune, maxBytes }: Plan): boolean {
  return prune !== "none" || maxBytes < Infinity;
}

/** With `--prune none`, `--trees` is exact, and a budget may only make the trees smaller. */
export function fixesTreeCount({ prune, ensemble }: Plan): boolean {
  return prune === "none" && ensemble?.trees !== undefined;
}

/** None, when there are too few rows or groups for their verdict to mean anything. */
export function validationFolds({ data, splitting }: TrainingContext, rows: Int32Array, { folds, seed }: Plan): Fold[] {
  return rows.length < MIN_ROWS_TO_VALIDATE ? [] : crossFolds(data, rows, splitting, folds, seed);
}

export function sizingNotices({ prune }: Plan, folds: readonly Fold[]): string[] {
  return prune === "none" || folds.length > 0
    ? []
    : ["There is too little to validate on, so the ensemble is not pruned."];
}

/** Answers, and the squared error of each row's value or probabilities. */
export interface ValidationPredictions extends BatchPredictions {
  readonly errors: Float64Array;
}

/** The squared error of the probabilities that are `shares` of a `sum`. */
export function brierScore(shares: readonly number[], sum: number, truth: number): number {
  let squares = 0;
  for (let label = 0; label < shares.length; label++) squares += shares[label] * shares[label];
  return squares / (sum * sum) - (2 * shares[truth | 0]) / sum + 1;
}

/** Judges answers to `check` by those at `places`. Errors weigh what they did in `sample`. */
export function createScorer(
  data: TrainingData,
  sample: PreprocessedData,
  validation: Int32Array,
  positions: Int32Array,
  scoring: Scoring,
): (answers: ValidationPredictions) => Trial {
  const rows = positions.map((position) => validation[position]);
  const truths = gatherTruths(data, rows, scoring);
  const weights = sample.weights && gather(sample.weights, rows);
  return ({ values, errors, probabilities }) => {
    let error = 0;
    for (let at = 0; at < positions.length; at++) error += errors[positions[at]] * (weights ? weights[at] : 1);
    const own = {
      values: gather(values, positions),
      probabilities: probabilities && gather(probabilities, positions, data.classes),
    };
    return { score: scorePredictions(truths, own, scoring), error };
  };
}

const scoresOf = ({ trials }: Candidate): number[] => trials.map(({ score }) => score);
const meanOf = (candidate: Candidate): number => meanAndSpread(scoresOf(candidate)).mean;
const errorOf = ({ trials }: Candidate): number => trials.reduce((sum, { error }) => sum + error, 0);

/** The smallest candidate that is as good as the best; or without `frugal`, the best. */
function choose(candidates: readonly Candidate[], guessing: Candidate, scoring: Scoring, frugal: boolean): Candidate {
  const least = Math.min(...candidates.map(errorOf));
  const allowed = least + (1 - FALL_KEPT) * Math.max(errorOf(guessing) - least, 0);
  const sound = candidates.filter((each) => errorOf(each) <= allowed).sort((a, b) => a.leaves - b.leaves);
  const scores = sound.map(scoresOf);
  const best = sound[bestOf(scores, scoring)];
  if (!frugal) return best;
  const simplest = simplestOf(scores, scoring);
  const slack = NEGLIGIBLE * Math.abs(meanOf(best) - meanOf(guessing));
  return sound.find((each, at) => at === simplest || Math.abs(meanOf(best) - meanOf(each)) <= slack) ?? best;
}

/**
 * The candidates that fit. Larger trees never fit in greater numbers, so one walk down the edge of those that do finds
 * them all.
 */
function fitting(families: readonly (readonly Candidate[])[], fits: (candidate: Candidate) => boolean): Candidate[] {
  let most = Infinity;
  return families.flatMap((family) => {
    const kept = family.filter(({ count }) => count <= most);
    while (kept.length > 0 && !fits(kept[kept.length - 1])) most = (kept.pop() as Candidate).count - 1;
    return kept;
  });
}

/** The chosen size, and every size that scored better than all smaller ones. */
function frontier(candidates: readonly Candidate[], chosen: Candidate, { metric }: Scoring): SizeScore[] {
  const { sign } = METRICS[metric];
  let record = -Infinity;
  return candidates
    .map((each) => ({ leaves: each.leaves, score: meanOf(each), chosen: each === chosen }))
    .filter((point) => !Number.isNaN(point.score) && (point.chosen || point.leaves !== chosen.leaves))
    .sort((a, b) => a.leaves - b.leaves || sign * (b.score - a.score))
    .filter((point) => {
      const better = sign * point.score > record;
      if (better) record = sign * point.score;
      return better || point.chosen;
    });
}

/**
 * `families` go from the smallest trees to the largest, and each lists its candidates by count. The very first is the
 * `baseline`, which has no split. Without `validated`, trials were on the fitted rows, and serve only to meet a budget.
 */
export function chooseSize<Each extends Candidate>(
  context: TrainingContext,
  { prune, maxBytes, tuning }: Plan,
  families: readonly (readonly Each[])[],
  validated: boolean,
): { chosen: Each; sizes: Fitted["sizes"] } {
  const all = families.flat();
  const [baseline] = all;
  const frugal = prune !== "none" && validated;
  const bytesOf = (candidate: Candidate): number => context.cost?.(modelOf(context, candidate.build())) ?? 0;
  // A leaf takes a byte at the very least, which spares measuring what is plainly too large.
  const fits = (candidate: Candidate): boolean => candidate.leaves <= maxBytes && bytesOf(candidate) <= maxBytes;
  let chosen = prune === "none" ? all[all.length - 1] : choose(all, baseline, tuning, frugal);
  if (maxBytes < Infinity && !fits(chosen)) {
    const { leaves } = chosen;
    const small = fitting(families, (candidate) => candidate.leaves <= leaves && fits(candidate));
    // Sizes in bytes only nearly follow that order, so the winner is measured itself.
    for (; small.length > 0; small.splice(small.indexOf(chosen), 1)) {
      chosen = choose(small, baseline, tuning, frugal);
      if (fits(chosen)) break;
    }
    if (small.length === 0) {
      throw new EspalierError(`no ensemble fits in ${counted(maxBytes, "byte")}.`, {
        remedy: `The smallest, which has no split, takes ${counted(bytesOf(baseline), "byte")}. Raise --max-bytes.`,
      });
    }
  }
  const sizes = validated ? { metric: tuning.metric, points: frontier(all, chosen, tuning) } : undefined;
  return { chosen: chosen as Each, sizes };
}
