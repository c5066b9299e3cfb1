// ROC and precision-recall curves, and ROC AUC.

import { countBelow } from "../maths.ts";
import { type ClassFigures, figuresFrom } from "./classes.ts";
import { mean, type Outcomes, probabilitiesIn, share } from "./outcomes.ts";

/** The scores when one label is predicted wherever its probability is at least `threshold`. */
export interface CurvePoint extends ClassFigures {
  readonly threshold: number;
  /** The fraction of the other labels' rows that are predicted as this label: the ROC curve's x axis. */
  readonly falsePositiveRate: number;
}

interface ProbabilityLevel {
  readonly probability: number;
  positives: number;
  negatives: number;
}

/** Each probability that `label` is given, highest first. Trees give few, so rows are grouped before the sort. */
function levelsOf(outcomes: Outcomes, label: number): ProbabilityLevel[] {
  const { truths, classes, weights } = outcomes;
  const probabilities = probabilitiesIn(outcomes);
  const levels = new Map<number, ProbabilityLevel>();
  for (let row = 0; row < truths.length; row++) {
    const probability = probabilities[row * classes + label];
    let level = levels.get(probability);
    if (!level) {
      level = { probability, positives: 0, negatives: 0 };
      levels.set(probability, level);
    }
    if (truths[row] === label) level.positives += weights ? weights[row] : 1;
    else level.negatives += weights ? weights[row] : 1;
  }
  return [...levels.values()].sort((a, b) => b.probability - a.probability);
}

/** One point for each threshold that makes a difference to `label`, highest first. */
export function thresholdCurve(outcomes: Outcomes, label: number): CurvePoint[] {
  const levels = levelsOf(outcomes, label);
  const positives = levels.reduce((sum, level) => sum + level.positives, 0);
  const negatives = levels.reduce((sum, level) => sum + level.negatives, 0);
  let found = 0;
  let mistaken = 0;
  return levels.map((level) => {
    found += level.positives;
    mistaken += level.negatives;
    const falsePositiveRate = share(mistaken, negatives);
    return { threshold: level.probability, falsePositiveRate, ...figuresFrom(found, positives, found + mistaken) };
  });
}

/**
 * The area under the ROC curve of `label` against the rest. NaN unless the rows hold both. Only the label's own
 * probabilities are sorted, so the time for all labels grows no faster than the table of probabilities.
 */
export function areaUnderCurve(outcomes: Outcomes, label: number): number {
  const { truths, classes, weights } = outcomes;
  const probabilities = probabilitiesIn(outcomes);
  const own: number[] = [];
  for (let row = 0; row < truths.length; row++)
    if (truths[row] === label) own.push(probabilities[row * classes + label]);
  const levels = Float64Array.from(new Set(own)).sort();
  // By level: the weight of the positives at the level, of the negatives at the level, and of the negatives just below.
  const [positives, level, under] = [0, 1, 2].map(() => new Float64Array(levels.length + 1));
  for (let row = 0; row < truths.length; row++) {
    const probability = probabilities[row * classes + label];
    const place = countBelow(levels, probability);
    const ties = place < levels.length && levels[place] === probability;
    (truths[row] === label ? positives : ties ? level : under)[place] += weights ? weights[row] : 1;
  }
  let positive = 0;
  let negative = 0;
  let area = 0;
  for (let place = 0; place <= levels.length; place++) {
    area += positives[place] * (negative + under[place] + level[place] / 2);
    positive += positives[place];
    negative += under[place] + level[place];
  }
  return area / (positive * negative);
}

/** Of two labels, the positive one's area; of more, the mean over the labels that have one. */
export function meanArea(outcomes: Outcomes): number {
  if (outcomes.classes === 2) return areaUnderCurve(outcomes, outcomes.positive ?? 1);
  const areas = Array.from({ length: outcomes.classes }, (_, label) => areaUnderCurve(outcomes, label));
  return mean(areas.filter((area) => !Number.isNaN(area)));
}
