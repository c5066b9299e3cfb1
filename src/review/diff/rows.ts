// Compares two models' predictions on the rows of a table.

import type { Column, Target } from "../../data/dataset.ts";
import { METRICS } from "../../metrics/metric.ts";
import { predictColumns } from "../../model/batch.ts";
import type { Label, Model } from "../../model/model.ts";
import type { AlignedModel } from "./align.ts";
import { type Differ, decodePrediction, differBy } from "./predictions.ts";
import type { SharedFeature } from "./spans.ts";

/** What a comparison needs of a table. */
export interface ComparedTable {
  readonly rows: number;
  readonly weights?: Float64Array;
  encode(features: readonly SharedFeature[]): readonly Column[];
  /** The same as one side has them, for streams: each makes its own statistics. */
  encodeFor?(side: number, features: readonly SharedFeature[]): readonly Column[];
  /** The target column, with NaN for a missing cell, if the table has the column. */
  target(labels: readonly Label[]): Target | undefined;
}

export interface EncodedRows {
  readonly rows: number;
  /** One per shared feature. */
  readonly columns: readonly Column[];
  /** For each model, the same with its own missing-value codes as NaN. */
  readonly own: readonly (readonly Column[])[];
}

export interface ChangedRows extends EncodedRows {
  readonly changed: readonly number[];
}

export interface RowPredictions extends ChangedRows {
  readonly before: readonly Label[];
  readonly after: readonly Label[];
  /** Per row, the target, where known. */
  readonly truths?: readonly (Label | undefined)[];
  readonly weights?: Float64Array;
  readonly regression: boolean;
  readonly errorOf: (prediction: Label, truth: Label) => number;
}

export interface FixedAndBroken {
  /** Changed rows that were wrong and are now right; for values, that came closer to the truth. */
  readonly fixed: number;
  readonly broken: number;
}

export interface ScoreChange {
  readonly metric: "accuracy" | "rmse";
  readonly before: number;
  readonly after: number;
}

function truthsIn(table: ComparedTable, [first, second]: readonly Model[]): RowPredictions["truths"] {
  if (first.task !== second.task) return undefined;
  const labels = first.labels.concat(second.labels);
  const known = new Set(typeof first.labels[0] === typeof second.labels[0] ? labels : labels.map(String));
  const target = table.target([...known]);
  if (!target || target.values.every(Number.isNaN)) return undefined;
  return Array.from(target.values, (value) => (Number.isNaN(value) ? undefined : (target.labels[value] ?? value)));
}

export function encodeRows(models: readonly AlignedModel[], table: ComparedTable): EncodedRows {
  const columns = table.encode(models[0].features);
  const own = models.map(({ missingPoints, features }, side) =>
    (table.encodeFor?.(side, features) ?? columns).map((column, feature) => {
      const codes = missingPoints.get(feature);
      return codes
        ? { ...column, values: column.values.map((value) => (codes.includes(value) ? NaN : value)) }
        : column;
    }),
  );
  return { rows: table.rows, columns, own };
}

/** Predicts every row with two aligned models. */
export function predictWithBoth(models: readonly AlignedModel[], table: ComparedTable, differ: Differ): RowPredictions {
  const encoded = encodeRows(models, table);
  const [before, after] = models.map((model, side) =>
    Array.from(predictColumns(model, encoded.own[side], table.rows).values, (value) => decodePrediction(model, value)),
  );
  const regression = models.some(({ task }) => task === "regression");
  const wrong = differBy(models);
  return {
    ...encoded,
    before,
    after,
    changed: [...before.keys()].filter((row) => differ(before[row], after[row])),
    truths: truthsIn(table, models),
    weights: table.weights,
    regression,
    errorOf: (prediction, truth) =>
      regression ? Math.abs(Number(prediction) - Number(truth)) : Number(wrong(prediction, truth)),
  };
}

export function countFixedAndBroken(
  { before, after, truths, errorOf }: RowPredictions,
  rows: readonly number[],
): FixedAndBroken | undefined {
  if (!truths) return undefined;
  const counts = { fixed: 0, broken: 0 };
  for (const row of rows) {
    const truth = truths[row];
    if (truth === undefined) continue;
    const gain = errorOf(before[row], truth) - errorOf(after[row], truth);
    if (gain > 0) counts.fixed++;
    if (gain < 0) counts.broken++;
  }
  return counts;
}

/** The changed rows' share of all the weight. */
export function changedWeight(changed: readonly number[], weights: Float64Array): number {
  return changed.reduce((sum, row) => sum + weights[row], 0) / weights.reduce((sum, weight) => sum + weight);
}

export function scoreChange({
  before,
  after,
  truths,
  weights,
  regression,
  errorOf,
}: RowPredictions): ScoreChange | undefined {
  if (!truths) return undefined;
  const metric = regression ? "rmse" : "accuracy";
  const scored = weights?.filter((_, row) => truths[row] !== undefined);
  // Both scores rest only on each row's error, so the errors are scored as predictions whose target is 0.
  const score = (predictions: readonly Label[]): number => {
    const errors = truths.flatMap((truth, row) => (truth === undefined ? [] : errorOf(predictions[row], truth)));
    const outcomes = { truths: new Float64Array(errors.length), predictions: Float64Array.from(errors) };
    return METRICS[metric].score({ ...outcomes, weights: scored, classes: regression ? 0 : 2 });
  };
  return { metric, before: score(before), after: score(after) };
}

export interface RowGroup {
  readonly title: string;
  readonly from: Label;
  readonly to: Label;
  readonly rows: readonly number[];
}

/** The changed rows by their two labels, or by whether their value rose, largest group first. */
export function rowGroups({ before, after, changed, regression }: RowPredictions, unit: string): RowGroup[] {
  const groups = new Map<string, number[]>();
  const numbers = regression && typeof before[0] === "number" && typeof after[0] === "number";
  for (const row of changed) {
    const direction = `${unit}s that ${after[row] > before[row] ? "rise" : "fall"}, on average`;
    const key = numbers ? direction : JSON.stringify([before[row], after[row]]);
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  const typical = (predictions: readonly Label[], rows: readonly number[]): Label =>
    numbers
      ? Number((rows.reduce((sum, row) => sum + Number(predictions[row]), 0) / rows.length).toPrecision(6))
      : predictions[rows[0]];
  return [...groups]
    .map(([key, rows]) => ({
      title: numbers ? key : `some ${unit}s`,
      from: typical(before, rows),
      to: typical(after, rows),
      rows,
    }))
    .sort((a, b) => b.rows.length - a.rows.length);
}
