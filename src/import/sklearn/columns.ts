// What the types of an estimator's columns must have been, for an export that was made without rows to show them.

import { floatReading } from "../../maths.ts";
import type { Tree } from "../../model/model.ts";
import { numberCategories } from "../columns.ts";
import type { SourceColumn } from "../source.ts";

/** Histogram boosting splits on a reading or half way between two, which for floats leaves a double's last bits 0. */
function hasFewBits(threshold: number): boolean {
  const nearest = Math.fround(threshold);
  const rest = threshold - nearest;
  // Splitting off the top 12 bits of what a float leaves over.
  const scaled = rest * (2 ** 41 + 1);
  return scaled - (scaled - rest) === rest;
}

/** Whether it is what a float makes of a short decimal, as 0.23999999463558197 is of 0.24. */
function isRoundedDecimal(threshold: number): boolean {
  const decimal = Number(threshold.toPrecision(6));
  const isShort = Number(threshold.toPrecision(11)) === threshold;
  return !isShort && Math.abs(decimal - threshold) <= Math.abs(threshold) / 2 ** 22;
}

/** The columns whose thresholds show that histogram boosting was fitted on float32. */
export function float32Columns(trees: readonly Tree[]): Set<number> {
  const [floats, doubles] = [new Set<number>(), new Set<number>()];
  for (const { nodes } of trees) {
    for (const node of nodes) {
      if (node.kind === "leaf" || node.test.kind === "category" || node.test.threshold === Infinity) continue;
      const { feature, threshold } = node.test;
      if (!hasFewBits(threshold)) doubles.add(feature);
      else if (!floats.has(feature) && isRoundedDecimal(threshold)) floats.add(feature);
    }
  }
  return new Set([...floats].filter((feature) => !doubles.has(feature)));
}

/** scikit-learn keeps false and true as the categories 0 and 1, and a table may write a float with all its digits. */
export function otherSpellingsOf(categories: readonly string[]): SourceColumn["otherSpellings"] {
  if (String(categories) === "0,1") return [["false"], ["true"]];
  const floats = categories.map((text) => Math.fround(Number(text)));
  const spelled = floats.every((float, at) => String(floatReading(float)) === categories[at]);
  return spelled ? numberCategories(floats).otherSpellings : undefined;
}
