// From a table to the columns that a model's trees test. Every command that predicts comes through here.

import type { Column, Dataset } from "../data/dataset.ts";
import { encodeColumns, encodeDataset } from "../data/encode.ts";
import type { Table } from "../data/table.ts";
import { computeColumn, computeSum } from "../model/computed-columns.ts";
import { inputsRead, isComputed } from "../model/features.ts";
import type { Feature, Model, SumFeature } from "../model/model.ts";
import { isSum } from "../model/sums.ts";

/** A model may have hundreds of sums, which predicting computes by the block. So this column is made when it is read. */
function sumColumn({ name, terms }: SumFeature, rows: number, columnOf: (name: string) => Float64Array): Column {
  let values: Float64Array | undefined;
  return {
    kind: "number",
    name,
    get values(): Float64Array {
      values ??= computeSum(terms, rows, columnOf);
      return values;
    },
  };
}

/** The inputs' `columns`, and after them one for each of the `features` that is a formula or a sum. */
export function withComputedColumns(columns: readonly Column[], features: readonly Feature[], rows: number): Column[] {
  if (!features.some((feature) => isComputed(feature) || isSum(feature))) return [...columns];
  const byName = new Map(columns.map((column) => [column.name, column]));
  const columnOf = (name: string): Float64Array => (byName.get(name) as Column).values;
  for (const feature of features) {
    const { name } = feature;
    if (isSum(feature)) byName.set(name, sumColumn(feature, rows, columnOf));
    else if (isComputed(feature))
      byName.set(name, { kind: "number", name, values: computeColumn(feature, rows, columnOf) });
  }
  return [...byName.values()];
}

/** One column per feature. The table must have the `needed` inputs: by default, the inputs that the model reads. */
export function featureColumns(model: Model, table: Table, needed = inputsRead(model)): Column[] {
  return withComputedColumns(encodeColumns(table, model.inputs, needed), model.features, table.rows);
}

/** The same for the rows that have a target, with their targets and weights. */
export function featureDataset(model: Model, table: Table, weight?: string, needed = inputsRead(model)): Dataset {
  const dataset = encodeDataset(table, model, needed, { weight });
  return { ...dataset, columns: withComputedColumns(dataset.columns, model.features, dataset.rows) };
}
