// Tree alternating optimisation, TAO (Carreira-Perpiñán and Tavallali, 2018). With both its subtrees fixed, a split
// need only send each row to the subtree that has the lower loss for the row. A row's loss difference is its loss on
// the right minus its loss on the left, so the best test sends the greatest total difference left.

import type { Random } from "../../random.ts";
import { MAX_BINS } from "../columns/bins.ts";
import { buffers, type RowRange, rowCount } from "./buffers.ts";
import { extraTerms, type RankTest, type Subtree, type SubtreeSplit } from "./nodes.ts";
import { CHANNELS, type SearchWorkspace } from "./workspace.ts";

const { histograms } = buffers;

/** Features are compared on a sample of at most this many of a node's rows. */
const MAX_SAMPLED_ROWS = 192;

/** A threshold slides over at most this many bins at once, and past about this many rows either way. */
const MAX_SLIDE_BINS = 64;
const SLIDE_ROWS = 200;

/** In units of loss: the saving that is only rounding error, and the cost of a term. */
export interface Prices {
  readonly tie: number;
  readonly term: number;
}

/** Adds `sign` times each row's loss in the subtree to the row's loss difference. */
function addLoss(workspace: SearchWorkspace, { asLeaf, split }: Subtree, range: RowRange, sign: number): void {
  if (rowCount(range) === 0) return;
  const { mean, median = 0 } = asLeaf.stats;
  if (split) {
    const [left, right] = workspace.partition(range, split.test);
    addLoss(workspace, split.left, left, sign);
    addLoss(workspace, split.right, right, sign);
  } else if (asLeaf.linear && workspace.termRows) {
    workspace.steps += workspace.termRows.project(range, asLeaf.linear.terms) + 2 * rowCount(range);
    workspace.termRows.measureErrors(range, asLeaf.linear);
    workspace.termRows.addErrors(range, sign);
  } else if (asLeaf.labelLosses) workspace.addLabelLoss(range, asLeaf.labelLosses, sign);
  else workspace.addValueLoss(range, mean ?? median, mean !== undefined, sign);
}

export function computeLossDifferences(
  workspace: SearchWorkspace,
  { left, right }: SubtreeSplit,
  range: RowRange,
): RowRange {
  workspace.clearLossDifferences(range);
  addLoss(workspace, left, range, -1);
  addLoss(workspace, right, range, 1);
  return range;
}

/**
 * Reads and zeroes `count` bins from `first`. Returns the length and total of the prefix with the greatest loss
 * difference. Of a run of tied lengths, the middle one is taken.
 */
export function takeBestPrefix(first: number, count: number): { length: number; difference: number } {
  let difference = 0;
  let shortest = 0;
  let longest = 0;
  for (let length = 1, sum = 0; length <= count; length++) {
    sum += histograms[first + length - 1];
    histograms[first + length - 1] = 0;
    if (sum > difference) {
      difference = sum;
      shortest = longest = length;
    } else if (sum === difference && longest === length - 1) longest = length;
  }
  return { length: (shortest + longest) >> 1, difference };
}

/** The test on bins that sends the greatest loss difference left, if that is more than `toBeat`. */
function findBestTest(workspace: SearchWorkspace, range: RowRange, toBeat: number): RankTest | undefined {
  let best: RankTest | undefined;
  let bestDifference = toBeat;
  const { binned } = workspace;
  for (let feature = 0; feature < binned.length; feature++) {
    const { kind, lastRanks, rankToBin } = binned[feature];
    const first = (feature & 3) * MAX_BINS;
    const missingBin = first + lastRanks.length;
    if (first === 0) workspace.buildHistograms(range, feature >> 2, CHANNELS.lossDifferences, 0);
    workspace.steps += 1.5 * lastRanks.length + 10;
    const missing = Math.max(0, histograms[missingBin]);
    if (kind === "category") {
      let difference = missing;
      for (let offset = first; offset < missingBin; offset++) difference += Math.max(0, histograms[offset]);
      if (difference > bestDifference) {
        best = {
          feature,
          low: 0,
          missingLeft: false,
          set: rankToBin.map((bin) => Number(histograms[first + bin] > 0)),
          terms: undefined,
        };
        bestDifference = difference;
      }
      for (let offset = first; offset < missingBin; offset++) histograms[offset] = 0;
    } else {
      const { length, difference } = takeBestPrefix(first, lastRanks.length);
      if (difference + missing > bestDifference) {
        best = {
          feature,
          low: length > 0 ? lastRanks[length - 1] : -1,
          missingLeft: missing > 0,
          set: undefined,
          terms: undefined,
        };
        bestDifference = difference + missing;
      }
    }
    histograms[missingBin] = 0;
  }
  return best;
}

/** The loss that `test` saves in place of the split's own test. Only the rows that change sides are evaluated. */
export function measureLossSaved(
  workspace: SearchWorkspace,
  split: SubtreeSplit,
  test: RankTest,
  range: RowRange,
): number {
  const [left, right] = workspace.partition(range, split.test);
  const lost = workspace.sumLossDifferences(
    computeLossDifferences(workspace, split, workspace.partition(left, test)[1]),
  );
  return (
    workspace.sumLossDifferences(computeLossDifferences(workspace, split, workspace.partition(right, test)[0])) - lost
  );
}

/** The best threshold near the test's own, among all the column's values and not only the edges of its bins. */
function slideThreshold(
  workspace: SearchWorkspace,
  split: SubtreeSplit,
  test: RankTest,
  range: RowRange,
  tie: number,
  random: Random,
): RankTest {
  const { length: rankCount } = workspace.data.columns[test.feature].distinctValues;
  const reach = Math.ceil((0.25 + random()) * rankCount * Math.min(0.1, SLIDE_ROWS / rowCount(range)));
  const first = Math.max(0, test.low + 1 - reach);
  const last = Math.min(rankCount - 1, test.low + reach);
  const near = computeLossDifferences(
    workspace,
    split,
    workspace.partitionByRanks(range, test.feature, first, last)[0],
  );
  const shift = 32 - Math.clz32(Math.floor((last - first) / MAX_SLIDE_BINS));
  workspace.buildRankHistogram(near, test.feature, first, shift);
  const { length, difference } = takeBestPrefix(0, ((last - first) >> shift) + 1);
  if (difference <= workspace.sumLossDifferences(workspace.partition(near, test)[0]) + tie) return test;
  const low = Math.min(last, first + (length << shift) - 1);
  return { feature: test.feature, low, missingLeft: test.missingLeft, set: undefined, terms: undefined };
}

/** A plain test that lowers the cost of the split and its subtrees on `range`, or else the split's own test. */
export function taoStep(
  workspace: SearchWorkspace,
  split: SubtreeSplit,
  range: RowRange,
  { tie, term }: Prices,
  random: Random,
): RankTest {
  const refund = term * extraTerms(split.test);
  const sample = computeLossDifferences(workspace, split, workspace.sampleRows(range, MAX_SAMPLED_ROWS, random()));
  const other = findBestTest(
    workspace,
    sample,
    workspace.sumLossDifferences(workspace.partition(sample, split.test)[0]) +
      tie -
      (refund * rowCount(sample)) / rowCount(range),
  );
  const test =
    other && (sample === range || measureLossSaved(workspace, split, other, range) > tie - refund) ? other : split.test;
  const exact = test.set || test.terms || workspace.binned[test.feature].exact;
  return exact ? test : slideThreshold(workspace, split, test, range, tie, random);
}
