// A forest's split finder. A few random columns are tried at each node, so nothing sorted can be handed down, and sorting
// afresh is most of a tree's cost. This counts instead: it spreads the node's own range of ranks over at most 256 bins.
// Ranges shrink on the way down, so any two values can still be parted. Every table is a constant (see ../sort.ts).

import type { Test } from "../../model/model.ts";
import { type RankedColumn, thresholdOf } from "../columns.ts";

export const MOST_ROWS = 1 << 20;
export const MOST_CLASSES = 32;
export const MOST_BINS = 256;

/** Two lists of rows, MOST_ROWS apart: a node's are in one, and its children's in the other. */
const rows = new Int32Array(2 * MOST_ROWS);

// By place in the node: a row's weight, its weighted target or else its class's slot, and its rank or bin.
const rowWeights = new Float64Array(MOST_ROWS);
const rowTargets = new Float64Array(MOST_ROWS);
const rowSlots = new Int32Array(MOST_ROWS);
const keys = new Int32Array(MOST_ROWS);

/** The node's sums: one of weighted targets, or the weight of each class that it has. */
const totals = new Float64Array(MOST_CLASSES);
const lefts = new Float64Array(MOST_CLASSES);

// By bin, of which 0 is for missing values. All zero between columns.
const binWeights = new Float64Array(MOST_BINS + 1);
const binSums = new Float64Array((MOST_BINS + 1) * MOST_CLASSES);
const binRows = new Int32Array(MOST_BINS + 1);

/** The bins that are not empty, in the order that they are cut in; and the order that the best cut was found in. */
const order = new Int32Array(MOST_BINS + 2);
const bestOrder = new Int32Array(MOST_BINS + 2);
const means = new Float64Array(MOST_BINS + 2);
const sides = new Uint8Array(MOST_BINS + 1);

/** For the grower to fill. V8 takes no name that is exported or imported for a constant, so they go in a bundle. */
export const NODE_TABLES = { rows, rowWeights, rowTargets, rowSlots, totals };

/** `gap` is the rank of a missing value. */
function binOf(rank: number, low: number, shift: number, gap: number): number {
  return (((rank - low) >> shift) + 1) & ((rank - gap) >> 31);
}

function gatherKeys(ranks: Int32Array, start: number, size: number): void {
  let at = 0;
  for (; at + 4 <= size; at += 4) {
    const from = (start + at) | 0;
    keys[at] = ranks[rows[from]];
    keys[at | 1] = ranks[rows[(from + 1) | 0]];
    keys[at | 2] = ranks[rows[(from + 2) | 0]];
    keys[at | 3] = ranks[rows[(from + 3) | 0]];
  }
  for (; at < size; at++) keys[at] = ranks[rows[(start + at) | 0]];
}

function allAlike(size: number): boolean {
  for (let at = 1; at < size; at++) if (keys[at] !== keys[0]) return false;
  return true;
}

function addValue(bin: number, at: number): void {
  binWeights[bin] += rowWeights[at];
  binSums[bin] += rowTargets[at];
}

function addValues(size: number, low: number, shift: number, gap: number): void {
  let at = 0;
  for (; at + 4 <= size; at += 4) {
    const a = binOf(keys[at], low, shift, gap);
    const b = binOf(keys[at | 1], low, shift, gap);
    const c = binOf(keys[at | 2], low, shift, gap);
    const d = binOf(keys[at | 3], low, shift, gap);
    addValue(a, at);
    addValue(b, at | 1);
    addValue(c, at | 2);
    addValue(d, at | 3);
  }
  for (; at < size; at++) addValue(binOf(keys[at], low, shift, gap), at);
}

function addClass(bin: number, slot: number, width: number, at: number): void {
  const weight = rowWeights[at];
  binWeights[bin] += weight;
  binSums[(Math.imul(bin, width) + slot) | 0] += weight;
}

function addClasses(size: number, low: number, shift: number, gap: number, width: number): void {
  let at = 0;
  for (; at + 2 <= size; at += 2) {
    const a = binOf(keys[at], low, shift, gap);
    const b = binOf(keys[at | 1], low, shift, gap);
    const second = rowSlots[at | 1];
    addClass(a, rowSlots[at], width, at);
    addClass(b, second, width, at | 1);
  }
  if (at < size) addClass(binOf(keys[at], low, shift, gap), rowSlots[at], width, at);
}

