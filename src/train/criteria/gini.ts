import {
  type Criterion,
  countClasses,
  type Line,
  MOST_CLASSES,
  type Pairs,
  pairsOf,
  type Summary,
  sumOf,
  TIE,
  type Truths,
} from "./criterion.ts";

/** During a scan: per class, the weight left of the cut, and the node's. */
const left = new Float64Array(MOST_CLASSES);
const totals = new Float64Array(MOST_CLASSES);

export function giniSummary(counts: number[], rows: number): Summary {
  const weight = sumOf(counts);
  let impurity = 0;
  for (let label = 0; label < counts.length; label++)
    impurity += (counts[label] / weight) * ((weight - counts[label]) / weight);
  return { weight, rows, counts, impurity };
}

/** Moves items from `at` to the left, four at a time, while they weigh no more than `room`. Gives where it stops. */
function skip({ items, pairs }: Line, from: number, last: number, room: number): number {
  let at = from;
  for (let moved = 0; at + 4 <= last; at += 4) {
    const a = items[at] << 1;
    const b = items[at + 1] << 1;
    const c = items[at + 2] << 1;
    const d = items[at + 3] << 1;
    moved += pairs[a] + pairs[b] + pairs[c] + pairs[d];
    if (moved > room) break;
    left[pairs[a | 1] | 0] += pairs[a];
    left[pairs[b | 1] | 0] += pairs[b];
    left[pairs[c | 1] | 0] += pairs[c];
    left[pairs[d | 1] | 0] += pairs[d];
  }
  return at;
}

/** Gini impurity for any number of classes. For two, `Variance` gives the same cuts in less time. */
export class Gini implements Criterion {
  readonly pairs: Pairs;
  readonly unweighted: boolean;
  readonly slots: number;
  gain = Number.NaN;
  private readonly truths: Truths;
  /** The classes that the node in focus has, and their counts. */
  private readonly present: Int32Array;
  private readonly counts: Float64Array;
  private classes = 0;
  private total = Number.NaN;
  private tie = Number.NaN;
  private chance = Number.NaN;

  constructor(truths: Truths) {
    this.truths = truths;
    this.unweighted = !truths.weights;
    this.pairs = pairsOf(truths);
    this.slots = truths.classes;
    this.present = new Int32Array(truths.classes);
    this.counts = new Float64Array(truths.classes);
  }

  summarise(rows: Int32Array, start: number, end: number): Summary {
    return giniSummary(countClasses(this.truths, rows, start, end), end - start);
  }

  summariseCounts(counts: number[], rows: number): Summary {
    return giniSummary(counts, rows);
  }

  focus({ counts = [], weight, rows, impurity }: Summary): void {
    this.total = weight;
    this.tie = TIE * weight * impurity;
    this.chance = (impurity * weight) / rows;
    this.classes = 0;
    for (let label = 0; label < counts.length; label++) {
      this.present[this.classes] = label;
      this.counts[this.classes] = counts[label];
      if (counts[label] > 0) this.classes++;
    }
  }

  // A side's weight times impurity is its weight less its squared counts over its weight. One item changes one
  // count, so both sides' sums of squares follow in constant time. And it can raise the gain by no more than twice
  // its weight, so where the gain is far below the best, a stretch of items need only be counted.
  scan(line: Line, first: number, last: number, floor: number): number {
    const { items, start, end, ranks, pairs } = line;
    const { present, counts, classes, total, tie } = this;
    let rightSquares = 0;
    for (let at = 0; at < classes; at++) {
      left[present[at]] = 0;
      totals[present[at]] = counts[at];
      rightSquares += counts[at] * counts[at];
    }
    const before = rightSquares / total;
    const worthSkipping = ((8 + classes) * total) / (end - start);
    let bar = floor + before;
    let best = -1;
    let leftWeight = 0;
    let leftSquares = 0;
    for (let at = start; at < last; ) {
      const room = (bar - (leftWeight > 0 ? leftSquares / leftWeight : 0) - rightSquares / (total - leftWeight)) / 2;
      if (room > worthSkipping) {
        at = skip(line, at, last, room);
        leftWeight = leftSquares = rightSquares = 0;
        for (let place = 0; place < classes; place++) {
          const count = left[present[place]];
          leftWeight += count;
          leftSquares += count * count;
          rightSquares += (counts[place] - count) * (counts[place] - count);
        }
      }
      for (const stop = Math.min(at + (room > worthSkipping ? 1 : 32), last); at < stop; at++) {
        const item = items[at];
        const weight = pairs[item << 1];
        const label = pairs[(item << 1) | 1] | 0;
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
    }
    this.gain = bar - tie - before;
    return best;
  }

  chanceGain(): number {
    return this.chance;
  }
}
