import { goesLeft } from "../../model/evaluate.ts";
import type { Test, Tree } from "../../model/model.ts";
import { buildTree } from "../../model/tree.ts";
import { orderForCriterion, preprocess } from "../columns/sample.ts";
import { partitionRows, type TrainingData, valueAt } from "../columns/training-data.ts";
import { createCriterion } from "../criteria/create.ts";
import { createLeaf } from "../tree/leaves.ts";
import type { TreeParams } from "../tree/params.ts";
import { splitStatistics } from "./builder.ts";

/** The rows that `test` sends left, and those that it sends right, each in their order. */
export function routeRows({ columns }: TrainingData, rows: Int32Array, test: Test): [Int32Array, Int32Array] {
  const column = columns[test.feature];
  return partitionRows(rows, (row) => goesLeft(test, valueAt(column, row)));
}

/** The tree's tests, with statistics and leaves taken from `rows`. A split that sends them all one way is dropped. */
export function refitTree({ nodes }: Tree, data: TrainingData, rows: Int32Array, params: TreeParams): Tree {
  const criterion = createCriterion(params.criterion, preprocess(data, rows, { ...params, missing: "learn" }));
  const seedOf = (index: number, nodeRows: Int32Array) => ({
    index,
    nodeRows,
    stats: criterion.computeStats(nodeRows, 0, nodeRows.length),
  });
  return buildTree(seedOf(0, orderForCriterion(data, rows, params)), ({ index, nodeRows, stats }) => {
    for (let node = nodes[index]; node.kind === "split"; ) {
      const [onLeft, onRight] = routeRows(data, nodeRows, node.test);
      if (onLeft.length > 0 && onRight.length > 0) {
        const [left, right] = [seedOf(node.left, onLeft), seedOf(node.right, onRight)];
        return {
          kind: "split",
          test: node.test,
          left,
          right,
          statistics: splitStatistics(stats, left.stats, right.stats),
        };
      }
      node = nodes[onLeft.length > 0 ? node.left : node.right];
    }
    return createLeaf(stats, params.decision);
  });
}
