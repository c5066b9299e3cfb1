// Histograms of gradients and hessians, four columns at a time, and the best cut that they show. All the work is in
// tables that are constants of this module (see ../sort.ts), and that fit the processor's first cache.

import { BINS } from "../columns/bins.ts";
import { type BinnedColumn, LANES, MISSING_BIN } from "../columns/packed-bins.ts";

/** A cell is a bin's gradient and then its hessian. Hessians add exactly, so an empty bin's is 0 after any subtraction. */
const LANE = 2 * 256;
export const HISTOGRAM = 4 * LANE;

/** Where a histogram stands in `cells`: the one that was counted, and its parent's less that one. */
export const COUNTED = 0;
export const REMAINDER = HISTOGRAM;
const ORDERED = 2 * HISTOGRAM;

const cells = new Float64Array(4 * HISTOGRAM);
const views = [cells.subarray(COUNTED, HISTOGRAM), cells.subarray(REMAINDER, 2 * HISTOGRAM)];

/** Only where leaves have a least size: the rows in each bin, and in the bins of a scan up to each. */
const binRows = new Int32Array(BINS);
const rowsUpTo = new Int32Array(BINS);

/** For a small node: per lane, a bit for each bin that holds a row. */
const filled = new Int32Array((LANES * BINS) / 32);

/** A node of fewer rows than this leaves most bins empty, so only those that it fills are visited. */
export const SMALL = 100;

const order = new Int32Array(BINS);
const keys = new Float64Array(BINS);

export interface Penalties {
  readonly l1: number;
  readonly l2: number;
  readonly minLeaf: number;
  readonly leastHessian: number;
  /** What a split that is unrelated to the target gains, which each category past two must pay; or 0. */
  readonly chanceGain: number;
}

/** A node, which is `places[start..end)`, and the best cut found for it so far. */
export class Search {
  /** The sum of the two sides' strengths, less any charge; at first, what a cut must pass. */
  score = Number.NaN;
  gain = Number.NaN;
  leftGradient = Number.NaN;
  leftHessian = Number.NaN;
  binned: BinnedColumn | undefined;
  /** For a number: the last bin on the left and the first on the right, and the side of any missing values. */
  low = 0;
  high = 0;
  missing: "left" | "right" | undefined;
  /** For a category: the node's bins, of which those up to place `low` go left. */
  bins: Int32Array | undefined;
  readonly places: Int32Array;
  readonly start: number;
  readonly end: number;
  readonly gradient: number = Number.NaN;
  readonly hessian: number = Number.NaN;

  constructor(places: Int32Array, start: number, end: number, gradient: number, hessian: number) {
    this.places = places;
    this.start = start;
    this.end = end;
    this.gradient = gradient;
    this.hessian = hessian;
  }
}

/** The gradient that is left after the L1 penalty. */
export function shrunk(gradient: number, l1: number): number {
  return gradient > l1 ? gradient - l1 : gradient < -l1 ? gradient + l1 : 0;
}

/** Twice the fall in loss from giving a node its best value. */
export function strength(gradient: number, hessian: number, { l1, l2 }: Penalties): number {
  const left = shrunk(gradient, l1);
  return (left * left) / (hessian + l2);
}

/** Adds a row to the histograms of two lanes, whose bins are the low bytes of `word`. */
function addTwo(word: number, first: number, gradient: number, hessian: number): void {
  const a = ((word & 255) << 1) | first;
  const b = ((word >> 7) & 510) | first | 512;
  cells[a] += gradient;
  cells[a | 1] += hessian;
  cells[b] += gradient;
  cells[b | 1] += hessian;
}

// These take two rows a turn, and no more, since V8 would stop inlining.

function countTwoLanes(words: Int32Array, pairs: Float64Array, places: Int32Array, start: number, end: number): void {
  for (let at = start; at < end; at += 2) {
    const a = places[at];
    const b = places[at + 1];
    addTwo(words[a], 0, pairs[a << 1], pairs[(a << 1) | 1]);
    addTwo(words[b], 0, pairs[b << 1], pairs[(b << 1) | 1]);
  }
}

