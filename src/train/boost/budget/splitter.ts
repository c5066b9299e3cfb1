// Split finding under a byte budget: the split whose gain, summed over a tree's outputs, most exceeds the worth of its
// bytes. A test that some split already makes takes fewer bytes.

import type { Test } from "../../../model/model.ts";
import { MAX_BINS } from "../../columns/bins.ts";
import { type BinnedColumn, MISSING_BIN } from "../../columns/packed-bins.ts";
import { allRows } from "../../columns/training-data.ts";
import { createCategoryTest, createNumberTest } from "../builder.ts";
import { BUILT, buildHistogram, HISTOGRAM_SIZE, saveHistogram } from "../histograms.ts";
import { type Regularisation, structureScore } from "../splitter.ts";
import type { Prices } from "./prices.ts";

/** A node's rows are `positions[start..end)`. */
interface NodePositions {
  readonly positions: Int32Array;
  readonly start: number;
  readonly end: number;
}

/** A test on one column's bins. Equal tests are one object. */
export interface BinTest {
  readonly binned: BinnedColumn;
  /** By bin, 1 for right. */
  readonly sides: Uint8Array;
  /** The splits that make this test. */
  uses: number;
}

/** A node's rows, and per output the sum of their gradients and then of their hessians. */
export interface SplitRequest extends NodePositions {
  readonly totals: Float64Array;
}

export function createTest({ binned, sides }: BinTest): Test {
  const left = allRows(sides.length).filter((bin) => sides[bin] === 0);
  if (binned.column.kind === "category") return createCategoryTest(binned, left);
  const missing = sides[MISSING_BIN] ? "right" : "left";
  const high = left.length - Number(missing === "left");
  return createNumberTest({ low: high - 1, high, missing }, binned, false);
}

interface Found {
  /** The gain, less the worth of the bytes. */
  readonly profit: number;
  readonly test: () => BinTest;
}

interface ColumnTests {
  /** A number's tests by their last bin on the left, plus `MAX_BINS` if missing goes left. */
  readonly numbers: (BinTest | undefined)[];
  readonly sets: Map<string, BinTest>;
  /** The bin of the median row. A test that sees no missing value sends it there. */
  readonly median: number;
}

function countBins({ words, lane }: BinnedColumn, { positions, start, end }: NodePositions, counts: Int32Array): void {
  counts.fill(0);
  for (let at = start; at < end; at++) counts[(words[positions[at]] >> (8 * lane)) & (MAX_BINS - 1)]++;
}

/** `structureScore` without a branch, since a scan's gradients change sign unpredictably. */
function scoreSide(gradient: number, hessian: number, l1: number): number {
  const excess = Math.abs(gradient) - l1;
  return (0.5 * excess * (excess + Math.abs(excess))) / hessian;
}

export class PricedSplitter {
  private readonly regularisation: Regularisation;
  private readonly prices: Prices;
  private readonly tests: Map<BinnedColumn, ColumnTests> = new Map();
  /** Per output. */
  private readonly histograms: Float64Array[];
  /** The bins to scan. By place among them: the gain of a split after the bin, and the hessian on its left. */
  private readonly order: Int32Array = new Int32Array(MAX_BINS);
  private readonly gains: Float64Array = new Float64Array(MAX_BINS);
  private readonly hessians: Float64Array = new Float64Array(MAX_BINS);
  private readonly counts: Int32Array = new Int32Array(MAX_BINS);

  constructor(columns: readonly BinnedColumn[], all: Int32Array, width: number, rules: Regularisation, prices: Prices) {
    this.regularisation = rules;
    this.prices = prices;
    this.histograms = Array.from({ length: width }, () => new Float64Array(HISTOGRAM_SIZE));
    for (const binned of columns) {
      countBins(binned, { positions: all, start: 0, end: all.length }, this.counts);
      let median = 0;
      for (let rows = this.counts[0]; 2 * rows < all.length - this.counts[MISSING_BIN]; ) rows += this.counts[++median];
      this.tests.set(binned, { numbers: new Array(2 * MAX_BINS).fill(undefined), sets: new Map(), median });
    }
  }

  /**
   * Fills `gains` for the first `size` bins of `order`. A split that leaves too little on a side, or goes
   * against `direction`, gains -Infinity.
   */
  private scan(node: SplitRequest, first: number, size: number, missingLeft: boolean, direction = 0): void {
    const { order, gains, hessians, counts, regularisation } = this;
    const { l1, l2, minLeaf, minHessian } = regularisation;
    gains.fill(0, 0, size);
    hessians.fill(0, 0, size);
    let total = 0;
    for (let output = 0; output < this.histograms.length; output++) {
      const sums = this.histograms[output];
      const gradient = node.totals[2 * output];
      const hessian = node.totals[2 * output + 1];
      const whole = structureScore(gradient, hessian, regularisation);
      let leftGradient = missingLeft ? sums[first + 2 * MISSING_BIN] : 0;
      let leftHessian = missingLeft ? sums[first + 2 * MISSING_BIN + 1] : 0;
      total += hessian;
      for (let at = 0; at < size; at++) {
        leftGradient += sums[first + 2 * order[at]];
        leftHessian += sums[first + 2 * order[at] + 1];
        hessians[at] += leftHessian;
        gains[at] +=
          scoreSide(leftGradient, leftHessian + l2, l1) +
          scoreSide(gradient - leftGradient, hessian - leftHessian + l2, l1) -
          whole;
        if (
          direction !== 0 &&
          direction * ((gradient - leftGradient) * (leftHessian + l2) - leftGradient * (hessian - leftHessian + l2)) > 0
        )
          gains[at] = -Infinity;
      }
    }
    for (let at = 0, rows = missingLeft ? counts[MISSING_BIN] : 0; at < size; at++) {
      rows += counts[order[at]];
      const tooFew = minLeaf > 1 && (rows < minLeaf || node.end - node.start - rows < minLeaf);
      if (tooFew || hessians[at] < minHessian || total - hessians[at] < minHessian) gains[at] = -Infinity;
    }
  }

