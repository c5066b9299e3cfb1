// Scores a model's predictions for rows of the training data.

import { METRICS, type Outcomes } from "../../metrics/metric.ts";
import { gather } from "../../metrics/outcomes.ts";
import { type BatchPredictions, type ColumnReader, predictBlocks } from "../../model/batch.ts";
import type { Model } from "../../model/model.ts";
import { fillFeature, type TrainingData } from "../columns/training-data.ts";
import type { Scoring } from "../plan.ts";

/** The true targets of `rows`, weighted as `scoring` says. */
export function gatherTruths(
  data: TrainingData,
  rows: Int32Array,
  { positive, labelWeights }: Scoring,
): Omit<Outcomes, "predictions"> {
  const truths = gather(data.targets, rows);
  const rowWeights = data.weights && gather(data.weights, rows);
  const weights = labelWeights ? truths.map((label, at) => labelWeights[label] * (rowWeights?.[at] ?? 1)) : rowWeights;
  return { truths, weights, classes: data.classes, positive };
}

export function predictRows(
  model: Model,
  data: TrainingData,
  rows: Int32Array,
  withProbabilities: boolean,
): BatchPredictions {
  const read: ColumnReader = (feature, from, to) => {
    const cells = new Float64Array(to - from);
    fillFeature({ cells, width: 1 }, 0, data.columns[feature], rows.subarray(from, to));
    return cells;
  };
  return predictBlocks(model, read, rows.length, withProbabilities);
}

export function scorePredictions(
  truths: Omit<Outcomes, "predictions">,
  { values, probabilities }: BatchPredictions,
  { metric }: Scoring,
): number {
  return METRICS[metric].score({ ...truths, predictions: values, probabilities });
}

export function scoreRows(model: Model, data: TrainingData, rows: Int32Array, scoring: Scoring): number {
  const predictions = predictRows(model, data, rows, METRICS[scoring.metric].needsProbabilities);
  return scorePredictions(gatherTruths(data, rows, scoring), predictions, scoring);
}

/** The mean and standard deviation of the scores that are defined. */
export function meanAndSpread(scores: readonly number[]): { mean: number; spread: number; count: number } {
  const defined = scores.filter((score) => !Number.isNaN(score));
  const count = defined.length;
  const mean = defined.reduce((sum, score) => sum + score, 0) / count;
  const squares = defined.reduce((sum, score) => sum + (score - mean) * (score - mean), 0);
  return { mean, spread: count > 1 ? Math.sqrt(squares / (count - 1)) : 0, count };
}
