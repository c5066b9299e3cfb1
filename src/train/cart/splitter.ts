// Split finding: the best split of one node on one feature, numeric or categorical. The criterion scores the positions.

import type { RankedColumn } from "../columns/training-data.ts";
import { type Criterion, type NodeStats, type SortedColumn, TIE_TOLERANCE } from "../criteria/criterion.ts";
import { xLog2x } from "../criteria/entropy.ts";
import { DirectedScanner } from "../monotone/directed-scan.ts";
import type { TreeParams } from "../tree/params.ts";
import { findCategoryRuns, listCategoryOrders, runStarts } from "./category-orders.ts";
import { HistogramBuilder } from "./histogram.ts";

/** A candidate split of a node, in ranks. */
export interface SplitRecord {
  readonly feature: number;
  readonly gain: number;
  /** What splits are compared by: the gain, minus what the best of many category sets gains by chance. */
  readonly score: number;
  /** For a number: the node's last rank on the left, and its first on the right. */
  readonly low: number;
  readonly high: number;
  /** For a number: whether missing values, if the node has any, go left. */
  readonly missingLeft: boolean;
  /** For a category: the node's ranks on the left and on the right, the missing rank included. */
  readonly sets: readonly [readonly number[], readonly number[]] | undefined;
  /** Under `gain-ratio`: the entropy, in bits, of the sizes of the branches. */
  readonly splitInformation: number;
}

export interface SplitterParams {
  readonly minLeaf: number;
  /** Whether a feature of many categories is penalised for the many sets that it can choose from. */
  readonly chargeSets: boolean;
  /** Whether a categorical feature is scored with a branch per category, and split one category at a time. */
  readonly multiway: boolean;
  readonly gainRatio: boolean;
  /** By feature, under monotone constraints. */
  readonly directions?: readonly number[];
}

export function splitterParams(params: TreeParams): SplitterParams {
  const { minLeaf, chargeSets, categories, criterion } = params;
  const directions = params.constraints?.directions;
  return {
    minLeaf,
    chargeSets,
    multiway: categories === "multiway",
    gainRatio: criterion === "gain-ratio",
    directions,
  };
}