function countFourLanes(words: Int32Array, pairs: Float64Array, places: Int32Array, start: number, end: number): void {
  for (let at = start; at < end; at += 2) {
    const a = places[at];
    const b = places[at + 1];
    const wordA = words[a];
    const wordB = words[b];
    const gradientA = pairs[a << 1];
    const gradientB = pairs[b << 1];
    const hessianA = pairs[(a << 1) | 1];
    const hessianB = pairs[(b << 1) | 1];
    addTwo(wordA, 0, gradientA, hessianA);
    addTwo(wordA >> 16, 1024, gradientA, hessianA);
    addTwo(wordB, 0, gradientB, hessianB);
    addTwo(wordB >> 16, 1024, gradientB, hessianB);
  }
}

function markFilled(words: Int32Array, places: Int32Array, start: number, end: number): void {
  for (let word = 0; word < filled.length; word++) filled[word] = 0;
  for (let at = start; at < end; at++) {
    const word = words[places[at]];
    filled[(word >> 5) & 7] |= 1 << word;
    filled[((word >> 13) & 7) | 8] |= 1 << (word >> 8);
    filled[((word >> 21) & 7) | 16] |= 1 << (word >> 16);
    filled[(word >>> 29) | 24] |= 1 << (word >> 24);
  }
}

/** Makes the COUNTED histogram of a `group` that shares its words. `pairs` has each place's gradient and hessian. */
export function count(group: readonly BinnedColumn[], pairs: Float64Array, { places, start, end }: Search): void {
  const { words, lane } = group[group.length - 1];
  const odd = (end - start) & 1;
  views[0].fill(0);
  if (end - start < SMALL) markFilled(words, places, start, end);
  (lane < 2 ? countTwoLanes : countFourLanes)(words, pairs, places, start + odd, end);
  for (let half = 0, place = places[start]; half < 2 * odd; half++) {
    addTwo(words[place] >> (16 * half), 1024 * half, pairs[2 * place], pairs[2 * place + 1]);
  }
}

/** Lists in `order` the bins that the small node just counted fills, ascending, and gives their number. */
function listFilled(lane: number): number {
  let size = 0;
  for (let first = 0; first < BINS; first += 32) {
    for (let bits = filled[(8 * lane + (first >> 5)) & 31]; bits !== 0; bits &= (bits - 1) | 0)
      order[size++ & 255] = first + 31 - Math.clz32(bits & ~((bits - 1) | 0));
  }
  return size;
}

export function loadRemainder(parent: Float64Array): void {
  views[1].set(parent);
}

function subtractCell(cell: number): void {
  cells[(cell & 2046) | 2048] -= cells[cell & 2046];
  cells[(cell & 2046) | 2049] -= cells[(cell & 2046) | 1];
}

/** Takes one column's cells of the node that was `counted` from its REMAINDER. */
export function subtract({ lane, lasts }: BinnedColumn, counted: Search): void {
  const first = (lane & (LANES - 1)) * LANE;
  if (counted.end - counted.start < SMALL) {
    for (let at = listFilled(lane) - 1; at >= 0; at--) subtractCell(first + 2 * order[at]);
    return;
  }
  subtractCell(first + 2 * MISSING_BIN);
  for (let cell = first, end = first + 2 * lasts.length; cell < end; cell += 2) subtractCell(cell);
}

export function save(histogram: number, into: Float64Array): void {
  into.set(views[histogram / HISTOGRAM]);
}

/**
 * Tries a cut after each of `bins` cells from `first`, with the `aside` cell on the left as well unless it is -1.
 * Gives the place of the last cell on the left if a cut beat the node's best, and -1 if none did.
 */
