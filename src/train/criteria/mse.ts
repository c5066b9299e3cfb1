// The mean squared error criterion. It also scores Gini impurity for two classes, which is twice the variance of labels
// 0 and 1.

import {
  type Criterion,
  countClasses,
  createPairs,
  type NodeStats,
  type SortedColumn,
  type Targets,
  TIE_TOLERANCE,
  type WeightTargetPairs,
} from "./criterion.ts";
import { computeGiniStats } from "./gini.ts";

/** A node's weight, and the weighted sums of its targets' offsets from an origin and of the squared offsets. */
const moments = new Float64Array(3);

function sumMoments({ targets, weights }: Targets, rows: Int32Array, start: number, end: number, origin: number): void {
  // The first row's target is the origin, so that row adds only its weight. If the loop reaches the first row as the
  // second of a pair, the row counts with weight 0.
  moments[0] = weights ? weights[rows[start]] : 1;
  moments[1] = moments[2] = 0;
  for (let at = end - 1, weight = moments[0], sum = 0, squares = 0; at > start; at -= 2) {
    const a = rows[at];
    const b = rows[at - 1];
    const weightA = weights ? weights[a] : 1;
    const weightB = (weights ? weights[b] : 1) * Number(at - 1 > start);
    const offsetA = targets[a] - origin;
    const offsetB = targets[b] - origin;
    moments[0] = weight += weightA + weightB;
    moments[1] = sum += weightA * offsetA + weightB * offsetB;
    moments[2] = squares += weightA * offsetA * offsetA + weightB * offsetB * offsetB;
  }
}

function computeMeanStats(data: Targets, rows: Int32Array, start: number, end: number): NodeStats {
  // An origin among the node's own targets keeps a pure node exact, and avoids cancellation in the variance.
  const origin = data.targets[rows[start]];
  sumMoments(data, rows, start, end, origin);
  const weight = moments[0];
  const offset = moments[1] / weight;
  return {
    weight,
    rows: end - start,
    mean: origin + offset,
    impurity: Math.max(0, moments[2] / weight - offset * offset),
  };
}

/** The median of nine targets. Sums of offsets from this origin stay small, and integers stay integers. */
function chooseOrigin({ targets }: Targets): number {
  return Float64Array.from({ length: 9 }, (_, ninth) => targets[Math.floor((ninth * targets.length) / 9)]).sort()[4];
}

/**
 * Whether a split with this `weight` and `sum` on its left gains more than `toBeat`, in units of `scale`. The gain is
 * the square of the left side's excess over the mean, divided by the product of the sides' weights. Cross-multiplying
 * avoids the division.
 */
function gainExceeds(weight: number, sum: number, mean: number, total: number, toBeat: number): boolean {
  const excess = sum - mean * weight;
  return excess * excess > toBeat * (weight * (total - weight));
}

export class SquaredError implements Criterion {
  readonly pairs: WeightTargetPairs;
  readonly unweighted: boolean;
  readonly binsPerRank: number = 1;
  gain = Number.NaN;
  private readonly data: Targets;
  readonly origin: number;
  private mean = Number.NaN;
  private total = Number.NaN;
  private scale = Number.NaN;
  private tie = Number.NaN;
  private chance = Number.NaN;

  constructor(data: Targets) {
    this.data = data;
    this.origin = data.classes > 0 ? 0 : chooseOrigin(data);
    this.unweighted = !data.weights;
    this.pairs = createPairs(data, this.origin);
  }

  computeStats(rows: Int32Array, start: number, end: number): NodeStats {
    const { data } = this;
    return data.classes > 0
      ? computeGiniStats(countClasses(data, rows, start, end), end - start)
      : computeMeanStats(data, rows, start, end);
  }

  statsFromCounts(counts: number[], rows: number): NodeStats {
    return computeGiniStats(counts, rows);
  }

  startNode(node: NodeStats): void {
    this.total = node.weight;
    this.scale = node.counts ? 2 * node.weight : node.weight;
    this.tie = (TIE_TOLERANCE * node.weight * node.impurity) / this.scale;
    this.chance = (node.impurity * node.weight) / node.rows;
    this.mean = node.counts ? node.counts[1] / node.weight : (node.mean ?? 0) - this.origin;
  }

  scan({ items, start, ranks, pairs }: SortedColumn, first: number, last: number, minGain: number): number {
    const { mean, total, scale, tie } = this;
    let toBeat = minGain / scale;
    let best = -1;
    let weight = 0;
    let sum = 0;
    for (let at = start; at < last; ) {
      // Few splits beat the best so far, so test four at a time until one does, and then rescan those four singly.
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
        if (gainExceeds(weightA, sumA, mean, total, toBeat) || gainExceeds(weightB, sumB, mean, total, toBeat)) break;
        if (gainExceeds(weightC, sumC, mean, total, toBeat) || gainExceeds(weightD, sumD, mean, total, toBeat)) break;
        weight = weightD;
        sum = sumD;
      }
      for (const stop = Math.min(at + 4, last); at < stop; at++) {
        const item = items[at];
        weight += pairs[item << 1];
        sum += pairs[(item << 1) | 1];
        if (
          gainExceeds(weight, sum, mean, total, toBeat) &&
          ranks[item] !== ranks[items[at + 1]] &&
          at >= first &&
          weight < total
        ) {
          const excess = sum - mean * weight;
          best = at;
          toBeat = (excess * excess) / (weight * (total - weight)) + tie;
        }
      }
    }
    this.gain = (toBeat - tie) * scale;
    return best;
  }

  gainByChance(): number {
    return this.chance;
  }
}
