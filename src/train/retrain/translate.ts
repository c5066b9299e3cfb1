// Translates an old model's tree into the new data's indices, matching categories and labels by meaning.

import type { Column, Dataset, InputType } from "../../data/dataset.ts";
import { goesLeft } from "../../model/evaluate.ts";
import {
  type Label,
  type Leaf,
  type Model,
  type SumFeature,
  type Term,
  type Test,
  type Tree,
  UNSEEN,
} from "../../model/model.ts";
import { isSum, sumFeature } from "../../model/sums.ts";
import { buildTree } from "../../model/tree.ts";
import { canonical, roughly } from "../../spelling.ts";
import { snapUpToGrid, type ThresholdGrid } from "../columns/training-data.ts";

/** Replaces a node that has no meaning in the new data: a leaf with no prediction, which any rows will replace. */
const UNKNOWN_LEAF: Leaf = { kind: "leaf", value: Number.NaN };

/** Each new word's place among the old words, or `UNSEEN`. An old word that is now spelled otherwise is still found. */
function oldPlaces(now: readonly Label[], old: readonly Label[]): number[] {
  const spelled = new Map(old.map((word, place) => [String(word), place]));
  const present = new Set(now.map(String));
  const meant = new Map(
    [...spelled].flatMap(([word, place]) => (present.has(word) ? [] : [[roughly(canonical(word)), place]])),
  );
  return now.map((word) => {
    const exact = spelled.get(String(word));
    if (exact !== undefined || meant.size === 0) return exact ?? UNSEEN;
    const meaning = roughly(canonical(String(word)));
    const place = meant.get(meaning) ?? UNSEEN;
    meant.delete(meaning);
    return place;
  });
}

/**
 * The dataset with the old model's categories, in their old spellings, so that callers and devices keep their names and
 * a rule about a category that no row has now can stay. One that is now among the `missingCodes` goes.
 */
export function withOldCategories(
  dataset: Dataset,
  types: readonly InputType[],
  old: Model,
  missingCodes: readonly string[] = [],
): Dataset {
  const missing = new Set(missingCodes.map(canonical));
  const columns = dataset.columns.map((column, index): Column => {
    const input = old.inputs.find(({ name }) => name === column.name);
    if (
      column.kind !== "category" ||
      types[index].kind === "boolean" ||
      !input ||
      input.kind === "number" ||
      input.kind === "timestamp"
    )
      return column;
    const known = input.kind === "boolean" ? input.spellings : input.categories;
    const respelled = oldPlaces(column.categories, known).map((place, code) => known[place] ?? column.categories[code]);
    const categories = [...new Set([...respelled, ...known.filter((word) => !missing.has(canonical(word)))])].sort();
    if (categories.length === respelled.length && categories.every((word, code) => word === column.categories[code])) {
      return column;
    }
    const codes = new Map(categories.map((category, code) => [category, code]));
    const values = column.values.map((code) => codes.get(respelled[code]) ?? Number.NaN);
    return { ...column, categories, values };
  });
  return { ...dataset, columns };
}

function translateTest(
  test: Test,
  feature: number,
  old: Model,
  { columns }: Dataset,
  grids: ReadonlyMap<number, ThresholdGrid>,
): Test | undefined {
  const was = old.features[test.feature];
  const column = columns[feature];
  if (test.kind === "number") {
    const grid = test.threshold < Infinity ? grids.get(feature) : undefined;
    const onGrid = !grid || snapUpToGrid(grid, test.threshold) === test.threshold;
    return column?.kind === "number" && onGrid ? { ...test, feature } : undefined;
  }
  if (column?.kind !== "category" || was.kind !== "category") return undefined;
  const codes = oldPlaces(column.categories, was.categories);
  return { ...test, feature, categories: codes.flatMap((oldCode, code) => (goesLeft(test, oldCode) ? code : [])) };
}

/** Where an old model's features are now: `places` gives each one's index in the dataset, or -1. */
interface Matching {
  readonly old: Model;
  readonly dataset: Dataset;
  readonly places: readonly number[];
  readonly grids: ReadonlyMap<number, ThresholdGrid>;
}

/** The terms under their features' new names. Undefined if one is gone, or now has a grid for its thresholds. */
function translateTerms(terms: readonly Term[], { old, dataset, places, grids }: Matching): Term[] | undefined {
  const found = terms.flatMap((term) => {
    const place = places[old.features.findIndex(({ name }) => name === term.name)];
    const column = dataset.columns[place];
    return column?.kind === "number" && !grids.has(place) ? { ...term, name: column.name } : [];
  });
  return found.length === terms.length ? found : undefined;
}

/** The old model's sums that can still be computed. */
export function translateSums(
  old: Model,
  dataset: Dataset,
  places: Matching["places"],
  grids: Matching["grids"],
): SumFeature[] {
  const names = new Set(dataset.columns.map(({ name }) => name));
  return old.features.filter(isSum).flatMap((was) => {
    const terms = translateTerms(was.terms, { old, dataset, places, grids });
    if (!terms) return [];
    const sum = sumFeature(terms, (name) => names.has(name));
    names.add(sum.name);
    return sum;
  });
}

/** `oldLabels` gives each new label's index among the old labels, or -1. */
function translateLeaf(leaf: Leaf, matching: Matching, oldLabels: readonly number[]): Leaf {
  const { old } = matching;
  if (leaf.linear) {
    const terms = translateTerms(leaf.linear.terms, matching);
    return terms ? { ...leaf, linear: { ...leaf.linear, terms } } : UNKNOWN_LEAF;
  }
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

/** `places` gives each old feature's index in the dataset, or -1. */
export function translateTree(
  old: Model,
  dataset: Dataset,
  places: readonly number[],
  grids: ReadonlyMap<number, ThresholdGrid>,
): Tree {
  const { nodes } = old.trees[0];
  const oldLabels = oldPlaces(dataset.target.labels, old.labels);
  return buildTree(0, (index) => {
    const node = nodes[index];
    if (node.kind === "leaf") return translateLeaf(node, { old, dataset, places, grids }, oldLabels);
    const test = translateTest(node.test, places[node.test.feature], old, dataset, grids);
    return test ? { ...node, test } : UNKNOWN_LEAF;
  });
}