function scan(node: Search, first: number, bins: number, aside: number, charge: number, penalties: Penalties): number {
  const { l2, minLeaf, leastHessian } = penalties;
  const total = node.gradient;
  const weights = node.hessian + 2 * l2;
  let gradient = aside < 0 ? 0 : cells[aside];
  let left = (aside < 0 ? 0 : cells[aside + 1]) + l2;
  let bar = node.score + charge;
  let best = -1;
  for (let bin = 0; bin < bins; bin++) {
    const cell = (first + (bin << 1)) & 8190;
    gradient += cells[cell];
    left += cells[cell | 1];
    // This bounds the two sides' strengths without a division, and few cuts pass it.
    const right = weights - left;
    const rest = total - gradient;
    if (gradient * gradient * right + rest * rest * left <= bar * left * right || cells[cell | 1] === 0) continue;
    if (left - l2 < leastHessian || right - l2 < leastHessian) continue;
    if (minLeaf > 1) {
      const rows = rowsUpTo[bin] + (aside < 0 ? 0 : binRows[MISSING_BIN]);
      if (rows < minLeaf || node.end - node.start - rows < minLeaf) continue;
    }
    const score = strength(gradient, left - l2, penalties) + strength(rest, right - l2, penalties);
    if (score <= bar) continue;
    bar = score;
    best = bin;
    node.leftGradient = gradient;
    node.leftHessian = left - l2;
  }
  if (best >= 0) {
    node.score = bar - charge;
    node.gain = bar - strength(total, node.hessian, penalties);
  }
  return best;
}

function countRows({ words, lane }: BinnedColumn, { places, start, end }: Search): void {
  binRows.fill(0);
  for (let at = start; at < end; at++) binRows[(words[places[at]] >> (8 * lane)) & 255]++;
}

/** Copies the cells of the first `size` bins of `order` to ORDERED. */
function arrange(first: number, size: number): void {
  for (let at = 0; at < size; at++) {
    const cell = (first + 2 * order[at & 255]) & 4094;
    cells[((at << 1) & 510) | 4096] = cells[cell];
    cells[((at << 1) & 510) | 4097] = cells[cell | 1];
  }
}

function cutNumbers(node: Search, binned: BinnedColumn, first: number, penalties: Penalties): void {
  const all = binned.lasts.length;
  const missing = first + 2 * MISSING_BIN;
  const hasGaps = cells[missing + 1] > 0;
  const listed = first < REMAINDER && node.end - node.start < Math.min(SMALL, all);
  const bins = listed ? listFilled(binned.lane) - Number(hasGaps) : all;
  if (listed) arrange(first, bins);
  for (let at = 0, rows = 0; at < bins && penalties.minLeaf > 1; at++)
    rowsUpTo[at] = rows += binRows[listed ? order[at] : at];
  const withRight = scan(node, listed ? ORDERED : first, bins, -1, 0, penalties);
  const withLeft = hasGaps ? scan(node, listed ? ORDERED : first, bins, missing, 0, penalties) : -1;
  const low = withLeft < 0 ? withRight : withLeft;
  if (low < 0) return;
  node.binned = binned;
  node.bins = undefined;
  node.missing = hasGaps ? (withLeft < 0 ? "right" : "left") : undefined;
  node.low = listed ? order[low] : low;
  node.high = node.low + 1;
  while (node.high < all && cells[first + 2 * node.high + 1] === 0) node.high++;
}

/** The best set of categories is a run of them in the order of their values (Fisher, 1958). */
function cutCategories(node: Search, binned: BinnedColumn, first: number, penalties: Penalties): void {
  let size = 0;
  for (let next = 0; next <= binned.lasts.length; next++) {
    const bin = next < binned.lasts.length ? next : MISSING_BIN;
    if (cells[first + 2 * bin + 1] === 0) continue;
    const key = cells[first + 2 * bin] / (cells[first + 2 * bin + 1] + penalties.l2);
    let at = size++;
    for (; at > 0 && keys[at - 1] > key; at--) {
      keys[at] = keys[at - 1];
      order[at] = order[at - 1];
    }
    keys[at] = key;
    order[at] = bin;
  }
  arrange(first, size);
  for (let at = 0, rows = 0; at < size; at++) rowsUpTo[at] = rows += binRows[order[at]];
  const low = scan(node, ORDERED, size - 1, -1, (size - 2) * penalties.chanceGain, penalties);
  if (low < 0) return;
  node.binned = binned;
  node.bins = order.slice(0, size);
  node.low = low;
}

/** Looks for a better cut of `node` in one column of its `histogram`. */
export function searchColumn(node: Search, binned: BinnedColumn, histogram: number, penalties: Penalties): void {
  if (penalties.minLeaf > 1) countRows(binned, node);
  const first = histogram + binned.lane * LANE;
  if (binned.column.kind === "number") cutNumbers(node, binned, first, penalties);
  else cutCategories(node, binned, first, penalties);
}
