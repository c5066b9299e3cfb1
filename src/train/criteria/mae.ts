import { type Criterion, type Line, type Pairs, pairsOf, type Summary, TIE, type Truths } from "./criterion.ts";

/** Mean absolute error, about the weighted median. It needs every node's rows in the order of their targets. */
export class Absolute implements Criterion {
  readonly pairs: Pairs;
  readonly unweighted: boolean;
  readonly slots: number = 0;
  readonly origin: number = 0;
  gain = Number.NaN;
  private readonly targets: Float64Array;
  private node: Summary = { weight: 0, rows: 0, impurity: 0 };
  /** By row, its place among the rows in focus, from 1. The arrays below are by place. */
  private readonly places: Int32Array;
  private readonly distances: Float64Array;
  private readonly weights: Float64Array;
  private readonly before: Int32Array;
  private readonly after: Int32Array;
  /** By the number of items taken off one end of the line, the error of those that remain. */
  private readonly leftErrors: Float64Array;
  private readonly rightErrors: Float64Array;

  constructor(truths: Truths) {
    const size = truths.targets.length + 2;
    this.targets = truths.targets;
    this.unweighted = !truths.weights;
    this.pairs = pairsOf(truths, this.origin);
    this.places = new Int32Array(size);
    this.distances = new Float64Array(size);
    this.weights = new Float64Array(size);
    this.before = new Int32Array(size);
    this.after = new Int32Array(size);
    this.leftErrors = new Float64Array(size);
    this.rightErrors = new Float64Array(size);
  }

  summarise(rows: Int32Array, start: number, end: number): Summary {
    const { pairs, targets } = this;
    let weight = 0;
    for (let at = start; at < end; at++) weight += pairs[2 * rows[at]];
    let middle = start;
    let below = pairs[2 * rows[start]];
    while (2 * below < weight) below += pairs[2 * rows[++middle]];
    const low = targets[rows[middle]];
    const median = 2 * below === weight ? low + (targets[rows[middle + 1]] - low) / 2 : low;
    let error = 0;
    for (let at = start; at < end; at++) error += pairs[2 * rows[at]] * Math.abs(targets[rows[at]] - median);
    return { weight, rows: end - start, median, impurity: error / weight };
  }

  focus(node: Summary, rows: Int32Array, start: number, end: number): void {
    this.node = node;
    for (let at = start; at < end; at++) {
      const place = at - start + 1;
      this.places[rows[at]] = place;
      this.distances[place] = this.targets[rows[at]] - (node.median ?? 0);
      this.weights[place] = this.pairs[2 * rows[at]];
    }
  }

  // The rows form a list linked in the order of their targets. Taking one out moves the median by about one link,
  // so the errors of all prefixes take linear time, where adding rows would need two heaps.
  private peel(items: Int32Array, from: number, step: number, errors: Float64Array): void {
    const { places, distances, weights, before, after } = this;
    const { rows } = this.node;
    // `excess` is the weight up to and including the median less the weight above it; `error` is measured from it.
    let median = 1;
    let excess = 2 * weights[1] - this.node.weight;
    let error = 0;
    for (let place = 1; place <= rows; place++) {
      before[place] = place - 1;
      after[place] = place + 1;
      error += weights[place] * (distances[place] - distances[1]);
    }
    for (let taken = 1; taken < rows; taken++) {
      const place = places[items[from + step * (taken - 1)]];
      if (place === median) {
        median = before[place] > 0 ? before[place] : after[place];
        if (median < place) excess -= 2 * weights[place];
        error += excess * (distances[median] - distances[place]);
        if (median > place) excess += 2 * weights[median];
      }
      after[before[place]] = after[place];
      before[after[place]] = before[place];
      error -= weights[place] * Math.abs(distances[place] - distances[median]);
      excess += weights[place] * (1 | ((place - median) >> 31));
      while (excess < 0 && after[median] <= rows) {
        error += excess * (distances[after[median]] - distances[median]);
        median = after[median];
        excess += 2 * weights[median];
      }
      while (excess > 2 * weights[median] && before[median] > 0) {
        excess -= 2 * weights[median];
        error -= excess * (distances[median] - distances[before[median]]);
        median = before[median];
      }
      errors[taken] = error;
    }
  }

  scan({ items, start, end, ranks }: Line, first: number, last: number, floor: number): number {
    const { leftErrors, rightErrors } = this;
    this.peel(items, end - 1, -1, leftErrors);
    this.peel(items, start, 1, rightErrors);
    const error = this.node.weight * this.node.impurity;
    let bar = floor;
    let best = -1;
    for (let at = first; at < last; at++) {
      const gain = error - leftErrors[end - 1 - at] - rightErrors[at + 1 - start];
      if (gain > bar && ranks[items[at]] !== ranks[items[at + 1]]) {
        best = at;
        bar = gain + TIE * error;
      }
    }
    this.gain = bar - TIE * error;
    return best;
  }

  chanceGain(): number {
    return (this.node.impurity * this.node.weight) / this.node.rows;
  }
}
