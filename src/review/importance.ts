import type { Dataset } from "../data/dataset.ts";
import { METRICS, type MetricName } from "../metrics/metric.ts";
import { gather, mean } from "../metrics/outcomes.ts";
import type { Model } from "../model/model.ts";
import { featuresRead } from "../model/tree.ts";
import { seededRandom, shuffle } from "../random.ts";
import { outcomesOf } from "./outcomes.ts";

/** Per feature, its share of the gain of all splits; undefined for a model that does not record gains. */
function impurityImportance(model: Model): number[] | undefined {
  const gains = model.features.map(() => 0);
  for (const tree of model.trees) {
    for (const node of tree.nodes) {
      if (node.kind === "leaf") continue;
      if (node.statistics?.gain === undefined) return undefined;
      gains[node.test.feature] += node.statistics.gain;
    }
  }
  const total = gains.reduce((sum, gain) => sum + gain, 0);
  return gains.map((gain) => (total > 0 ? gain / total : 0));
}

export interface PermutationOptions {
  readonly metric: MetricName;
  readonly positive?: number;
}

export interface Permuted {
  /** How much worse the score gets, on average, when the column is shuffled. */
  readonly loss: number;
  /** The standard deviation over the shuffles. */
  readonly spread: number;
}

const SHUFFLES = 5;
/** A few seconds' worth. Rows past what it allows are sampled. */
const TREE_WALKS = 2e7;

/** One entry per feature, for a dataset in the model's codes. A feature that no split reads loses nothing. */
function permutationImportance(model: Model, dataset: Dataset, options: PermutationOptions): Permuted[] {
  const { positive } = options;
  const metric = METRICS[options.metric];
  const read = new Set(featuresRead(model));
  const maxRows = Math.max(1000, Math.floor(TREE_WALKS / (model.trees.length * read.size * SHUFFLES)));
  const random = seededRandom(0);

  const all = new Int32Array(dataset.rows).map((_, row) => row);
  const rows = shuffle(all, random).slice(0, maxRows).sort();
  const columns = dataset.columns.map((column, feature) =>
    read.has(feature) ? { ...column, values: gather(column.values, rows) } : column,
  );
  const sample = {
    rows: rows.length,
    target: { ...dataset.target, values: gather(dataset.target.values, rows) },
    weights: dataset.weights && gather(dataset.weights, rows),
  };
  const scoreOf = (given: Dataset["columns"]): number => {
    const outcomes = outcomesOf(model, { ...sample, columns: given }, metric.needsProbabilities);
    return metric.score({ ...outcomes, positive }) * metric.sign;
  };

  const intact = scoreOf(columns);
  return dataset.columns.map((column, feature) => {
    if (!read.has(feature)) return { loss: 0, spread: 0 };
    const losses = Array.from({ length: SHUFFLES }, () => {
      shuffle(rows, random);
      return intact - scoreOf(columns.with(feature, { ...column, values: gather(column.values, rows) }));
    });
    const loss = mean(losses);
    return { loss, spread: Math.sqrt(mean(losses.map((each) => (each - loss) * (each - loss)))) };
  });
}

export interface Importance {
  readonly column: string;
  /** Its share of the gain of all splits. */
  readonly impurity?: number;
  readonly permutation?: Permuted;
}

/** The columns that the model reads, the most important first: by permutation when there are rows to permute. */
export function rankColumns(model: Model, dataset: Dataset | undefined, options: PermutationOptions): Importance[] {
  const gains = impurityImportance(model);
  const permuted = dataset && permutationImportance(model, dataset, options);
  return featuresRead(model)
    .map((feature) => ({
      column: model.features[feature].name,
      impurity: gains?.[feature],
      permutation: permuted?.[feature],
    }))
    .sort((a, b) => (b.permutation?.loss ?? 0) - (a.permutation?.loss ?? 0) || (b.impurity ?? 0) - (a.impurity ?? 0));
}
