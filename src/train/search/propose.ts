// Proposes splits for the local search: CART's splitter on histograms of a sample of a node's rows, or a random split.

import type { Random } from "../../random.ts";
import { type SplitRecord, Splitter, splitterParams } from "../cart/splitter.ts";
import { MAX_BINS } from "../columns/bins.ts";
import { createCriterion } from "../criteria/create.ts";
import type { Criterion, SortedColumn } from "../criteria/criterion.ts";
import type { TreeParams } from "../tree/params.ts";
import { buffers, type RowRange, rowCount } from "./buffers.ts";
import type { RankTest } from "./nodes.ts";
import { CHANNELS, HISTOGRAM_SIZE, type SearchWorkspace } from "./workspace.ts";

const { rowStack, histograms } = buffers;

/** Splits are proposed from a sample of at most this many of a node's rows. */
const MAX_SAMPLED_ROWS = 256;

/** The fraction of drawn splits that ignore the criterion. */
const RANDOM_SPLIT_RATE = 0.3;

/** The sorted column has an item for each non-empty bin. */
const binRanks = new Int32Array(MAX_SAMPLED_ROWS + 1);
const binPairs = new Float64Array(2 * MAX_SAMPLED_ROWS + 2);
const binItems = binRanks.map((_, item) => item);

export class SplitProposer {
  private readonly workspace: SearchWorkspace;
  private readonly random: Random;
  private readonly criterion: Criterion;
  private readonly splitter: Splitter;
  private readonly sorted: SortedColumn = { items: binItems, start: 0, end: 0, ranks: binRanks, pairs: binPairs };

  constructor(workspace: SearchWorkspace, params: TreeParams, random: Random) {
    const { data, binned } = workspace;
    this.workspace = workspace;
    this.random = random;
    // Medians cannot be summed by bin, and means propose much the same splits.
    this.criterion = createCriterion(params.criterion === "mae" ? "mse" : params.criterion, data);
    const columns = binned.map(({ kind, lastRanks: distinctValues }, feature) => ({
      kind,
      ranks: binRanks,
      distinctValues,
      missingCount: data.columns[feature].missingCount,
      order: undefined,
      grid: undefined,
    }));
    this.splitter = new Splitter(columns, this.criterion, splitterParams({ ...params, minLeaf: 1 }), MAX_SAMPLED_ROWS);
    workspace.loadPairs(this.criterion.pairs);
  }

  /** Reads and zeroes a feature's histograms: one per label in `labels`, or else one of weights and one of sums. */
  private takeHistogram(feature: number, labels: readonly number[] | undefined): SortedColumn {
    const first = (feature & 3) * MAX_BINS;
    const count = this.workspace.binned[feature].lastRanks.length + 1;
    let size = 0;
    for (let bin = 0; bin < count; bin++) {
      for (let at = 0; at < (labels ? labels.length : 1); at++) {
        const offset = (labels ? labels[at] * HISTOGRAM_SIZE : 0) + first + bin;
        const weight = histograms[offset];
        binRanks[size] = bin;
        binPairs[2 * size] = weight;
        binPairs[2 * size + 1] = labels ? labels[at] : histograms[offset + HISTOGRAM_SIZE];
        size += Number(weight > 0);
        histograms[offset] = 0;
        if (!labels) histograms[offset + HISTOGRAM_SIZE] = 0;
      }
    }
    this.workspace.steps +=
      count * (labels?.length ?? 1) + size * (this.workspace.binned[feature].kind === "number" ? 3 : 60);
    this.sorted.end = size;
    return this.sorted;
  }

  /**
   * With `minShare`: splits that each gain more than the one before, and more than that share of the node's impurity.
   * Without: each feature's best split.
   */
  private findSplits(range: RowRange, minShare?: number): SplitRecord[] {
    const { workspace, criterion, splitter } = this;
    const sample = workspace.sampleRows(range, MAX_SAMPLED_ROWS, this.random());
    const node = criterion.computeStats(rowStack, sample.start, sample.end);
    splitter.startNode(node, rowStack, sample.start, sample.end);
    const labels =
      criterion.binsPerRank > 1 ? node.counts?.flatMap((count, label) => (count > 0 ? label : [])) : undefined;
    const splits: SplitRecord[] = [];
    let minScore = minShare === undefined ? -Infinity : minShare * node.weight * node.impurity;
    workspace.steps += 2 * rowCount(sample) + 200;
    for (let feature = 0; feature < workspace.binned.length; feature++) {
      if (feature % 4 === 0) workspace.buildHistograms(sample, feature / 4, CHANNELS.weights, labels ? undefined : 0);
      if (feature % 4 === 0 && !labels) workspace.buildHistograms(sample, feature / 4, CHANNELS.sums, 1);
      const sorted = this.takeHistogram(feature, labels);
      const split =
        binRanks[0] !== binRanks[sorted.end - 1] && sorted.end > 0 && splitter.findSplit(feature, sorted, minScore);
      if (split) splits.push(split);
      if (split && minShare !== undefined) minScore = split.score;
    }
    return splits;
  }

  private toRankTest({ feature, low, high, missingLeft, sets }: SplitRecord): RankTest {
    const { lastRanks, rankToBin } = this.workspace.binned[feature];
    if (!sets) return { feature, low: lastRanks[(low + high) >> 1], missingLeft, set: undefined, terms: undefined };
    const goesLeft = new Uint8Array(MAX_BINS);
    for (const bin of sets[0]) goesLeft[bin] = 1;
    return { feature, low: 0, missingLeft, set: rankToBin.map((bin) => goesLeft[bin]), terms: undefined };
  }

  /** The greedy split's test, if the split removes more than `minShare` of the node's impurity. */
  findGreedyTest(range: RowRange, minShare: number): RankTest | undefined {
    const split = this.findSplits(range, minShare).at(-1);
    return split && this.toRankTest(split);
  }

  /** Usually the best split of a feature that has a high gain, and otherwise a random split. */
  drawTest(range: RowRange): RankTest | undefined {
    const { random, workspace } = this;
    if (random() < RANDOM_SPLIT_RATE) {
      const feature = Math.floor(random() * workspace.binned.length);
      const { kind, ranks, distinctValues } = workspace.data.columns[feature];
      const rank = ranks[rowStack[range.start + Math.floor(random() * rowCount(range))]];
      const set =
        kind === "category" ? workspace.binned[feature].rankToBin.map(() => Number(random() < 0.5)) : undefined;
      return {
        feature,
        low: Math.min(rank, distinctValues.length - 1),
        missingLeft: random() < 0.5,
        set,
        terms: undefined,
      };
    }
    const splits = this.findSplits(range).sort((a, b) => b.score - a.score);
    const split = splits[Math.floor(random() * random() * splits.length)];
    return split && this.toRankTest(split);
  }
}
