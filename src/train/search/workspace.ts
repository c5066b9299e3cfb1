// The local search's rows, and every loop over them: partitions, loss differences and histograms.

import { findBins, MAX_BINS } from "../columns/bins.ts";
import { LANES, packLane } from "../columns/packed-bins.ts";
import type { PreprocessedData } from "../columns/preprocess.ts";
import type { RankedColumn, TrainingData } from "../columns/training-data.ts";
import type { WeightTargetPairs } from "../criteria/criterion.ts";
import { MAX_CLASSES } from "../criteria/criterion.ts";
import type { TermSpace } from "../terms/space.ts";
import { buffers, MAX_SEARCH_ROWS, MAX_SEARCH_VALUES, type RowRange } from "./buffers.ts";
import type { RankTest } from "./nodes.ts";
import { TermRows } from "./term-rows.ts";

/** Below the total of any sum. */
const LEAST_TOTAL = -(1 << 29);

/** Numeric features are compared on this many bins. */
const NUMBER_BINS = 32;

/** A binned column. Missing values are in the bin after the last. */
interface SearchColumn {
  readonly kind: RankedColumn["kind"];
  /** One per bin of non-missing values. */
  readonly lastRanks: Float64Array;
  readonly rankToBin: Uint8Array;
  /** Whether every value has a bin of its own. */
  readonly exact: boolean;
}

function binColumn(column: RankedColumn, rows: Int32Array): SearchColumn {
  const { firstRanks, lastRanks, rankToBin } = findBins(column, rows, NUMBER_BINS);
  const exact = firstRanks.every((first, bin) => first === lastRanks[bin]);
  return { kind: column.kind, lastRanks: Float64Array.from(lastRanks), rankToBin, exact };
}

const { rowStack, sides, targets, weights, channels, histograms } = buffers;

/** Column-major. */
const ranks = new Int32Array(MAX_SEARCH_VALUES);
/** Four features to a word, so that one pass over the rows builds four histograms. */
const packedBins = new Int32Array(MAX_SEARCH_VALUES);
const labels = new Int32Array(MAX_SEARCH_ROWS);
const labelLosses = new Float64Array(MAX_CLASSES);

/** TAO's loss differences, and the two numbers of a criterion's `pairs`. */
export const CHANNELS = { lossDifferences: 0, weights: 1, sums: 2 } as const;

/** The bins in one histogram of four lanes. */
export const HISTOGRAM_SIZE = LANES * MAX_BINS;

// The layout of `histograms`, for the loop that fills them.
const BIN_MASK = MAX_BINS - 1;
const LANE_1 = MAX_BINS;
const LANE_2 = 2 * MAX_BINS;
const LANE_3 = 3 * MAX_BINS;
const HISTOGRAM_BITS = 31 - Math.clz32(HISTOGRAM_SIZE);

export class SearchWorkspace {
  /** The rows that are searched, numbered from 0. */
  readonly data: PreprocessedData;
  readonly binned: readonly SearchColumn[];
  readonly root: RowRange;
  /** Present when splits may test sums. */
  readonly termRows: TermRows | undefined;
  /** The work done so far. A step is about what it takes to send one row down one split. */
  steps = 0.5;
  private readonly size: number;

