// Retraining's smallest changes: a threshold, the side of a category or of missing values, or a leaf. The tree keeps
// its structure, and a change needs a significant decrease in loss.

import { goesLeft } from "../../model/evaluate.ts";
import type { CategoryTest, Leaf, NumberTest, Split, Test, Tree } from "../../model/model.ts";
import { type RefitData, refitNodes } from "../cart/refit.ts";
import { chooseThreshold, type RankedColumn, valueAt } from "../columns/training-data.ts";
import type { NodeStats } from "../criteria/criterion.ts";
import { refitLinearLeaf } from "../terms/linear-leaves.ts";
import { chooseLabel, createLeaf, type DecisionThreshold } from "../tree/leaves.ts";
import { computeLeafLoss, computeSubtreeLoss, type LossContext, PairedLossTest, Z_TO_CHANGE } from "./significance.ts";

export interface AdjustContext extends LossContext, RefitData {
  readonly decision?: DecisionThreshold;
  /** The features shown so far to have drifted. Their thresholds move for any gain above `minDecrease`. */
  readonly drifted: Set<number>;
}

/** The z-score at which a moved threshold shows that its whole feature has drifted. */
const Z_FOR_DRIFT = 5;

/** The rows of one rank: the loss that each would save by changing sides. */
interface RankGains {
  readonly rank: number;
  readonly left: boolean;
  readonly gains: number[];
}

function computeRankGains(
  adjusting: LossContext,
  tree: Tree,
  { test, left, right }: Split,
  rows: Int32Array,
): RankGains[] {
  const column = adjusting.data.columns[test.feature];
  const byRank = new Map<number, RankGains>();
  for (const row of rows) {
    const rank = column.ranks[row];
    const entry = byRank.get(rank) ?? { rank, left: goesLeft(test, valueAt(column, row)), gains: [] };
    const leftLessRight =
      computeSubtreeLoss(adjusting, tree, left, row) - computeSubtreeLoss(adjusting, tree, right, row);
    entry.gains.push(entry.left ? leftLessRight : -leftLessRight);
    byRank.set(rank, entry);
  }
  return [...byRank.values()].sort((a, b) => a.rank - b.rank);
}

/**
 * How many ranks, from the first, should change sides together: the number that gains most, if that gain is
 * significant.
 */
function findRanksToMove(
  byRank: readonly RankGains[],
  minDecrease: number,
  z = Z_TO_CHANGE,
): { count: number; gain: number; showsDrift: boolean } {
  const paired = new PairedLossTest();
  let best = { count: 0, gain: 0, showsDrift: false };
  byRank.forEach(({ gains }, at) => {
    for (const gain of gains) paired.add(gain);
    if (paired.gain <= best.gain) return;
    best = {
      count: paired.isSignificant(minDecrease, z) ? at + 1 : 0,
      gain: paired.gain,
      showsDrift: paired.isSignificant(minDecrease, Z_FOR_DRIFT),
    };
  });
  return best.count > 0 ? best : { count: 0, gain: 0, showsDrift: false };
}

function moveThreshold(
  { minDecrease, drifted }: AdjustContext,
  test: NumberTest,
  column: RankedColumn,
  byRank: readonly RankGains[],
): NumberTest {
  const leftCount = byRank.filter((entry) => entry.left).length;
  const z = drifted.has(test.feature) ? 0 : Z_TO_CHANGE;
  // One rank stays on each side, since removing a split that separates nothing is left to regrowing.
  const down = findRanksToMove(byRank.slice(1, leftCount).reverse(), minDecrease, z);
  const up = findRanksToMove(byRank.slice(leftCount, -1), minDecrease, z);
  if (down.showsDrift || up.showsDrift) drifted.add(test.feature);
  const moved = down.gain > up.gain ? leftCount - down.count : leftCount + up.count;
  return moved === leftCount
    ? test
    : { ...test, threshold: chooseThreshold(column, byRank[moved - 1].rank, byRank[moved].rank) };
}

function moveCategories(
  test: CategoryTest,
  column: RankedColumn,
  byRank: readonly RankGains[],
  minDecrease: number,
): CategoryTest {
  const left = new Set(test.categories);
  for (const entry of byRank.filter((each) => findRanksToMove([each], minDecrease).count > 0)) {
    if (!left.delete(column.distinctValues[entry.rank])) left.add(column.distinctValues[entry.rank]);
  }
  return { ...test, categories: [...left].sort((a, b) => a - b) };
}

function adjustTest(adjusting: AdjustContext, tree: Tree, split: Split, rows: Int32Array): Test {
  const { test } = split;
  const { minDecrease } = adjusting;
  const column = adjusting.data.columns[test.feature];
  const byRank = computeRankGains(adjusting, tree, split, rows);
  const missing = byRank.at(-1)?.rank === column.distinctValues.length ? byRank.splice(-1) : [];
  const moved =
    test.kind === "number"
      ? moveThreshold(adjusting, test, column, byRank)
      : moveCategories(test, column, byRank, minDecrease);
  return findRanksToMove(missing, minDecrease).count > 0
    ? { ...moved, missing: test.missing === "left" ? "right" : "left" }
    : moved;
}

/** Whether a leaf's old probabilities are within sampling error of the new rows' class frequencies. */
function probabilitiesHold(shares: readonly number[], { counts = [], weight, rows }: NodeStats): boolean {
  return shares.every((share, label) => {
    const seen = counts[label] / weight;
    const between = (share + seen) / 2;
    return Math.abs(seen - share) <= 0.01 + Z_TO_CHANGE * Math.sqrt((between * (1 - between)) / rows);
  });
}

function adjustLeaf(adjusting: AdjustContext, leaf: Leaf, rows: Int32Array, stats: NodeStats): Leaf {
  const { data, places, minDecrease, decision } = adjusting;
  const linear = leaf.linear && refitLinearLeaf(data, rows, leaf.linear, places);
  const refitted = { ...createLeaf(stats, decision), ...(linear && { linear }) };
  const paired = new PairedLossTest();
  for (const row of rows) paired.add(computeLeafLoss(adjusting, leaf, row) - computeLeafLoss(adjusting, refitted, row));
  if (paired.isSignificant(minDecrease, Z_TO_CHANGE)) return refitted;
  const { counts } = stats;
  if (!counts) return leaf;
  const shares =
    leaf.shares && probabilitiesHold(leaf.shares, stats) ? leaf.shares : (refitted.shares ?? counts.map(Math.sign));
  // A decision threshold is an instruction on how probabilities become labels, so it needs no significance test.
  return { kind: "leaf", value: decision ? chooseLabel(shares, 1, decision) : leaf.value, shares };
}

/**
 * The tree with the new rows' statistics and a prediction in every leaf. Its `tests` or its `leaves` are changed where
 * the rows show them to be wrong.
 */
export function adjustTree(adjusting: AdjustContext, tree: Tree, part: "tests" | "leaves" | "nothing"): Tree {
  return refitNodes(tree, adjusting, {
    keepsUnreached: true,
    chooseTest: (split, rows) => (part === "tests" ? adjustTest(adjusting, tree, split, rows) : split.test),
    chooseLeaf(old, { rows, stats, nearestStats }) {
      const known = Number.isNaN(old.value) ? createLeaf(nearestStats, adjusting.decision) : old;
      const leaf = part === "leaves" && rows.length > 0 ? adjustLeaf(adjusting, known, rows, stats) : known;
      return { ...leaf, statistics: stats };
    },
  });
}
