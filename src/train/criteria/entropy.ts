// The entropy criterion (information gain), in bits.

import { log } from "../../maths.ts";
import {
  type Criterion,
  countClasses,
  createPairs,
  type NodeStats,
  type SortedColumn,
  sumCounts,
  type Targets,
  TIE_TOLERANCE,
  type WeightTargetPairs,
} from "./criterion.ts";

/** `x log2 x` for integers, which class counts are unless rows are weighted. */
let xLog2xTable: Float64Array = new Float64Array(1);

function computeXLog2x(weight: number): number {
  return weight > 0 ? weight * log(weight) * Math.LOG2E : 0;
}

/** A node's weight times its entropy is `xLog2x` of the weight, minus `xLog2x` of each class count. */
export function xLog2x(weight: number): number {
  const integer = weight | 0;
  return integer === weight && integer >= 0 && integer < xLog2xTable.length
    ? xLog2xTable[integer]
    : computeXLog2x(weight);
}

export class Entropy implements Criterion {
  readonly pairs: WeightTargetPairs;
  readonly unweighted: boolean;
  readonly binsPerRank: number;
  gain = Number.NaN;
  private readonly data: Targets;
  private readonly nodeCounts: Float64Array;
  private readonly leftCounts: Float64Array;
  /** Per class, `xLog2x` of the count on the left plus `xLog2x` of the count on the right. */
  private readonly terms: Float64Array;
  private node: NodeStats = { weight: 0, rows: 0, impurity: 0 };
  private presentLabels: number[] = [];

  constructor(data: Targets) {
    this.data = data;
    this.unweighted = !data.weights;
    this.pairs = createPairs(data);
    this.binsPerRank = data.classes;
    this.nodeCounts = new Float64Array(data.classes);
    this.leftCounts = new Float64Array(data.classes);
    this.terms = new Float64Array(data.classes);
    const rows = data.targets.length;
    if (xLog2xTable.length <= rows) xLog2xTable = new Float64Array(rows + 1).map((_, count) => computeXLog2x(count));
  }

  computeStats(rows: Int32Array, start: number, end: number): NodeStats {
    return this.statsFromCounts(countClasses(this.data, rows, start, end), end - start);
  }

  statsFromCounts(counts: number[], rows: number): NodeStats {
    const weight = sumCounts(counts);
    let bits = xLog2x(weight);
    for (const count of counts) bits -= xLog2x(count);
    return { weight, rows, counts, impurity: Math.max(0, bits / weight) };
  }

  startNode(node: NodeStats): void {
    this.node = node;
    this.presentLabels = [];
    node.counts?.forEach((count, label) => {
      this.nodeCounts[label] = count;
      if (count > 0) this.presentLabels.push(label);
    });
  }

  scan({ items, start, ranks, pairs }: SortedColumn, first: number, last: number, minGain: number): number {
    const { nodeCounts, leftCounts, terms, node } = this;
    const total = node.weight;
    const tie = TIE_TOLERANCE * total * node.impurity;
    for (const label of this.presentLabels) {
      leftCounts[label] = 0;
      terms[label] = xLog2x(nodeCounts[label]);
    }
    let toBeat = minGain;
    let best = -1;
    let leftWeight = 0;
    let change = xLog2x(total);
    for (let at = start; at < last; at++) {
      const item = items[at];
      const label = pairs[2 * item + 1] | 0;
      const count = leftCounts[label] + pairs[2 * item];
      const term = xLog2x(count) + xLog2x(nodeCounts[label] - count);
      change += term - terms[label];
      leftCounts[label] = count;
      terms[label] = term;
      leftWeight += pairs[2 * item];
      const gain = change - xLog2x(leftWeight) - xLog2x(total - leftWeight);
      if (gain > toBeat && ranks[item] !== ranks[items[at + 1]] && at >= first) {
        best = at;
        toBeat = gain + tie;
      }
    }
    this.gain = toBeat - tie;
    return best;
  }

  gainByChance(): number {
    return ((this.presentLabels.length - 1) * Math.LOG2E * this.node.weight) / (2 * this.node.rows);
  }
}
