import {
  type Criterion,
  countClasses,
  type Line,
  pairsOf,
  type Summary,
  sumOf,
  TIE,
  type Truths,
} from "./criterion.ts";

export function giniSummary(truths: Truths, rows: Int32Array, start: number, end: number): Summary {
  const counts = countClasses(truths, rows, start, end);
  const weight = sumOf(counts);
  let impurity = 0;
  for (const count of counts) impurity += (count / weight) * ((weight - count) / weight);
  return { weight, rows: end - start, counts, impurity };
}

/** Gini impurity for any number of classes. For two, `Variance` gives the same cuts in less time. */
export class Gini implements Criterion {
  readonly pairs: Float64Array;
  readonly unweighted: boolean;
  readonly slots: number;
  gain = Number.NaN;
  private readonly truths: Truths;
  private readonly totals: Float64Array;
  private readonly left: Float64Array;
  private node: Summary = { weight: 0, rows: 0, impurity: 0 };
  private present: number[] = [];
  private squares = Number.NaN;

  constructor(truths: Truths) {
    this.truths = truths;
    this.unweighted = !truths.weights;
    this.pairs = pairsOf(truths);
    this.slots = truths.classes;
    this.totals = new Float64Array(truths.classes);
    this.left = new Float64Array(truths.classes);
  }

  summarise(rows: Int32Array, start: number, end: number): Summary {
    return giniSummary(this.truths, rows, start, end);
  }

  focus(node: Summary): void {
    this.node = node;
    this.present = [];
    this.squares = 0;
    node.counts?.forEach((count, label) => {
      this.totals[label] = count;
      this.squares += count * count;
      if (count > 0) this.present.push(label);
    });
  }

  // A side's weight times impurity is its weight less its squared counts over its weight. One item changes one
  // count, so both sides' sums of squares follow in constant time.
  scan({ items, start, ranks, pairs }: Line, first: number, last: number, floor: number): number {
    const { totals, left, node, present, squares } = this;
    const total = node.weight;
    const before = squares / total;
    const tie = TIE * total * node.impurity;
    for (let at = 0; at < present.length; at++) left[present[at]] = 0;
    let bar = floor + before;
    let best = -1;
    let leftWeight = 0;
    let leftSquares = 0;
    let rightSquares = squares;
    for (let at = start; at < last; at++) {
      const item = items[at];
      const weight = pairs[2 * item];
      const label = pairs[2 * item + 1] | 0;
      const count = left[label];
      left[label] = count + weight;
      leftSquares += weight * (2 * count + weight);
      rightSquares -= weight * (2 * (totals[label] - count) - weight);
      leftWeight += weight;
      const rightWeight = total - leftWeight;
      const spread = leftWeight * rightWeight;
      const scaled = leftSquares * rightWeight + rightSquares * leftWeight;
      if (scaled > bar * spread && ranks[item] !== ranks[items[at + 1]] && at >= first && spread > 0) {
        best = at;
        bar = scaled / spread + tie;
      }
    }
    this.gain = bar - tie - before;
    return best;
  }

  chanceGain(): number {
    return (this.node.impurity * this.node.weight) / this.node.rows;
  }
}
