// Outlines a tree for people: each node's condition and support, each leaf's prediction, and one rule per leaf.

import type { CategoryFeature, Feature, Label, Leaf, Model, Node, Split, Tree } from "../model/model.ts";
import { EVERYWHERE, hasValues, narrow, nodeRegions, type Range, type Region } from "../model/region.ts";
import { type ColumnCondition, conditionsOf, forModel } from "./conditions.ts";
import type { NodeCounts } from "./node-counts.ts";
import { type LeafFormula, leafFormula } from "./sums.ts";

/** The rows that a branch or a rule covers, where known. */
export interface Coverage {
  readonly rows?: number;
  /** The covered rows' fraction of all rows. */
  readonly support?: number;
}

/** A leaf's label or value; or in a sum of trees, what the leaf `adds` to the value or to a label's score. */
export interface LeafPrediction {
  readonly answer?: Label;
  /** What a linear leaf predicts. Its `answer` is then only a typical value. */
  readonly linear?: LeafFormula;
  readonly adds?: number;
  readonly to?: Label;
  /** The fraction of the leaf's rows that have the predicted label. */
  readonly confidence?: number;
  /** The mean absolute error on the leaf's rows. */
  readonly error?: number;
}

export interface OutlineNode extends Coverage {
  /** The index in the tree's nodes. */
  readonly node: number;
  /** The parent's place in the outline; -1 at the root. */
  readonly parent: number;
  readonly depth: number;
  /** What separates the node from its siblings. The root has none. */
  readonly condition?: ColumnCondition;
  /** Only a leaf has one. */
  readonly verdict?: LeafPrediction;
}

export interface LeafRule extends Coverage, LeafPrediction {
  readonly node: number;
  /** One for each column, however often the tree tests the column. */
  readonly conditions: readonly ColumnCondition[];
}

const FEW_RULES = 100;

function coverageOf(nodeCounts: readonly NodeCounts[] | undefined, node: number): Coverage {
  if (!nodeCounts) return {};
  const { rows, weight } = nodeCounts[node];
  const [root] = nodeCounts;
  return rows !== undefined && root.rows
    ? { rows, support: rows / root.rows }
    : { support: weight / (root.weight || 1) };
}

function leafPrediction(model: Model, tree: Tree, { value, linear }: Leaf, reached?: NodeCounts): LeafPrediction {
  const { ensemble, labels } = model;
  if (ensemble?.combine === "sum") {
    const adds = (value * ensemble.multiplier) / ensemble.divisor;
    return labels.length > 0 ? { adds, to: labels[ensemble.base.length === 1 ? 1 : tree.output] } : { adds };
  }
  const says = { answer: labels.length > 0 ? labels[value] : value, ...(linear && { linear: leafFormula(linear) }) };
  if (!reached?.weight) return says;
  if (reached.counts) return { ...says, confidence: reached.counts[value] / reached.counts.reduce((a, b) => a + b) };
  return reached.distance === undefined ? says : { ...says, error: reached.distance / reached.weight };
}

/** Lists the passing categories, unless there are fewer failing categories to list. */
function asPassingCategories(condition: ColumnCondition, features: readonly Feature[]): ColumnCondition {
  if (condition.kind !== "category" || !condition.except) return condition;
  const { categories } = features.find(({ name }) => name === condition.column) as CategoryFeature;
  const failing = new Set(condition.categories);
  const passing = categories.filter((category) => !failing.has(category));
  return passing.length > 0 && passing.length <= failing.size
    ? { ...condition, categories: passing, except: false }
    : condition;
}

function conditionsIn(region: Region, model: Model): ColumnCondition[] {
  const { features } = model;
  return conditionsOf(region, features).map((condition) => forModel(asPassingCategories(condition, features), model));
}

/** Whether `child` only goes on sorting the categories that `parent` began to sort. */
function continuesChain(parent: Node, child: Node): boolean {
  if (parent.kind === "leaf" || child.kind === "leaf") return false;
  return child.test.kind === "category" && child.test.feature === parent.test.feature;
}

/** What `node`'s region asks of the feature that its parent tests: of a number, only the bound that is new. */
function stepInto(node: number, { test, left }: Split, region: Region): Region {
  const range = region.get(test.feature) as Range;
  const dropped = node === left ? { above: -Infinity } : { atMost: Infinity };
  return new Map([[test.feature, range.kind === "number" && hasValues(range) ? { ...range, ...dropped } : range]]);
}

/** The branches that some input reaches, in pre-order. Chained splits on a category column form one multiway split. */
export function outlineOf(model: Model, tree: Tree, nodeCounts?: readonly NodeCounts[]): OutlineNode[] {
  const { nodes } = tree;
  const outline: OutlineNode[] = [];
  const above = new Map<number, { split: Split; branch: number }>();
  for (const { index, region } of nodeRegions(tree, model.features)) {
    const node = nodes[index];
    const from = above.get(index);
    const parent = from?.branch ?? -1;
    const chained = from && continuesChain(from.split, node);
    if (node.kind === "split") {
      const link = { split: node, branch: chained ? parent : outline.length };
      above.set(node.left, link).set(node.right, link);
    }
    if (chained) continue;
    outline.push({
      node: index,
      parent,
      depth: from ? outline[parent].depth + 1 : 0,
      condition: from && conditionsIn(stepInto(index, from.split, region), model).at(0),
      ...coverageOf(nodeCounts, index),
      verdict: node.kind === "leaf" ? leafPrediction(model, tree, node, nodeCounts?.[index]) : undefined,
    });
  }
  return outline;
}

/** The leaves of an outline, in descending order of support. */
export function rankedLeaves(outline: readonly OutlineNode[]): OutlineNode[] {
  return outline.filter(({ verdict }) => verdict).sort((a, b) => (b.support ?? 0) - (a.support ?? 0));
}

/** The rule of each of `leaves`. */
export function rulesOf(model: Model, tree: Tree, leaves: readonly OutlineNode[]): LeafRule[] {
  const conditions = new Map<number, ColumnCondition[]>();
  // For a few rules, the way down to each is shorter than the whole tree.
  if (leaves.length > FEW_RULES) {
    const wanted = new Set(leaves.map(({ node }) => node));
    for (const { index, region } of nodeRegions(tree, model.features)) {
      if (wanted.has(index)) conditions.set(index, conditionsIn(region, model));
    }
  }
  return leaves.map(({ node, verdict, rows, support }) => ({
    node,
    conditions: conditions.get(node) ?? conditionsAt(model, tree, node),
    ...verdict,
    ...(rows !== undefined && { rows }),
    ...(support !== undefined && { support }),
  }));
}

/** The branches from the root's child down to the leaf at `node`. */
export function pathTo(outline: readonly OutlineNode[], node: number): OutlineNode[] {
  const path: OutlineNode[] = [];
  let branch = outline.find((each) => each.node === node);
  for (; branch && branch.parent >= 0; branch = outline[branch.parent]) path.push(branch);
  return path.reverse();
}

/** The merged conditions on the way to `node`. */
export function conditionsAt(model: Model, { nodes }: Tree, node: number): ColumnCondition[] {
  let region = EVERYWHERE;
  for (let at = 0, split = nodes[0]; at !== node && split.kind === "split"; split = nodes[at]) {
    const side = node < split.right ? "left" : "right";
    region = narrow(region, model.features, split.test, side) ?? region;
    at = split[side];
  }
  return conditionsIn(region, model);
}
