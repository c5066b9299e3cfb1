// Finds the leaf of a packed tree that each row reaches, as scikit-learn's `apply` does. The rows are partitioned at
// each split, so they are read from the ranked columns, and only where they are tested.

import { goesLeft } from "../../model/evaluate.ts";
import { type FlatTree, featureAt, testAt } from "../../model/flat.ts";
import type { Test } from "../../model/model.ts";
import type { Ranking } from "../columns/rank.ts";
import { allRows, type TrainingData, valueAt } from "../columns/training-data.ts";
import { isSplit } from "./packed.ts";

/** Moves those of `positions[start..end)` whose rows go left to the front, without a branch. Returns their end. */
function partition(
  test: Test,
  column: Ranking,
  rows: Int32Array,
  positions: Int32Array,
  start: number,
  end: number,
): number {
  const { ranks, distinctValues } = column;
  const lastRank = distinctValues.length - 1;
  const missingLeft = Number(test.missing === "left");
  let middle = start;
  if (test.kind === "number") {
    const { threshold } = test;
    for (let at = start; at < end; at++) {
      const position = positions[at];
      const rank = ranks[rows[position]];
      const missing = (lastRank - rank) >>> 31;
      const below = Number(distinctValues[rank - missing] <= threshold);
      positions[at] = positions[middle];
      positions[middle] = position;
      middle = (middle + ((below & ~missing) | (missing & missingLeft))) | 0;
    }
    return middle;
  }
  for (let at = start; at < end; at++) {
    const position = positions[at];
    positions[at] = positions[middle];
    positions[middle] = position;
    middle += Number(goesLeft(test, valueAt(column, rows[position])));
  }
  return middle;
}

export function findLeaves(tree: FlatTree, { columns }: TrainingData, rows: Int32Array): Int32Array {
  const leaves = new Int32Array(rows.length);
  const positions = allRows(rows.length);
  // The right children still to come, each after the end of its range of `positions`. It starts where the last ended.
  const pending = [rows.length, 0];
  for (let start = 0; pending.length > 0; ) {
    let index = pending.pop() as number;
    let end = pending.pop() as number;
    while (isSplit(tree, index)) {
      const middle = partition(testAt(tree, index), columns[featureAt(tree, index)], rows, positions, start, end);
      if (middle === start) index = tree.rights[index];
      else {
        if (middle < end) pending.push(end, tree.rights[index]);
        end = middle;
        index++;
      }
    }
    for (; start < end; start++) leaves[positions[start]] = index;
  }
  return leaves;
}