  /** Terms are made from the `source` of the table, in which no missing value is imputed. */
  constructor(table: PreprocessedData, all: Int32Array, source: TrainingData, space?: TermSpace) {
    const size = Math.min(all.length, MAX_SEARCH_ROWS, Math.floor(MAX_SEARCH_VALUES / table.columns.length));
    const rows = Int32Array.from({ length: size }, (_, row) => all[Math.floor((row * all.length) / size)]);
    for (let row = 0; row < size; row++) {
      rowStack[row] = row;
      labels[row] = targets[row] = table.targets[rows[row]];
      weights[row] = table.weights?.[rows[row]] ?? 1;
    }
    const columns = table.columns.map((column, feature) => {
      const from = column.ranks;
      for (let row = 0; row < size; row++) ranks[feature * size + row] = from[rows[row]];
      const { kind, distinctValues, missingCount, grid } = column;
      return {
        kind,
        ranks: ranks.subarray(feature * size, (feature + 1) * size),
        distinctValues,
        missingCount,
        order: undefined,
        grid,
      };
    });
    const searched = rowStack.subarray(0, size);
    this.binned = columns.map((column) => binColumn(column, searched));
    packedBins.fill(0, 0, Math.ceil(columns.length / LANES) * size);
    this.binned.forEach(({ rankToBin }, feature) => {
      const words = packedBins.subarray(Math.floor(feature / LANES) * size);
      packLane(words, feature % LANES, rankToBin, columns[feature].ranks, searched);
    });
    this.data = {
      rows: size,
      columns,
      classes: table.classes,
      targets: targets.subarray(0, size),
      weights: table.weights && weights.subarray(0, size),
    };
    this.size = size;
    this.termRows = space && new TermRows(space, source, rows);
    this.root = { start: 0, end: size, free: size, depth: 0 };
  }

  partitionBySides({ start, end, free, depth }: RowRange): [RowRange, RowRange] {
    let firstEnd = free;
    let secondEnd = free + end - start;
    // Each row is written to both sides and counted on one, so there is no branch to mispredict.
    for (let at = start; at < end; at++) {
      const side = sides[(at - start) | 0];
      rowStack[firstEnd] = rowStack[secondEnd] = rowStack[at];
      firstEnd = (firstEnd + 1 - side) | 0;
      secondEnd = (secondEnd + side) | 0;
    }
    this.steps += end - start + 30;
    return [
      { start: free, end: firstEnd, free: secondEnd, depth: depth + 1 },
      { start: free + end - start, end: secondEnd, free: secondEnd, depth: depth + 1 },
    ];
  }

  /** The rows whose rank is from `first` to `last`, and the others. */
  partitionByRanks(range: RowRange, feature: number, first: number, last: number): [RowRange, RowRange] {
    const { start, end } = range;
    const column = Math.imul(feature, this.size);
    for (let at = start; at < end; at++) {
      const rank = ranks[(column + rowStack[at]) | 0];
      sides[(at - start) | 0] = ((rank - first) | (last - rank)) >>> 31;
    }
    return this.partitionBySides(range);
  }

  private partitionBySet(range: RowRange, feature: number, set: Uint8Array): [RowRange, RowRange] {
    const { start, end } = range;
    const column = Math.imul(feature, this.size);
    for (let at = start; at < end; at++) sides[at - start] = 1 - set[ranks[(column + rowStack[at]) | 0]];
    return this.partitionBySides(range);
  }

  /** The rows that the test sends left, and the rows that it sends right. */
  partition(range: RowRange, { feature, low, missingLeft, set, terms }: RankTest): [RowRange, RowRange] {
    if (terms && this.termRows) {
      this.steps += this.termRows.project(range, terms);
      this.termRows.markBetween(range, LEAST_TOTAL, low);
      return this.partitionBySides(range);
    }
    if (set) return this.partitionBySet(range, feature, set);
    if (!missingLeft) return this.partitionByRanks(range, feature, 0, low);
    const [right, left] = this.partitionByRanks(
      range,
      feature,
      low + 1,
      this.data.columns[feature].distinctValues.length - 1,
    );
    return [left, right];
  }

  /**
   * A systematic sample of up to `maxRows`: one row from each of that many equal runs. The position within a run starts
   * at `phase`, in [0, 1), and advances by the golden ratio (40,503 / 65,536).
   */
  sampleRows(range: RowRange, maxRows: number, phase: number): RowRange {
    const { start, end, free, depth } = range;
    const stride = (end - start) / maxRows;
    if (stride <= 1) return range;
    for (let at = 0, turn = (phase * 0x10000) | 0; at < maxRows; at++, turn = (turn + 40503) & 0xffff)
      rowStack[free + at] = rowStack[start + (((at + turn / 0x10000) * stride) | 0)];
    this.steps += 2 * maxRows;
    return { start: free, end: free + maxRows, free: free + maxRows, depth };
  }

