// Converts between the model's trees, which test values, and the search's trees, which test ranks.

import { countBelow, nextUp } from "../../maths.ts";
import { goesLeft } from "../../model/evaluate.ts";
import type { Test, Tree } from "../../model/model.ts";
import { buildTree } from "../../model/tree.ts";
import { Partitioner } from "../cart/partition.ts";
import { routeRows } from "../cart/refit.ts";
import type { SplitRecord } from "../cart/splitter.ts";
import { type PreprocessedData, routeMissingAsImputed } from "../columns/preprocess.ts";
import type { RankedColumn } from "../columns/training-data.ts";
import type { RankTest, SubtreeTests } from "./nodes.ts";

function toRankTest(test: Test, { distinctValues }: RankedColumn): RankTest {
  const { feature } = test;
  const missingLeft = test.missing === "left";
  if (test.kind === "number")
    return {
      feature,
      low: countBelow(distinctValues, nextUp(test.threshold)) - 1,
      missingLeft,
      set: undefined,
      terms: undefined,
    };
  const set = Uint8Array.from([...distinctValues, Number.NaN], (code) => Number(goesLeft(test, code)));
  return { feature, low: 0, missingLeft, set, terms: undefined };
}

/** The top `depth` levels of the subtree at `index`. */
export function toRankTests(tree: Tree, columns: readonly RankedColumn[], depth: number, index = 0): SubtreeTests {
  const node = tree.nodes[index];
  if (node.kind === "leaf" || depth === 0) return { split: undefined };
  const [left, right] = [node.left, node.right].map((child) => toRankTests(tree, columns, depth - 1, child));
  return { split: { test: toRankTest(node.test, columns[node.test.feature]), left, right } };
}

/** The split that divides `rows` as `rankTest` does, in the ranks that the rows have. Its sides may be swapped. */
function toSplitRecord(rankTest: RankTest, { ranks, distinctValues }: RankedColumn, rows: Int32Array): SplitRecord {
  const missingRank = distinctValues.length;
  const record = { ...rankTest, gain: 0, score: 0, splitInformation: 0, low: -1, high: missingRank, sets: undefined };
  if (rankTest.set) {
    const nodeRanks = [...new Set(rows.map((row) => ranks[row]))];
    return {
      ...record,
      sets: [nodeRanks.filter((rank) => rankTest.set?.[rank]), nodeRanks.filter((rank) => !rankTest.set?.[rank])],
    };
  }
  let maxRank = -1;
  for (const row of rows) {
    const rank = ranks[row];
    if (rank <= rankTest.low) record.low = Math.max(record.low, rank);
    else record.high = Math.min(record.high, rank);
    if (rank < missingRank) maxRank = Math.max(maxRank, rank);
  }
  // Missing values that are alone on their side always go right.
  return record.low < 0 ? { ...record, low: maxRank, high: missingRank, missingLeft: false } : record;
}

/** A model's test, and the rows on each of its sides. They may be `swapped` from those of the search's test. */
export interface Division {
  readonly test: Test;
  readonly onLeft: Int32Array;
  readonly onRight: Int32Array;
  readonly swapped: boolean;
}

/** The model's test that divides `rows` as `rankTest` does, with its threshold midway between their values. */
export function divideByRanks(
  rankTest: RankTest,
  data: PreprocessedData,
  partitioner: Partitioner,
  rows: Int32Array,
): Division {
  const { feature, low, missingLeft, set } = rankTest;
  const column = data.columns[feature];
  const record = toSplitRecord(rankTest, column, rows);
  const test = routeMissingAsImputed(data, partitioner.markSides(column, record, rows, 0, rows.length));
  const [onLeft, onRight] = routeRows(data, rows, test);
  const rank = column.ranks[onLeft[0]];
  const sameSides = set ? set[rank] === 1 : rank === column.distinctValues.length ? missingLeft : rank <= low;
  return { test, onLeft, onRight, swapped: !sameSides };
}

/** A tree of these plain tests. Every leaf must have some of `rows`. */
export function toModelTree(root: SubtreeTests, data: PreprocessedData, rows: Int32Array): Tree {
  const partitioner = new Partitioner(data.rows);
  return buildTree({ tests: root, nodeRows: rows }, ({ tests: { split }, nodeRows }) => {
    if (!split) return { kind: "leaf", value: 0 };
    const { test, onLeft, onRight, swapped } = divideByRanks(split.test, data, partitioner, nodeRows);
    const [left, right] = swapped ? [split.right, split.left] : [split.left, split.right];
    return { kind: "split", test, left: { tests: left, nodeRows: onLeft }, right: { tests: right, nodeRows: onRight } };
  });
}
