// Translates an old model's tree into the new data's indices, matching columns, categories and labels by name.

import type { Column, Dataset } from "../../data/dataset.ts";
import type { Leaf, Model, Test, Tree } from "../../model/model.ts";
import { buildTree } from "../../model/tree.ts";
import { snapUpToGrid, type ThresholdGrid } from "../columns/training-data.ts";

/** Replaces a node that has no meaning in the new data: a leaf with no prediction, which any rows will replace. */
const UNKNOWN_LEAF: Leaf = { kind: "leaf", value: Number.NaN };

/**
 * The dataset with the old model's categories listed too, so that a rule about a category that no row has now can stay.
 */
export function withOldCategories(dataset: Dataset, old: Model): Dataset {
  const columns = dataset.columns.map((column): Column => {
    const feature = old.features.find(({ name }) => name === column.name);
    if (column.kind !== "category" || feature?.kind !== "category") return column;
    const categories = [...new Set([...column.categories, ...feature.categories])];
    if (categories.length === column.categories.length) return column;
    const codes = new Map(categories.sort().map((category, code) => [category, code]));
    const values = column.values.map((code) => codes.get(column.categories[code]) ?? Number.NaN);
    return { ...column, categories, values };
  });
  return { ...dataset, columns };
}

function translateTest(
  test: Test,
  old: Model,
  { columns }: Dataset,
  grids: ReadonlyMap<number, ThresholdGrid>,
): Test | undefined {
  const was = old.features[test.feature];
  const feature = columns.findIndex(({ name }) => name === was.name);
  const column = columns[feature];
  if (test.kind === "number") {
    const grid = test.threshold < Infinity ? grids.get(feature) : undefined;
    const onGrid = !grid || snapUpToGrid(grid, test.threshold) === test.threshold;
    return column?.kind === "number" && onGrid ? { ...test, feature } : undefined;
  }
  if (column?.kind !== "category" || was.kind !== "category") return undefined;
  const known = new Set(was.categories);
  const left = new Set(test.categories.map((code) => was.categories[code]));
  const goesLeft = (category: string): boolean => (known.has(category) ? left.has(category) : test.unseen === "left");
  return {
    ...test,
    feature,
    categories: column.categories.flatMap((category, code) => (goesLeft(category) ? code : [])),
  };
}

/** `oldLabels` gives each new label's index among the old labels, or -1. */
function translateLeaf(leaf: Leaf, old: Model, oldLabels: readonly number[]): Leaf {
  if (old.task === "regression") return leaf;
  const value = oldLabels.indexOf(leaf.value);
  if (value < 0) return UNKNOWN_LEAF;
  const { shares, statistics } = leaf;
  // A trained leaf with no `shares` is certain. A leaf that was read back from code has unknown probabilities.
  const known = shares ?? (statistics && old.labels.map((_, label) => Number(label === leaf.value)));
  const complete = known?.every((share, label) => share === 0 || oldLabels.includes(label));
  return {
    kind: "leaf",
    value,
    statistics,
    shares: complete ? oldLabels.map((oldLabel) => known?.[oldLabel] ?? 0) : undefined,
  };
}

export function translateTree(old: Model, dataset: Dataset, grids: ReadonlyMap<number, ThresholdGrid>): Tree {
  const { nodes } = old.trees[0];
  const oldLabels = dataset.target.labels.map((label) =>
    old.labels.findIndex((each) => String(each) === String(label)),
  );
  return buildTree(0, (index) => {
    const node = nodes[index];
    if (node.kind === "leaf") return translateLeaf(node, old, oldLabels);
    const test = translateTest(node.test, old, dataset, grids);
    return test ? { ...node, test } : UNKNOWN_LEAF;
  });
}
