// Computes every score of a model on a dataset, and detects the model's own training data.

import type { Column, Dataset } from "../data/dataset.ts";
import {
  type ClassFigure,
  type ClassFigures,
  classFigures,
  confusionMatrix,
  macroAverage,
  weightedAverage,
} from "../metrics/classes.ts";
import { guessingOutcomes } from "../metrics/guessing.ts";
import { METRICS, type Outcomes } from "../metrics/metric.ts";
import { metricTitle, scoreText } from "../metrics/wording.ts";
import type { Label, Model } from "../model/model.ts";
import { featuresRead } from "../model/tree.ts";
import { countNodeRows } from "./node-counts.ts";
import { outcomesOf } from "./outcomes.ts";

/** Each score's field in a result, and its metric. */
export const SCORE_FIELDS = {
  classification: {
    accuracy: "accuracy",
    balancedAccuracy: "balanced-accuracy",
    precision: "precision",
    recall: "recall",
    f1: "f1",
    auc: "auc",
    logLoss: "log-loss",
  },
  regression: { r2: "r2", rmse: "rmse", mae: "mae" },
} as const;

type Scores<Task extends Model["task"]> = Readonly<Record<keyof (typeof SCORE_FIELDS)[Task], number>>;

interface EvaluationBase<Task extends Model["task"]> {
  readonly task: Task;
  readonly target: string;
  readonly rows: number;
  /** The scores of the best constant prediction for these rows: their commonest label, or their mean. */
  readonly guessing: Scores<Task> & { readonly answer: Label };
  /** Whether these are the rows that the model was fitted to, so that the scores are optimistic. */
  readonly trainingData: boolean;
  readonly notices: readonly string[];
}

export interface ClassificationEvaluation extends EvaluationBase<"classification">, Scores<"classification"> {
  /** The model's labels and the table's, sorted. */
  readonly labels: readonly Label[];
  /** Of two labels, the one that precision, recall and F1 describe. With more labels, the three are macro averages. */
  readonly positive?: Label;
  readonly classes: readonly (ClassFigures & { readonly label: Label })[];
  readonly averages: Readonly<Record<"macro" | "weighted", Readonly<Record<ClassFigure, number>>>>;
  /** True labels down, predicted labels across. */
  readonly confusion: readonly (readonly number[])[];
}

export interface RegressionEvaluation extends EvaluationBase<"regression">, Scores<"regression"> {}

export type Evaluation = ClassificationEvaluation | RegressionEvaluation;

/** The least and greatest number in a column; null for categories and for an empty column. */
export function rangeOf({ kind, values }: Column): [number, number] | null {
  let least = Infinity;
  let greatest = -Infinity;
  for (const value of values) {
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  return kind === "number" && least <= greatest ? [least, greatest] : null;
}

/** Whether `data` matches all that the model recorded of its rows: their number, their ranges and where they fell. */
export function isTrainingData(model: Model, data: Dataset): boolean {
  const { training, trees } = model;
  if (training?.rows !== data.rows) return false;
  const sameRange = (feature: number): boolean => `${rangeOf(data.columns[feature])}` === `${training.ranges[feature]}`;
  if (!featuresRead(model).every(sameRange)) return false;
  // An ensemble's trees may each have seen a sample.
  const [{ nodes }] = trees;
  if (model.ensemble || nodes[0].statistics?.rows !== data.rows) return true;
  return countNodeRows(trees[0], data).every(({ rows }, node) => rows === (nodes[node].statistics?.rows ?? rows));
}

/** What to say of scores on the training data. */
export function trainingDataNotice({ training }: Model): string {
  const notice = "This is the data that the model was trained on, so scores on it flatter the model.";
  if (!training?.score) return notice;
  const { metric, value } = training.score;
  return `${notice} On held-out rows, its ${metricTitle(metric)} was ${scoreText(metric, value)}.`;
}

function compareLabels(a: Label, b: Label): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  return String(a) < String(b) ? -1 : 1;
}

/** Where the positive label is among a dataset's own: by default, the second in sorted order. */
export function positiveIndex({ target }: Dataset, positive = target.labels.toSorted(compareLabels)[1]): number {
  return target.labels.indexOf(positive);
}

/** A model's outcomes with the labels sorted, which an imported model's and a new table's need not be. */
export interface SortedOutcomes extends Outcomes {
  readonly labels: readonly Label[];
}

export function sortedOutcomes(model: Model, data: Dataset, positive?: Label): SortedOutcomes {
  const outcomes = outcomesOf(model, data, true);
  const { classes, probabilities } = outcomes;
  const labels = data.target.labels.toSorted(compareLabels);
  const sorted = { ...outcomes, labels, positive: positive === undefined ? undefined : labels.indexOf(positive) };
  if (!probabilities || labels.every((label, place) => label === data.target.labels[place])) return sorted;
  const places = data.target.labels.map((label) => labels.indexOf(label));
  const origins = labels.map((label) => data.target.labels.indexOf(label));
  return {
    ...sorted,
    truths: outcomes.truths.map((label) => places[label]),
    predictions: outcomes.predictions.map((label) => places[label]),
    probabilities: probabilities.map((_, cell) => probabilities[cell - (cell % classes) + origins[cell % classes]]),
  };
}

function scored<Task extends Model["task"]>(task: Task, outcomes: Outcomes): Scores<Task> {
  const fields: Readonly<Record<string, keyof typeof METRICS>> = SCORE_FIELDS[task];
  const scores = Object.entries(fields).map(([field, metric]) => [field, METRICS[metric].score(outcomes)]);
  return Object.fromEntries(scores);
}

/** Every score of `outcomes`, which are the outcomes of `model` on `data`. */
export function evaluationOf(
  model: Model,
  data: Dataset,
  outcomes: SortedOutcomes,
  notices: readonly string[],
): Evaluation {
  const { task, target } = model;
  const { labels } = outcomes;
  const guesses = guessingOutcomes(outcomes);
  const head = { target, rows: data.rows };
  const trainingData = isTrainingData(model, data);
  const tail = { trainingData, notices: trainingData ? [...notices, trainingDataNotice(model)] : notices };
  if (task === "regression") {
    const guessing = { answer: guesses.predictions[0], ...scored(task, guesses) };
    return { task, ...head, ...scored(task, outcomes), guessing, ...tail };
  }
  const figures = classFigures(outcomes);
  const averaged = (average: typeof macroAverage): Record<ClassFigure, number> => ({
    precision: average(figures, "precision"),
    recall: average(figures, "recall"),
    f1: average(figures, "f1"),
  });
  return {
    task,
    ...head,
    ...scored(task, outcomes),
    guessing: { answer: labels[guesses.predictions[0]], ...scored(task, guesses) },
    labels,
    ...(labels.length === 2 && { positive: labels[outcomes.positive ?? 1] }),
    classes: figures.map((each, index) => ({ label: labels[index], ...each })),
    averages: { macro: averaged(macroAverage), weighted: averaged(weightedAverage) },
    confusion: confusionMatrix(outcomes),
    ...tail,
  };
}
