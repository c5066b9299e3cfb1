// The split criteria by name.

import type { Criterion, Targets } from "./criterion.ts";
import { Entropy } from "./entropy.ts";
import { Gini } from "./gini.ts";
import { AbsoluteError } from "./mae.ts";
import { SquaredError } from "./mse.ts";

export const CRITERION_TASKS = {
  gini: "classification",
  entropy: "classification",
  "gain-ratio": "classification",
  mse: "regression",
  mae: "regression",
} as const;

export type CriterionName = keyof typeof CRITERION_TASKS;

export function createCriterion(name: CriterionName, { classes, targets, weights }: Targets): Criterion {
  const data = { classes, targets, weights };
  if (name === "mae") return new AbsoluteError(data);
  if (name === "entropy" || name === "gain-ratio") return new Entropy(data);
  return name === "mse" || data.classes === 2 ? new SquaredError(data) : new Gini(data);
}
