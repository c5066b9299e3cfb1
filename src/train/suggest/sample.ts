// A bounded sample of the training rows, and folds of it that keep rows together as training does.

import type { Column, Dataset } from "../../data/dataset.ts";
import { gather } from "../../metrics/outcomes.ts";
import { seededRandom } from "../../random.ts";
import { allRows } from "../columns/training-data.ts";
import type { Fold, Splitting } from "../validation/folds.ts";

/** About `count` rows, ascending. Folds place a copy by its original, so that is taken with it. */
export function sampleRows(rows: number, count: number, { copies }: Splitting, seed: number): Int32Array {
  if (rows <= count) return allRows(rows);
  const random = seededRandom(seed, rows);
  // One row from each of `count` equal stretches of the table.
  const drawn = allRows(count).map((at) => ((at + random()) * rows) / count);
  return Int32Array.from(new Set(copies ? [...drawn, ...drawn.map((row) => copies[row])] : drawn)).sort();
}

export function takeColumn(column: Column, rows: Int32Array): Column {
  return { ...column, values: gather(column.values, rows) };
}

export function takeDataset({ columns, target, weights }: Dataset, rows: Int32Array): Dataset {
  return {
    rows: rows.length,
    columns: columns.map((column) => takeColumn(column, rows)),
    target: { ...target, values: gather(target.values, rows) },
    weights: weights && gather(weights, rows),
  };
}

/** `folds`, with each row given by its place in `sample`. */
export function foldsWithin(sample: Int32Array, folds: readonly Fold[]): Fold[] {
  const places = new Int32Array(sample[sample.length - 1] + 1);
  for (let at = 0; at < sample.length; at++) places[sample[at]] = at;
  const within = (rows: Int32Array): Int32Array => rows.map((row) => places[row]);
  return folds.map(({ train, validation }) => ({ train: within(train), validation: within(validation) }));
}
