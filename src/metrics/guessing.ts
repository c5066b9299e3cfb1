// The constant baseline, as in scikit-learn's DummyClassifier and DummyRegressor.

import { meanTruth, type Outcomes } from "./metric.ts";

/** The outcomes of a constant prediction: the commonest label of `basis`, or its mean target. */
export function guessingOutcomes(
  outcomes: Omit<Outcomes, "predictions">,
  basis: Pick<Outcomes, "truths" | "weights"> = outcomes,
  withProbabilities = true,
): Outcomes {
  const { classes } = outcomes;
  const predictions = new Float64Array(outcomes.truths.length);
  if (classes === 0) return { ...outcomes, predictions: predictions.fill(meanTruth(basis)) };
  const counts = new Float64Array(classes);
  for (let row = 0; row < basis.truths.length; row++) counts[basis.truths[row]] += basis.weights?.[row] ?? 1;
  const total = counts.reduce((sum, count) => sum + count, 0);
  const commonest = counts.reduce((best, count, label) => (count > counts[best] ? label : best), 0);
  const probabilities = withProbabilities
    ? new Float64Array(predictions.length * classes).map((_, cell) => counts[cell % classes] / total)
    : undefined;
  return { ...outcomes, predictions: predictions.fill(commonest), probabilities };
}
