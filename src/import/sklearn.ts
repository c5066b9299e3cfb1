// Reads what templates/export_sklearn.py writes.

import * as v from "valibot";
import { quote } from "../error.ts";
import type { Ensemble, Leaf, Link, Statistics, Test, Tree } from "../model/model.ts";
import { floatAtMost } from "./boundaries.ts";
import {
  checkLengths,
  codesIn,
  firstHighest,
  numbers,
  parse,
  readTree,
  type SourceModel,
  unsupported,
} from "./source.ts";

export const SKLEARN_FORMAT = "espalier-sklearn";

const names = v.nullable(v.array(v.string()));

const SklearnTree = v.object({
  left: numbers,
  right: numbers,
  feature: numbers,
  threshold: v.array(v.nullable(v.number())),
  missingLeft: numbers,
  value: numbers,
  weight: numbers,
  rows: numbers,
  gain: numbers,
  bitsets: v.optional(v.array(v.nullable(numbers))),
});

const SklearnModel = v.object({
  version: v.literal(1),
  estimator: v.pipe(v.string(), v.regex(/^\w+$/)),
  kind: v.picklist(["tree", "forest", "boosting", "histogram"]),
  names,
  categories: v.array(names),
  labels: names,
  loss: v.optional(v.string(), ""),
  base: v.optional(numbers, [0]),
  rate: v.optional(v.number(), 1),
  trees: v.array(SklearnTree),
});

type SklearnModel = v.InferOutput<typeof SklearnModel>;
type SklearnTree = v.InferOutput<typeof SklearnTree>;

const LINKS = new Map<string, Link>([
  ["squared_error", "identity"],
  ["absolute_error", "identity"],
  ["huber", "identity"],
  ["quantile", "identity"],
  ["poisson", "exp"],
  ["gamma", "exp"],
  ["log_loss", "sigmoid"],
  ["exponential", "sigmoid"],
]);

function testAt(saved: SklearnModel, tree: SklearnTree, node: number): Test {
  const feature = tree.feature[node];
  const missing = tree.missingLeft[node] ? "left" : "right";
  const bitset = tree.bitsets?.[node];
  if (bitset) return { kind: "category", feature, categories: codesIn(bitset), missing, unseen: missing };
  const limit = tree.threshold[node] ?? Infinity;
  return { kind: "number", feature, threshold: saved.kind === "histogram" ? limit : floatAtMost(limit), missing };
}

function treeOf(saved: SklearnModel, tree: SklearnTree, index: number): Tree {
  const { value, bitsets: _bitsets, ...perNode } = tree;
  const size = tree.left.length;
  const boosted = saved.kind === "boosting" || saved.kind === "histogram";
  const width = saved.labels && !boosted ? saved.labels.length : 0;
  checkLengths(size, perNode);
  checkLengths(size * (width || 1), { value });
  const sharesAt = (node: number): number[] => value.slice(node * width, (node + 1) * width);

  const statisticsAt = (node: number): Statistics => {
    const seen = { weight: tree.weight[node], rows: tree.rows[node] };
    if (width) return { ...seen, counts: sharesAt(node).map((share) => share * seen.weight) };
    return boosted ? seen : { ...seen, mean: value[node] };
  };
  const leafAt = (node: number): Leaf => {
    const statistics = statisticsAt(node);
    if (!width) return { kind: "leaf", value: saved.rate * value[node], statistics };
    const shares = sharesAt(node);
    return { kind: "leaf", value: firstHighest(shares), shares, statistics };
  };
  return readTree(
    size,
    (node) => {
      const [left, right] = [tree.left[node], tree.right[node]];
      if (left < 0) return leafAt(node);
      const statistics = { ...statisticsAt(node), gain: Math.max(0, tree.gain[node]) };
      return { kind: "split", test: testAt(saved, tree, node), left, right, statistics };
    },
    index % saved.base.length,
  );
}

function ensembleOf({ kind, labels, trees, base, loss }: SklearnModel): Ensemble | undefined {
  if (kind === "tree") return undefined;
  const sum = { combine: "sum", arithmetic: "f64", base, multiplier: 1, divisor: 1, link: "identity" } as const;
  if (kind === "forest") {
    const mean = { ...sum, divisor: trees.length };
    return labels ? { ...mean, combine: "shares", base: labels.map(() => 0) } : mean;
  }
  const link = LINKS.get(loss);
  if (!link) throw unsupported(`scikit-learn's loss ${quote(loss)}`);
  if (!labels) return { ...sum, link };
  if (base.length > 1) return { ...sum, link: "softmax" };
  // A margin of exactly 0 is the second class to the older kind of boosting, and the first to the newer.
  const threshold = { label: 1, above: kind === "boosting" ? -Number.MIN_VALUE : 0 };
  return { ...sum, link, multiplier: loss === "exponential" ? 2 : 1, threshold };
}

export function readSklearn(content: unknown): SourceModel {
  const saved = parse(SklearnModel, content);
  if (saved.names) checkLengths(saved.categories.length, { names: saved.names });
  return {
    library: "scikit-learn",
    kind: saved.estimator,
    columns: saved.categories.map((each, index) => ({ name: saved.names?.[index], categories: each ?? undefined })),
    labels: saved.labels ?? undefined,
    roundsInputs: saved.kind !== "histogram",
    trees: saved.trees.map((tree, index) => treeOf(saved, tree, index)),
    ensemble: ensembleOf(saved),
  };
}
