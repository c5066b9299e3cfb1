// The gain of each column's best split at the root, as a textbook tabulates it.

import type { Dataset } from "../../data/dataset.ts";
import { orderForCriterion } from "../columns/preprocess.ts";
import { allRows, prepareData } from "../columns/training-data.ts";
import { createCriterion } from "../criteria/create.ts";
import { type TreeParams, textbookParams } from "../tree/params.ts";
import { Splitter, splitterParams } from "./splitter.ts";

export interface RootGains {
  readonly impurity: number;
  /** In the table's order: each column's best decrease in impurity, and its gain ratio. */
  readonly columns: readonly { readonly name: string; readonly gain: number; readonly ratio: number }[];
}

export function rootGains(
  dataset: Dataset,
  options: Partial<Pick<TreeParams, "criterion" | "categories">> = {},
): RootGains {
  const data = prepareData(dataset);
  const textbook = textbookParams(data.classes);
  const { criterion: name = textbook.criterion, categories = textbook.categories } = options;
  const params = { ...textbook, criterion: name, categories };
  const rows = orderForCriterion(data, allRows(data.rows), params);
  const criterion = createCriterion(name, data);
  const splitter = new Splitter(data.columns, criterion, { ...splitterParams(params), gainRatio: true }, rows.length);
  const root = criterion.computeStats(rows, 0, rows.length);
  splitter.startNode(root, rows, 0, rows.length);
  const columns = dataset.columns.map((column, feature) => {
    const split = splitter.findSplit(feature, splitter.sortColumn(feature, rows, 0, rows.length), -Infinity);
    const gain = Math.max(0, split?.gain ?? 0) / root.weight;
    return { name: column.name, gain, ratio: split ? gain / split.splitInformation : 0 };
  });
  return { impurity: root.impurity, columns };
}
