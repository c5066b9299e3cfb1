// What a command says of how it read a table for a model.

import { type KnownWords, Respellings } from "../data/respellings.ts";
import type { Table } from "../data/table.ts";
import { inputsRead } from "../model/features.ts";
import type { Model } from "../model/model.ts";

/** The categories of the columns that the model reads. */
export function categoriesRead(model: Model): KnownWords[] {
  const inputs = model.stream?.inputs ?? inputsRead(model).map((input) => model.inputs[input]);
  return inputs.flatMap((input) => (input.kind === "category" ? input : []));
}

/** The lines that were left out, and the spellings that were taken for the model's own. */
export function readingNotices(model: Model, table: Table): string[] {
  const target = { name: model.target, categories: model.labels.map(String) };
  const known = [...(model.labels.length > 0 ? [target] : []), ...categoriesRead(model)];
  return [...(table.notices ?? []), ...new Respellings(known).find(table).notices()];
}
