import type { Criterion, Truths } from "./criterion.ts";
import { Entropy } from "./entropy.ts";
import { Gini } from "./gini.ts";
import { Absolute } from "./mae.ts";
import { Variance } from "./mse.ts";

export const CRITERION_TASKS = {
  gini: "classification",
  entropy: "classification",
  "gain-ratio": "classification",
  mse: "regression",
  mae: "regression",
} as const;

export type CriterionName = keyof typeof CRITERION_TASKS;

export function createCriterion(name: CriterionName, { classes, targets, weights }: Truths): Criterion {
  const truths = { classes, targets, weights };
  if (name === "mae") return new Absolute(truths);
  if (name === "entropy" || name === "gain-ratio") return new Entropy(truths);
  return name === "mse" || truths.classes === 2 ? new Variance(truths) : new Gini(truths);
}
