// Formats metrics' names and scores, in the same way in a terminal, in markdown and on a page.

import { figureText, percentText } from "../text.ts";

const TITLES: Readonly<Record<string, string>> = {
  "balanced-accuracy": "balanced accuracy",
  f1: "F1",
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