  /** Fills the channels of weights and sums. */
  loadPairs(pairs: WeightTargetPairs): void {
    for (let row = 0; row < this.size; row++) {
      channels[CHANNELS.weights * MAX_SEARCH_ROWS + row] = pairs[2 * row];
      channels[CHANNELS.sums * MAX_SEARCH_ROWS + row] = pairs[2 * row + 1];
    }
  }

  clearLossDifferences({ start, end }: RowRange): void {
    for (let at = start; at < end; at++) channels[rowStack[at]] = 0;
    this.steps += end - start;
  }

  /** Adds to each row's loss difference its weight times `sign` times its label's loss. */
  addLabelLoss({ start, end }: RowRange, losses: readonly number[], sign: number): void {
    for (let label = 0; label < losses.length; label++) labelLosses[label] = sign * losses[label];
    for (let at = start; at < end; at++)
      channels[rowStack[at]] += weights[rowStack[at]] * labelLosses[labels[rowStack[at]]];
    this.steps += end - start + losses.length;
  }

  /**
   * Adds to each row's loss difference its weight times `sign` times the absolute or `squared` error of `prediction`.
   */
  addValueLoss({ start, end }: RowRange, prediction: number, squared: boolean, sign: number): void {
    for (let at = start; at < end; at++) {
      const error = Math.abs(targets[rowStack[at]] - prediction);
      channels[rowStack[at]] += sign * weights[rowStack[at]] * (squared ? error * error : error);
    }
    this.steps += end - start;
  }

  sumLossDifferences({ start, end }: RowRange): number {
    let sum = 0;
    for (let at = start; at < end; at++) sum += channels[rowStack[at]];
    return sum;
  }

  /**
   * Sums a channel by bin, for the four features from `4 * group`: into `histogram`, or else into each row's label's.
   */
  buildHistograms({ start, end }: RowRange, group: number, channel: number, histogram?: number): void {
    const source = Math.imul(channel, MAX_SEARCH_ROWS);
    const words = Math.imul(group, this.size);
    const fixed = histogram ?? 0;
    const mask = histogram === undefined ? -1 : 0;
    for (let at = start; at < end; at++) {
      const row = rowStack[at];
      const word = packedBins[(words + row) | 0];
      const amount = channels[(source + row) | 0];
      const base = ((labels[row] & mask) | fixed) << HISTOGRAM_BITS;
      histograms[base | (word & BIN_MASK)] += amount;
      histograms[base | LANE_1 | ((word >>> 8) & BIN_MASK)] += amount;
      histograms[base | LANE_2 | ((word >>> 16) & BIN_MASK)] += amount;
      histograms[base | LANE_3 | (word >>> 24)] += amount;
    }
    // The last group's unused lanes all fall in their first bin, which no reader zeroes.
    for (let feature = this.binned.length; feature < 4 * group + 4; feature++) {
      for (let each = 0; each < Math.max(this.data.classes, 2); each++)
        histograms[each * HISTOGRAM_SIZE + (feature & 3) * MAX_BINS] = 0;
    }
    this.steps += 2 * (end - start);
  }

  /** Sums loss differences by one feature's ranks, counted from `first` and without their `shift` lowest bits. */
  buildRankHistogram({ start, end }: RowRange, feature: number, first: number, shift: number): void {
    const column = Math.imul(feature, this.size);
    for (let at = start; at < end; at++)
      histograms[(ranks[column + rowStack[at]] - first) >> shift] += channels[rowStack[at]];
    this.steps += end - start;
  }
}
