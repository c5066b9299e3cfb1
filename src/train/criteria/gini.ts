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
  for (let label = 0; label < counts.length; label++) {
    if (counts[label] > 0) impurity += (counts[label] / weight) * ((weight - counts[label]) / weight);
  }
  return { weight, rows, counts, impurity };
}

/** A scan works on a stretch of this many items at a time: their weights and their labels. */
const STRETCH = 64;
const weights = new Float64Array(STRETCH);
const labels = new Int32Array(STRETCH);

function load({ items, pairs }: Line, from: number, count: number): void {
  for (let at = 0, last = count - 1; at < count; at += 4) {
    const a = items[(from + at) | 0] << 1;
    const b = items[(from + Math.min(at | 1, last)) | 0] << 1;
    const c = items[(from + Math.min(at | 2, last)) | 0] << 1;
    const d = items[(from + Math.min(at | 3, last)) | 0] << 1;
    weights[at & 60] = pairs[a];
    weights[(at & 60) | 1] = pairs[b];
    weights[(at & 60) | 2] = pairs[c];
    weights[(at & 60) | 3] = pairs[d];
    labels[at & 60] = pairs[a | 1];
    labels[(at & 60) | 1] = pairs[b | 1];
    labels[(at & 60) | 2] = pairs[c | 1];
    labels[(at & 60) | 3] = pairs[d | 1];
  }
}

/** Moves items from `at` to the left, four at a time, while they weigh no more than `room`. Gives where it stops. */
function skip({ items, pairs }: Line, from: number, last: number, room: number): number {
  let at = from;
  for (let moved = 0; at + 4 <= last; at += 4) {
    const a = items[at] << 1;
    const b = items[(at + 1) | 0] << 1;
    const c = items[(at + 2) | 0] << 1;
    const d = items[(at + 3) | 0] << 1;
    const weightA = pairs[a];
    const weightB = pairs[b];
    const weightC = pairs[c];
    const weightD = pairs[d];
    const labelB = pairs[b | 1] & 1023;
    const labelC = pairs[c | 1] & 1023;
    const labelD = pairs[d | 1] & 1023;
    moved += weightA + weightB + (weightC + weightD);
    if (moved > room) break;
    left[pairs[a | 1] & 1023] += weightA;
    left[labelB] += weightB;
    left[labelC] += weightC;
    left[labelD] += weightD;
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
    const { items, start, end, ranks } = line;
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
      const size = Math.min(room > worthSkipping ? 4 : STRETCH, last - at);
      load(line, at, size);
      for (let place = 0; place < size; place++, at++) {
        const weight = weights[place & 63];
        const label = labels[place & 63] & 1023;
        const count = left[label];
        left[label] = count + weight;
        leftSquares += weight * (2 * count + weight);
        rightSquares -= weight * (2 * (totals[label] - count) - weight);
        leftWeight += weight;
        const rightWeight = total - leftWeight;
        const spread = leftWeight * rightWeight;
        const scaled = leftSquares * rightWeight + rightSquares * leftWeight;
        if (scaled > bar * spread && ranks[items[at]] !== ranks[items[at + 1]] && at >= first && spread > 0) {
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
