// Converts a LightGBM model's trees and objective.

import { quote } from "../../error.ts";
import type { Ensemble, Leaf, Link, Side, Statistics, Test, Tree } from "../../model/model.ts";
import type { PendingSplit } from "../../model/tree.ts";
import { lastFailing } from "../boundaries.ts";
import {
  checkLengths,
  codesIn,
  damaged,
  readTree,
  type SourceColumn,
  type SourceModel,
  unsupported,
} from "../source.ts";
import { versionNotices } from "../versions.ts";
import { columnsOf } from "./columns.ts";
import { type LightgbmModel, type LightgbmTree, parseText } from "./text.ts";
import { clearOfZero, routeZeros } from "./zeros.ts";

const LINKS = new Map<string, Link>([
  ["regression", "identity"],
  ["regression_l1", "identity"],
  ["huber", "identity"],
  ["fair", "identity"],
  ["quantile", "identity"],
  ["mape", "identity"],
  ["lambdarank", "identity"],
  ["rank_xendcg", "identity"],
  ["custom", "identity"],
  ["poisson", "exp"],
  ["gamma", "exp"],
  ["tweedie", "exp"],
  ["cross_entropy", "sigmoid"],
  ["cross_entropy_lambda", "softplus"],
  ["binary", "sigmoid"],
  ["multiclassova", "sigmoid"],
  ["multiclass", "softmax"],
]);

/** The greatest score whose sigmoid, worked out in doubles, is still one half. */
const LAST_EVEN_SCORE = 0.75 * Number.EPSILON;

// The bits of a split's `decision_type`.
const CATEGORICAL = 1;
const DEFAULT_LEFT = 2;
const ZERO_IS_MISSING = 4;
const NAN_IS_MISSING = 8;

function testAt(tree: LightgbmTree, split: number, columns: readonly SourceColumn[]): Test {
  const [feature, type] = [tree.split_feature[split], tree.decision_type[split]];
  if (type & CATEGORICAL) {
    const [start, end] = [0, 1].map((step) => tree.cat_boundaries[tree.threshold[split] + step]);
    if (!(start < end && end <= tree.cat_threshold.length)) throw damaged("a split lacks its categories");
    const categories = codesIn(tree.cat_threshold.slice(start, end));
    return { kind: "category", feature, categories, missing: "right", unseen: "right" };
  }
  const threshold = clearOfZero(tree.threshold[split]);
  // Where training saw no gaps, a missing value is read as 0.
  const gapsLeft = type & (ZERO_IS_MISSING | NAN_IS_MISSING) ? type & DEFAULT_LEFT : threshold > 0;
  const missing: Side = gapsLeft ? "left" : "right";
  const ordered = columns[feature]?.categories;
  if (typeof ordered !== "object") return { kind: "number", feature, threshold, missing };
  const goesLeft = (code: number): boolean => (code === 0 && type & ZERO_IS_MISSING ? !!gapsLeft : code <= threshold);
  return { kind: "category", feature, categories: [...ordered.keys()].filter(goesLeft), missing, unseen: missing };
}

/** LightGBM's own SHAP values weigh a node by its rows. */
function statisticsOf(rows: number | undefined, gain?: number): Statistics | undefined {
  if (rows === undefined) return undefined;
  return gain === undefined ? { weight: rows, rows } : { weight: rows, rows, gain };
}

function treeOf(tree: LightgbmTree, output: number, columns: readonly SourceColumn[], zeroIsMissing: Set<Test>): Tree {
  if (tree.is_linear === "1") throw unsupported("LightGBM's linear leaves (linear_tree)");
  const { split_feature, threshold, decision_type, left_child, right_child, leaf_value } = tree;
  const splits = tree.num_leaves - 1;
  checkLengths(splits, { split_feature, threshold, decision_type, left_child, right_child });
  checkLengths(splits + 1, { leaf_value });
  // Splits keep their numbers, and the leaves follow them.
  const nodeOf = (child: number): number => (child < 0 ? splits - child - 1 : child);
  const expand = (node: number): Leaf | PendingSplit<number> => {
    const leaf = node - splits;
    if (leaf >= 0) return { kind: "leaf", value: leaf_value[leaf], statistics: statisticsOf(tree.leaf_count[leaf]) };
    const test = testAt(tree, node, columns);
    if (test.kind === "number" && decision_type[node] & ZERO_IS_MISSING) zeroIsMissing.add(test);
    const statistics = statisticsOf(tree.internal_count[node], tree.split_gain[node]);
    return { kind: "split", test, left: nodeOf(left_child[node]), right: nodeOf(right_child[node]), statistics };
  };
  return readTree(2 * splits + 1, expand, output);
}

function ensembleOf(saved: LightgbmModel, objective: string, settings: readonly string[]): Ensemble {
  const link = LINKS.get(objective);
  const unknown = settings.find((setting) => !/^(sqrt$|sigmoid:|num_class:)/.test(setting));
  if (!link || unknown !== undefined)
    throw unsupported(`LightGBM's objective ${quote([objective, ...settings].join(" "))}`);
  const outputs = saved.num_tree_per_iteration;
  if (outputs > 1 !== objective.startsWith("multiclass")) {
    throw unsupported(`LightGBM's objective ${quote(objective)} with ${outputs} trees a round`);
  }
  if (saved.trees.length % outputs !== 0) throw damaged("its last round lacks a tree");
  const multiplier = Number(settings.find((setting) => setting.startsWith("sigmoid:"))?.split(":")[1] ?? 1);
  const divisor = saved.average_output === undefined ? 1 : saved.trees.length / outputs;
  const sum = { combine: "sum", arithmetic: "f64", base: new Array(outputs).fill(0), multiplier, divisor } as const;
  if (objective !== "binary") return { ...sum, link: settings.includes("sqrt") ? "square" : link };
  const above = lastFailing((total) => multiplier * (total / divisor) > LAST_EVEN_SCORE, 0, divisor / multiplier);
  return { ...sum, link, threshold: { label: 1, above } };
}

/** `categorical` lists the columns that were pandas categories, by the `names` that the user gives them, if any. */
export function readLightgbm(text: string, names?: readonly string[], categorical?: readonly string[]): SourceModel {
  const saved = parseText(text);
  // A model whose objective was the user's own function names none, and LightGBM answers with its raw score.
  const [objective, ...settings] = saved.objective ?? ["custom"];
  const ensemble = ensembleOf(saved, objective, settings);
  const outputs = ensemble.base.length;
  const columns = columnsOf(saved, names ?? saved.feature_names, categorical);
  const zeroIsMissing = new Set<Test>();
  const trees = saved.trees.map((tree, index) => treeOf(tree, index % outputs, columns, zeroIsMissing));
  return {
    library: "LightGBM",
    kind: objective,
    columns,
    labels: outputs > 1 ? outputs : ensemble.threshold && 2,
    roundsInputs: false,
    trees: routeZeros(trees, zeroIsMissing),
    ensemble,
    notices: versionNotices("LightGBM", saved.version),
  };
}
