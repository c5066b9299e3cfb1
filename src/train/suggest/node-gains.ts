// Screens a column cheaply: how much better than a small tree's own splits it would split that tree's nodes.

import { log } from "../../maths.ts";
import { growPacked } from "../cart/builder.ts";
import { allRows, type TrainingData } from "../columns/training-data.ts";
import { findLeaves } from "../tree/find-leaves.ts";
import { GAIN, IMPURITY, isSplit, type PackedTree, ROWS, STATS_PER_NODE, VALUE, WEIGHT } from "../tree/packed.ts";
import { textbookParams } from "../tree/params.ts";

export interface ScreenSize {
  readonly leaves: number;
  /** A power of two. */
  readonly bins: number;
}

/** Gains are decreases in Gini impurity or in squared error, which are both sums of squares. */
export class NodeGains {
  private readonly tree: PackedTree;
  private readonly leaves: Int32Array;
  private readonly weights: Float64Array;
  /** Per row, the sum in a bin that it adds to, and what it adds. */
  private readonly slots: Int32Array;
  private readonly amounts: Float64Array;
  /** The numbers in a bin: its weight, and then each label's weight or the sum of the targets. */
  private readonly width: number;
  private readonly cuts: Float64Array;
  /** Per node, a bin for each cut, and then one for missing values. */
  private readonly histograms: Float64Array;
  private readonly sums: Float64Array;
  /** Per node, the gain to beat: its own split's, or what the best of all the candidates would gain by chance. */
  private readonly toBeat: Float64Array;

  constructor(data: TrainingData, { leaves, bins }: ScreenSize, candidates: number) {
    const { rows, classes, targets, weights = new Float64Array(rows).fill(1) } = data;
    const tree = growPacked(data, allRows(rows), { ...textbookParams(classes), maxLeaves: leaves, chargeSets: true });
    const stat = (node: number, offset: number): number => tree.nodeStats[node * STATS_PER_NODE + offset];
    this.tree = tree;
    this.leaves = findLeaves(tree, data, allRows(rows));
    this.weights = weights;
    this.slots = allRows(rows).map((row) => (classes > 0 ? 1 + targets[row] : 1));
    this.amounts = weights.map((weight, row) => (classes > 0 ? weight : weight * (targets[row] - stat(0, VALUE))));
    this.width = 1 + Math.max(classes, 1);
    this.cuts = new Float64Array(bins);
    this.histograms = new Float64Array(tree.rights.length * (bins + 1) * this.width);
    this.sums = new Float64Array(2 * this.width);
    const chance = 2 * log(candidates * bins);
    this.toBeat = Float64Array.from(tree.rights, (_, node) =>
      Math.max(stat(node, GAIN), (chance * stat(node, IMPURITY) * stat(node, WEIGHT)) / stat(node, ROWS)),
    );
  }

  /** The cuts are the values of evenly spaced rows, so they are near to quantiles. */
  private fillLeaves(values: Float64Array): void {
    const { cuts, histograms, leaves, weights, slots, amounts, width } = this;
    const bins = cuts.length;
    for (let at = 0; at < bins; at++) cuts[at] = values[Math.floor((at * values.length) / bins)];
    cuts.sort();
    histograms.fill(0);
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      let bin = 0;
      for (let step = bins >> 1; step > 0; step >>= 1) bin += step * Number(value > cuts[bin + step - 1]);
      const at = (leaves[row] * (bins + 1) + (Number.isNaN(value) ? bins : bin)) * width;
      histograms[at] += weights[row];
      histograms[at + slots[row]] += amounts[row];
    }
  }

  /** Adds up a node's histogram from its children's, and returns its best gain with missing values on the right. */
  private bestGain(node: number): number {
    const { histograms, sums, width } = this;
    const size = (this.cuts.length + 1) * width;
    const start = node * size;
    const right = this.tree.rights[node] * size;
    sums.fill(0);
    for (let bin = 0; bin < size; bin += width) {
      for (let slot = 0; slot < width; slot++) {
        const at = bin + slot;
        histograms[start + at] = histograms[start + size + at] + histograms[right + at];
        sums[width + slot] += histograms[start + at];
      }
    }
    const total = sums[width];
    let best = 0;
    for (let at = start; at < start + size - width; at += width) {
      if (histograms[at] === 0) continue;
      sums[0] += histograms[at];
      const share = sums[0] / total;
      if (share > 1 - 1e-9) break;
      let squares = 0;
      for (let slot = 1; slot < width; slot++) {
        sums[slot] += histograms[at + slot];
        const excess = sums[slot] - share * sums[width + slot];
        squares += excess * excess;
      }
      best = Math.max(best, squares / (sums[0] * (1 - share)));
    }
    return best;
  }

  /** The sum over the tree's splits of what a split on `values` would gain beyond them. */
  excessGain(values: Float64Array): number {
    const { tree, toBeat } = this;
    this.fillLeaves(values);
    let sum = 0;
    for (let node = toBeat.length - 1; node >= 0; node--) {
      // The margin is for rounding: a column that only repeats a split gains nothing.
      if (isSplit(tree, node)) sum += Math.max(0, this.bestGain(node) - toBeat[node] * (1 + 1e-6));
    }
    return sum;
  }
}
