// The confusion matrix, per-class precision, recall and F1, and their macro and weighted averages.

import { mean, type Outcomes, share } from "./outcomes.ts";

export interface ClassFigures {
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
  /** The weight of the rows that have this label. */
  readonly support: number;
  /** The weight of the rows that were predicted to have this label. */
  readonly given: number;
}

export type ClassFigure = "precision" | "recall" | "f1";

/** Weights by true label (down) and prediction (across). */
export function confusionMatrix({ truths, predictions, classes, weights }: Outcomes): number[][] {
  const matrix = Array.from({ length: classes }, () => new Array<number>(classes).fill(0));
  for (let row = 0; row < truths.length; row++) matrix[truths[row]][predictions[row]] += weights ? weights[row] : 1;
  return matrix;
}

/** A label's scores, from the weight of true positives (`right`), of targets (`support`) and of predictions. */
export function figuresFrom(right: number, support: number, given: number): ClassFigures {
  const f1 = share(2 * right, support + given);
  return { precision: share(right, given), recall: share(right, support), f1, support, given };
}

/** One entry per label. */
export function classFigures({ truths, predictions, classes, weights }: Outcomes): ClassFigures[] {
  const right = new Float64Array(classes);
  const support = new Float64Array(classes);
  const given = new Float64Array(classes);
  for (let row = 0; row < truths.length; row++) {
    const weight = weights ? weights[row] : 1;
    const truth = truths[row] | 0;
    const prediction = predictions[row] | 0;
    support[truth] += weight;
    given[prediction] += weight;
    if (truth === prediction) right[truth] += weight;
  }
  return Array.from(right, (hits, label) => figuresFrom(hits, support[label], given[label]));
}

/** The plain mean over the labels that occur as a target or as a prediction. */
export function macroAverage(figures: readonly ClassFigures[], figure: ClassFigure): number {
  return mean(figures.filter((each) => each.support + each.given > 0).map((each) => each[figure]));
}

/** The mean over labels, each counting as much as its rows. */
export function weightedAverage(figures: readonly ClassFigures[], figure: ClassFigure): number {
  return mean(figures.map((each) => each[figure] * each.support)) / mean(figures.map((each) => each.support));
}

/** Of two labels, the one whose rows weigh less. */
export function rarerLabel({ truths, weights }: Pick<Outcomes, "truths" | "weights">, inTie = 1): number {
  let lead = 0;
  for (let row = 0; row < truths.length; row++) lead += (2 * truths[row] - 1) * (weights ? weights[row] : 1);
  return lead === 0 ? inTie : Number(lead < 0);
}

/** Numbers by value, and other labels by code unit. */
export function compareLabels(a: string | number | boolean, b: string | number | boolean): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  return String(a) < String(b) ? -1 : 1;
}
