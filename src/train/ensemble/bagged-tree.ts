import type { Random } from "../../random.ts";
import { TIE } from "../criteria/criterion.ts";
import { type Sample, withFill } from "../sample.ts";
import type { Growth } from "../settings.ts";
import { MOST_BINS, MOST_CLASSES, MOST_ROWS, NODE_TABLES, NodeSearch } from "./node-bins.ts";
import type { Packer } from "./packed.ts";

const { rows, rowWeights, rowTargets, rowSlots, totals } = NODE_TABLES;
const labelWeights = new Float64Array(MOST_CLASSES);
const labelSlots = new Int32Array(MOST_CLASSES);

/** Whether `BaggedGrower` can grow these trees. The single tree's grower does all the rest, more slowly. */
export function growsByCounting({ classes, columns }: Sample, rowCount: number, growth: Growth): boolean {
  return (
    (growth.criterion === "gini" || growth.criterion === "mse") &&
    growth.categories === "sets" &&
    growth.maxLeaves === Infinity &&
    rowCount <= MOST_ROWS &&
    classes <= MOST_CLASSES &&
    columns.every(({ kind, levels }) => kind === "number" || levels.length <= MOST_BINS)
  );
}

/** Grows a forest's trees by Gini impurity or squared error, straight into their packed form. */
export class BaggedGrower {
  private readonly sample: Sample;
  private readonly weights: Float64Array;
  private readonly growth: Growth;
  private readonly search: NodeSearch;
  /** The node in hand. */
  private readonly node: { weight: number; rows: number; mean: number; counts: number[] | undefined };
  /** Its weight times impurity; and the strength of leaving it whole. */
  private impurity = Number.NaN;
  private whole = Number.NaN;
  /** From strength to weight times impurity: the Gini impurity of two classes is twice the variance of 0 and 1. */
  private factor: number;

  /** `weights` are read afresh for each tree. */
  constructor(sample: Sample, weights: Float64Array, growth: Growth) {
    const counts = sample.classes > 0 ? Array.from({ length: sample.classes }, () => Number.NaN) : undefined;
    this.sample = sample;
    this.weights = weights;
    this.growth = growth;
    this.factor = sample.classes === 2 ? 2 : 1;
    this.search = new NodeSearch(growth.minLeaf);
    this.node = { weight: Number.NaN, rows: 0, mean: Number.NaN, counts };
  }

  /** This serves for two classes too. */
  private focusOnValues(start: number, size: number): void {
    const { weights, search, node } = this;
    const { targets } = this.sample;
    // Measuring from one of the node's own values keeps a pure node exact, and the variance from cancelling.
    const origin = targets[rows[start]];
    let weight = 0;
    let sum = 0;
    let squares = 0;
    for (let at = 0; at < size; at++) {
      const row = rows[(start + at) | 0];
      const own = weights[row];
      const distance = targets[row] - origin;
      rowWeights[at] = own;
      rowTargets[at] = own * distance;
      weight += own;
      sum += own * distance;
      squares += own * distance * distance;
    }
    totals[0] = sum;
    search.weight = node.weight = weight;
    node.mean = origin + sum / weight;
    this.whole = (sum * sum) / weight;
    this.impurity = (squares - this.whole) * this.factor;
    if (!node.counts) return;
    node.counts[origin | 0] = weight - Math.abs(sum);
    node.counts[1 - (origin | 0)] = Math.abs(sum);
  }

