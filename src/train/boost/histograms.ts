// Histograms of gradients and hessians, four columns at a time, and the best split that a histogram shows. The tables
// are module constants (see "Hot loops" in docs/architecture.md), and fit the processor's L1 cache.

import { MAX_BINS } from "../columns/bins.ts";
import { type BinnedColumn, LANES, MISSING_BIN } from "../columns/packed-bins.ts";

/** A bin is a gradient sum, then a hessian sum. Hessians add exactly, so an empty bin's is 0 after any subtraction. */
const LANE_SIZE = 2 * MAX_BINS;
const TWO_LANES = 2 * LANE_SIZE;
export const HISTOGRAM_SIZE = LANES * LANE_SIZE;

/** Offsets in `sums`: the histogram built from rows, its parent's minus that one, and one lane's bins in scan order. */
export const BUILT = 0;
export const SUBTRACTED = HISTOGRAM_SIZE;
const ORDERED = 2 * HISTOGRAM_SIZE;
/** V8 does not treat an exported binding as a constant, so loops use this copy. */
const SUBTRACTED_BIT = SUBTRACTED;

// Masks that show V8 that an index is in bounds: a bin, and a bin's even offset in a lane, histogram, two or all four.
const BIN_MASK = MAX_BINS - 1;
const LANE_MASK = LANE_SIZE - 2;
const HISTOGRAM_MASK = HISTOGRAM_SIZE - 2;
const TWO_HISTOGRAMS_MASK = 2 * HISTOGRAM_SIZE - 2;
const SUMS_MASK = 4 * HISTOGRAM_SIZE - 2;

const sums = new Float64Array(4 * HISTOGRAM_SIZE);
const views = [sums.subarray(BUILT, HISTOGRAM_SIZE), sums.subarray(SUBTRACTED, 2 * HISTOGRAM_SIZE)];

/** Used only with `minLeaf`: the rows in each bin, and the rows in a scan's bins up to each bin. */
const binRows = new Int32Array(MAX_BINS);
const rowsUpTo = new Int32Array(MAX_BINS);

/** For a small node, a bit set of the non-empty bins: eight 32-bit words per lane. */
const occupied = new Int32Array((LANES * MAX_BINS) / 32);

/** A node of fewer rows than this leaves most bins empty, so only its non-empty bins are visited. */
export const SMALL_NODE_ROWS = 100;

const order = new Int32Array(MAX_BINS);
const keys = new Float64Array(MAX_BINS);

export interface Regularisation {
  readonly l1: number;
  readonly l2: number;
  readonly minLeaf: number;
  readonly minHessian: number;
  /** The gain of a split that is independent of the target, or 0. Each category past two is penalised by this much. */
  readonly gainByChance: number;
}

/** A node, which is `positions[start..end)`, and the best split found for the node so far. */
export class NodeSplitInfo {
  /** The sum of the two sides' structure scores, minus any penalty. Before any split is found, the score to beat. */
  score = Number.NaN;
  gain = Number.NaN;
  leftGradient = Number.NaN;
  leftHessian = Number.NaN;
  binned: BinnedColumn | undefined;
  /** For a number: the last bin on the left and the first on the right, and the side of any missing values. */
  low = 0;
  high = 0;
  missing: "left" | "right" | undefined;
  /** For a category: the node's bins in scan order. The bins up to index `low` go left. */
  bins: Int32Array | undefined;
  readonly positions: Int32Array;
  readonly start: number;
  readonly end: number;
  readonly gradient: number = Number.NaN;
  readonly hessian: number = Number.NaN;

  constructor(positions: Int32Array, start: number, end: number, gradient: number, hessian: number) {
    this.positions = positions;
    this.start = start;
    this.end = end;
    this.gradient = gradient;
    this.hessian = hessian;
  }
}

/** The gradient after L1 regularisation. */
export function softThreshold(gradient: number, l1: number): number {
  return gradient > l1 ? gradient - l1 : gradient < -l1 ? gradient + l1 : 0;
}

/** XGBoost's structure score: twice the decrease in loss from giving a node its optimal value. */
export function structureScore(gradient: number, hessian: number, { l1, l2 }: Regularisation): number {
  const shrunk = softThreshold(gradient, l1);
  return (shrunk * shrunk) / (hessian + l2);
}

/** Adds a row to the two lanes from offset `first`. The row's bins are the two low bytes of `word`. */
function addToTwoLanes(word: number, first: number, gradient: number, hessian: number): void {
  const a = ((word & BIN_MASK) << 1) | first;
  const b = ((word >> 7) & LANE_MASK) | first | LANE_SIZE;
  sums[a] += gradient;
  sums[a | 1] += hessian;
  sums[b] += gradient;
  sums[b | 1] += hessian;
}

// These two loops take only two rows per iteration, since with more V8 would stop inlining.

function buildTwoLanes(
  words: Int32Array,
  gradientPairs: Float64Array,
  positions: Int32Array,
  start: number,
  end: number,
): void {
  for (let at = start; at < end; at += 2) {
    const a = positions[at];
    const b = positions[at + 1];
    addToTwoLanes(words[a], 0, gradientPairs[a << 1], gradientPairs[(a << 1) | 1]);
    addToTwoLanes(words[b], 0, gradientPairs[b << 1], gradientPairs[(b << 1) | 1]);
  }
}

