// Trees as lists in pre-order: building one without recursion, and measuring it.

import type { Leaf, LinearLeaf, Model, Node, Statistics, Test, Tree } from "./model.ts";

/** A split whose children are still to be made from the seeds `left` and `right`. */
export interface PendingSplit<Seed> {
  readonly kind: "split";
  readonly test: Test;
  readonly left: Seed;
  readonly right: Seed;
  readonly statistics?: Statistics;
}

/** Builds a tree of any depth from `root`, asking `expand` for each node in pre-order. */
export function buildTree<Seed>(root: Seed, expand: (seed: Seed) => Leaf | PendingSplit<Seed>, output = 0): Tree {
  const nodes: Node[] = [];
  const waiting: { seed: Seed; parent: { right: number } }[] = [];
  let seed = root;
  for (;;) {
    const node = expand(seed);
    if (node.kind === "split") {
      const { test, statistics } = node;
      const left = nodes.length + 1;
      const split = statistics
        ? { kind: node.kind, test, left, right: 0, statistics }
        : { kind: node.kind, test, left, right: 0 };
      nodes.push(split);
      waiting.push({ seed: node.right, parent: split });
      seed = node.left;
      continue;
    }
    nodes.push(node);
    const next = waiting.pop();
    if (!next) return { nodes, output };
    next.parent.right = nodes.length;
    seed = next.seed;
  }
}

/** Each node's distance from the root. */
export function nodeDepths(tree: Tree): Int32Array {
  const depths = new Int32Array(tree.nodes.length);
  tree.nodes.forEach((node, index) => {
    if (node.kind === "split") depths[node.left] = depths[node.right] = depths[index] + 1;
  });
  return depths;
}

/** The most splits on the way to a leaf. */
export function treeDepth(tree: Tree): number {
  return nodeDepths(tree).reduce((most, depth) => Math.max(most, depth), 0);
}

/** The mean over the nodes, as a guess at the splits that a row meets. */
export function meanDepth(tree: Tree): number {
  return nodeDepths(tree).reduce((sum, depth) => sum + depth, 0) / tree.nodes.length;
}

export function leavesOf(tree: Tree): Leaf[] {
  return tree.nodes.filter((node) => node.kind === "leaf");
}

/** One number per label. A leaf that has no shares is certain of its label. */
export function leafProbabilities({ labels }: Pick<Model, "labels">, leaf: Leaf): readonly number[] {
  return leaf.shares ?? labels.map((_, label) => (label === leaf.value ? 1 : 0));
}

export function leafCount(model: Pick<Model, "trees">): number {
  return model.trees.reduce((sum, tree) => sum + (tree.nodes.length + 1) / 2, 0);
}

/** The indices of the features that some rule or split tests, ascending. */
export function featuresTested(model: Pick<Model, "rules" | "trees"> & Partial<Pick<Model, "features">>): number[] {
  const tested = new Set(model.rules?.flatMap(({ conditions }) => conditions.map(({ test }) => test.feature)));
  const all = model.features?.length ?? Infinity;
  // A forest has millions of nodes, and its first few usually test every feature.
  for (const { nodes } of model.trees) {
    for (let index = 0; index < nodes.length && tested.size < all; index++) {
      const node = nodes[index];
      if (node.kind === "split") tested.add(node.test.feature);
    }
  }
  return [...tested].sort((a, b) => a - b);
}

/** Every test of a rule or a split. */
export function allTests({ rules = [], trees }: Pick<Model, "rules" | "trees">): Test[] {
  return [
    ...rules.flatMap(({ conditions }) => conditions.map(({ test }) => test)),
    ...trees.flatMap(({ nodes }) => nodes.flatMap((node) => (node.kind === "split" ? [node.test] : []))),
  ];
}

/** Only a single tree can have any, so only the first is searched. */
export function linearLeaves({ trees }: Pick<Model, "trees">): LinearLeaf[] {
  const found: LinearLeaf[] = [];
  for (const node of trees[0]?.nodes ?? []) if (node.kind === "leaf" && node.linear) found.push(node.linear);
  return found;
}

/** The indices of the features that are tested or that some linear leaf has a term for, ascending. */
export function featuresRead(model: Pick<Model, "features" | "rules" | "trees">): number[] {
  const tested = featuresTested(model);
  if (tested.length === model.features.length) return tested;
  const names = new Set(linearLeaves(model).flatMap(({ terms }) => terms.map(({ name }) => name)));
  if (names.size === 0) return tested;
  return model.features.flatMap(({ name }, feature) => (names.has(name) || tested.includes(feature) ? feature : []));
}

/** The same rules and trees, with each test replaced. */
export function mapTests(
  { rules, trees }: Pick<Model, "rules" | "trees">,
  replace: (test: Test) => Test,
): Pick<Model, "rules" | "trees"> {
  return {
    ...(rules && {
      rules: rules.map(({ conditions, value }) => ({
        conditions: conditions.map(({ test, side }) => ({ test: replace(test), side })),
        value,
      })),
    }),
    trees: trees.map(({ nodes, output }) => ({
      nodes: nodes.map((node) => (node.kind === "split" ? { ...node, test: replace(node.test) } : node)),
      output,
    })),
  };
}
