// Converts scikit-learn's own trees, and the ways in which it combines them.

import { quote } from "../../error.ts";
import type { Ensemble, Leaf, Link, Node, Statistics, Test, Tree } from "../../model/model.ts";
import { floatAtMost } from "../boundaries.ts";
import { checkLengths, codesIn, damaged, firstHighest, readTree, type SourceColumn, unsupported } from "../source.ts";
import type { Export, OwnTrees, SklearnTree, Step } from "./saved.ts";

/** A pipeline's last estimator. Its trees test what the steps before it put out. */
export interface Fitted {
  readonly trees: readonly Tree[];
  readonly ensemble?: Ensemble;
  readonly roundsInputs: boolean;
  /** What a booster's own file says of its columns. */
  readonly columns?: readonly SourceColumn[];
  /** What it does to every column before its trees test them. */
  readonly steps?: readonly Step[];
  /** The code that it gives a category which it does not know, if it does not take that for missing. */
  readonly unseenCode?: number;
  /** Whether the library has no probabilities to compare espalier's with. */
  readonly ownProbabilities?: boolean;
}

type SklearnModel = Export & OwnTrees;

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

/** Each tree adds its weight to the label that it votes for, and takes an equal part of that from each of the others. */
function adaboostOf(
  { labels, weights, totalWeight }: SklearnModel,
  voters: readonly Tree[],
): Omit<Fitted, "roundsInputs"> {
  if (!labels) throw damaged("labels is missing");
  checkLengths(voters.length, { weights });
  const against = -1 / (labels.length - 1);
  // Of two labels, the first one's total is the second's with the other sign.
  const scored = labels.length === 2 ? [1] : [...labels.keys()];
  const trees = voters.flatMap(({ nodes }, at) =>
    scored.map((label, output) => ({
      output,
      nodes: nodes.map((node): Node => {
        const { weight = 0, rows, gain = 0 } = node.statistics ?? {};
        if (node.kind === "split") return { ...node, statistics: { weight, rows, gain: gain * weights[at] } };
        return {
          kind: "leaf",
          value: (node.value === label ? 1 : against) * weights[at],
          statistics: { weight, rows },
        };
      }),
    })),
  );
  const sum = { combine: "sum", arithmetic: "f64", base: scored.map(() => 0), divisor: totalWeight } as const;
  if (labels.length > 2) return { trees, ensemble: { ...sum, multiplier: -against, link: "softmax" } };
  return { trees, ensemble: { ...sum, multiplier: 2, link: "sigmoid", threshold: { label: 1, above: 0 } } };
}

export function ownTreesOf(saved: SklearnModel): Fitted {
  const trees = saved.trees.map((tree, index) => treeOf(saved, tree, index));
  const combined = saved.kind === "adaboost" ? adaboostOf(saved, trees) : { trees, ensemble: ensembleOf(saved) };
  return { ...combined, roundsInputs: saved.kind !== "histogram" };
}
