import type { Leaf, Statistics } from "../model/model.ts";
import { exponentOf, roundTo } from "./decimal.ts";

/** `label` is the answer wherever its share is at least `share`; elsewhere the commonest of the others is. */
export interface Decision {
  readonly label: number;
  readonly share: number;
}

/** Whole numbers in proportion to `counts` that add up to `total`. What rounding leaves goes to the largest remainders. */
export function apportion(counts: readonly number[], weight: number, total: number): number[] {
  const exact = counts.map((count) => (count / weight) * total);
  const whole = exact.map(Math.floor);
  const left = whole.reduce((rest, part) => rest - part, total);
  const rounded = [...exact.keys()].filter((label) => exact[label] > whole[label]);
  rounded.sort((a, b) => exact[b] - whole[b] - (exact[a] - whole[a]));
  for (const label of rounded.slice(0, left)) whole[label]++;
  return whole;
}

/** The first of the commonest labels, unless a decision threshold says otherwise. */
export function labelOf(counts: readonly number[], weight: number, decision?: Decision): number {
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
function roundedValue({ mean = 0, median, impurity = 0, rows = 1 }: Statistics): number {
  if (median !== undefined)
    return impurity > 0 && median !== 0 ? roundTo(median, exponentOf(Math.abs(median)) - 14) : median + 0;
  return impurity > 0 ? roundTo(mean, exponentOf(Math.sqrt(impurity / rows) / 10)) : mean + 0;
}

/** A leaf's label index or value, from what training saw there. */
export function answerFor(statistics: Statistics, decision?: Decision): number {
  return statistics.counts ? labelOf(statistics.counts, statistics.weight, decision) : roundedValue(statistics);
}

/** The leaf that stands for a node's rows, rounded to the digits that they support. */
export function leafFor(statistics: Statistics, decision?: Decision): Leaf {
  const { counts, weight, rows = 1 } = statistics;
  const value = answerFor(statistics, decision);
  if (!counts || counts[value] === weight) return { kind: "leaf", value, statistics };
  const total = rows < 1000 ? 1000 : 10000;
  return { kind: "leaf", value, shares: apportion(counts, weight, total).map((part) => part / total), statistics };
}
