// Scores an ensemble's validation predictions twice: by the plan's metric, and by squared error, which is smoother.

import { gather } from "../../metrics/outcomes.ts";
import type { BatchPredictions } from "../../model/batch.ts";
import type { TrainingData } from "../columns/training-data.ts";
import type { Scoring } from "../plan.ts";
import { gatherTruths, scorePredictions } from "../validation/scoring.ts";

export interface ValidationPredictions extends BatchPredictions {
  /** Per row, the squared error of the predicted value, or the Brier score of the probabilities. */
  readonly errors: Float64Array;
}

/** How an ensemble did on one fold. */
export interface EnsembleResult {
  readonly score: number;
  /** The weighted sum of the rows' `errors`. */
  readonly error: number;
}

/** The squared error of the probabilities `counts[label] / sum`, for a row whose label is `truth`. */
export function brierScore(counts: ArrayLike<number>, sum: number, truth: number): number {
  let squares = 0;
  for (let label = 0; label < counts.length; label++) squares += counts[label] * counts[label];
  return squares / (sum * sum) - (2 * counts[truth | 0]) / sum + 1;
}

/** Scores predictions for the `validation` rows, on the rows at `positions`. `errorWeights` is by row of `data`. */
export function createScorer(
  data: TrainingData,
  errorWeights: Float64Array | undefined,
  validation: Int32Array,
  positions: Int32Array,
  scoring: Scoring,
): (predictions: ValidationPredictions) => EnsembleResult {
  const rows = positions.map((position) => validation[position]);
  const truths = gatherTruths(data, rows, scoring);
  const weights = errorWeights && gather(errorWeights, rows);
  return ({ values, errors, probabilities }) => {
    let error = 0;
    for (let at = 0; at < positions.length; at++) error += errors[positions[at]] * (weights ? weights[at] : 1);
    const predictions = {
      values: gather(values, positions),
      probabilities: probabilities && gather(probabilities, positions, data.classes),
    };
    return { score: scorePredictions(truths, predictions, scoring), error };
  };
}