  private splitNumber(node: SplitRequest, binned: BinnedColumn, size: number, worth: number, best: Found): Found {
    const { order, gains, prices } = this;
    const { numbers, median } = this.tests.get(binned) as ColumnTests;
    const first = 2 * MAX_BINS * binned.lane;
    const hasMissing = this.histograms[0][first + 2 * MISSING_BIN + 1] > 0;
    let found = best;
    for (let side = 0; side <= Number(hasMissing); side++) {
      this.scan(node, first, size, side === 1, this.regularisation.constraints?.directions[binned.feature]);
      const keyOf = (bin: number): number => bin + MAX_BINS * (hasMissing ? side : Number(bin >= median));
      let [profit, key] = [found.profit, -1];
      for (let at = 0; at < size; at++) {
        const ifUsed = gains[at] - worth * prices.leaf;
        if (!(ifUsed > profit)) continue;
        // Every bin up to the node's next one makes the same split.
        const next = at + 1 < size ? order[at + 1] : binned.lastRanks.length;
        let bin = order[at];
        while (bin < next && !numbers[keyOf(bin)]?.uses) bin++;
        const net = bin < next ? ifUsed : ifUsed - worth * prices.test;
        if (net <= profit) continue;
        profit = net;
        key = keyOf(bin < next ? bin : (order[at] + next - 1) >> 1);
      }
      if (key < 0) continue;
      const test = (): BinTest => {
        const sides = new Uint8Array(MAX_BINS).fill(1, (key % MAX_BINS) + 1);
        sides[MISSING_BIN] = Number(key < MAX_BINS);
        numbers[key] ??= { binned, sides, uses: 0 };
        return numbers[key] as BinTest;
      };
      found = { profit, test };
    }
    return found;
  }

  /** Categories are scanned in the order of their leaf values, for the output in which they differ most. */
  private splitCategory(node: SplitRequest, binned: BinnedColumn, present: number, worth: number, best: Found): Found {
    const { order, gains, hessians, histograms, regularisation, prices } = this;
    const first = 2 * MAX_BINS * binned.lane;
    order[present] = MISSING_BIN;
    const bins = order.subarray(0, present + Number(histograms[0][first + 2 * MISSING_BIN + 1] > 0));
    if (bins.length < 2) return best;
    const spreads = histograms.map((sums, output) =>
      bins.reduce(
        (sum, bin) => sum + structureScore(sums[first + 2 * bin], sums[first + 2 * bin + 1], regularisation),
        -structureScore(node.totals[2 * output], node.totals[2 * output + 1], regularisation),
      ),
    );
    const sums = histograms[Math.max(spreads.indexOf(Math.max(...spreads)), 0)];
    const stepOf = (bin: number): number => sums[first + 2 * bin] / (sums[first + 2 * bin + 1] + regularisation.l2);
    bins.sort((a, b) => stepOf(a) - stepOf(b) || a - b);
    this.scan(node, first, bins.length, false);
    let last = 0;
    for (let at = 1; at < bins.length - 1; at++) if (gains[at] > gains[last]) last = at;
    const ifUsed = gains[last] - (bins.length - 2) * regularisation.gainByChance - worth * prices.leaf;
    if (!(ifUsed > best.profit)) return best;
    // As in any boosted tree, the lighter side is listed, and the overflow bin never is.
    const overflow = bins.indexOf(binned.overflowBin);
    const flips = overflow < 0 ? 2 * hessians[last] > hessians[bins.length - 1] : overflow <= last;
    const left = (flips ? bins.slice(last + 1) : bins.slice(0, last + 1)).sort();
    const { sets } = this.tests.get(binned) as ColumnTests;
    const known = sets.get(left.join());
    const profit = known?.uses ? ifUsed : ifUsed - worth * prices.test;
    const test = (): BinTest => {
      const made = known ?? { binned, sides: new Uint8Array(MAX_BINS).fill(1), uses: 0 };
      for (const bin of left) made.sides[bin] = 0;
      sets.set(left.join(), made);
      return made;
    };
    return profit > best.profit ? { profit, test } : best;
  }

  /** The most profitable test when a byte is `worth` so much gain, if it makes more than `least`. */
  find(
    node: SplitRequest,
    groups: readonly (readonly BinnedColumn[])[],
    pairs: readonly Float64Array[],
    worth: number,
    least: number,
  ): BinTest | undefined {
    const { histograms, order } = this;
    const none = { profit: least } as Found;
    let best = none;
    for (const group of groups) {
      for (const [output, histogram] of histograms.entries()) {
        buildHistogram(group, pairs[output], {
          positions: node.positions,
          bounds: [node.start, node.end],
          rows: node.end - node.start,
        });
        saveHistogram(group, BUILT, histogram);
      }
      const [sums] = histograms;
      for (const binned of group) {
        if (this.regularisation.minLeaf > 1) countBins(binned, node, this.counts);
        let size = 0;
        for (let bin = 0, at = 2 * MAX_BINS * binned.lane + 1; bin < binned.lastRanks.length; bin++, at += 2) {
          order[size] = bin;
          size += Number(sums[at] > 0);
        }
        best =
          binned.column.kind === "number"
            ? this.splitNumber(node, binned, size, worth, best)
            : this.splitCategory(node, binned, size, worth, best);
      }
    }
    return best === none ? undefined : best.test();
  }
}
