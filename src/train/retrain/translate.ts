// Translates an old model's tree into the new data's indices, matching categories and labels by meaning.

import type { Dataset } from "../../data/dataset.ts";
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
import type { ThresholdGrid } from "../columns/training-data.ts";

/** Replaces a node that has no meaning in the new data: a leaf with no prediction, which any rows will replace. */
export const UNKNOWN_LEAF: Leaf = { kind: "leaf", value: Number.NaN };

/** Each new word's place among the old words, or `UNSEEN`. An old word that is now spelled otherwise is still found. */
export function oldPlaces(now: readonly Label[], old: readonly Label[]): number[] {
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

function translateTest(test: Test, feature: number, old: Model, { columns }: Dataset): Test | undefined {
  const was = old.features[test.feature];
  const column = columns[feature];
  if (test.kind === "number") return column?.kind === "number" ? { ...test, feature } : undefined;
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
    const test = translateTest(node.test, places[node.test.feature], old, dataset);
    return test ? { ...node, test } : UNKNOWN_LEAF;
  });
}
