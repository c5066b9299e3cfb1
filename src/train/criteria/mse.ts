import {
  type Criterion,
  countClasses,
  type Line,
  type Pairs,
  pairsOf,
  type Summary,
  TIE,
  type Truths,
} from "./criterion.ts";
import { giniSummary } from "./gini.ts";

/** A node's weight, and the weighted sums of its rows' distances from an origin and of their squares. */
const moments = new Float64Array(3);

function sumMoments({ targets, weights }: Truths, rows: Int32Array, start: number, end: number, origin: number): void {
  // The first row is the origin, so it adds only its weight; and where that leaves an odd number, it is taken again at none.
  moments[0] = weights ? weights[rows[start]] : 1;
  moments[1] = moments[2] = 0;
  for (let at = end - 1, weight = moments[0], sum = 0, squares = 0; at > start; at -= 2) {
    const a = rows[at];
    const b = rows[at - 1];
    const shareA = weights ? weights[a] : 1;
    const shareB = (weights ? weights[b] : 1) * Number(at - 1 > start);
    const distanceA = targets[a] - origin;
    const distanceB = targets[b] - origin;
    moments[0] = weight += shareA + shareB;
    moments[1] = sum += shareA * distanceA + shareB * distanceB;
    moments[2] = squares += shareA * distanceA * distanceA + shareB * distanceB * distanceB;
  }
}

function meanSummary(truths: Truths, rows: Int32Array, start: number, end: number): Summary {
  // Measuring from one of the node's own values keeps a pure node exact, and the variance from cancelling.
  const origin = truths.targets[rows[start]];
  sumMoments(truths, rows, start, end, origin);
  const weight = moments[0];
  const offset = moments[1] / weight;
  return {
    weight,
    rows: end - start,
    mean: origin + offset,
    impurity: Math.max(0, moments[2] / weight - offset * offset),
  };
}

/** The middle one of a few targets: sums measured from it stay small, and whole numbers stay whole. */
function typicalTarget({ targets }: Truths): number {
  return Float64Array.from({ length: 9 }, (_, ninth) => targets[Math.floor((ninth * targets.length) / 9)]).sort()[4];
}

/**
 * Whether a cut with this weight and sum on its left gains more than `bar`, in units of `scale`. It gains the square
 * of the left side's excess over the mean, over the product of the sides' weights; comparing spares the division.
 */
function passes(weight: number, sum: number, mean: number, total: number, bar: number): boolean {
  const excess = sum - mean * weight;
  return excess * excess > bar * (weight * (total - weight));
}

/** Mean squared error. It serves for the Gini impurity of two classes too, which is twice the variance of 0 and 1. */
export class Variance implements Criterion {
  readonly pairs: Pairs;
  readonly unweighted: boolean;
  readonly slots: number = 1;
  gain = Number.NaN;
  private readonly truths: Truths;
  readonly origin: number;
  private mean = Number.NaN;
  private total = Number.NaN;
  private scale = Number.NaN;
  private tie = Number.NaN;
  private chance = Number.NaN;

  constructor(truths: Truths) {
    this.truths = truths;
    this.origin = truths.classes > 0 ? 0 : typicalTarget(truths);
    this.unweighted = !truths.weights;
    this.pairs = pairsOf(truths, this.origin);
  }

  summarise(rows: Int32Array, start: number, end: number): Summary {
    const { truths } = this;
    return truths.classes > 0
      ? giniSummary(countClasses(truths, rows, start, end), end - start)
      : meanSummary(truths, rows, start, end);
  }

  summariseCounts(counts: number[], rows: number): Summary {
    return giniSummary(counts, rows);
  }

  focus(node: Summary): void {
    this.total = node.weight;
    this.scale = node.counts ? 2 * node.weight : node.weight;
    this.tie = (TIE * node.weight * node.impurity) / this.scale;
    this.chance = (node.impurity * node.weight) / node.rows;
    this.mean = node.counts ? node.counts[1] / node.weight : (node.mean ?? 0) - this.origin;
  }

  scan({ items, start, ranks, pairs }: Line, first: number, last: number, floor: number): number {
    const { mean, total, scale, tie } = this;
    let bar = floor / scale;
    let best = -1;
    let weight = 0;
    let sum = 0;
    for (let at = start; at < last; ) {
      // Few cuts come near the best so far, so go four at a time until one does, and then through those four again.
      for (; at + 4 <= last; at += 4) {
        const a = items[at] << 1;
        const b = items[at + 1] << 1;
        const c = items[at + 2] << 1;
        const d = items[at + 3] << 1;
        const weightA = weight + pairs[a];
        const weightB = weightA + pairs[b];
        const weightC = weightB + pairs[c];
        const weightD = weightC + pairs[d];
        const sumA = sum + pairs[a | 1];
        const sumB = sumA + pairs[b | 1];
        const sumC = sumB + pairs[c | 1];
        const sumD = sumC + pairs[d | 1];
        if (passes(weightA, sumA, mean, total, bar) || passes(weightB, sumB, mean, total, bar)) break;
        if (passes(weightC, sumC, mean, total, bar) || passes(weightD, sumD, mean, total, bar)) break;
        weight = weightD;
        sum = sumD;
      }
      for (const stop = Math.min(at + 4, last); at < stop; at++) {
        const item = items[at];
        weight += pairs[item << 1];
        sum += pairs[(item << 1) | 1];
        if (
          passes(weight, sum, mean, total, bar) &&
          ranks[item] !== ranks[items[at + 1]] &&
          at >= first &&
          weight < total
        ) {
          const excess = sum - mean * weight;
          best = at;
          bar = (excess * excess) / (weight * (total - weight)) + tie;
        }
      }
    }
    this.gain = (bar - tie) * scale;
    return best;
  }

  chanceGain(): number {
    return this.chance;
  }
}
