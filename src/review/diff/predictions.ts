// Decodes predictions, and decides whether two predictions differ.

import type { Label, Model } from "../../model/model.ts";

/** Whether going from one prediction to the other counts as a change. */
export type Differ = (from: Label, to: Label) => boolean;

/** What a leaf's or an ensemble's number means. */
export function decodePrediction(model: Model, value: number): Label {
  return model.task === "regression" ? value : model.labels[value];
}

/** Labels are matched by spelling, so that `7` and `"7"` are one change of interface and not a change of every rule. */
export function differBy(tolerance = 0): Differ {
  return (from, to) => {
    if (typeof from !== "number" || typeof to !== "number") return String(from) !== String(to);
    // As doubles, 1.1 - 1 is a little over 0.1, which is not what anyone means by a tolerance of 0.1.
    const rounding = tolerance > 0 ? Number.EPSILON * (Math.abs(from) + Math.abs(to)) : 0;
    return Math.abs(from - to) > tolerance + rounding;
  };
}
