// TAO's step for a sum: least squares on the side that each row is better on gives the weights, and the rows' loss
// differences give the threshold.

import { MAX_SUM_WEIGHT } from "../../model/sums.ts";
import type { Random } from "../../random.ts";
import { ForwardSelection, MAX_FIT_COLUMNS } from "../terms/least-squares.ts";
import { type RowRange, rowCount } from "./buffers.ts";
import { extraTerms, type RankTest, type SearchTerm, type SubtreeSplit } from "./nodes.ts";
import { computeLossDifferences, measureLossSaved, type Prices, takeBestPrefix } from "./tao.ts";
import type { TermRows } from "./term-rows.ts";
import type { SearchWorkspace } from "./workspace.ts";

/** Loss differences are found for at most this many rows, and weights are fitted to this many draws from those. */
const MAX_SAMPLED_ROWS = 512;
const DRAWS = 192;

/** With fewer rows that care which side they go to, a sum would fit noise. */
const MIN_FITTED_ROWS = 12;

const CUT_BINS = 128;

/** How often a sum is refitted to the rows near its threshold, and not to all. */
const NEAR_RATE = 0.5;

/** How often forward selection starts from a column of the present test, and how often from any at random. */
const KEEP_RATE = 0.5;
const RANDOM_RATE = 0.15;

/** The features to choose terms from: all, or else the `needed` and others at random. */
export function drawFeatures({ features }: TermRows, needed: readonly number[], random: Random): readonly number[] {
  if (features.length <= MAX_FIT_COLUMNS) return features;
  const drawn = new Set(needed.filter((feature) => features.includes(feature)));
  while (drawn.size < MAX_FIT_COLUMNS) drawn.add(features[Math.floor(random() * features.length)]);
  return [...drawn];
}

function roundWeights(selection: ForwardSelection, features: readonly number[]): SearchTerm[] {
  const { coefficients } = selection.solve();
  let largest = 0;
  for (const coefficient of coefficients) largest = Math.max(largest, Math.abs(coefficient));
  const terms: SearchTerm[] = [];
  for (let at = 0; at < coefficients.length; at++) {
    const weight = Math.round((coefficients[at] * MAX_SUM_WEIGHT) / largest);
    if (weight !== 0) terms.push({ feature: features[selection.chosen[at]], weight });
  }
  return terms;
}

/** A sum of each size from two up. The sample's loss differences are known. */
function fitSums(
  workspace: SearchWorkspace,
  rows: TermRows,
  test: RankTest,
  sample: RowRange,
  random: Random,
): SearchTerm[][] {
  const fitted = rows.sampleByDifference(sample, DRAWS, random());
  workspace.steps += 2 * rowCount(sample);
  if (rowCount(fitted) < MIN_FITTED_ROWS) return [];
  const own = test.terms ? test.terms.map(({ feature }) => feature) : [test.feature];
  const features = drawFeatures(rows, own, random);
  rows.loadDesign(fitted, features);
  const selection = new ForwardSelection(rowCount(fitted), features.length);
  const { maxTerms } = rows.space;
  workspace.steps += (features.length + 2) * rowCount(fitted) * (1 + 0.2 * maxTerms) + 300;
  const draw = random();
  const pool = draw < KEEP_RATE ? own : features;
  const first = draw < KEEP_RATE + RANDOM_RATE ? features.indexOf(pool[Math.floor(random() * pool.length)]) : -1;
  if (first >= 0) selection.add(first);
  const sums: SearchTerm[][] = [];
  while (selection.chosen.length < maxTerms && selection.add(selection.bestColumn())) {
    const terms = roundWeights(selection, features);
    if (terms.length > 1) sums.push(terms);
  }
  return sums;
}

/** The threshold on a sum that sends the greatest loss difference left. */
function cutSum(
  workspace: SearchWorkspace,
  rows: TermRows,
  terms: readonly SearchTerm[],
  sample: RowRange,
): { test: RankTest; difference: number } {
  workspace.steps += rows.project(sample, terms) + rowCount(sample) + CUT_BINS;
  const { first, last } = rows.extentOfTotals(sample);
  const shift = 32 - Math.clz32(Math.floor((last - first) / CUT_BINS));
  rows.buildHistogram(sample, first, shift);
  const { length, difference } = takeBestPrefix(0, ((last - first) >> shift) + 1);
  const low = first + (length << shift) - 1;
  return { test: { feature: terms[0].feature, low, missingLeft: false, set: undefined, terms }, difference };
}

/** The rows that are as near a sum's threshold as the nearer of two random ones. */
function nearThreshold(
  workspace: SearchWorkspace,
  rows: TermRows,
  test: RankTest,
  range: RowRange,
  random: Random,
): RowRange {
  if (!test.terms || random() >= NEAR_RATE) return range;
  workspace.steps += rows.project(range, test.terms);
  const distance = (): number => Math.abs(rows.totalAt(Math.floor(random() * rowCount(range))) - test.low);
  const reach = Math.min(distance(), distance());
  rows.markBetween(range, test.low - reach, test.low + reach);
  return workspace.partitionBySides(range)[0];
}

/** A test of a sum that lowers the loss of the split's subtrees by more than its terms cost, or else the split's own test. */
export function sumStep(
  workspace: SearchWorkspace,
  rows: TermRows,
  split: SubtreeSplit,
  range: RowRange,
  { tie, term }: Prices,
  random: Random,
): RankTest {
  const { test } = split;
  const near = nearThreshold(workspace, rows, test, range, random);
  const sample = computeLossDifferences(workspace, split, workspace.sampleRows(near, MAX_SAMPLED_ROWS, random()));
  const price = (term * rowCount(sample)) / rowCount(near);
  let best = test;
  let toBeat = workspace.sumLossDifferences(workspace.partition(sample, test)[0]) - price * extraTerms(test) + tie;
  const sums: (readonly SearchTerm[])[] = fitSums(workspace, rows, test, sample, random);
  if (test.terms) sums.push(test.terms);
  for (const terms of sums) {
    const cut = cutSum(workspace, rows, terms, sample);
    const net = cut.difference - price * extraTerms(cut.test);
    if (net <= toBeat) continue;
    best = cut.test;
    toBeat = net;
  }
  if (best === test || sample === range) return best;
  return measureLossSaved(workspace, split, best, range) > tie + term * (extraTerms(best) - extraTerms(test))
    ? best
    : test;
}
