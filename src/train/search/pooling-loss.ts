// What monotone constraints will cost one of the search's trees, once its leaves are pooled.

import type { Test } from "../../model/model.ts";
import type { Constraints } from "../../model/monotone.ts";
import type { RankedColumn } from "../columns/training-data.ts";
import { poolLeaves } from "../monotone/growing.ts";
import type { DecisionThreshold } from "../tree/leaves.ts";
import { computeLeafStats, estimateOf, type LeafStats, type Subtree, type SubtreeSplit } from "./nodes.ts";

/** The split's test, on a feature whose values are its ranks. As in a model, what no row has follows the majority. */
function testOnRanks({ test, left, right }: SubtreeSplit, columns: readonly RankedColumn[]): Test {
  const { feature, low, missingLeft, set } = test;
  const { distinctValues, missingCount } = columns[feature];
  const { length } = distinctValues;
  const majority = left.asLeaf.stats.rows > right.asLeaf.stats.rows ? "left" : "right";
  const learned = (set ? set[length] : missingLeft) ? "left" : "right";
  const missing = missingCount > 0 ? learned : majority;
  if (!set) return { kind: "number", feature, threshold: low + 1 < length ? low : Infinity, missing };
  const categories: number[] = [];
  for (let rank = 0; rank < length; rank++) if (set[rank]) categories.push(rank);
  return { kind: "category", feature, categories, missing, unseen: majority };
}

/** The function from a tree to the loss that pooling adds. For medians that is an estimate. */
export function createPoolingLoss(
  columns: readonly RankedColumn[],
  { directions, ranges }: Constraints,
  giniShare: number,
  decision: DecisionThreshold | undefined,
): (root: Subtree) => number {
  const onRanks: Constraints = {
    directions,
    ranges: ranges.map((range, feature) =>
      range.kind === "number"
        ? { ...range, above: -1 }
        : { ...range, codes: [...columns[feature].distinctValues.keys()] },
    ),
  };
  const addedLoss = (leaf: LeafStats, value: number): number => {
    const { counts, weight, mean } = leaf.stats;
    const shift = value - estimateOf(leaf);
    if (shift === 0) return 0;
    if (!counts) return weight * (mean === undefined ? Math.abs(shift) / 2 : shift * shift);
    const pooled = { weight: 1, rows: 1, impurity: 0, counts: [1 - value, value] };
    const { labelLosses = [] } = computeLeafStats(pooled, giniShare, decision);
    return counts[0] * labelLosses[0] + counts[1] * labelLosses[1] - leaf.loss;
  };
  return (root) => {
    const values = poolLeaves(root, onRanks, ({ split, asLeaf }) =>
      split
        ? { test: testOnRanks(split, columns), left: split.left, right: split.right }
        : { value: estimateOf(asLeaf), weight: asLeaf.stats.weight },
    );
    let loss = 0;
    for (const [{ split, asLeaf }, value] of values) if (!split) loss += addedLoss(asLeaf, value);
    return loss;
  };
}