/** The position of the first item whose rank is `rank`, which must be the missing rank; or else the end. */
export function findFirstOfRank({ items, start, end, ranks }: SortedColumn, rank: number): number {
  if (items[end - 1] < 0) return start + ~items[end - 1];
  let low = ranks[items[end - 1]] === rank ? start : end;
  let high = end;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ranks[items[middle]] < rank) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Splitter {
  readonly histogramBuilder: HistogramBuilder;
  readonly params: SplitterParams;
  private readonly columns: readonly RankedColumn[];
  private readonly criterion: Criterion;
  private readonly reordered: SortedColumn;
  private readonly directed: DirectedScanner;
  private node: NodeStats = { weight: 0, rows: 0, impurity: 0 };

  /** `capacity` is the most rows that a node will have. */
  constructor(columns: readonly RankedColumn[], criterion: Criterion, params: SplitterParams, capacity: number) {
    this.columns = columns;
    this.criterion = criterion;
    this.params = params;
    this.directed = new DirectedScanner(criterion);
    this.histogramBuilder = new HistogramBuilder(criterion, params.minLeaf > 1);
    const items = new Int32Array(capacity);
    this.reordered = { items, start: 0, end: 0, ranks: items, pairs: criterion.pairs };
  }

  startNode(node: NodeStats, rows: Int32Array, start: number, end: number): void {
    this.node = node;
    this.criterion.startNode(node, rows, start, end);
  }

  /** The score that a later split must exceed to displace a split of `score`. */
  scoreToBeat(score: number): number {
    return score + TIE_TOLERANCE * this.node.weight * this.node.impurity;
  }

  /** Whether the items of a feature's sorted column must be rows, and not histogram bins. */
  needsRows(feature: number): boolean {
    return this.params.multiway && this.columns[feature].kind === "category";
  }

  /** Whether a scan stops before a feature's missing values, and so never reads which rows are missing. */
  skipsMissing(feature: number): boolean {
    const { kind, missingCount } = this.columns[feature];
    return missingCount > 0 && kind === "number" && this.criterion.binsPerRank > 0;
  }

  /** The current node's sorted column, for `findSplit`. */
  sortColumn(feature: number, rows: Int32Array, start: number, end: number): SortedColumn {
    const column = this.columns[feature];
    return this.needsRows(feature)
      ? this.histogramBuilder.radixSort(column, rows, start, end)
      : this.histogramBuilder.sortColumn(column, rows, start, end);
  }

  /** The best split of `sorted` whose score is above `minScore`, if there is one. */
  findSplit(feature: number, sorted: SortedColumn, minScore: number): SplitRecord | undefined {
    if (this.columns[feature].kind === "number") return this.splitNumeric(feature, sorted, minScore);
    return this.params.multiway
      ? this.splitMultiway(feature, sorted, minScore)
      : this.splitCategorical(feature, sorted, minScore);
  }

  private splitNumeric(feature: number, sorted: SortedColumn, minScore: number): SplitRecord | undefined {
    const { items, start, end } = sorted;
    const { missingCount, distinctValues } = this.columns[feature];
    const firstMissing = missingCount > 0 ? findFirstOfRank(sorted, distinctValues.length) : end;
    const split = this.splitOrdered(feature, sorted, firstMissing, minScore, false);
    if (firstMissing === end) return split;
    // Missing values rank last, so the first scan sent them right. With the other items reversed, missing values go
    // with the low values. A scan stops before the missing items, so only row counts and medians need them copied.
    const reversed = this.reorder(sorted, []);
    const present = firstMissing - start;
    for (let at = 0; at < present; at++) reversed.items[at] = items[firstMissing - 1 - at];
    if (this.histogramBuilder.rowCounts || this.criterion.binsPerRank === 0)
      reversed.items.set(items.subarray(firstMissing, end), present);
    reversed.end = end - start;
    return (
      this.splitOrdered(feature, reversed, present - 1, split ? this.scoreToBeat(split.score) : minScore, true) ?? split
    );
  }

  /** The best split after any item before `stop`. */
  private splitOrdered(
    feature: number,
    sorted: SortedColumn,
    stop: number,
    minScore: number,
    missingLeft: boolean,
  ): SplitRecord | undefined {
    // With missing values on the left, the others are in descending order.
    const direction = this.params.directions?.[feature] ?? 0;
    const order = missingLeft ? 0 - direction : direction;
    let at = this.scan(sorted, minScore, sorted.start, stop, feature, order);
    if (at < 0) return undefined;
    const { gain } = this.criterion;
    // If no split gains anything, taking the first would remove one row at a time, so take a split from the middle.
    if (gain <= this.scoreToBeat(0))
      at = Math.max(at, this.scan(sorted, -Infinity, (sorted.start + stop - 1) >> 1, stop, feature, order));
    const before = sorted.ranks[sorted.items[at]];
    const after = sorted.ranks[sorted.items[at + 1]];
    const low = Math.min(before, after);
    const high = Math.max(before, after);
    return {
      feature,
      gain,
      score: gain,
      low,
      high,
      missingLeft,
      sets: undefined,
      splitInformation: this.splitInformation(sorted, at),
    };
  }

  /** How much more the best set of `categories` categories gains by chance than a single split does. */
  private chancePenalty(categories: number): number {
    return this.params.chargeSets ? (categories - 2) * this.criterion.gainByChance() : 0;
  }

  private splitCategorical(feature: number, sorted: SortedColumn, minScore: number): SplitRecord | undefined {
    const runs = findCategoryRuns(sorted);
    const penalty = this.chancePenalty(runs);
    let best: SplitRecord | undefined;
    for (const order of listCategoryOrders(sorted, runs, this.node, this.criterion.binsPerRank)) {
      const reordered = this.reorder(sorted, order);
      const at = this.scan(reordered, (best ? this.scoreToBeat(best.score) : minScore) + penalty);
      if (at < 0) continue;
      const { gain } = this.criterion;
      const last = reordered.ranks[reordered.items[at]];
      const sets: [number[], number[]] = [[], []];
      for (let place = 0, side = 0; place < runs; place++) {
        const rank = sorted.ranks[sorted.items[runStarts[order[place]]]];
        sets[side].push(rank);
        if (rank === last) side = 1;
      }
      const splitInformation = this.splitInformation(reordered, at);
      best = {
        feature,
        gain,
        score: gain - penalty,
        low: 0,
        high: 0,
        missingLeft: false,
        sets,
        splitInformation,
      };
    }
    return best;
  }

  private splitMultiway(feature: number, sorted: SortedColumn, minScore: number): SplitRecord | undefined {
    const { node, params } = this;
    const runs = findCategoryRuns(sorted);
    let first = -1;
    let gain = node.weight * node.impurity;
    let bits = xLog2x(node.weight);
    for (let run = 0; run < runs; run++) {
      const { weight, rows, impurity } = this.criterion.computeStats(sorted.items, runStarts[run], runStarts[run + 1]);
      if (first < 0 && Math.min(rows, node.rows - rows) >= params.minLeaf)
        first = sorted.ranks[sorted.items[runStarts[run]]];
      gain -= weight * impurity;
      bits -= xLog2x(weight);
    }
    const score = gain - this.chancePenalty(runs);
    if (first < 0 || !(score > minScore)) return undefined;
    return {
      feature,
      gain,
      score,
      low: 0,
      high: 0,
      missingLeft: false,
      sets: [[first], []],
      splitInformation: bits / node.weight,
    };
  }

  /** The sorted column with its runs in the `order` given. */
  private reorder(sorted: SortedColumn, order: readonly number[]): SortedColumn {
    const { reordered } = this;
    const { items } = reordered;
    let size = 0;
    for (let place = 0; place < order.length; place++) {
      const run = order[place];
      for (let at = runStarts[run], end = runStarts[run + 1]; at < end; at++) items[size++] = sorted.items[at];
    }
    reordered.end = size;
    reordered.ranks = sorted.ranks;
    reordered.pairs = sorted.pairs;
    return reordered;
  }

  /** Scans the splits after items `from..stop` that leave `minLeaf` rows on each side, and go in `direction`. */
  private scan(
    sorted: SortedColumn,
    minScore: number,
    from = sorted.start,
    stop = sorted.end,
    feature = 0,
    direction = 0,
  ): number {
    const { minLeaf } = this.params;
    const { rowCounts } = this.histogramBuilder;
    const { items, start, end } = sorted;
    let first = rowCounts ? start : start + minLeaf - 1;
    let last = rowCounts ? end - 1 : end - minLeaf;
    if (rowCounts) {
      for (let rows = rowCounts[items[first]]; rows < minLeaf && first < last; rows += rowCounts[items[first]]) first++;
      for (let rows = rowCounts[items[last]]; rows < minLeaf && last > start; rows += rowCounts[items[last]]) last--;
    }
    first = Math.max(first, from);
    last = Math.min(last, stop);
    if (direction === 0) return this.criterion.scan(sorted, first, last, minScore);
    return this.directed.scan(
      sorted,
      first,
      last,
      minScore,
      this.node,
      direction,
      this.columns[feature].distinctValues.length,
    );
  }

  private splitInformation({ items, start, pairs }: SortedColumn, last: number): number {
    if (!this.params.gainRatio) return 0;
    const { weight } = this.node;
    let left = 0;
    for (let at = start; at <= last; at++) left += pairs[2 * items[at]];
    return (xLog2x(weight) - xLog2x(left) - xLog2x(weight - left)) / weight;
  }
}
