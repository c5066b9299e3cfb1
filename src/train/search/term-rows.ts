// The local search's quantised columns, and its loops over sums of them.

import { quantiser } from "../../model/sums.ts";
import { type TrainingData, valueAt } from "../columns/training-data.ts";
import { fitBuffers } from "../terms/least-squares.ts";
import type { TermSpace } from "../terms/space.ts";
import { buffers, MAX_SEARCH_ROWS, MAX_SEARCH_VALUES, type RowRange } from "./buffers.ts";
import type { LinearFit, SearchTerm } from "./nodes.ts";

const { rowStack, sides, targets, weights, channels, histograms } = buffers;
const { design, weights: fitWeights, responses } = fitBuffers;

/** Column-major. */
const quantised = new Int16Array(MAX_SEARCH_VALUES);
/** By position in the range that was last projected. */
const totals = new Float64Array(MAX_SEARCH_ROWS);

const NO_TERM: SearchTerm = { feature: 0, weight: 0 };

/** Each method that reads totals takes the range that `project` last took. */
export class TermRows {
  readonly space: TermSpace;
  /** Those that may be terms. */
  readonly features: readonly number[];
  private readonly size: number;

  /** The search's row `at` is the data's row `rows[at]`. */
  constructor(space: TermSpace, data: TrainingData, rows: Int32Array) {
    this.space = space;
    this.size = rows.length;
    this.features = space.channels.flatMap((channel, feature) => {
      if (!channel) return [];
      const [quantise, column] = [quantiser(channel), data.columns[feature]];
      for (let at = 0; at < rows.length; at++)
        quantised[feature * rows.length + at] = quantise(valueAt(column, rows[at]));
      return feature;
    });
  }

  private addThree({ start, end }: RowRange, terms: readonly SearchTerm[], from: number): void {
    const first = terms[from];
    const second = from + 1 < terms.length ? terms[from + 1] : NO_TERM;
    const third = from + 2 < terms.length ? terms[from + 2] : NO_TERM;
    const a = Math.imul(first.feature, this.size);
    const b = Math.imul(second.feature, this.size);
    const c = Math.imul(third.feature, this.size);
    const weightA = first.weight;
    const weightB = second.weight;
    const weightC = third.weight;
    for (let at = start; at < end; at++) {
      const row = rowStack[at];
      const total =
        weightA * quantised[(a + row) | 0] + weightB * quantised[(b + row) | 0] + weightC * quantised[(c + row) | 0];
      totals[(at - start) | 0] = from > 0 ? totals[(at - start) | 0] + total : total;
    }
  }

  /** Computes each row's total. Returns the steps that it took. */
  project(range: RowRange, terms: readonly SearchTerm[]): number {
    for (let from = 0; from < terms.length; from += 3) this.addThree(range, terms, from);
    return Math.ceil(terms.length / 3) * (range.end - range.start);
  }

  totalAt(position: number): number {
    return totals[position];
  }

  /** Puts the rows whose total is from `first` to `last` on the first side. */
  markBetween({ start, end }: RowRange, first: number, last: number): void {
    for (let at = 0; at < end - start; at++) {
      const total = totals[at] | 0;
      sides[at] = ((total - first) | (last - total)) >>> 31;
    }
  }

  extentOfTotals({ start, end }: RowRange): { first: number; last: number } {
    let first = totals[0] | 0;
    let last = first;
    for (let at = 1; at < end - start; at++) {
      const total = totals[at] | 0;
      if (total < first) first = total;
      if (total > last) last = total;
    }
    return { first, last };
  }

  /** Sums loss differences by total, counted from `first` and without their `shift` lowest bits. */
  buildHistogram({ start, end }: RowRange, first: number, shift: number): void {
    for (let at = start; at < end; at++)
      histograms[((totals[(at - start) | 0] | 0) - first) >> shift] += channels[rowStack[at]];
  }

  extentOfTargets({ start, end }: RowRange): { low: number; high: number } {
    let low = targets[rowStack[start]];
    let high = low;
    for (let at = start + 1; at < end; at++) {
      const target = targets[rowStack[at]];
      if (target < low) low = target;
      if (target > high) high = target;
    }
    return { low, high };
  }

  /** Replaces each total with the row's weighted squared error in a linear leaf, and returns their sum. */
  measureErrors({ start, end }: RowRange, { intercept, low, high }: LinearFit): number {
    let sum = 0;
    for (let at = start; at < end; at++) {
      const value = intercept + totals[(at - start) | 0];
      const error = targets[rowStack[at]] - (value < low ? low : value > high ? high : value);
      const loss = weights[rowStack[at]] * error * error;
      totals[(at - start) | 0] = loss;
      sum += loss;
    }
    return sum;
  }

  /** Adds `sign` times each row's measured error to its loss difference. */
  addErrors({ start, end }: RowRange, sign: number): void {
    for (let at = start; at < end; at++) channels[rowStack[at]] += sign * totals[(at - start) | 0];
  }

  /** Gives least squares these features of the rows. */
  loadDesign({ start, end }: RowRange, features: readonly number[]): void {
    for (let column = 0; column < features.length; column++) {
      const source = Math.imul(features[column], this.size);
      const offset = Math.imul(column, end - start) - start;
      for (let at = start; at < end; at++) design[(offset + at) | 0] = quantised[(source + rowStack[at]) | 0];
    }
  }

  /** Gives least squares the rows' own weights and targets. */
  loadTargets({ start, end }: RowRange): void {
    for (let at = start; at < end; at++) {
      fitWeights[at - start] = weights[rowStack[at]];
      responses[at - start] = targets[rowStack[at]];
    }
  }

  /**
   * A systematic sample of `draws`, in proportion to the size of each row's loss difference. Least squares gets each
   * row's draws as its weight, and as its response -1 if it is better on the left, or else 1.
   */
  sampleByDifference({ start, end, free, depth }: RowRange, draws: number, phase: number): RowRange {
    let total = 0;
    for (let at = start; at < end; at++) total += Math.abs(channels[rowStack[at]]);
    const scale = draws / total;
    let count = 0;
    for (let at = start, reached = phase; at < end && total > 0; at++) {
      const difference = channels[rowStack[at]];
      const before = reached | 0;
      reached += Math.abs(difference) * scale;
      rowStack[free + count] = rowStack[at];
      fitWeights[count] = (reached | 0) - before;
      responses[count] = 1 - 2 * Number(difference > 0);
      count += Number((reached | 0) > before);
    }
    return { start: free, end: free + count, free: free + count, depth };
  }
}
