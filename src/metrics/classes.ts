import { mean, type Outcomes, share } from "./outcomes.ts";

export interface ClassFigures {
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
  /** The weight of the rows that have this label. */
  readonly support: number;
  /** The weight of the rows that were given this label. */
  readonly given: number;
}

export type ClassFigure = "precision" | "recall" | "f1";

/** Weights by true label (down) and answer (across). */
export function confusionMatrix({ truths, predictions: answers, classes, weights }: Outcomes): number[][] {
  const matrix = Array.from({ length: classes }, () => new Array<number>(classes).fill(0));
  for (let row = 0; row < truths.length; row++) matrix[truths[row]][answers[row]] += weights ? weights[row] : 1;
  return matrix;
}

/** The figures of a label that was rightly given to `right` of its `support`, and to `given` in all. */
export function figuresFrom(right: number, support: number, given: number): ClassFigures {
  const f1 = share(2 * right, support + given);
  return { precision: share(right, given), recall: share(right, support), f1, support, given };
}

/** One entry per label. */
export function classFigures({ truths, predictions: answers, classes, weights }: Outcomes): ClassFigures[] {
  const right = new Float64Array(classes);
  const support = new Float64Array(classes);
  const given = new Float64Array(classes);
  for (let row = 0; row < truths.length; row++) {
    const weight = weights ? weights[row] : 1;
    const truth = truths[row] | 0;
    const answer = answers[row] | 0;
    support[truth] += weight;
    given[answer] += weight;
    if (truth === answer) right[truth] += weight;
  }
  return Array.from(right, (hits, label) => figuresFrom(hits, support[label], given[label]));
}

/** The plain mean over the labels that were met or given. */
export function macroAverage(figures: readonly ClassFigures[], figure: ClassFigure): number {
  return mean(figures.filter((each) => each.support + each.given > 0).map((each) => each[figure]));
}

/** The mean over labels, each counting as much as its rows. */
export function weightedAverage(figures: readonly ClassFigures[], figure: ClassFigure): number {
  return mean(figures.map((each) => each[figure] * each.support)) / mean(figures.map((each) => each.support));
}
