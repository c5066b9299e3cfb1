import { goesLeft } from "../model/evaluate.ts";
import type { Test, Tree } from "../model/model.ts";
import { buildTree } from "../model/tree.ts";
import { type RankedColumn, readingOf, type TrainingData } from "./columns.ts";
import { createCriterion } from "./criteria/names.ts";
import { splitStatistics } from "./grow.ts";
import { leafFor } from "./leaves.ts";
import { orderedRows, sampleOf } from "./sample.ts";
import type { Growth } from "./settings.ts";

/** Lists the rows that go left from the start of `parted`, and the others from its end. Gives where they meet. */
function part(rows: Int32Array, test: Test, column: RankedColumn, parted: Int32Array): number {
  let left = 0;
  for (let at = 0, last = rows.length - 1; at <= last; at++) {
    parted[left] = parted[last - at + left] = rows[at];
    left += Number(goesLeft(test, readingOf(column, rows[at])));
  }
  return left;
}

/** The rows that `test` sends left, and those that it sends right, each in their order. */
export function routeRows({ columns }: TrainingData, rows: Int32Array, test: Test): [Int32Array, Int32Array] {
  const parted = new Int32Array(rows.length);
  const left = part(rows, test, columns[test.feature], parted);
  return [parted.subarray(0, left), parted.subarray(left).reverse()];
}

/** The tree's tests, with statistics and leaves taken from `rows`. A split that sends them all one way is dropped. */
export function refitTree({ nodes }: Tree, data: TrainingData, rows: Int32Array, growth: Growth): Tree {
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
