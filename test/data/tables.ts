import { join } from "node:path";
import { selectDataset } from "../../src/data/select.ts";
import { spelling } from "../../src/data/table.ts";
import { readTable } from "../../src/workflow/files/table.ts";
import { scratch } from "../support/command.ts";

/** The table that a file of these bytes holds. */
export const tableOf = (content, options = {}) => readTable(join(scratch({ "t.csv": content }), "t.csv"), options);

/** Each column's cells, as spelled. */
export const cellsOf = (table) =>
  Object.fromEntries(
    table.columns.map((cells) => [cells.name, Array.from(cells.values, (_, row) => spelling(cells, row))]),
  );

/** A dataset as plain lists of numbers and words, with null for a missing cell and the target last. */
export function plain({ columns, target }) {
  const decode = (values, words) =>
    Array.from(values, (value) => (Number.isNaN(value) ? null : words?.length ? words[value] : value));
  return Object.fromEntries([
    ...columns.map(({ name, values, categories }) => [name, decode(values, categories)]),
    [target.name, decode(target.values, target.labels)],
  ]);
}

/** What a file trains on, when its target is `y`. */
export async function datasetOf(content, reading = {}, choices = {}) {
  return plain(selectDataset(await tableOf(content, reading), { target: "y", ...choices }).dataset);
}

export const listOf = (length, item) => Array.from({ length }, (_, row) => item(row));