function buildFourLanes(
  words: Int32Array,
  gradientPairs: Float64Array,
  positions: Int32Array,
  start: number,
  end: number,
): void {
  for (let at = start; at < end; at += 2) {
    const a = positions[at];
    const b = positions[at + 1];
    const wordA = words[a];
    const wordB = words[b];
    const gradientA = gradientPairs[a << 1];
    const gradientB = gradientPairs[b << 1];
    const hessianA = gradientPairs[(a << 1) | 1];
    const hessianB = gradientPairs[(b << 1) | 1];
    addToTwoLanes(wordA, 0, gradientA, hessianA);
    addToTwoLanes(wordA >> 16, TWO_LANES, gradientA, hessianA);
    addToTwoLanes(wordB, 0, gradientB, hessianB);
    addToTwoLanes(wordB >> 16, TWO_LANES, gradientB, hessianB);
  }
}

function markOccupied(words: Int32Array, positions: Int32Array, start: number, end: number): void {
  for (let word = 0; word < occupied.length; word++) occupied[word] = 0;
  for (let at = start; at < end; at++) {
    const word = words[positions[at]];
    occupied[(word >> 5) & 7] |= 1 << word;
    occupied[((word >> 13) & 7) | 8] |= 1 << (word >> 8);
    occupied[((word >> 21) & 7) | 16] |= 1 << (word >> 16);
    occupied[(word >>> 29) | 24] |= 1 << (word >> 24);
  }
}

/** Builds the `BUILT` histogram of a `group` of columns that share words. `gradientPairs` is by position. */
export function buildHistogram(
  group: readonly BinnedColumn[],
  gradientPairs: Float64Array,
  { positions, start, end }: NodeSplitInfo,
): void {
  const { words, lane } = group[group.length - 1];
  const odd = (end - start) & 1;
  views[0].fill(0);
  if (end - start < SMALL_NODE_ROWS) markOccupied(words, positions, start, end);
  (lane < 2 ? buildTwoLanes : buildFourLanes)(words, gradientPairs, positions, start + odd, end);
  for (let half = 0, position = positions[start]; half < 2 * odd; half++) {
    addToTwoLanes(
      words[position] >> (16 * half),
      TWO_LANES * half,
      gradientPairs[2 * position],
      gradientPairs[2 * position + 1],
    );
  }
}

/** Lists in `order` the non-empty bins of the small node that was last built, ascending. Returns their number. */
function listOccupied(lane: number): number {
  let size = 0;
  for (let first = 0; first < MAX_BINS; first += 32) {
    for (let bits = occupied[(8 * lane + (first >> 5)) & 31]; bits !== 0; bits &= (bits - 1) | 0)
      order[size++ & BIN_MASK] = first + 31 - Math.clz32(bits & ~((bits - 1) | 0));
  }
  return size;
}

export function loadParent(parent: Float64Array): void {
  views[1].set(parent);
}

function subtractBin(offset: number): void {
  sums[(offset & HISTOGRAM_MASK) | SUBTRACTED_BIT] -= sums[offset & HISTOGRAM_MASK];
  sums[(offset & HISTOGRAM_MASK) | SUBTRACTED_BIT | 1] -= sums[(offset & HISTOGRAM_MASK) | 1];
}

/** Histogram subtraction for one column: takes the `built` node's bins from the parent's, which `loadParent` loaded. */
export function subtractHistogram({ lane, lastRanks }: BinnedColumn, built: NodeSplitInfo): void {
  const first = (lane & (LANES - 1)) * LANE_SIZE;
  if (built.end - built.start < SMALL_NODE_ROWS) {
    for (let at = listOccupied(lane) - 1; at >= 0; at--) subtractBin(first + 2 * order[at]);
    return;
  }
  subtractBin(first + 2 * MISSING_BIN);
  for (let offset = first, end = first + 2 * lastRanks.length; offset < end; offset += 2) subtractBin(offset);
}

export function saveHistogram(histogram: number, into: Float64Array): void {
  into.set(views[histogram / HISTOGRAM_SIZE]);
}

/**
 * Tries a split after each of `bins` bins from offset `first`. The bin at `missingOffset` goes left too, unless that is
 * -1. Returns the index of the last bin on the left if a split beat the node's best, and otherwise -1.
 */
