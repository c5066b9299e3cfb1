import type { Dataset } from "../../data/dataset.ts";
import { orderedRows } from "../columns/sample.ts";
import { allRows, prepareData } from "../columns/training-data.ts";
import { createCriterion } from "../criteria/create.ts";
import { type TreeParams, textbookParams } from "../tree/params.ts";
import { splitRules } from "./builder.ts";
import { Splitter } from "./splitter.ts";

export interface RootGains {
  readonly impurity: number;
  /** In the table's order: the fall in impurity from each column's best split, and that over its information in bits. */
  readonly columns: readonly { readonly name: string; readonly gain: number; readonly ratio: number }[];
}

/** What the first split would gain on each column, as a textbook works it out. */
export function rootGains(
  dataset: Dataset,
  options: Partial<Pick<TreeParams, "criterion" | "categories">> = {},
): RootGains {
  const data = prepareData(dataset);
  const textbook = textbookParams(data.classes);
  const { criterion: name = textbook.criterion, categories = textbook.categories } = options;
  const growth = { ...textbook, criterion: name, categories };
  const rows = orderedRows(data, allRows(data.rows), growth);
  const criterion = createCriterion(name, data);
  const splitter = new Splitter(data.columns, criterion, { ...splitRules(growth), gainRatio: true }, rows.length);
  const root = criterion.summarise(rows, 0, rows.length);
  splitter.focus(root, rows, 0, rows.length);
  const columns = dataset.columns.map((column, feature) => {
    const cut = splitter.cut(feature, splitter.lineOf(feature, rows, 0, rows.length), -Infinity);
    const gain = Math.max(0, cut?.gain ?? 0) / root.weight;
    return { name: column.name, gain, ratio: cut ? gain / cut.information : 0 };
  });
  return { impurity: root.impurity, columns };
}
