// Split finding for boosting: scans a histogram for the split with the best second-order gain, with L1 and L2
// regularisation, as XGBoost and LightGBM do.

import type { Constraints } from "../../model/monotone.ts";
import { MAX_BINS } from "../columns/bins.ts";
import { type BinnedColumn, MISSING_BIN } from "../columns/packed-bins.ts";
import { buffers, HISTOGRAM_SIZE, listOccupied, type NodeRows, SMALL_NODE_ROWS, SUBTRACTED } from "./histograms.ts";

const { sums, order } = buffers;

const LANE_SIZE = 2 * MAX_BINS;
/** The offset in `sums` of one lane's bins, copied into the order of a scan. */
const ORDERED = 2 * HISTOGRAM_SIZE;

// Masks that bound an index: a bin, and a bin's even offset in a lane, in the two histograms, and in all of `sums`.
const BIN_MASK = MAX_BINS - 1;
const LANE_MASK = LANE_SIZE - 2;
const TWO_HISTOGRAMS_MASK = 2 * HISTOGRAM_SIZE - 2;
const SUMS_MASK = sums.length - 2;

/** Used only with `minLeaf`: the rows in each bin, and the rows in a scan's bins up to each bin. */
const binRows = new Int32Array(MAX_BINS);
const rowsUpTo = new Int32Array(MAX_BINS);

/** The sort keys of the categories in `order`. */
const keys = new Float64Array(MAX_BINS);

export interface Regularisation {
  readonly l1: number;
  readonly l2: number;
  readonly minLeaf: number;
  readonly minHessian: number;
  /** The gain of a split that is independent of the target, or 0. Each category past two is penalised by this much. */
  gainByChance: number;
  readonly constraints: Constraints | undefined;
}

/** As XGBoost's `min_child_weight`, but lower for a table so small that no split would be left. */
export const minHessian = (rows: number): number => Math.min(1, rows / 200);

const NO_POSITIONS = new Int32Array(0);

/** A node, and the best split found for the node so far. */
export class NodeSplitInfo implements NodeRows {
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
  bins: number[] | undefined;
  positions: Int32Array = NO_POSITIONS;
  readonly bounds: number[];
  rows = 0;
  gradient = Number.NaN;
  hessian = Number.NaN;

  constructor(bounds: number[], rows: number, gradient: number, hessian: number) {
    this.bounds = bounds;
    this.rows = rows;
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

/**
 * Tries a split after each of `bins` bins from offset `first`. The bin at `missingOffset` goes left too, unless that is
 * -1. Returns the index of the last bin on the left if a split beat the node's best, and otherwise -1. The right
 * side's value may not be lower if `direction` is 1, nor higher if it is -1.
 */
function scan(
  node: NodeSplitInfo,
  first: number,
  bins: number,
  missingOffset: number,
  penalty: number,
  direction: number,
  regularisation: Regularisation,
): number {
  const { l2, minLeaf, minHessian } = regularisation;
  const totalGradient = node.gradient;
  // Each side's hessian here includes `l2`.
  const totalHessian = node.hessian + 2 * l2;
  let leftGradient = missingOffset < 0 ? 0 : sums[missingOffset];
  let leftHessian = (missingOffset < 0 ? 0 : sums[missingOffset + 1]) + l2;
  let toBeat = node.score + penalty;
  let best = -1;
  for (let bin = 0; bin < bins; bin++) {
    const offset = (first + (bin << 1)) & SUMS_MASK;
    leftGradient += sums[offset];
    leftHessian += sums[offset | 1];
    const rightHessian = totalHessian - leftHessian;
    const rightGradient = totalGradient - leftGradient;
    // An upper bound on the two sides' structure scores, cross-multiplied to avoid division. Few splits pass it.
    const bound = leftGradient * leftGradient * rightHessian + rightGradient * rightGradient * leftHessian;
    if (bound <= toBeat * leftHessian * rightHessian || sums[offset | 1] === 0) continue;
    if (leftHessian - l2 < minHessian || rightHessian - l2 < minHessian) continue;
    if (direction * (rightGradient * leftHessian - leftGradient * rightHessian) > 0) continue;
    if (minLeaf > 1) {
      const rows = rowsUpTo[bin] + (missingOffset < 0 ? 0 : binRows[MISSING_BIN]);
      if (rows < minLeaf || node.rows - rows < minLeaf) continue;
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

function countRows({ words, lane }: BinnedColumn, { positions, bounds }: NodeSplitInfo): void {
  binRows.fill(0);
  for (let range = 0; range < bounds.length; range += 2)
    for (let at = bounds[range]; at < bounds[range + 1]; at++)
      binRows[(words[positions[at]] >> (8 * lane)) & BIN_MASK]++;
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
  const sparse = first < SUBTRACTED && node.rows < Math.min(SMALL_NODE_ROWS, binCount);
  const bins = sparse ? listOccupied(binned.lane) - Number(hasMissing) : binCount;
  if (sparse) reorder(first, bins);
  for (let at = 0, rows = 0; at < bins && regularisation.minLeaf > 1; at++)
    rowsUpTo[at] = rows += binRows[sparse ? order[at] : at];
  const direction = regularisation.constraints?.directions[binned.feature] ?? 0;
  const missingRight = scan(node, sparse ? ORDERED : first, bins, -1, 0, direction, regularisation);
  const missingLeft = hasMissing
    ? scan(node, sparse ? ORDERED : first, bins, missing, 0, direction, regularisation)
    : -1;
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
  const low = scan(node, ORDERED, size - 1, -1, (size - 2) * regularisation.gainByChance, 0, regularisation);
  if (low < 0) return;
  node.binned = binned;
  node.bins = [];
  for (let at = 0; at < size; at++) node.bins.push(order[at]);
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
