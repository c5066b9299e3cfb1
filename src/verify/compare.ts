// Comparing predictions with those of the reference evaluator, within the stated tolerances.

import type { BatchPredictions } from "../model/batch.ts";
import { predictWithProbabilities } from "../model/evaluate.ts";
import { featureFunction } from "../model/features.ts";
import type { Model, Row } from "../model/model.ts";

/** How far a target's probability may be from the model's. */
const PROBABILITY_TOLERANCE = 1e-6;

/** In place of a stream's answer to a sample that completes no window. */
export const NO_ANSWER = -Infinity;

/** What a generated file answered. */
export interface TargetPredictions extends BatchPredictions {
  /** Whether the values are floats, which can come no closer to the model's than the nearest. */
  readonly floats?: boolean;
}

/** The relative error allowed of a value: none, unless the model's link takes an exponential. */
export function valueTolerance({ task, ensemble }: Model): number {
  if (task === "classification" || !ensemble || ensemble.link === "identity" || ensemble.link === "square") return 0;
  return ensemble.arithmetic === "f32" ? 1e-6 : 1e-12;
}

/** The indices of the rows where `actual` is not `expected`. Probabilities count when both have them. */
export function differingRows(model: Model, expected: BatchPredictions, actual: TargetPredictions): number[] {
  const tolerance = valueTolerance(model);
  const classes = model.labels.length;
  const agrees = (row: number): boolean => {
    const [wanted, got] = [expected.values[row], actual.values[row]];
    if (wanted === NO_ANSWER) return got === NO_ANSWER;
    const exact = got === (actual.floats ? Math.fround(wanted) : wanted);
    if (!exact && !(Math.abs(got - wanted) <= tolerance * Math.abs(wanted))) return false;
    if (!expected.probabilities || !actual.probabilities) return true;
    for (let at = row * classes; at < (row + 1) * classes; at++) {
      if (!(Math.abs(actual.probabilities[at] - expected.probabilities[at]) <= PROBABILITY_TOLERANCE)) return false;
    }
    return true;
  };
  return [...expected.values.keys()].filter((row) => !agrees(row));
}

/** What the reference evaluator predicts for readings, with probabilities if the model has labels. */
export function referencePredictions(model: Model, rows: readonly Row[]): BatchPredictions {
  const classes = model.labels.length;
  const values = new Float64Array(rows.length);
  const probabilities = classes > 0 ? new Float64Array(rows.length * classes) : undefined;
  const featuresOf = featureFunction(model);
  rows.forEach((row, index) => {
    const prediction = predictWithProbabilities(model, featuresOf(row));
    values[index] = prediction.value;
    probabilities?.set(prediction.probabilities, index * classes);
  });
  return { values, probabilities };
}