  private focusOnClasses(start: number, size: number, counts: number[]): void {
    const { weights, search, node } = this;
    const { targets, classes } = this.sample;
    for (let at = 0; at < size; at++) {
      const row = rows[(start + at) | 0];
      rowWeights[at] = weights[row];
      rowSlots[at] = targets[row];
    }
    for (let at = 0; at < size; at++) labelWeights[rowSlots[at]] += rowWeights[at];
    // Only the classes that the node has take a slot, and deep nodes have few.
    let present = 0;
    let weight = 0;
    let squares = 0;
    for (let label = 0; label < classes; label++) {
      const count = labelWeights[label];
      labelWeights[label] = 0;
      labelSlots[label] = present;
      counts[label] = totals[present] = count;
      present += Number(count > 0);
      weight += count;
      squares += count * count;
    }
    search.weight = node.weight = weight;
    search.width = present === 2 ? 1 : present;
    this.impurity = present > 1 ? weight - squares / weight : 0;
    this.factor = present === 2 ? 2 : 1;
    if (present === 2) {
      totals[0] = totals[1];
      for (let at = 0; at < size; at++) rowTargets[at] = labelSlots[rowSlots[at]] * rowWeights[at];
    } else if (present > 2) for (let at = 0; at < size; at++) rowSlots[at] = labelSlots[rowSlots[at]];
    this.whole = (present === 2 ? totals[0] * totals[0] : squares) / weight;
  }

  /**
   * Tries columns at random until `drawn` that vary have been tried and a cut is found. The first `constant` of
   * `features` are known not to vary here; any more that are found join them, and their new number is given.
   */
  private tryColumns(features: Int32Array, constant: number, drawn: number, random: Random): number {
    const { search, impurity, factor } = this;
    const perfect = this.whole + (impurity / factor) * (1 - TIE);
    let known = constant;
    search.score = -Infinity;
    search.charge = this.growth.chargeSets ? impurity / factor / search.size : 0;
    for (let at = constant; at < features.length && search.score < perfect; at++) {
      if (at - known >= drawn && search.feature >= 0) break;
      const pick = at + ((random() * (features.length - at)) | 0);
      const feature = features[pick];
      features[pick] = features[at];
      features[at] = feature;
      if (search.tryColumn(feature, this.sample.columns[feature])) continue;
      features[at] = features[known];
      features[known++] = feature;
    }
    return known;
  }

  /** Grows a tree on `bag` into `packer`, and gives its root's impurity. */
  grow(bag: Int32Array, offered: readonly number[], drawn: number, random: Random, packer: Packer): number {
    const { search, node, sample } = this;
    const { maxDepth, minSplit, minLeaf, minGain } = this.growth;
    const features = Int32Array.from(offered);
    // Five numbers to a node: where its rows start, their number, its depth, its constant columns, and the split whose
    // right child it is, if any.
    const waiting = [0, bag.length, 0, 0, -1];
    let rootWeight = 0;
    let rootImpurity = 0;
    rows.set(bag);

    for (let top = 0; top >= 0; top -= 5) {
      const start = waiting[top];
      const size = waiting[top + 1];
      const depth = waiting[top + 2];
      let constant = waiting[top + 3];
      search.start = start;
      search.size = node.rows = size;
      search.feature = -1;
      if (node.counts && sample.classes !== 2) this.focusOnClasses(start, size, node.counts);
      else this.focusOnValues(start, size);
      if (depth === 0) [rootWeight, rootImpurity] = [node.weight, this.impurity / node.weight];
      if (this.impurity > 0 && depth < maxDepth && size >= minSplit && size >= 2 * minLeaf) {
        constant = this.tryColumns(features, constant, drawn, random);
      }
      const gain = Math.max(0, (search.strength - this.whole) * this.factor);
      if (search.feature < 0 || gain + TIE * this.impurity < minGain * rootWeight) {
        packer.add(node, waiting[top + 4]);
        continue;
      }
      const to = start ^ MOST_ROWS;
      const { test, left } = search.divide(sample.columns[search.feature], to);
      waiting[top] = to + left;
      waiting[top + 1] = size - left;
      waiting[top + 2] = depth + 1;
      waiting[top + 3] = constant;
      waiting[top + 4] = packer.add(node, waiting[top + 4], withFill(sample, test), gain);
      waiting[top + 5] = to;
      waiting[top + 6] = left;
      waiting[top + 7] = depth + 1;
      waiting[top + 8] = constant;
      waiting[top + 9] = -1;
      top += 10;
    }
    return rootImpurity;
  }
}
