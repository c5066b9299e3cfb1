// Leaf predictions: the label, probabilities or value that a node's statistics give.

import type { Leaf, Statistics } from "../../model/model.ts";
import { decimalExponent, roundTo } from "../columns/rounding.ts";

/** `label` is predicted wherever its probability is at least `share`. Elsewhere the commonest other label is. */
export interface DecisionThreshold {
  readonly label: number;
  readonly share: number;
}

/** The largest remainder method: integers in proportion to `counts` that add up to `total`. */
export function apportion(counts: readonly number[], weight: number, total: number): number[] {
  const parts: number[] = [];
  const remainders: number[] = [];
  let unassigned = total;
  for (let label = 0; label < counts.length; label++) {
    const exact = (counts[label] / weight) * total;
    parts.push(Math.floor(exact));
    remainders.push(exact - parts[label]);
    unassigned -= parts[label];
  }
  for (; unassigned > 0; unassigned--) {
    let largest = 0;
    for (let label = 1; label < counts.length; label++) if (remainders[label] > remainders[largest]) largest = label;
    remainders[largest] = 0;
    parts[largest]++;
  }
  return parts;
}

/** The first of the commonest labels, unless a decision threshold overrides that. `labels` are those with a count. */
export function chooseLabel(
  counts: readonly number[],
  weight: number,
  decision?: DecisionThreshold,
  labels?: readonly number[],
): number {
  // Sums of fractional weights that should tie do so only up to rounding error.
  const tolerance = weight * 1e-12;
  if (decision && counts[decision.label] + tolerance >= decision.share * weight) return decision.label;
  let best = -1;
  for (let at = 0, { length } = labels ?? counts; at < length; at++) {
    const label = labels ? labels[at] : at;
    if (label !== decision?.label && (best < 0 || counts[label] > counts[best] + tolerance)) best = label;
  }
  return Math.max(best, 0);
}

/** Keeps a mean's digits down to a tenth of its standard error. A pure node's mean is a target, and is not rounded. */
export function roundMean(mean: number, impurity: number, rows: number): number {
  return impurity > 0 ? roundTo(mean, decimalExponent(Math.sqrt(impurity / rows) / 10)) : mean + 0;
}

export function roundMedian(median: number, impurity: number): number {
  return impurity > 0 && median !== 0 ? roundTo(median, decimalExponent(Math.abs(median)) - 14) : median + 0;
}

/** The label index or value that a leaf with these statistics predicts. */
export function predictFromStatistics(statistics: Statistics, decision?: DecisionThreshold): number {
  const { counts, weight, mean = 0, median, impurity = 0, rows = 1 } = statistics;
  if (counts) return chooseLabel(counts, weight, decision);
  return median === undefined ? roundMean(mean, impurity, rows) : roundMedian(median, impurity);
}

/** The leaf for a node's statistics, rounded to the digits that its rows support. */
export function createLeaf(statistics: Statistics, decision?: DecisionThreshold): Leaf {
  const { counts, weight, rows = 1 } = statistics;
  const value = predictFromStatistics(statistics, decision);
  if (!counts || counts[value] === weight) return { kind: "leaf", value, statistics };
  const total = rows < 1000 ? 1000 : 10000;
  return { kind: "leaf", value, shares: apportion(counts, weight, total).map((part) => part / total), statistics };
}
