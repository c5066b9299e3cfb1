// From a table to the columns that a model's trees test. Every command that predicts comes through here.

import type { Column, Dataset } from "../data/dataset.ts";
import { encodeColumns, encodeDataset } from "../data/encode.ts";
import type { Table } from "../data/table.ts";
import { inputsRead } from "../model/features.ts";
import type { Model } from "../model/model.ts";

/** One column per feature. The table must have the `needed` inputs: by default, the inputs that the model reads. */
export function featureColumns(model: Model, table: Table, needed = inputsRead(model)): Column[] {
  return encodeColumns(table, model.inputs, needed);
}

/** The same for the rows that have a target, with their targets and weights. */
export function featureDataset(model: Model, table: Table, weight?: string): Dataset {
  return encodeDataset(table, model, inputsRead(model), { weight });
}
