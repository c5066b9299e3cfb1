// The mean absolute error criterion, about the weighted median. A node's rows must be in the order of their targets.

import {
  type Criterion,
  createPairs,
  type NodeStats,
  type SortedColumn,
  type Targets,
  TIE_TOLERANCE,
  type WeightTargetPairs,
} from "./criterion.ts";

export class AbsoluteError implements Criterion {
  readonly pairs: WeightTargetPairs;
  readonly unweighted: boolean;
  readonly binsPerRank: number = 0;
  readonly origin: number = 0;
  gain = Number.NaN;
  private readonly targets: Float64Array;
  private node: NodeStats = { weight: 0, rows: 0, impurity: 0 };
  /** By row, its position in the current node, from 1. The four arrays below are by position. */
  private readonly positions: Int32Array;
  private readonly residuals: Float64Array;
  private readonly weights: Float64Array;
  private readonly previous: Int32Array;
  private readonly next: Int32Array;
  /** By the number of items removed from one end of the sorted column, the absolute error of the remaining items. */
  private readonly leftErrors: Float64Array;
  private readonly rightErrors: Float64Array;

  constructor(data: Targets) {
    const size = data.targets.length + 2;
    this.targets = data.targets;
    this.unweighted = !data.weights;
    this.pairs = createPairs(data, this.origin);
    this.positions = new Int32Array(size);
    this.residuals = new Float64Array(size);
    this.weights = new Float64Array(size);
    this.previous = new Int32Array(size);
    this.next = new Int32Array(size);
    this.leftErrors = new Float64Array(size);
    this.rightErrors = new Float64Array(size);
  }

  computeStats(rows: Int32Array, start: number, end: number): NodeStats {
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

  startNode(node: NodeStats, rows: Int32Array, start: number, end: number): void {
    this.node = node;
    for (let at = start; at < end; at++) {
      const position = at - start + 1;
      this.positions[rows[at]] = position;
      this.residuals[position] = this.targets[rows[at]] - (node.median ?? 0);
      this.weights[position] = this.pairs[2 * rows[at]];
    }
  }

  // The rows form a doubly linked list in the order of their targets. Removing a row moves the median by about one
  // link, so the errors of all prefixes take linear time. Adding rows would need two heaps.
  private computeRemainingErrors(items: Int32Array, from: number, step: number, errors: Float64Array): void {
    const { positions, residuals, weights, previous, next } = this;
    const { rows } = this.node;
    // `excess` is the weight up to and including the median, minus the weight above. `error` is about the median.
    let median = 1;
    let excess = 2 * weights[1] - this.node.weight;
    let error = 0;
    for (let position = 1; position <= rows; position++) {
      previous[position] = position - 1;
      next[position] = position + 1;
      error += weights[position] * (residuals[position] - residuals[1]);
    }
    for (let removed = 1; removed < rows; removed++) {
      const position = positions[items[from + step * (removed - 1)]];
      if (position === median) {
        median = previous[position] > 0 ? previous[position] : next[position];
        if (median < position) excess -= 2 * weights[position];
        error += excess * (residuals[median] - residuals[position]);
        if (median > position) excess += 2 * weights[median];
      }
      next[previous[position]] = next[position];
      previous[next[position]] = previous[position];
      error -= weights[position] * Math.abs(residuals[position] - residuals[median]);
      excess += weights[position] * (1 | ((position - median) >> 31));
      while (excess < 0 && next[median] <= rows) {
        error += excess * (residuals[next[median]] - residuals[median]);
        median = next[median];
        excess += 2 * weights[median];
      }
      while (excess > 2 * weights[median] && previous[median] > 0) {
        excess -= 2 * weights[median];
        error -= excess * (residuals[median] - residuals[previous[median]]);
        median = previous[median];
      }
      errors[removed] = error;
    }
  }

  scan({ items, start, end, ranks }: SortedColumn, first: number, last: number, minGain: number): number {
    const { leftErrors, rightErrors } = this;
    this.computeRemainingErrors(items, end - 1, -1, leftErrors);
    this.computeRemainingErrors(items, start, 1, rightErrors);
    const error = this.node.weight * this.node.impurity;
    let toBeat = minGain;
    let best = -1;
    for (let at = first; at < last; at++) {
      const gain = error - leftErrors[end - 1 - at] - rightErrors[at + 1 - start];
      if (gain > toBeat && ranks[items[at]] !== ranks[items[at + 1]]) {
        best = at;
        toBeat = gain + TIE_TOLERANCE * error;
      }
    }
    this.gain = toBeat - TIE_TOLERANCE * error;
    return best;
  }

  gainByChance(): number {
    return (this.node.impurity * this.node.weight) / this.node.rows;
  }
}
