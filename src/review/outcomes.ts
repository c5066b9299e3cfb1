import type { Dataset } from "../data/dataset.ts";
import { type Outcomes, widened } from "../metrics/outcomes.ts";
import { answerColumns } from "../model/answers.ts";
import type { Model } from "../model/model.ts";

/** What `model` answers for a dataset in its own codes. Labels that follow the model's get no probability. */
export function outcomesOf(model: Model, dataset: Dataset, withProbabilities = false): Outcomes {
  const { rows, target, weights } = dataset;
  const { values: answers, probabilities } = answerColumns(model, dataset.columns, rows, withProbabilities);
  const classes = target.labels.length;
  return {
    truths: target.values,
    answers,
    classes,
    weights,
    probabilities: widened(probabilities, model.labels.length, classes),
  };
}
