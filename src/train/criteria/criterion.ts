import type { Statistics } from "../../model/model.ts";

export type Pairs = Float64Array | Uint8Array;

/**
 * A node's rows in the order of one column: `items[start..end)`. An item is a row, or else a cell that sums the rows
 * of one rank (and of one class, where classes are kept apart). Criteria scan both alike.
 */
export interface Line {
  items: Int32Array;
  start: number;
  end: number;
  /** By item. A cut falls only between items whose ranks differ. */
  ranks: Int32Array;
  /** Two numbers per item: its weight, then its class if classes are kept apart, or else its weighted target. */
  pairs: Pairs;
}

/** The statistics of a node in a tree being grown. */
export interface Summary extends Statistics {
  readonly rows: number;
  /** Exactly 0 when all rows have the same target. */
  readonly impurity: number;
}

/** Gains that differ by less than this share of a node's total impurity are a tie, which the earlier cut wins. */
export const TIE = 1e-10;

/** A measure of impurity, with the buffers that it scans in. */
export interface Criterion {
  /** The `pairs` of a line of rows. */
  readonly pairs: Pairs;
  /** Whether every row weighs 1. */
  readonly unweighted: boolean;
  /** What `pairs` measure targets from, unless they hold classes. */
  readonly origin?: number;
  /** Cells to a rank: the number of classes if they are kept apart, 1 if not, and 0 if rows cannot be summed. */
  readonly slots: number;
  /** The gain of the cut that `scan` last found: the fall in weight times impurity. */
  readonly gain: number;
  summarise(rows: Int32Array, start: number, end: number): Summary;
  /** For classes, where the counts are known already. */
  summariseCounts?(counts: number[], rows: number): Summary;
  /** Makes `rows[start..end)` the node that lines are scanned for. */
  focus(node: Summary, rows: Int32Array, start: number, end: number): void;
  /** The place in `first..last` of the last item left of the best cut whose gain is above `floor`, or -1. */
  scan(line: Line, first: number, last: number, floor: number): number;
  /** The mean gain, at the node in focus, of a two-way split that is unrelated to the target. */
  chanceGain(): number;
}

/** What a criterion measures: per row a target and a weight, which is 1 without `weights`. */
export interface Truths {
  readonly classes: number;
  readonly targets: Float64Array;
  readonly weights?: Float64Array;
}

/** A scan reads pairs in no order. For more rows than this, doubles would overflow the cache where bytes do not. */
const CACHED_ROWS = 1 << 18;

/** Pairs of each row's weight and its class, or its weighted distance from `origin` if one is given. */
export function pairsOf(truths: Truths, origin?: number): Pairs {
  const { classes, targets, weights } = truths;
  const narrow = !weights && classes > 0 && classes <= 256 && targets.length > CACHED_ROWS;
  const pairs = narrow ? new Uint8Array(2 * targets.length) : new Float64Array(2 * targets.length);
  fillPairs(pairs, truths, origin);
  return pairs;
}

export function fillPairs(pairs: Pairs, { targets, weights }: Truths, origin?: number): void {
  const { length } = targets;
  for (let row = 0; row < length; row += 2) {
    const next = Math.min(row + 1, length - 1);
    const weightA = weights ? weights[row] : 1;
    const weightB = weights ? weights[next] : 1;
    const targetA = targets[row];
    const targetB = targets[next];
    pairs[2 * row] = weightA;
    pairs[2 * row + 1] = origin === undefined ? targetA : weightA * (targetA - origin);
    pairs[2 * next] = weightB;
    pairs[2 * next + 1] = origin === undefined ? targetB : weightB * (targetB - origin);
  }
}

/** Room for every class that a table may have. */
export const MOST_CLASSES = 1024;

const tally = new Float64Array(MOST_CLASSES);

function tallyClasses({ targets, weights }: Truths, rows: Int32Array, start: number, end: number): void {
  let at = start;
  for (; (end - at) & 3; at++) tally[targets[rows[at]] | 0] += weights ? weights[rows[at]] : 1;
  for (; at < end; at += 4) {
    const a = rows[at];
    const b = rows[at + 1];
    const c = rows[at + 2];
    const d = rows[at + 3];
    const labelA = targets[a] | 0;
    const labelB = targets[b] | 0;
    const labelC = targets[c] | 0;
    const labelD = targets[d] | 0;
    tally[labelA] += weights ? weights[a] : 1;
    tally[labelB] += weights ? weights[b] : 1;
    tally[labelC] += weights ? weights[c] : 1;
    tally[labelD] += weights ? weights[d] : 1;
  }
}

/** The weight of each class in `rows[start..end)`. */
export function countClasses(truths: Truths, rows: Int32Array, start: number, end: number): number[] {
  const { classes } = truths;
  tallyClasses(truths, rows, start, end);
  const counts = new Array<number>(classes);
  for (let label = 0; label < classes; label++) {
    counts[label] = tally[label];
    tally[label] = 0;
  }
  return counts;
}

export function sumOf(counts: readonly number[]): number {
  let sum = 0;
  for (let label = 0; label < counts.length; label++) sum += counts[label];
  return sum;
}
