import type { Dataset } from "../data/dataset.ts";
import type { Outcomes } from "../metrics/outcomes.ts";
import { answerColumns } from "../model/evaluate.ts";
import type { Model } from "../model/model.ts";

/** What `model` answers for a dataset in its own codes. Labels that follow the model's get no probability. */
export function outcomesOf(model: Model, dataset: Dataset, withProbabilities = false): Outcomes {
  const { rows, target, weights } = dataset;
  const { values: answers, probabilities } = answerColumns(model, dataset.columns, rows, withProbabilities);
  const known = model.labels.length;
  const classes = target.labels.length;
  const outcomes = { truths: target.values, answers, classes, weights, probabilities };
  if (!probabilities || classes === known) return outcomes;
  const padded = new Float64Array(rows * classes);
  for (let row = 0; row < rows; row++)
    padded.set(probabilities.subarray(row * known, (row + 1) * known), row * classes);
  return { ...outcomes, probabilities: padded };
}
