// The metrics by name, each with scikit-learn's definition.

import { log } from "../maths.ts";
import { type ClassFigure, classFigures, macroAverage, weightedAverage } from "./classes.ts";
import { meanArea } from "./curves.ts";
import { mean, meanOver, type Outcomes, probabilitiesIn } from "./outcomes.ts";

export type { Outcomes };

export interface Metric {
  readonly task: "classification" | "regression";
  /** 1 where a higher score is better, and -1 where a lower one is. */
  readonly sign: number;
  readonly needsProbabilities: boolean;
  /** NaN where the rows define no score: when there are none, or for `auc` when all have one label. */
  score(outcomes: Outcomes): number;
}

function accuracy({ truths, predictions, weights }: Outcomes): number {
  let right = 0;
  let total = 0;
  for (let row = 0; row < truths.length; row++) {
    const weight = weights ? weights[row] : 1;
    right += weight * Number(truths[row] === predictions[row]);
    total += weight;
  }
  return right / total;
}

function balancedAccuracy(outcomes: Outcomes): number {
  return mean(classFigures(outcomes).flatMap(({ support, recall }) => (support > 0 ? [recall] : [])));
}

function classScore(figure: ClassFigure): Metric["score"] {
  return (outcomes) => {
    const figures = classFigures(outcomes);
    return outcomes.classes === 2 ? figures[outcomes.positive ?? 1][figure] : macroAverage(figures, figure);
  };
}

function logLoss(outcomes: Outcomes): number {
  const { truths, classes } = outcomes;
  const probabilities = probabilitiesIn(outcomes);
  // A pure leaf is certain, and one mistake there would otherwise make the loss infinite.
  const clipped = (probability: number): number => Math.min(Math.max(probability, Number.EPSILON), 1 - Number.EPSILON);
  return meanOver(outcomes, (row) => -log(clipped(probabilities[row * classes + truths[row]])));
}

function squaredError({ truths, predictions, weights }: Outcomes): number {
  let sum = 0;
  let total = 0;
  for (let row = 0; row < truths.length; row++) {
    const weight = weights ? weights[row] : 1;
    const error = truths[row] - predictions[row];
    sum += weight * error * error;
    total += weight;
  }
  return sum / total;
}

function absoluteError(outcomes: Outcomes): number {
  const { truths, predictions } = outcomes;
  return meanOver(outcomes, (row) => Math.abs(truths[row] - predictions[row]));
}

/** The mean target. Measuring from the first row keeps the mean exact when all targets are equal. */
export function meanTruth(outcomes: Pick<Outcomes, "truths" | "weights">): number {
  const { truths } = outcomes;
  return truths[0] + meanOver(outcomes, (row) => truths[row] - truths[0]);
}

export function truthVariance(outcomes: Pick<Outcomes, "truths" | "weights">): number {
  const { truths } = outcomes;
  const centre = meanTruth(outcomes);
  return meanOver(outcomes, (row) => (truths[row] - centre) * (truths[row] - centre));
}

function rSquared(outcomes: Outcomes): number {
  const { variance = truthVariance(outcomes) } = outcomes;
  const error = squaredError(outcomes);
  return variance === 0 ? Number(error === 0) : 1 - error / variance;
}

const ofLabels = { task: "classification", sign: 1, needsProbabilities: false } as const;
const ofErrors = { task: "regression", sign: -1, needsProbabilities: false } as const;

const metrics = {
  accuracy: { ...ofLabels, score: accuracy },
  "balanced-accuracy": { ...ofLabels, score: balancedAccuracy },
  precision: { ...ofLabels, score: classScore("precision") },
  recall: { ...ofLabels, score: classScore("recall") },
  f1: { ...ofLabels, score: classScore("f1") },
  "f1-weighted": { ...ofLabels, score: (outcomes: Outcomes): number => weightedAverage(classFigures(outcomes), "f1") },
  auc: { ...ofLabels, needsProbabilities: true, score: meanArea },
  "log-loss": { ...ofLabels, needsProbabilities: true, sign: -1, score: logLoss },
  r2: { ...ofErrors, sign: 1, score: rSquared },
  rmse: { ...ofErrors, score: (outcomes: Outcomes): number => Math.sqrt(squaredError(outcomes)) },
  mae: { ...ofErrors, score: absoluteError },
};

export type MetricName = keyof typeof metrics;

export const METRICS: Readonly<Record<MetricName, Metric>> = metrics;

export const METRIC_NAMES = Object.keys(METRICS) as readonly MetricName[];

/** Whether the score of two labels turns on which is the positive one. */
export function heedsPositive(metric: MetricName): boolean {
  return metric === "precision" || metric === "recall" || metric === "f1";
}
