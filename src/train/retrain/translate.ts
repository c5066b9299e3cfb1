// An old model names its columns, categories and labels. These are its rules in the new data's indices.

import type { Column, Dataset } from "../../data/dataset.ts";
import type { Leaf, Model, Test, Tree } from "../../model/model.ts";
import { buildTree } from "../../model/tree.ts";
import { markAbove, type ThresholdGrid } from "../columns/training-data.ts";

/** In place of what cannot be said of the new data: a leaf with no answer, which any rows will replace. */
const BLANK: Leaf = { kind: "leaf", value: Number.NaN };

/** The dataset with the old model's categories listed too, so that a rule about one that no row has now can stay. */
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
  marks: ReadonlyMap<number, ThresholdGrid>,
): Test | undefined {
  const was = old.features[test.feature];
  const feature = columns.findIndex(({ name }) => name === was.name);
  const column = columns[feature];
  if (test.kind === "number") {
    const allowed = test.threshold < Infinity ? marks.get(feature) : undefined;
    const onMark = !allowed || markAbove(allowed, test.threshold) === test.threshold;
    return column?.kind === "number" && onMark ? { ...test, feature } : undefined;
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

/** `places` gives each new label's place among the old ones, or -1. */
function translateLeaf(leaf: Leaf, old: Model, places: readonly number[]): Leaf {
  if (old.task === "regression") return leaf;
  const value = places.indexOf(leaf.value);
  if (value < 0) return BLANK;
  const { shares, statistics } = leaf;
  // A trained leaf with no shares is certain. One that was read back from code just does not say.
  const known = shares ?? (statistics && old.labels.map((_, label) => Number(label === leaf.value)));
  const whole = known?.every((share, label) => share === 0 || places.includes(label));
  return { kind: "leaf", value, statistics, shares: whole ? places.map((place) => known?.[place] ?? 0) : undefined };
}

export function translateTree(old: Model, dataset: Dataset, marks: ReadonlyMap<number, ThresholdGrid>): Tree {
  const { nodes } = old.trees[0];
  const places = dataset.target.labels.map((label) => old.labels.findIndex((each) => String(each) === String(label)));
  return buildTree(0, (index) => {
    const node = nodes[index];
    if (node.kind === "leaf") return translateLeaf(node, old, places);
    const test = translateTest(node.test, old, dataset, marks);
    return test ? { ...node, test } : BLANK;
  });
}
