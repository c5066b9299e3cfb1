// Split criteria: the interface through which a node's impurity is measured and its candidate splits are scored.

import type { Statistics } from "../../model/model.ts";

/** Two numbers per item: the weight, then the class if there is a bin per class, or else the weighted target. */
export type WeightTargetPairs = Float64Array | Uint8Array;

/**
 * A node's rows in the order of one column: `items[start..end)`. An item is either a row, or a histogram bin that sums
 * the rows of one rank (and of one class, if there is a bin per class). Criteria scan rows and bins alike.
 *
 * No scan reads past the first missing number, so the items after it may be stale. The last is then negative: the
 * bitwise complement of the number of items that are not missing.
 */
export interface SortedColumn {
  items: Int32Array;
  start: number;
  end: number;
  /** By item. A split falls only between items whose ranks differ. */
  ranks: Int32Array;
  /** By item. */
  pairs: WeightTargetPairs;
}

/** The statistics of a node in a tree being grown. */
export interface NodeStats extends Statistics {
  readonly rows: number;
  /** Exactly 0 when all rows have the same target. */
  readonly impurity: number;
  /** From `computeSparseStats`: the classes that the node's rows have, ascending. */
  readonly labels?: readonly number[];
}

/** The decrease in weight times impurity from `node` to its children. */
export function splitGain(node: NodeStats, left: NodeStats, right: NodeStats): number {
  return Math.max(0, node.weight * node.impurity - left.weight * left.impurity - right.weight * right.impurity);
}

/** A split's statistics: the node's own, and the gain from its two children. */
export function splitStatistics(node: NodeStats, left: NodeStats, right: NodeStats): Statistics {
  const { weight, rows, counts, mean, median, impurity } = node;
  const gain = splitGain(node, left, right);
  if (counts) return { weight, rows, counts, impurity, gain };
  return median === undefined ? { weight, rows, mean, impurity, gain } : { weight, rows, median, impurity, gain };
}

/** Gains that differ by less than this fraction of a node's total impurity are a tie, which the earlier split wins. */
export const TIE_TOLERANCE = 1e-10;

/** A measure of impurity, with the buffers for its scans. */
export interface Criterion {
  /** By row. */
  readonly pairs: WeightTargetPairs;
  /** Whether every row weighs 1. */
  readonly unweighted: boolean;
  /** The offset that is subtracted from the targets in `pairs`. Absent when `pairs` hold classes. */
  readonly origin?: number;
  /** Histogram bins per rank: the number of classes, 1 if targets are summed, or 0 if a histogram cannot be used. */
  readonly binsPerRank: number;
  /** The gain of the split that `scan` last found: the decrease in weight times impurity. */
  readonly gain: number;
  computeStats(rows: Int32Array, start: number, end: number): NodeStats;
  /** The same with `labels`, in time that follows the rows and not the classes. No model may hold such statistics. */
  computeSparseStats?(rows: Int32Array, start: number, end: number): NodeStats;
  /** For classification, when the class counts are already known. */
  statsFromCounts?(counts: number[], rows: number): NodeStats;
  /** Makes `rows[start..end)` the current node, to which later scans apply. */
  startNode(node: NodeStats, rows: Int32Array, start: number, end: number): void;
  /**
   * Finds the best split whose gain is above `minGain`. Returns the position, in `first..last`, of the last item on the
   * left, or -1 if there is no such split.
   */
  scan(sorted: SortedColumn, first: number, last: number, minGain: number): number;
  /** The expected gain, at the current node, of a binary split that is independent of the target. */
  gainByChance(): number;
}

/** Per row, a target and a weight. Without `weights`, every weight is 1. */
export interface Targets {
  readonly classes: number;
  readonly targets: Float64Array;
  readonly weights?: Float64Array;
}

/** A scan reads pairs in random order. With more rows than this, doubles overflow the cache and bytes do not. */
const MAX_ROWS_AS_DOUBLES = 1 << 18;

/** Pairs each row's weight with its class or, if `origin` is given, with its weighted offset from `origin`. */
export function createPairs(data: Targets, origin?: number): WeightTargetPairs {
  const { classes, targets, weights } = data;
  const narrow = !weights && classes > 0 && classes <= 256 && targets.length > MAX_ROWS_AS_DOUBLES;
  const pairs = narrow ? new Uint8Array(2 * targets.length) : new Float64Array(2 * targets.length);
  fillPairs(pairs, data, origin);
  return pairs;
}

export function fillPairs(pairs: WeightTargetPairs, { targets, weights }: Targets, origin?: number): void {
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

/** A power of two above the number of classes that a table may have. */
export const MAX_CLASSES = 1024;

const classCounts = new Float64Array(MAX_CLASSES);

function addClassCounts({ targets, weights }: Targets, rows: Int32Array, start: number, end: number): void {
  let at = start;
  for (; (end - at) & 3; at++) classCounts[targets[rows[at]] | 0] += weights ? weights[rows[at]] : 1;
  for (; at < end; at += 4) {
    const a = rows[at];
    const b = rows[at + 1];
    const c = rows[at + 2];
    const d = rows[at + 3];
    const labelA = targets[a] | 0;
    const labelB = targets[b] | 0;
    const labelC = targets[c] | 0;
    const labelD = targets[d] | 0;
    classCounts[labelA] += weights ? weights[a] : 1;
    classCounts[labelB] += weights ? weights[b] : 1;
    classCounts[labelC] += weights ? weights[c] : 1;
    classCounts[labelD] += weights ? weights[d] : 1;
  }
}

/** By number of classes. Copying an array is several times as fast as filling one. */
const zeros: number[][] = [];

export function zeroCounts(classes: number): number[] {
  zeros[classes] ??= Array.from({ length: classes }, () => 0);
  return zeros[classes].slice();
}

/** A bit per class. All zero between calls. */
const labelBits = new Int32Array(MAX_CLASSES >> 5);

/** The classes of `rows[start..end)`, ascending. */
export function listLabels({ classes, targets }: Targets, rows: Int32Array, start: number, end: number): number[] {
  const labels: number[] = [];
  for (let at = start; at < end; at++) labelBits[targets[rows[at]] >> 5] |= 1 << targets[rows[at]];
  for (let word = 0; word << 5 < classes; word++) {
    for (let bits = labelBits[word]; bits !== 0; bits &= bits - 1)
      labels.push(32 * word + 31 - Math.clz32(bits & -bits));
    labelBits[word] = 0;
  }
  return labels;
}

/** The weight of each class in `rows[start..end)`. `labels`, if given, are all the classes that those rows have. */
export function countClasses(
  data: Targets,
  rows: Int32Array,
  start: number,
  end: number,
  labels?: readonly number[],
): number[] {
  const { classes } = data;
  addClassCounts(data, rows, start, end);
  const counts = labels ? zeroCounts(classes) : new Array<number>(classes);
  for (let at = 0, { length } = labels ?? counts; at < length; at++) {
    const label = labels ? labels[at] : at;
    counts[label] = classCounts[label];
    classCounts[label] = 0;
  }
  return counts;
}

export function sumCounts(counts: readonly number[]): number {
  let sum = 0;
  for (let label = 0; label < counts.length; label++) sum += counts[label];
  return sum;
}
