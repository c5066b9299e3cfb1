import { log } from "../../maths.ts";
import {
  type Criterion,
  countClasses,
  type Line,
  type Pairs,
  pairsOf,
  type Summary,
  sumOf,
  TIE,
  type Truths,
} from "./criterion.ts";

/** `x log2 x` for whole numbers, which is what counts are unless rows are weighted. */
let known: Float64Array = new Float64Array(1);

function computed(weight: number): number {
  return weight > 0 ? weight * log(weight) * Math.LOG2E : 0;
}

/** `weight log2 weight`. A side's weight times entropy is this of its weight, less this of each of its counts. */
export function weighedLog(weight: number): number {
  const whole = weight | 0;
  return whole === weight && whole >= 0 && whole < known.length ? known[whole] : computed(weight);
}

/** Entropy, in bits. */
export class Entropy implements Criterion {
  readonly pairs: Pairs;
  readonly unweighted: boolean;
  readonly slots: number;
  gain = Number.NaN;
  private readonly truths: Truths;
  private readonly totals: Float64Array;
  private readonly left: Float64Array;
  /** Per class, `weighedLog` of its count on the left plus that of its count on the right. */
  private readonly terms: Float64Array;
  private node: Summary = { weight: 0, rows: 0, impurity: 0 };
  private present: number[] = [];

  constructor(truths: Truths) {
    this.truths = truths;
    this.unweighted = !truths.weights;
    this.pairs = pairsOf(truths);
    this.slots = truths.classes;
    this.totals = new Float64Array(truths.classes);
    this.left = new Float64Array(truths.classes);
    this.terms = new Float64Array(truths.classes);
    const rows = truths.targets.length;
    if (known.length <= rows) known = new Float64Array(rows + 1).map((_, count) => computed(count));
  }

  summarise(rows: Int32Array, start: number, end: number): Summary {
    return this.summariseCounts(countClasses(this.truths, rows, start, end), end - start);
  }

  summariseCounts(counts: number[], rows: number): Summary {
    const weight = sumOf(counts);
    let bits = weighedLog(weight);
    for (const count of counts) bits -= weighedLog(count);
    return { weight, rows, counts, impurity: Math.max(0, bits / weight) };
  }

  focus(node: Summary): void {
    this.node = node;
    this.present = [];
    node.counts?.forEach((count, label) => {
      this.totals[label] = count;
      if (count > 0) this.present.push(label);
    });
  }

  scan({ items, start, ranks, pairs }: Line, first: number, last: number, floor: number): number {
    const { totals, left, terms, node } = this;
    const total = node.weight;
    const tie = TIE * total * node.impurity;
    for (const label of this.present) {
      left[label] = 0;
      terms[label] = weighedLog(totals[label]);
    }
    let bar = floor;
    let best = -1;
    let leftWeight = 0;
    let change = weighedLog(total);
    for (let at = start; at < last; at++) {
      const item = items[at];
      const label = pairs[2 * item + 1] | 0;
      const count = left[label] + pairs[2 * item];
      const term = weighedLog(count) + weighedLog(totals[label] - count);
      change += term - terms[label];
      left[label] = count;
      terms[label] = term;
      leftWeight += pairs[2 * item];
      const gain = change - weighedLog(leftWeight) - weighedLog(total - leftWeight);
      if (gain > bar && ranks[item] !== ranks[items[at + 1]] && at >= first) {
        best = at;
        bar = gain + tie;
      }
    }
    this.gain = bar - tie;
    return best;
  }

  chanceGain(): number {
    return ((this.present.length - 1) * Math.LOG2E * this.node.weight) / (2 * this.node.rows);
  }
}
