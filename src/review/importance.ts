// Feature importance: by impurity decrease, and by permutation.

import type { Dataset } from "../data/dataset.ts";
import { METRICS, type MetricName } from "../metrics/metric.ts";
import { gather } from "../metrics/outcomes.ts";
import { measurePermutationImportance, type PermutationScorer, type ScoreLoss } from "../metrics/permutation.ts";
import type { BatchPredictions } from "../model/batch.ts";
import type { Model } from "../model/model.ts";
import { isSum } from "../model/sums.ts";
import { linearLeaves, meanDepth } from "../model/tree.ts";
import { seededRandom, shuffle } from "../random.ts";
import { figureText } from "../text.ts";
import { incrementalPredictor } from "./incremental.ts";
import { outcomesFrom } from "./outcomes.ts";
import { columnsRead } from "./sums.ts";

/**
 * Per feature, its share of the gain of all splits. A sum's gain goes to its operands by the size of their weights,
 * which compare since quantising gives columns about the same spread. Undefined for a model that does not record gains,
 * and for one with linear leaves, which gain outside any split.
 */
function computeImpurityImportance(model: Model): number[] | undefined {
  if (linearLeaves(model).length > 0) return undefined;
  const { features } = model;
  const places = new Map(features.map(({ name }, place) => [name, place]));
  const gains = features.map(() => 0);
  for (const tree of model.trees) {
    for (const node of tree.nodes) {
      if (node.kind === "leaf") continue;
      if (node.statistics?.gain === undefined) return undefined;
      gains[node.test.feature] += node.statistics.gain;
    }
  }
  const total = gains.reduce((sum, gain) => sum + gain, 0);
  for (const [place, feature] of features.entries()) {
    if (!isSum(feature)) continue;
    const weights = feature.terms.reduce((sum, { weight }) => sum + Math.abs(weight), 0);
    for (const { name, weight } of feature.terms)
      gains[places.get(name) as number] += (gains[place] * Math.abs(weight)) / weights;
  }
  return gains.map((gain) => (total > 0 ? gain / total : 0));
}

export interface PermutationOptions {
  readonly metric: MetricName;
  readonly positive?: number;
}

export interface Permuted extends ScoreLoss {
  /** How many rows were shuffled: all, or a sample. */
  readonly rows: number;
}

const SHUFFLES = 5;
/** Under a second's worth of steps down a tree. If all the rows would take more steps, the rows are sampled. */
const MAX_STEPS = 1.5e8;
const MIN_ROWS = 1000;
const STEPS_PER_TERM = 3;

/** About how many steps one row costs in one shuffle of every column. */
function stepsPerRow(model: Model, read: number, withProbabilities: boolean): number {
  const { trees, features, labels } = model;
  // Each operand of a sum has it computed twice, and every shuffle has a row's linear leaf computed once.
  const summing = features.filter(isSum).reduce((sum, { terms }) => sum + 2 * terms.length ** 2, 0);
  const linear = linearLeaves(model).reduce((most, { terms }) => Math.max(most, read * terms.length), 0);
  const scoring = 20 + labels.length * (withProbabilities ? 20 : 1);
  return trees.reduce(
    (sum, tree) => {
      const depth = meanDepth(tree);
      // For each feature on its path, the row descends again, on average from half way.
      return sum + 2 + Math.min(depth, read) * (2 + depth / 2);
    },
    read * scoring + features.length + STEPS_PER_TERM * (summing + linear),
  );
}

/** An entry for each column that the model reads, for a dataset in the model's codes. */
function permuteFeatures(model: Model, dataset: Dataset, options: PermutationOptions): Map<number, Permuted> {
  const { metric, positive } = options;
  const { score, needsProbabilities } = METRICS[metric];
  const read = columnsRead(model);
  const affordable = Math.floor(MAX_STEPS / (SHUFFLES * stepsPerRow(model, read.length, needsProbabilities)));
  const random = seededRandom(0);
  const all = new Int32Array(dataset.rows).map((_, row) => row);
  const rows = shuffle(all, random).slice(0, Math.max(MIN_ROWS, affordable)).sort();
  const shuffles = Array.from({ length: SHUFFLES }, () => shuffle(rows.slice(), random));

  const sample = {
    target: { ...dataset.target, values: gather(dataset.target.values, rows) },
    weights: dataset.weights && gather(dataset.weights, rows),
  };
  const scorePredictions = (predictions: BatchPredictions): number =>
    score({ ...outcomesFrom(model, sample, predictions), positive });
  const column = (feature: number, order: Int32Array = rows): Float64Array =>
    gather(dataset.columns[feature].values, order);
  const { baseline, predictWith } = incrementalPredictor(model, column, rows.length, needsProbabilities);
  const scorer: PermutationScorer = {
    metric,
    baseline: scorePredictions(baseline),
    shuffles: () => shuffles,
    score: (feature, order) => scorePredictions(predictWith(feature, column(feature, order))),
  };
  return new Map(
    read.map((feature) => [feature, { ...measurePermutationImportance(feature, scorer), rows: rows.length }]),
  );
}

export interface Importance {
  readonly column: string;
  /** The column's share of the gain of all splits. */
  readonly impurity?: number;
  readonly permutation?: Permuted;
}

/** The columns that the model reads, the most important first: by permutation when there are rows to permute. */
export function rankColumns(model: Model, dataset: Dataset | undefined, options: PermutationOptions): Importance[] {
  const gains = computeImpurityImportance(model);
  const permuted = dataset && permuteFeatures(model, dataset, options);
  return columnsRead(model)
    .map((feature) => ({
      column: model.features[feature].name,
      impurity: gains?.[feature],
      permutation: permuted?.get(feature),
    }))
    .sort((a, b) => (b.permutation?.loss ?? 0) - (a.permutation?.loss ?? 0) || (b.impurity ?? 0) - (a.impurity ?? 0));
}

/** A notice, when the columns were shuffled in fewer than all the `rows`. */
export function samplingNotice(importances: readonly Importance[], rows: number, unit: string): string | undefined {
  const shuffled = importances.at(0)?.permutation?.rows ?? rows;
  if (shuffled === rows) return undefined;
  return `Columns were shuffled in a sample of ${figureText(shuffled)} of the ${figureText(rows)} ${unit}s.`;
}