/** Lists the filled bins of present values, then that of missing ones if it is filled, and gives their number. */
function listFilled(bins: number): number {
  let filled = 0;
  for (let first = 1; first <= bins; first += 32) {
    let mask = 0;
    for (let bin = Math.min(first + 31, bins); bin >= first; bin--) mask = (mask << 1) | Number(binWeights[bin] > 0);
    for (; mask !== 0; mask &= (mask - 1) | 0)
      order[filled++] = first + 31 - Math.clz32(mask ^ (mask & ((mask - 1) | 0)));
  }
  order[filled] = 0;
  return filled + Number(binWeights[0] > 0);
}

function sortByMean(filled: number, width: number, slot: number): void {
  for (let next = 0; next < filled; next++) {
    const bin = order[next];
    const mean = binSums[bin * width + slot] / binWeights[bin];
    let at = next;
    for (; at > 0 && means[at - 1] > mean; at--) {
      means[at] = means[at - 1];
      order[at] = order[at - 1];
    }
    means[at] = mean;
    order[at] = bin;
  }
}

function clear(filled: number, width: number): void {
  for (let at = 0; at < filled; at++) {
    const bin = order[at];
    binWeights[bin] = binRows[bin] = 0;
    for (let cell = bin * width, end = cell + width; cell < end; cell++) binSums[cell] = 0;
  }
}

/** Moves rows to the side in their `keys`. Each is written to both ends and counted at one, which needs no branch. */
function moveRows(start: number, size: number, to: number): number {
  let left = to;
  let right = (to + size - 1) | 0;
  for (let at = 0; at < size; at++) {
    const side = keys[at];
    rows[left] = rows[right] = rows[(start + at) | 0];
    left = (left + 1 - side) | 0;
    right = (right - side) | 0;
  }
  return left - to;
}

/** The search for the best cut of one node, whose rows' weights and targets are filled in. */
export class NodeSearch {
  start = 0;
  size = 0;
  weight = Number.NaN;
  /** The number of `totals`. */
  width = 1;
  /** What each category past two must pay. */
  charge = Number.NaN;
  /** The best cut's column, or -1; its sides' squared sums over their weights; and that less any charge. */
  feature = -1;
  strength = Number.NaN;
  score = Number.NaN;
  // How the best cut's column was binned, how many bins `bestOrder` lists, and the place of the last on the left.
  private low = 0;
  private shift = 0;
  private filled = 0;
  private last = 0;
  private readonly minLeaf: number;

  constructor(minLeaf: number) {
    this.minLeaf = minLeaf;
  }

  /** Whether a cut after `order[last]` leaves enough rows on each side. */
  private leavesEnough(last: number): boolean {
    let left = 0;
    for (let at = 0; at <= last; at++) left += binRows[order[at]];
    return left >= this.minLeaf && this.size - left >= this.minLeaf;
  }

  /** Tries a cut after each bin in `order` but its last, and keeps any that is the best so far. */
  private scan(filled: number, charge: number): boolean {
    const { weight, width, minLeaf } = this;
    const total = totals[0];
    let bar = this.score + charge;
    let best = -1;
    let left = 0;
    let sum = 0;
    for (let slot = 0; slot < width; slot++) lefts[slot] = 0;
    for (let at = 0; at < filled - 1; at++) {
      const bin = order[at];
      let leftSquares = 0;
      let rightSquares = 0;
      if (width === 1) {
        sum += binSums[bin];
        leftSquares = sum * sum;
        rightSquares = (total - sum) * (total - sum);
      } else {
        for (let slot = 0, first = Math.imul(bin, width); slot < width; slot++) {
          const count = lefts[slot] + binSums[(first + slot) | 0];
          lefts[slot] = count;
          leftSquares += count * count;
          rightSquares += (totals[slot] - count) * (totals[slot] - count);
        }
      }
      left += binWeights[bin];
      const right = weight - left;
      const scaled = leftSquares * right + rightSquares * left;
      if (scaled > bar * (left * right) && right > 0 && (minLeaf === 1 || this.leavesEnough(at))) {
        bar = scaled / (left * right);
        best = at;
      }
    }
    if (best < 0) return false;
    this.strength = bar;
    this.score = bar - charge;
    this.filled = filled;
    this.last = best;
    for (let at = 0; at < filled; at++) bestOrder[at] = order[at];
    return true;
  }

