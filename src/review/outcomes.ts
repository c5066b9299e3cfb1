// Pairs a model's predictions with a dataset's targets, for the metrics.

import type { Dataset } from "../data/dataset.ts";
import { type Outcomes, widened } from "../metrics/outcomes.ts";
import { type BatchPredictions, predictColumns } from "../model/batch.ts";
import type { Model } from "../model/model.ts";

/** A model's predictions beside the targets. Labels that follow the model's get no probability. */
export function outcomesFrom(
  model: Model,
  { target, weights }: Pick<Dataset, "target" | "weights">,
  given: BatchPredictions,
): Outcomes {
  const classes = target.labels.length;
  const probabilities = widened(given.probabilities, model.labels.length, classes);
  return { truths: target.values, predictions: given.values, classes, weights, probabilities };
}

/** The outcomes of `model` on a dataset that is in the model's codes. */
export function outcomesOf(model: Model, dataset: Dataset, withProbabilities = false): Outcomes {
  return outcomesFrom(model, dataset, predictColumns(model, dataset.columns, dataset.rows, withProbabilities));
}
