// Decodes predictions, and decides whether two predictions differ.

import type { Label, Model } from "../../model/model.ts";
import { canonical } from "../../spelling.ts";
import { spelledTwice } from "./readings.ts";

/** Whether going from one prediction to the other counts as a change. */
export type Differ = (from: Label, to: Label) => boolean;

/** What a leaf's or an ensemble's number means. */
export function decodePrediction(model: Model, value: number): Label {
  return model.task === "regression" ? value : model.labels[value];
}

/**
 * What labels are matched by: their meaning, so that `7`, `"7"` and `"7.0"` are one change of interface and not a change
 * of every rule.
 */
export function labelKeys(models: readonly Pick<Model, "labels">[]): (label: Label) => string {
  const twice = spelledTwice(models.map(({ labels }) => labels.map(String)));
  const keyOf = (word: string): string => (twice.has(canonical(word)) ? word : canonical(word));
  const keys = new Map(models.flatMap(({ labels }) => labels.map((label) => [label, keyOf(String(label))])));
  return (label) => keys.get(label) ?? keyOf(String(label));
}

export function differBy(models: readonly Model[], tolerance = 0): Differ {
  const keyOf = labelKeys(models);
  return (from, to) => {
    if (typeof from !== "number" || typeof to !== "number") return keyOf(from) !== keyOf(to);
    // As doubles, 1.1 - 1 is a little over 0.1, which is not what anyone means by a tolerance of 0.1.
    const rounding = tolerance > 0 ? Number.EPSILON * (Math.abs(from) + Math.abs(to)) : 0;
    return Math.abs(from - to) > tolerance + rounding;
  };
}
