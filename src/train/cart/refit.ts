import { goesLeft } from "../../model/evaluate.ts";
import type { Test, Tree } from "../../model/model.ts";
import { buildTree } from "../../model/tree.ts";
import { orderedRows, sampleOf } from "../columns/sample.ts";
import { partRows, readingOf, type TrainingData } from "../columns/training-data.ts";
import { createCriterion } from "../criteria/create.ts";
import { leafFor } from "../tree/leaves.ts";
import type { TreeParams } from "../tree/params.ts";
import { splitStatistics } from "./builder.ts";

/** The rows that `test` sends left, and those that it sends right, each in their order. */
export function routeRows({ columns }: TrainingData, rows: Int32Array, test: Test): [Int32Array, Int32Array] {
  const column = columns[test.feature];
  return partRows(rows, (row) => goesLeft(test, readingOf(column, row)));
}

/** The tree's tests, with statistics and leaves taken from `rows`. A split that sends them all one way is dropped. */
export function refitTree({ nodes }: Tree, data: TrainingData, rows: Int32Array, growth: TreeParams): Tree {
  const criterion = createCriterion(growth.criterion, sampleOf(data, rows, { ...growth, missing: "learn" }));
  const seedOf = (index: number, own: Int32Array) => ({ index, own, summary: criterion.summarise(own, 0, own.length) });
  return buildTree(seedOf(0, orderedRows(data, rows, growth)), ({ index, own, summary }) => {
    for (let node = nodes[index]; node.kind === "split"; ) {
      const [onLeft, onRight] = routeRows(data, own, node.test);
      if (onLeft.length > 0 && onRight.length > 0) {
        const [left, right] = [seedOf(node.left, onLeft), seedOf(node.right, onRight)];
        return {
          kind: "split",
          test: node.test,
          left,
          right,
          statistics: splitStatistics(summary, left.summary, right.summary),
        };
      }
      node = nodes[onLeft.length > 0 ? node.left : node.right];
    }
    return leafFor(summary, growth.decision);
  });
}
