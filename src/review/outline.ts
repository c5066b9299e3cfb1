// One tree as a person reads it: branches with their conditions, and leaves with what they say and how reliably.

import type { CategoryFeature, Feature, Label, Leaf, Model, Node, Split, Tree } from "../model/model.ts";
import { EVERYWHERE, hasValues, narrow, nodeRegions, type Range, type Region } from "../model/region.ts";
import { type Condition, conditionsOf } from "./conditions.ts";
import type { Tally } from "./tally.ts";

/** The rows that a branch or a rule covers, where they are known. */
export interface Cover {
  readonly rows?: number;
  /** Their share of all rows. */
  readonly support?: number;
}

/** What a leaf says: a label or a value; or in a sum of trees, what it `adds` to the value or to a label's score. */
export interface Verdict {
  readonly answer?: Label;
  readonly adds?: number;
  readonly to?: Label;
  /** The share of its rows whose label is the answer. */
  readonly confidence?: number;
  /** The mean distance from the answer to its rows' values. */
  readonly error?: number;
}

export interface Branch extends Cover {
  /** Its place among the tree's nodes. */
  readonly node: number;
  /** The parent's place in the outline; -1 at the root. */
  readonly parent: number;
  readonly depth: number;
  /** What parts it from its siblings. The root has none. */
  readonly condition?: Condition;
  /** Only a leaf has one. */
  readonly verdict?: Verdict;
}

export interface Rule extends Cover, Verdict {
  readonly node: number;
  /** One for each column, however often the tree tests it. */
  readonly conditions: readonly Condition[];
}

const FEW_RULES = 100;

function coverOf(tallies: readonly Tally[] | undefined, node: number): Cover {
  if (!tallies) return {};
  const { rows, weight } = tallies[node];
  const [root] = tallies;
  return rows !== undefined && root.rows ? { rows, support: rows / root.rows } : { support: weight / root.weight };
}

function verdictOf(model: Model, tree: Tree, { value }: Leaf, tally?: Tally): Verdict {
  const { ensemble, labels } = model;
  if (ensemble?.combine === "sum") {
    const adds = (value * ensemble.multiplier) / ensemble.divisor;
    return labels.length > 0 ? { adds, to: labels[ensemble.base.length === 1 ? 1 : tree.output] } : { adds };
  }
  const answer = labels.length > 0 ? labels[value] : value;
  if (!tally?.weight) return { answer };
  if (tally.counts) return { answer, confidence: tally.counts[value] / tally.counts.reduce((a, b) => a + b) };
  return tally.distance === undefined ? { answer } : { answer, error: tally.distance / tally.weight };
}

/** Names the categories that pass where they are no more than those that fail, as a textbook's last branch does. */
function affirmed(condition: Condition, features: readonly Feature[]): Condition {
  if (condition.kind !== "category" || !condition.except) return condition;
  const { categories } = features.find(({ name }) => name === condition.column) as CategoryFeature;
  const failing = new Set(condition.categories);
  const passing = categories.filter((category) => !failing.has(category));
  return passing.length > 0 && passing.length <= failing.size
    ? { ...condition, categories: passing, except: false }
    : condition;
}

function conditionsIn(region: Region, features: readonly Feature[]): Condition[] {
  return conditionsOf(region, features).map((condition) => affirmed(condition, features));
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

/** The branches that some input reaches, in pre-order. A chain of splits on one category column is one fork. */
export function outlineOf(model: Model, tree: Tree, tallies?: readonly Tally[]): Branch[] {
  const { nodes } = tree;
  const outline: Branch[] = [];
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
      condition: from && conditionsIn(stepInto(index, from.split, region), model.features).at(0),
      ...coverOf(tallies, index),
      verdict: node.kind === "leaf" ? verdictOf(model, tree, node, tallies?.[index]) : undefined,
    });
  }
  return outline;
}

/** The leaves of an outline, those that cover the most rows first. */
export function rankedLeaves(outline: readonly Branch[]): Branch[] {
  return outline.filter(({ verdict }) => verdict).sort((a, b) => (b.support ?? 0) - (a.support ?? 0));
}

/** The rule of each of `leaves`. */
export function rulesOf(model: Model, tree: Tree, leaves: readonly Branch[]): Rule[] {
  const conditions = new Map<number, Condition[]>();
  // For a few rules, the way down to each is shorter than the whole tree.
  if (leaves.length > FEW_RULES) {
    const wanted = new Set(leaves.map(({ node }) => node));
    for (const { index, region } of nodeRegions(tree, model.features)) {
      if (wanted.has(index)) conditions.set(index, conditionsIn(region, model.features));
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
export function pathTo(outline: readonly Branch[], node: number): Branch[] {
  const path: Branch[] = [];
  let branch = outline.find((each) => each.node === node);
  for (; branch && branch.parent >= 0; branch = outline[branch.parent]) path.push(branch);
  return path.reverse();
}

/** The merged conditions on the way to `node`. */
export function conditionsAt({ features }: Model, { nodes }: Tree, node: number): Condition[] {
  let region = EVERYWHERE;
  for (let at = 0, split = nodes[0]; at !== node && split.kind === "split"; split = nodes[at]) {
    const side = node < split.right ? "left" : "right";
    region = narrow(region, features, split.test, side) ?? region;
    at = split[side];
  }
  return conditionsIn(region, features);
}
