import { type Criterion, type Line, pairsOf, type Summary, TIE, type Truths } from "./criterion.ts";
import { giniSummary } from "./gini.ts";

function meanSummary({ targets, weights }: Truths, rows: Int32Array, start: number, end: number): Summary {
  // Measuring from one of the node's own values keeps a pure node exact, and the variance from cancelling.
  const origin = targets[rows[start]];
  let weight = 0;
  let sum = 0;
  let squares = 0;
  for (let at = start; at < end; at++) {
    const share = weights ? weights[rows[at]] : 1;
    const distance = targets[rows[at]] - origin;
    weight += share;
    sum += share * distance;
    squares += share * distance * distance;
  }
  const offset = sum / weight;
  return {
    weight,
    rows: end - start,
    mean: origin + offset,
    impurity: Math.max(0, squares / weight - offset * offset),
  };
}

/** The middle one of a few targets: sums measured from it stay small, and whole numbers stay whole. */
function typicalTarget({ targets }: Truths): number {
  return Float64Array.from({ length: 9 }, (_, ninth) => targets[Math.floor((ninth * targets.length) / 9)]).sort()[4];
}

/** Mean squared error. It serves for the Gini impurity of two classes too, which is twice the variance of 0 and 1. */
export class Variance implements Criterion {
  readonly pairs: Float64Array;
  readonly slots: number = 1;
  gain = 0.5;
  private readonly truths: Truths;
  private readonly origin: number;
  private node: Summary = { weight: 0, rows: 0, impurity: 0 };
  private mean = 0.5;

  constructor(truths: Truths) {
    this.truths = truths;
    this.origin = truths.classes > 0 ? 0 : typicalTarget(truths);
    this.pairs = pairsOf(truths, this.origin);
  }

  summarise(rows: Int32Array, start: number, end: number): Summary {
    return (this.truths.classes > 0 ? giniSummary : meanSummary)(this.truths, rows, start, end);
  }

  focus(node: Summary): void {
    this.node = node;
    this.mean = node.counts ? node.counts[1] / node.weight : (node.mean ?? 0) - this.origin;
  }

  // A cut gains the square of the left side's excess over the mean, times total weight over the product of the
  // sides' weights. Comparing across the division leaves nothing slow in the loop.
  scan({ items, start, ranks, pairs }: Line, first: number, last: number, floor: number): number {
    const { node, mean } = this;
    const total = node.weight;
    const scale = this.truths.classes > 0 ? 2 * total : total;
    const tie = (TIE * total * node.impurity) / scale;
    let bar = floor / scale;
    let best = -1;
    let leftWeight = 0;
    let leftSum = 0;
    for (let at = start; at < last; at++) {
      const item = items[at];
      leftWeight += pairs[2 * item];
      leftSum += pairs[2 * item + 1];
      const excess = leftSum - mean * leftWeight;
      const spread = leftWeight * (total - leftWeight);
      if (excess * excess > bar * spread && ranks[item] !== ranks[items[at + 1]] && at >= first && spread > 0) {
        best = at;
        bar = (excess * excess) / spread + tie;
      }
    }
    this.gain = (bar - tie) * scale;
    return best;
  }

  chanceGain(): number {
    return (this.node.impurity * this.node.weight) / this.node.rows;
  }
}
