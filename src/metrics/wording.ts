// Formats metrics' names and scores, in the same way in a terminal, in markdown and on a page.

import { counted, figureText, percentText } from "../text.ts";

interface Scored {
  readonly metric: string;
  readonly value: number;
  readonly guessing: number;
  readonly rows: number;
}

const TITLES: Readonly<Record<string, string>> = {
  "balanced-accuracy": "balanced accuracy",
  f1: "F1",
  "f1-weighted": "weighted F1",
  auc: "ROC AUC",
  "log-loss": "log loss",
  r2: "R²",
  rmse: "RMSE",
  mae: "MAE",
};

/** A metric's name in a sentence. */
export function metricTitle(metric: string): string {
  return Object.hasOwn(TITLES, metric) ? TITLES[metric] : metric;
}

export function scoreText(metric: string, score: number): string {
  if (Number.isNaN(score)) return "undefined";
  if (["accuracy", "balanced-accuracy", "precision", "recall"].includes(metric)) return percentText(score);
  return metric === "rmse" || metric === "mae" ? figureText(score) : score.toFixed(3).replace("-0.000", "0.000");
}

/** A model's score in a line: the one that was measured, or else the last that was recorded. */
export function scoreLine({ score, lastScore }: { score?: Scored; lastScore?: Scored }): string {
  const shown = score ?? lastScore;
  if (!shown) return "score not measured";
  const { metric, value, guessing, rows } = shown;
  const source = score ? `on ${counted(rows, "held-out row")}` : "when last measured";
  return `${metricTitle(metric)} ${scoreText(metric, value)} ${source}, against a baseline of ${scoreText(metric, guessing)}`;
}

const MEANINGS: Readonly<Record<string, string>> = {
  "balanced-accuracy": "the share of each class's rows that are predicted correctly, averaged over the classes",
  precision: "how often the model is right when it predicts a class",
  recall: "the share of a class's rows that the model finds",
  f1: "high only when precision and recall both are: 1 is perfect",
  "f1-weighted": "each class's F1, weighted by its number of rows: 1 is perfect",
  auc: "how well the probabilities rank the rows: 1 is perfect, and 0.5 is chance",
  "log-loss": "how far the probabilities are from the truth: 0 is perfect",
  r2: "the share of the variation that the model explains: 1 is perfect, and 0 is no better than the mean",
  rmse: "the typical error, with large errors counting for more",
  mae: "how far off the predictions are on average",
};

/** A sentence for each of `metrics` whose name does not say what it is. */
export function metricMeanings(metrics: readonly string[]): string[] {
  return metrics
    .filter((metric) => Object.hasOwn(MEANINGS, metric))
    .map((metric) => `${metricTitle(metric).replace(/^./, (first) => first.toUpperCase())} is ${MEANINGS[metric]}.`);
}
