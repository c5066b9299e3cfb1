// Passes over one range of a node's rows: summing their gradients, partitioning them, and adding a leaf's value.

import { MAX_BINS } from "../columns/bins.ts";
import type { BinnedColumn } from "../columns/packed-bins.ts";

const BIN_MASK = MAX_BINS - 1;

/** By bin, 1 if the current split sends the bin right. */
const sides = new Uint8Array(MAX_BINS);

/**
 * Copies a node's positions into `to`: the left child's from the start, the right's from the end. Returns the boundary.
 */
export function partition(
  positions: Int32Array,
  start: number,
  end: number,
  { words, lane }: BinnedColumn,
  binSides: Uint8Array,
  to: Int32Array,
): number {
  sides.set(binSides);
  const shift = 8 * lane;
  let left = start;
  let right = end - 1;
  // Each position is written to both ends and counted at one, so there is no branch to mispredict.
  let at = start;
  for (; (end - at) & 3; at++) {
    const side = sides[(words[positions[at]] >> shift) & BIN_MASK];
    to[left] = to[right] = positions[at];
    left += 1 - side;
    right -= side;
  }
  for (; at < end; at += 4) {
    const a = positions[at];
    const b = positions[at + 1];
    const c = positions[at + 2];
    const d = positions[at + 3];
    const afterA = sides[(words[a] >> shift) & BIN_MASK];
    const afterB = afterA + sides[(words[b] >> shift) & BIN_MASK];
    const afterC = afterB + sides[(words[c] >> shift) & BIN_MASK];
    const afterD = afterC + sides[(words[d] >> shift) & BIN_MASK];
    to[left] = to[right] = a;
    to[(left + 1 - afterA) | 0] = to[(right - afterA) | 0] = b;
    to[(left + 2 - afterB) | 0] = to[(right - afterB) | 0] = c;
    to[(left + 3 - afterC) | 0] = to[(right - afterC) | 0] = d;
    left = (left + 4 - afterD) | 0;
    right = (right - afterD) | 0;
  }
  return left;
}

export function addToMargins(
  margins: Float64Array,
  positions: Int32Array,
  start: number,
  end: number,
  value: number,
): void {
  let at = start;
  for (; (end - at) & 3; at++) margins[positions[at]] += value;
  for (; at < end; at += 4) {
    const a = positions[at];
    const b = positions[at + 1];
    const c = positions[at + 2];
    const d = positions[at + 3];
    margins[a] += value;
    margins[b] += value;
    margins[c] += value;
    margins[d] += value;
  }
}

export const TOTALS_SIZE = 3;

/** Adds to `totals` the sums of some rows' gradients, hessians and squared gradients. */
export function addTotals(
  pairs: Float64Array,
  positions: Int32Array,
  start: number,
  end: number,
  totals: Float64Array,
): void {
  let gradient = 0;
  let hessian = 0;
  let squares = 0;
  let at = start;
  for (; (end - at) & 3; at++) {
    const a = positions[at] << 1;
    gradient += pairs[a];
    hessian += pairs[a | 1];
    squares += pairs[a] * pairs[a];
  }
  for (; at < end; at += 4) {
    const a = positions[at] << 1;
    const b = positions[at + 1] << 1;
    const c = positions[at + 2] << 1;
    const d = positions[at + 3] << 1;
    gradient += pairs[a] + pairs[b] + (pairs[c] + pairs[d]);
    hessian += pairs[a | 1] + pairs[b | 1] + (pairs[c | 1] + pairs[d | 1]);
    squares += pairs[a] * pairs[a] + pairs[b] * pairs[b] + (pairs[c] * pairs[c] + pairs[d] * pairs[d]);
  }
  totals[0] += gradient;
  totals[1] += hessian;
  totals[2] += squares;
}
