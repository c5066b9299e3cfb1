// Refitting: routes rows through an existing tree, and recomputes every node's statistics from the rows that reach it.

import { goesLeft } from "../../model/evaluate.ts";
import type { Leaf, Split, Test, Tree } from "../../model/model.ts";
import { buildTree } from "../../model/tree.ts";
import { applyClassWeights, orderForCriterion } from "../columns/preprocess.ts";
import { partitionRows, type TrainingData, valueAt } from "../columns/training-data.ts";
import { createCriterion } from "../criteria/create.ts";
import type { Criterion, NodeStats } from "../criteria/criterion.ts";
import { splitStatistics } from "../criteria/criterion.ts";
import { createLeaf } from "../tree/leaves.ts";
import type { TreeParams } from "../tree/params.ts";

/** The rows that `test` sends left, and the rows that it sends right, each in their order. */
export function routeRows({ columns }: TrainingData, rows: Int32Array, test: Test): [Int32Array, Int32Array] {
  const column = columns[test.feature];
  return partitionRows(rows, (row) => goesLeft(test, valueAt(column, row)));
}

/** The rows that a tree is refitted to, and the criterion that measures them. */
export interface RefitData {
  readonly data: TrainingData;
  readonly criterion: Criterion;
  /** In the order that the criterion needs. */
  readonly rows: Int32Array;
}

export function createRefitData(data: TrainingData, rows: Int32Array, params: TreeParams): RefitData {
  const criterion = createCriterion(params.criterion, applyClassWeights(data, rows, params));
  return { data, criterion, rows: orderForCriterion(data, rows, params) };
}

export function computeRootStats({ criterion, rows }: RefitData): NodeStats {
  return criterion.computeStats(rows, 0, rows.length);
}

/** A node of the old tree, with the rows that reach the node. */
interface RoutedNode {
  readonly index: number;
  readonly rows: Int32Array;
  readonly stats: NodeStats;
  /** The node's `stats` or, if no row reaches the node, the `stats` of its nearest ancestor that has rows. */
  readonly nearestStats: NodeStats;
}

interface RefitPolicy {
  /** Whether a split that sends all its rows one way stays. Otherwise the child with the rows replaces it. */
  readonly keepsUnreached: boolean;
  chooseTest(split: Split, rows: Int32Array): Test;
  chooseLeaf(leaf: Leaf, routed: RoutedNode): Leaf;
}

const NO_ROWS: NodeStats = { weight: 0, rows: 0, impurity: 0 };

/** The tree with new statistics at every split, and with the tests and leaves that `policy` chooses, top down. */
export function refitNodes({ nodes }: Tree, { data, criterion, rows: all }: RefitData, policy: RefitPolicy): Tree {
  const measure = (index: number, rows: Int32Array, above: NodeStats): RoutedNode => {
    const stats =
      rows.length > 0
        ? criterion.computeStats(rows, 0, rows.length)
        : { ...above, ...NO_ROWS, counts: above.counts?.map(() => 0) };
    return { index, rows, stats, nearestStats: rows.length > 0 ? stats : above };
  };
  return buildTree(measure(0, all, NO_ROWS), (routed) => {
    const { index, rows, stats, nearestStats } = routed;
    let node = nodes[index];
    while (node.kind === "split") {
      const test = policy.chooseTest(node, rows);
      const [onLeft, onRight] = routeRows(data, rows, test);
      if (policy.keepsUnreached || (onLeft.length > 0 && onRight.length > 0)) {
        const [left, right] = [measure(node.left, onLeft, nearestStats), measure(node.right, onRight, nearestStats)];
        return { kind: "split", test, left, right, statistics: splitStatistics(stats, left.stats, right.stats) };
      }
      node = nodes[onLeft.length > 0 ? node.left : node.right];
    }
    return policy.chooseLeaf(node, routed);
  });
}

/** The tree's tests, with statistics and leaves from `rows`. A split that sends all its rows one way is dropped. */
export function refitTree(tree: Tree, data: TrainingData, rows: Int32Array, params: TreeParams): Tree {
  return refitNodes(tree, createRefitData(data, rows, params), {
    keepsUnreached: false,
    chooseTest: ({ test }) => test,
    chooseLeaf: (_, { stats }) => createLeaf(stats, params.decision),
  });
}
