// Histograms of gradients and hessians, four columns at a time, and histogram subtraction. The tables are module
// constants (see "Hot loops" in docs/architecture.md), and fit the processor's L1 cache.

import { MAX_BINS } from "../columns/bins.ts";
import { type BinnedColumn, LANES, MISSING_BIN } from "../columns/packed-bins.ts";

/** A bin is a gradient sum, then a hessian sum. Hessians add exactly, so an empty bin's is 0 after any subtraction. */
const LANE_SIZE = 2 * MAX_BINS;
export const HISTOGRAM_SIZE = LANES * LANE_SIZE;

/** Offsets in `sums`: the histogram built from a node's rows, and the parent's histogram minus that one. */
export const BUILT = 0;
export const SUBTRACTED = HISTOGRAM_SIZE;
/** A copy for the loops: see `buffers`. */
const SUBTRACTED_BIT = SUBTRACTED;

// Masks that bound an index: a bin, and a bin's even offset in a histogram.
const BIN_MASK = MAX_BINS - 1;
const HISTOGRAM_MASK = HISTOGRAM_SIZE - 2;

/** The two histograms, then room for the splitter, up to a power of two. */
const sums = new Float64Array(4 * HISTOGRAM_SIZE);
const views = [sums.subarray(BUILT, HISTOGRAM_SIZE), sums.subarray(SUBTRACTED, 2 * HISTOGRAM_SIZE)];

/** For a small node, a bit set of the non-empty bins: eight 32-bit words per lane. */
const occupied = new Int32Array((LANES * MAX_BINS) / 32);

/** A node of fewer rows than this leaves most bins empty, so only its non-empty bins are visited. */
export const SMALL_NODE_ROWS = 100;

const order = new Int32Array(MAX_BINS);

// V8 does not treat an exported binding as a constant, so the splitter takes these tables from an object.
export const buffers = { sums, order };

/** A position is an index into the training rows. */
export interface NodeRows {
  readonly positions: Int32Array;
  /** The start and end of each range of `positions` that the node has. */
  readonly bounds: readonly number[];
  readonly rows: number;
}

// A row's bins are the bytes of its word. V8 inlines these two functions four times over only while their bytecode is
// short, so they take the table as a parameter, and spell out their masks and each lane's offset.

function addToTwoLanes(table: Float64Array, word: number, gradient: number, hessian: number): void {
  const a = (word << 1) & 0x1fe;
  const b = ((word >> 7) & 0x1fe) | 0x200;
  table[a] += gradient;
  table[a | 1] += hessian;
  table[b] += gradient;
  table[b | 1] += hessian;
}

function addToFourLanes(table: Float64Array, word: number, gradient: number, hessian: number): void {
  const a = (word << 1) & 0x1fe;
  const b = ((word >> 7) & 0x1fe) | 0x200;
  const c = ((word >> 15) & 0x1fe) | 0x400;
  const d = ((word >> 23) & 0x1fe) | 0x600;
  table[a] += gradient;
  table[a | 1] += hessian;
  table[b] += gradient;
  table[b | 1] += hessian;
  table[c] += gradient;
  table[c | 1] += hessian;
  table[d] += gradient;
  table[d | 1] += hessian;
}

function buildTwoLanes(
  words: Int32Array,
  pairs: Float64Array,
  positions: Int32Array,
  start: number,
  end: number,
): void {
  for (let at = start; at < end; at += 4) {
    const a = positions[at];
    const b = positions[at + 1];
    const c = positions[at + 2];
    const d = positions[at + 3];
    const wordA = words[a];
    const wordB = words[b];
    const wordC = words[c];
    const wordD = words[d];
    const gradientA = pairs[a << 1];
    const hessianA = pairs[(a << 1) | 1];
    const gradientB = pairs[b << 1];
    const hessianB = pairs[(b << 1) | 1];
    const gradientC = pairs[c << 1];
    const hessianC = pairs[(c << 1) | 1];
    const gradientD = pairs[d << 1];
    const hessianD = pairs[(d << 1) | 1];
    addToTwoLanes(sums, wordA, gradientA, hessianA);
    addToTwoLanes(sums, wordB, gradientB, hessianB);
    addToTwoLanes(sums, wordC, gradientC, hessianC);
    addToTwoLanes(sums, wordD, gradientD, hessianD);
  }
}

function buildFourLanes(
  words: Int32Array,
  pairs: Float64Array,
  positions: Int32Array,
  start: number,
  end: number,
): void {
  for (let at = start; at < end; at += 4) {
    const a = positions[at];
    const b = positions[at + 1];
    const c = positions[at + 2];
    const d = positions[at + 3];
    const wordA = words[a];
    const wordB = words[b];
    const wordC = words[c];
    const wordD = words[d];
    const gradientA = pairs[a << 1];
    const hessianA = pairs[(a << 1) | 1];
    const gradientB = pairs[b << 1];
    const hessianB = pairs[(b << 1) | 1];
    const gradientC = pairs[c << 1];
    const hessianC = pairs[(c << 1) | 1];
    const gradientD = pairs[d << 1];
    const hessianD = pairs[(d << 1) | 1];
    addToFourLanes(sums, wordA, gradientA, hessianA);
    addToFourLanes(sums, wordB, gradientB, hessianB);
    addToFourLanes(sums, wordC, gradientC, hessianC);
    addToFourLanes(sums, wordD, gradientD, hessianD);
  }
}