function scan(
  node: NodeSplitInfo,
  first: number,
  bins: number,
  missingOffset: number,
  penalty: number,
  regularisation: Regularisation,
): number {
  const { l2, minLeaf, minHessian } = regularisation;
  const totalGradient = node.gradient;
  const totalHessian = node.hessian + 2 * l2;
  let leftGradient = missingOffset < 0 ? 0 : sums[missingOffset];
  let leftHessian = (missingOffset < 0 ? 0 : sums[missingOffset + 1]) + l2;
  let toBeat = node.score + penalty;
  let best = -1;
  for (let bin = 0; bin < bins; bin++) {
    const offset = (first + (bin << 1)) & SUMS_MASK;
    leftGradient += sums[offset];
    leftHessian += sums[offset | 1];
    // An upper bound on the two sides' structure scores that needs no division. Few splits pass it.
    const rightHessian = totalHessian - leftHessian;
    const rightGradient = totalGradient - leftGradient;
    if (
      leftGradient * leftGradient * rightHessian + rightGradient * rightGradient * leftHessian <=
        toBeat * leftHessian * rightHessian ||
      sums[offset | 1] === 0
    )
      continue;
    if (leftHessian - l2 < minHessian || rightHessian - l2 < minHessian) continue;
    if (minLeaf > 1) {
      const rows = rowsUpTo[bin] + (missingOffset < 0 ? 0 : binRows[MISSING_BIN]);
      if (rows < minLeaf || node.end - node.start - rows < minLeaf) continue;
    }
    const score =
      structureScore(leftGradient, leftHessian - l2, regularisation) +
      structureScore(rightGradient, rightHessian - l2, regularisation);
    if (score <= toBeat) continue;
    toBeat = score;
    best = bin;
    node.leftGradient = leftGradient;
    node.leftHessian = leftHessian - l2;
  }
  if (best >= 0) {
    node.score = toBeat - penalty;
    node.gain = toBeat - structureScore(totalGradient, node.hessian, regularisation);
  }
  return best;
}

function countRows({ words, lane }: BinnedColumn, { positions, start, end }: NodeSplitInfo): void {
  binRows.fill(0);
  for (let at = start; at < end; at++) binRows[(words[positions[at]] >> (8 * lane)) & BIN_MASK]++;
}

/** Copies the first `size` bins of `order` to `ORDERED`. */
function reorder(first: number, size: number): void {
  for (let at = 0; at < size; at++) {
    const offset = (first + 2 * order[at & BIN_MASK]) & TWO_HISTOGRAMS_MASK;
    sums[((at << 1) & LANE_MASK) | ORDERED] = sums[offset];
    sums[((at << 1) & LANE_MASK) | ORDERED | 1] = sums[offset | 1];
  }
}

function splitNumeric(node: NodeSplitInfo, binned: BinnedColumn, first: number, regularisation: Regularisation): void {
  const binCount = binned.lastRanks.length;
  const missing = first + 2 * MISSING_BIN;
  const hasMissing = sums[missing + 1] > 0;
  const sparse = first < SUBTRACTED && node.end - node.start < Math.min(SMALL_NODE_ROWS, binCount);
  const bins = sparse ? listOccupied(binned.lane) - Number(hasMissing) : binCount;
  if (sparse) reorder(first, bins);
  for (let at = 0, rows = 0; at < bins && regularisation.minLeaf > 1; at++)
    rowsUpTo[at] = rows += binRows[sparse ? order[at] : at];
  const missingRight = scan(node, sparse ? ORDERED : first, bins, -1, 0, regularisation);
  const missingLeft = hasMissing ? scan(node, sparse ? ORDERED : first, bins, missing, 0, regularisation) : -1;
  const low = missingLeft < 0 ? missingRight : missingLeft;
  if (low < 0) return;
  node.binned = binned;
  node.bins = undefined;
  node.missing = hasMissing ? (missingLeft < 0 ? "right" : "left") : undefined;
  node.low = sparse ? order[low] : low;
  node.high = node.low + 1;
  while (node.high < binCount && sums[first + 2 * node.high + 1] === 0) node.high++;
}

/** The best set of categories is a prefix of the categories in the order of their leaf values (Fisher, 1958). */
function splitCategorical(
  node: NodeSplitInfo,
  binned: BinnedColumn,
  first: number,
  regularisation: Regularisation,
): void {
  let size = 0;
  for (let next = 0; next <= binned.lastRanks.length; next++) {
    const bin = next < binned.lastRanks.length ? next : MISSING_BIN;
    if (sums[first + 2 * bin + 1] === 0) continue;
    const key = sums[first + 2 * bin] / (sums[first + 2 * bin + 1] + regularisation.l2);
    let at = size++;
    for (; at > 0 && keys[at - 1] > key; at--) {
      keys[at] = keys[at - 1];
      order[at] = order[at - 1];
    }
    keys[at] = key;
    order[at] = bin;
  }
  reorder(first, size);
  for (let at = 0, rows = 0; at < size; at++) rowsUpTo[at] = rows += binRows[order[at]];
  const low = scan(node, ORDERED, size - 1, -1, (size - 2) * regularisation.gainByChance, regularisation);
  if (low < 0) return;
  node.binned = binned;
  node.bins = order.slice(0, size);
  node.low = low;
}

/** Looks for a better split of `node` on one column of `histogram`, which is `BUILT` or `SUBTRACTED`. */
export function findSplit(
  node: NodeSplitInfo,
  binned: BinnedColumn,
  histogram: number,
  regularisation: Regularisation,
): void {
  if (regularisation.minLeaf > 1) countRows(binned, node);
  const first = histogram + binned.lane * LANE_SIZE;
  if (binned.column.kind === "number") splitNumeric(node, binned, first, regularisation);
  else splitCategorical(node, binned, first, regularisation);
}
