// Converts an XGBoost model's trees, columns and early stopping.

import { isAscii } from "node:buffer";
import * as v from "valibot";
import { EspalierError, quote } from "../../error.ts";
import type { Leaf, Statistics, Tree } from "../../model/model.ts";
import type { PendingSplit } from "../../model/tree.ts";
import { floatBelow } from "../boundaries.ts";
import { parseJson } from "../json.ts";
import {
  checkLengths,
  codesListed,
  damaged,
  numbers,
  parse,
  readTree,
  type SourceColumn,
  type SourceModel,
  unsupported,
} from "../source.ts";
import { versionNotices } from "../versions.ts";
import { ensembleOf } from "./objectives.ts";
import { Forest, VectorLeaves, Wrapper, XgboostLearner, type XgboostTree } from "./saved.ts";

/** Which rounds to keep of a model that stopped early. */
export type Rounds = "best" | "all";

function statisticsAt(tree: XgboostTree, node: number, gainShare: number): Statistics | undefined {
  const weight = tree.sum_hessian[node];
  if (weight === undefined) return undefined;
  return gainShare > 0 ? { weight, gain: Math.max(0, tree.loss_changes[node] || 0) * gainShare } : { weight };
}

function categorySets(tree: XgboostTree): Map<number, number[]> {
  const { categories, categories_nodes, categories_segments, categories_sizes } = tree;
  checkLengths(categories_nodes.length, { categories_segments, categories_sizes });
  checkLengths(
    categories_sizes.reduce((sum, size) => sum + Math.abs(size), 0),
    { categories },
  );
  return new Map(
    categories_nodes.map((node, at) => {
      const start = categories_segments[at];
      return [node, categories.slice(start, start + categories_sizes[at]).sort((a, b) => a - b)];
    }),
  );
}

function forkAt(tree: XgboostTree, node: number, categories: number[] | undefined): PendingSplit<number> {
  const [feature, limit] = [tree.split_indices[node], tree.split_conditions[node]];
  const [yes, no] = [tree.left_children[node], tree.right_children[node]];
  if (!categories && limit !== -Infinity) {
    const missing = tree.default_left[node] ? "left" : "right";
    const test = { kind: "number", feature, threshold: floatBelow(limit), missing } as const;
    return { kind: "split", test, left: yes, right: no };
  }
  // The sides change places: XGBoost sends listed categories right, as it does every number when the limit is -inf.
  const missing = tree.default_left[node] ? "right" : "left";
  const test = categories
    ? ({ kind: "category", feature, categories, missing, unseen: "right" } as const)
    : ({ kind: "number", feature, threshold: Infinity, missing } as const);
  return { kind: "split", test, left: no, right: yes };
}

/** One tree, or with vector leaves one for each of the `outputs`. `weight` is DART's. */
function treesOf(tree: XgboostTree, output: number, outputs: number, weight: number): Tree[] {
  const { left_children, right_children, split_indices, split_conditions, default_left, leaf_weights } = tree;
  checkLengths(left_children.length, { right_children, split_indices, split_conditions, default_left });
  const sets = categorySets(tree);
  const width = tree.tree_param.size_leaf_vector > 1 ? outputs : 1;
  const build = (valueAt: (node: number) => number, feeds: number): Tree => {
    const expand = (node: number): Leaf | PendingSplit<number> => {
      const isLeaf = left_children[node] < 0;
      const statistics = statisticsAt(tree, node, isLeaf ? 0 : 1 / width);
      if (isLeaf) return { kind: "leaf", value: Math.fround(valueAt(node) * weight), statistics };
      const { test, left, right } = forkAt(tree, node, sets.get(node));
      return { kind: "split", test, left, right, statistics };
    };
    return readTree(left_children.length, expand, feeds);
  };
  if (width === 1) return [build((node) => split_conditions[node], output)];
  // Older files hold a vector for every node. Newer ones hold the leaves' apart, each at its right child's number.
  const vectors = leaf_weights ?? parse(VectorLeaves, tree).base_weights;
  if (vectors.length < (width * left_children.length) / 2) throw damaged("a tree lacks its leaves' values");
  return Array.from({ length: width }, (_, place) =>
    build((node) => vectors[(leaf_weights ? right_children[node] : node) * width + place], place),
  );
}

/** By XGBoost's number for a list's type, the width of an unsigned one. UBJSON has those only as signed numbers. */
const UNSIGNED_BITS = new Map([
  [12, 16],
  [14, 32],
  [16, 64],
]);