/** By a group's last lane. A call through a table is not inlined, which leaves V8's allowance to the loop. */
const BUILDERS = [buildTwoLanes, buildTwoLanes, buildFourLanes, buildFourLanes];

/** In each lane, a bin's high three bits choose the word of `occupied`. A shift uses only the low five bits. */
function markOccupied(words: Int32Array, positions: Int32Array, start: number, end: number): void {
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
  { positions, bounds, rows }: NodeRows,
): void {
  const { words, lane } = group[group.length - 1];
  views[0].fill(0);
  if (rows < SMALL_NODE_ROWS) for (let word = 0; word < occupied.length; word++) occupied[word] = 0;
  for (let at = 0; at < bounds.length; at += 2) {
    const start = bounds[at];
    const end = bounds[at + 1];
    const whole = start + ((end - start) & ~3);
    if (rows < SMALL_NODE_ROWS) markOccupied(words, positions, start, end);
    BUILDERS[lane](words, gradientPairs, positions, start, whole);
    for (let rest = whole; rest < end; rest++) {
      const position = positions[rest];
      addToFourLanes(sums, words[position], gradientPairs[position << 1], gradientPairs[(position << 1) | 1]);
    }
  }
}

/** Lists in `order` the non-empty bins of the small node that was last built, ascending. Returns their number. */
export function listOccupied(lane: number): number {
  let size = 0;
  for (let first = 0; first < MAX_BINS; first += 32) {
    for (let bits = occupied[(8 * lane + (first >> 5)) & 31]; bits !== 0; bits &= (bits - 1) | 0)
      order[size++ & BIN_MASK] = first + 31 - Math.clz32(bits & ~((bits - 1) | 0));
  }
  return size;
}

function subtractBin(offset: number): void {
  sums[(offset & HISTOGRAM_MASK) | SUBTRACTED_BIT] -= sums[offset & HISTOGRAM_MASK];
  sums[(offset & HISTOGRAM_MASK) | SUBTRACTED_BIT | 1] -= sums[(offset & HISTOGRAM_MASK) | 1];
}

/** Histogram subtraction for one column: takes the `BUILT` bins from the parent's, which are in `SUBTRACTED`. */
export function subtractHistogram({ lane, lastRanks }: BinnedColumn, builtRows: number): void {
  const first = (lane & (LANES - 1)) * LANE_SIZE;
  if (builtRows < SMALL_NODE_ROWS) {
    for (let at = listOccupied(lane) - 1; at >= 0; at--) subtractBin(first + 2 * order[at]);
    return;
  }
  subtractBin(first + 2 * MISSING_BIN);
  for (let offset = first, end = first + 2 * lastRanks.length; offset < end; offset += 2) subtractBin(offset);
}

// A stored histogram holds only the bins that its columns have, and the rest of it is arbitrary. Memory that passes
// between threads is slow, and many columns have few bins.

/** Whether copying the whole histogram is faster than a loop over the group's bins. */
function isDense(group: readonly BinnedColumn[]): boolean {
  let bins = 0;
  for (const { lastRanks } of group) bins += lastRanks.length;
  return bins > 2 * MAX_BINS;
}

/** The offset of a lane's bin. The missing bin is the last, which -1 wraps to. */
function offsetOf(lane: number, bin: number): number {
  return (lane * LANE_SIZE + ((bin & BIN_MASK) << 1)) & HISTOGRAM_MASK;
}

export function saveHistogram(group: readonly BinnedColumn[], histogram: number, into: Float64Array): void {
  if (isDense(group)) {
    into.set(views[histogram / HISTOGRAM_SIZE]);
    return;
  }
  for (const { lane, lastRanks } of group) {
    for (let bin = -1, bins = lastRanks.length; bin < bins; bin++) {
      const offset = offsetOf(lane, bin);
      into[offset] = sums[(histogram & SUBTRACTED_BIT) | offset];
      into[offset | 1] = sums[(histogram & SUBTRACTED_BIT) | offset | 1];
    }
  }
}

export function loadHistogram(group: readonly BinnedColumn[], histogram: number, from: Float64Array): void {
  if (isDense(group)) {
    views[histogram / HISTOGRAM_SIZE].set(from);
    return;
  }
  for (const { lane, lastRanks } of group) {
    for (let bin = -1, bins = lastRanks.length; bin < bins; bin++) {
      const offset = offsetOf(lane, bin);
      sums[(histogram & SUBTRACTED_BIT) | offset] = from[offset];
      sums[(histogram & SUBTRACTED_BIT) | offset | 1] = from[offset | 1];
    }
  }
}

/** Adds a stored histogram of other rows to the `BUILT` one. */
export function addHistogram(group: readonly BinnedColumn[], other: Float64Array): void {
  for (const { lane, lastRanks } of group) {
    for (let bin = -1, bins = lastRanks.length; bin < bins; bin++) {
      const offset = offsetOf(lane, bin);
      sums[offset] += other[offset];
      sums[offset | 1] += other[offset | 1];
    }
  }
}
