// Sums and linear leaves as a reader meets them: by their columns, and in words.

import { operandsOfFeature } from "../model/features.ts";
import type { LinearLeaf, Model } from "../model/model.ts";
import { isSum, linearText } from "../model/sums.ts";
import { featuresRead } from "../model/tree.ts";
import { harmless } from "../text.ts";

/** The features that the model reads, ascending, with each sum replaced by its operands. */
export function columnsRead(model: Pick<Model, "features" | "rules" | "trees">): number[] {
  const read = featuresRead(model).map((feature) => model.features[feature]);
  const names = new Set(read.flatMap((feature) => (isSum(feature) ? operandsOfFeature(feature) : feature.name)));
  return model.features.flatMap(({ name }, feature) => (names.has(name) ? feature : []));
}

/** A result's `sums`: the names of those among the `wanted` features. Absent if none. */
export function sumsOf({ features }: Model, wanted: readonly number[]): { sums?: readonly string[] } {
  const sums = wanted.flatMap((feature) => (isSum(features[feature]) ? features[feature].name : []));
  return sums.length > 0 ? { sums } : {};
}

/** What a linear leaf predicts: its formula over `columns`, clamped to `low` and `high`. */
export interface LeafFormula {
  readonly formula: string;
  readonly low: number;
  readonly high: number;
  readonly columns: readonly string[];
}

export function leafFormula(linear: LinearLeaf): LeafFormula {
  return { ...linearText(linear), columns: linear.terms.map(({ name }) => name) };
}

export function limitsText({ low, high }: LeafFormula): string {
  return `kept within ${low} to ${high}`;
}

/** Such as `12.3 + 0.5 * age, kept within 14 to 52`. */
export function leafFormulaText(linear: LeafFormula): string {
  return `${harmless(linear.formula)}, ${limitsText(linear)}`;
}