/** Before 3.4, XGBoost cuts the names' bytes apart by counts of characters, which ruins them unless all are ASCII. */
function savedCategories(
  forest: Forest,
  column: number,
  [major, minor]: readonly number[],
): SourceColumn["categories"] {
  const { offsets, type = 0, values = [] } = forest.cats?.enc[column] ?? {};
  if (values.length === 0) return undefined;
  const bits = UNSIGNED_BITS.get(type);
  if (!offsets) return values.map((value) => String(bits ? BigInt.asUintN(bits, BigInt(value)) : value));
  const bytes = Buffer.from(values.map(Number));
  if (major === 3 && minor < 4 && !isAscii(bytes)) return offsets.length - 1;
  return offsets.slice(1).map((end, index) => bytes.toString("utf8", offsets[index], end));
}

function columnsOf(
  learner: XgboostLearner,
  forest: Forest,
  trees: readonly Tree[],
  version: readonly number[],
): SourceColumn[] {
  const listed = codesListed(trees);
  // The type `i` is a data frame's booleans, unless a caller who listed the types meant integers by it.
  const wider = new Set(
    trees.flatMap(({ nodes }) =>
      nodes.flatMap((node) =>
        node.kind === "split" && node.test.kind === "number" && node.test.threshold >= 1 ? node.test.feature : [],
      ),
    ),
  );
  return Array.from({ length: learner.learner_model_param.num_feature }, (_, index) => ({
    name: learner.feature_names[index],
    boolean: learner.feature_types[index] === "i" && !wider.has(index),
    categories:
      savedCategories(forest, index, version) ??
      listed.get(index) ??
      (learner.feature_types[index] === "c" ? 1 : undefined),
  }));
}

/** How many trees to keep. XGBoost's scikit-learn wrapper stops at the best round, and its Booster does not. */
function treesKept(learner: XgboostLearner, forest: Forest, outputs: number, rounds?: Rounds): [number, string[]] {
  const { best_iteration: best, scikit_learn: wrapped } = learner.attributes;
  const all = forest.trees.length;
  if (best === undefined) {
    if (rounds === "best") throw new EspalierError("--rounds best does not apply: the model did not stop early.");
    return [all, []];
  }
  const upToBest =
    forest.iteration_indptr?.[best + 1] ?? (best + 1) * outputs * forest.gbtree_model_param.num_parallel_tree;
  if (rounds || upToBest >= all) return [rounds === "best" ? upToBest : all, []];
  return wrapped
    ? [upToBest, [`Kept the ${best + 1} rounds up to the best, as XGBoost's scikit-learn wrapper does. See --rounds.`]]
    : [all, [`Kept every round, as Booster.predict does, although round ${best + 1} was the best. See --rounds.`]];
}

export function readXgboost(content: unknown, rounds?: Rounds): SourceModel {
  const { learner, version } = parse(v.object({ learner: XgboostLearner, version: v.optional(numbers, []) }), content);
  const { gradient_booster: booster, learner_model_param: shape, objective } = learner;
  if (booster.name !== "gbtree" && booster.name !== "dart")
    throw unsupported(`XGBoost's booster ${quote(booster.name)}`);
  if (shape.num_target > 1) throw unsupported("an XGBoost model with several targets, labels or quantiles per row");
  const wrapper = parse(Wrapper, parseJson(learner.attributes.scikit_learn ?? "{}"));

  const outputs = Math.max(shape.num_class, 1);
  const scores = shape.base_score.length === 1 ? new Array(outputs).fill(shape.base_score[0]) : shape.base_score;
  checkLengths(outputs, { base_score: scores });
  const ensemble = ensembleOf(objective.name, scores, version, wrapper._estimator_type);
  if (outputs > 1 && ensemble.link !== "softmax") throw unsupported(`${quote(objective.name)} with several classes`);

  const forest = parse(Forest, booster.gbtree?.model ?? booster.model);
  const { tree_info } = forest;
  const weight_drop = booster.weight_drop ?? forest.weight_drop ?? tree_info.map(() => 1);
  checkLengths(forest.gbtree_model_param.num_trees, { trees: forest.trees, tree_info, weight_drop });
  const [kept, notices] = treesKept(learner, forest, outputs, rounds);
  const trees = forest.trees
    .slice(0, kept)
    .flatMap((tree, at) => treesOf(tree, tree_info[at], outputs, weight_drop[at]));
  return {
    library: "XGBoost",
    kind: objective.name,
    columns: columnsOf(learner, forest, trees, version),
    labels: ensemble.link === "softmax" ? outputs : ensemble.threshold && 2,
    roundsInputs: true,
    trees,
    ensemble,
    notices: [...notices, ...versionNotices("XGBoost", version.join("."))],
  };
}