  /** Looks for a better cut in one column. False if the node has only one value there. */
  tryColumn(feature: number, { kind, ranks, levels }: RankedColumn): boolean {
    const start = this.start | 0;
    const size = this.size | 0;
    const width = this.width | 0;
    const gap = levels.length | 0;
    let low = 0;
    let high = gap - 1;
    gatherKeys(ranks, start, size);
    if (allAlike(size)) return false;
    // A column of few values needs no narrowing to fit the bins.
    if (gap > Math.min(size, MOST_BINS)) {
      low = gap;
      high = 0;
      for (let at = 0; at < size; at++) {
        // The least and greatest present rank, without a branch.
        const rank = keys[at];
        const under = (rank - low) | 0;
        const over = (high - (rank & ((rank - gap) >> 31))) | 0;
        low = (low + (under & (under >> 31))) | 0;
        high = (high - (over & (over >> 31))) | 0;
      }
    }
    // More bins than a few to a row would be mostly empty.
    const bits = Math.min(8, 33 - Math.clz32(size));
    const shift = kind === "number" ? Math.max(0, 32 - Math.clz32(high - low) - bits) : 0;
    if (width === 1) addValues(size, low, shift, gap);
    else addClasses(size, low, shift, gap, width);
    if (this.minLeaf > 1) for (let at = 0; at < size; at++) binRows[binOf(keys[at], low, shift, gap)]++;
    const filled = listFilled(((high - low) >> shift) + 1);
    let better = false;
    if (kind === "category") {
      // With more than two classes no one order is sure to hold the best set, so each class's is tried.
      for (let slot = 0; slot < width; slot++) {
        sortByMean(filled, width, slot);
        better = this.scan(filled, (filled - 2) * this.charge) || better;
      }
    } else {
      better = this.scan(filled, 0);
      if (binWeights[0] > 0 && filled > 2) {
        order.copyWithin(1, 0, filled - 1)[0] = 0;
        better = this.scan(filled, 0) || better;
      }
    }
    clear(filled, width);
    if (better) {
      this.feature = feature;
      this.low = low;
      this.shift = shift;
    }
    return true;
  }

  /** Moves the rows to `rows[to..]`, the left child's first, and gives the best cut's test and that child's size. */
  divide(column: RankedColumn, to: number): { test: Test; left: number } {
    const { start, size, feature, low, shift, filled, last } = this;
    const { ranks, levels } = column;
    const gap = levels.length | 0;
    sides[0] = 2;
    for (let at = 0; at < filled; at++) sides[bestOrder[at]] = Number(at > last);
    let below = 0;
    let above = gap;
    gatherKeys(ranks, start, size);
    for (let at = 0; at < size; at++) {
      // `below` and `above` close in on the cut, without a branch.
      const rank = keys[at];
      const side = sides[binOf(rank, low, shift, gap)];
      const over = (below - (rank & (side - 1) & ((rank - gap) >> 31))) | 0;
      const under = (rank - above) & ~(side - 1);
      keys[at] = side;
      below = (below - (over & (over >> 31))) | 0;
      above = (above + (under & (under >> 31))) | 0;
    }
    const left = moveRows(start, size, to);
    if (column.kind === "category") return this.setTest(column, to, left);
    const missing = (sides[0] === 2 ? 2 * left > size : sides[0] === 0) ? "left" : "right";
    // Missing values alone on the left would need a threshold below every number, so they change sides.
    if (last === 0 && sides[0] === 0) {
      return { test: { kind: "number", feature, threshold: Infinity, missing: "right" }, left: this.swap(to, left) };
    }
    return { test: { kind: "number", feature, threshold: thresholdOf(column, below, above), missing }, left };
  }

  private swap(to: number, left: number): number {
    rows.subarray(to, to + this.size).reverse();
    return this.size - left;
  }

  /** The smaller side goes left, so that what the node never saw follows most of its rows. */
  private setTest({ levels }: RankedColumn, to: number, left: number): { test: Test; left: number } {
    const { feature, low, filled, last } = this;
    const turned = 2 * left > this.size;
    const [from, end] = turned ? [last + 1, filled] : [0, last + 1];
    const categories: number[] = [];
    for (let at = from; at < end; at++) if (bestOrder[at] > 0) categories.push(levels[low + bestOrder[at] - 1]);
    categories.sort((a, b) => a - b);
    const missing = categories.length < end - from ? "left" : "right";
    const test: Test = { kind: "category", feature, categories, missing, unseen: "right" };
    return { test, left: turned ? this.swap(to, left) : left };
  }
}
