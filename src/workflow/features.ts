// From a table to the columns that a model's trees test. Every command that predicts comes through here.

import type { Column, Dataset } from "../data/dataset.ts";
import { encodeColumns, encodeDataset } from "../data/encode.ts";
import type { Table } from "../data/table.ts";
import { computeColumn } from "../model/computed-columns.ts";
import { inputsRead, isComputed } from "../model/features.ts";
import type { ComputedFeature, Model } from "../model/model.ts";

/** The inputs' `columns`, and after them one for each computed feature. */
export function withComputedColumns(
  columns: readonly Column[],
  computed: readonly ComputedFeature[],
  rows: number,
): Column[] {
  if (computed.length === 0) return [...columns];
  const byName = new Map(columns.map((column) => [column.name, column]));
  for (const feature of computed) {
    const values = computeColumn(feature, rows, (name) => (byName.get(name) as Column).values);
    byName.set(feature.name, { kind: "number", name: feature.name, values });
  }
  return [...byName.values()];
}

/** One column per feature. The table must have the `needed` inputs: by default, the inputs that the model reads. */
export function featureColumns(model: Model, table: Table, needed = inputsRead(model)): Column[] {
  return withComputedColumns(encodeColumns(table, model.inputs, needed), model.features.filter(isComputed), table.rows);
}

/** The same for the rows that have a target, with their targets and weights. */
export function featureDataset(model: Model, table: Table, weight?: string, needed = inputsRead(model)): Dataset {
  const dataset = encodeDataset(table, model, needed, { weight });
  return { ...dataset, columns: withComputedColumns(dataset.columns, model.features.filter(isComputed), dataset.rows) };
}
