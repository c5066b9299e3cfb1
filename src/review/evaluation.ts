// Computes every score of a model on a dataset.

import type { Dataset } from "../data/dataset.ts";
import {
  type ClassFigure,
  type ClassFigures,
  classFigures,
  compareLabels,
  confusionMatrix,
  macroAverage,
  rarerLabel,
  weightedAverage,
} from "../metrics/classes.ts";
import { guessingOutcomes } from "../metrics/guessing.ts";
import { METRICS, type Outcomes } from "../metrics/metric.ts";
import type { Label, Model } from "../model/model.ts";
import { type Definition, formulasOf } from "./definitions.ts";
import { outcomesOf } from "./outcomes.ts";
import { trainedShareNotices, trainedShareOf } from "./trained-share.ts";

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
  /** Whether the model was trained on some of these rows, so that the scores are optimistic. */
  readonly trainingData: boolean;
  /** The estimated share of these rows that the model was trained on; null where it cannot tell. */
  readonly trainedShare: number | null;
  /** The computed features that the model needs. Absent when there are none. */
  readonly formulas?: readonly Definition[];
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

/** Where the positive label of a `--metric` is among a dataset's own: by default, the rarer of two. */
export function positiveIndex({ target, weights }: Dataset, positive?: Label): number | undefined {
  const { labels, values } = target;
  if (positive !== undefined) return labels.indexOf(positive);
  if (labels.length !== 2) return undefined;
  return rarerLabel({ truths: values, weights }, labels.indexOf(labels.toSorted(compareLabels)[1]));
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
  const trainedShare = trainedShareOf(model, data);
  const tail = {
    trainingData: Boolean(trainedShare),
    trainedShare,
    ...formulasOf(model),
    notices: [...notices, ...trainedShareNotices(model, trainedShare, data.rows)],
  };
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
