import type { Leaf, Statistics } from "../../model/model.ts";
import { exponentOf, roundTo } from "../columns/rounding.ts";

/** `label` is the answer wherever its share is at least `share`; elsewhere the commonest of the others is. */
export interface DecisionThreshold {
  readonly label: number;
  readonly share: number;
}

/** Whole numbers in proportion to `counts` that add up to `total`. What rounding leaves goes to the largest remainders. */
export function apportion(counts: readonly number[], weight: number, total: number): number[] {
  const whole: number[] = [];
  const remainders: number[] = [];
  let left = total;
  for (let label = 0; label < counts.length; label++) {
    const exact = (counts[label] / weight) * total;
    whole.push(Math.floor(exact));
    remainders.push(exact - whole[label]);
    left -= whole[label];
  }
  for (; left > 0; left--) {
    let largest = 0;
    for (let label = 1; label < counts.length; label++) if (remainders[label] > remainders[largest]) largest = label;
    remainders[largest] = 0;
    whole[largest]++;
  }
  return whole;
}

/** The first of the commonest labels, unless a decision threshold says otherwise. */
export function labelOf(counts: readonly number[], weight: number, decision?: DecisionThreshold): number {
  // Fractional weights that add up to a tie do so only to rounding.
  const slack = weight * 1e-12;
  if (decision && counts[decision.label] + slack >= decision.share * weight) return decision.label;
  let best = -1;
  for (let label = 0; label < counts.length; label++) {
    if (label !== decision?.label && (best < 0 || counts[label] > counts[best] + slack)) best = label;
  }
  return Math.max(best, 0);
}

/** A mean keeps the digits down to a tenth of its standard error. A value that the data holds is kept whole. */
export function roundedMean(mean: number, impurity: number, rows: number): number {
  return impurity > 0 ? roundTo(mean, exponentOf(Math.sqrt(impurity / rows) / 10)) : mean + 0;
}

export function roundedMedian(median: number, impurity: number): number {
  return impurity > 0 && median !== 0 ? roundTo(median, exponentOf(Math.abs(median)) - 14) : median + 0;
}

/** A leaf's label index or value, from what training saw there. */
export function answerFor(statistics: Statistics, decision?: DecisionThreshold): number {
  const { counts, weight, mean = 0, median, impurity = 0, rows = 1 } = statistics;
  if (counts) return labelOf(counts, weight, decision);
  return median === undefined ? roundedMean(mean, impurity, rows) : roundedMedian(median, impurity);
}

/** The leaf that stands for a node's rows, rounded to the digits that they support. */
export function leafFor(statistics: Statistics, decision?: DecisionThreshold): Leaf {
  const { counts, weight, rows = 1 } = statistics;
  const value = answerFor(statistics, decision);
  if (!counts || counts[value] === weight) return { kind: "leaf", value, statistics };
  const total = rows < 1000 ? 1000 : 10000;
  return { kind: "leaf", value, shares: apportion(counts, weight, total).map((part) => part / total), statistics };
}
