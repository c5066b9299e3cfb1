// What each score means, for a reader who has not met it.

import { type Content, markup } from "./markup.ts";

const MEANINGS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    r2: "R² is the share of the variation in the true values that the model accounts for: 1 is perfect, and 0 is no better than always giving the average.",
    rmse: "RMSE is the size of a typical error, where large errors count for more.",
    mae: "MAE is the size of the average error.",
    "balanced-accuracy":
      "Balanced accuracy is the share of each label's cases that the model finds, averaged so that rare labels count as much as common ones.",
    precision: "Precision is how often the model is right when it gives a label.",
    recall: "Recall is the share of a label's cases that the model finds.",
    f1: "F1 runs from 0 to 1, and is high only when the model both finds a label's cases and raises few false alarms.",
    "f1-weighted":
      "Weighted F1 runs from 0 to 1, and is high only when the model both finds each label's cases and raises few false alarms. Common labels count for more.",
    auc: "ROC AUC is how often the model ranks a true case above another: 1 is perfect, and 0.5 is guessing.",
    "log-loss":
      "Log loss is how far the model's probabilities are from what happened: lower is better, and 0 is perfect.",
  }),
);

/** Nothing for accuracy, which the page always puts in plain words. */
export function metricNote(...metrics: readonly string[]): Content {
  const meanings = metrics.flatMap((metric) => MEANINGS.get(metric) ?? []);
  return meanings.length > 0 && markup`<p class="aside">${meanings.join(" ")}</p>`;
}
