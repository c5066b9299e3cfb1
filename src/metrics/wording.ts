// Scores and figures as people read them, the same in a terminal, in markdown and on a page.

import { figureText } from "../text.ts";

export { counted, figureText } from "../text.ts";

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

/** A share to a tenth of a point. Only all shows as 100%, and only none as 0%. */
export function percentText(share: number): string {
  if (share === 0 || share === 1) return `${share * 100}%`;
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.9995) return ">99.9%";
  return `${(share * 100).toFixed(1)}%`;
}

/** With its sign, for a change. */
export function signedText(value: number): string {
  return `${value > 0 ? "+" : ""}${figureText(value)}`;
}

export function scoreText(metric: string, score: number): string {
  if (Number.isNaN(score)) return "undefined";
  if (["accuracy", "balanced-accuracy", "precision", "recall"].includes(metric)) return percentText(score);
  return metric === "rmse" || metric === "mae" ? figureText(score) : score.toFixed(3).replace("-0.000", "0.000");
}
