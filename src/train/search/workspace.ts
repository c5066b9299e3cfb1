// The rows under search, and every loop over them. They lie in buffers that are constants of this module, because V8
// runs a loop over those three to five times as fast as one over arrays that it is handed. A search is synchronous,
// so a thread holds one at a time; and a page of a buffer that is never written takes no memory.

import { BINS, binsOf } from "../columns/bins.ts";
import type { Sample } from "../columns/sample.ts";
import type { RankedColumn } from "../columns/training-data.ts";
import type { Pairs } from "../criteria/criterion.ts";
import type { Rule } from "./branch.ts";

/** A larger table is searched on a sample. */
const MOST_ROWS = 1 << 17;
const MOST_READINGS = 1 << 23;
const MOST_CLASSES = 1000;

/** Columns of numbers are compared at this resolution. */
const NUMBER_BINS = 32;

/** A column whose ranks are bins, with missing values in the last. */
interface Binned {
  readonly kind: RankedColumn["kind"];
  /** One per bin of present values. For a number, the bin's last rank. */
  readonly levels: Float64Array;
  readonly binOf: Uint8Array;
  /** Whether every value has a bin of its own. */
  readonly exact: boolean;
}

function binned(column: RankedColumn, rows: Int32Array): Binned {
  const { firsts, lasts, binOf } = binsOf(column, rows, NUMBER_BINS);
  const exact = firsts.every((first, bin) => first === lasts[bin]);
  return { kind: column.kind, levels: Float64Array.from(lasts), binOf, exact };
}

/** The search recurses, so it keeps to this depth whatever the budget. */
export const DEEPEST = 32;

/** Lists of rows, each above the one that it was taken from and in the same order. So a failed trial undoes nothing. */
const stack = new Int32Array(2 * MOST_ROWS * (DEEPEST + 6));
/** Column by column. */
const ranks = new Int32Array(MOST_READINGS);
/** Four columns to a word, so that one pass over the rows tallies four. */
const bins = new Int32Array(MOST_READINGS);
/** By place in a span: 1 for the second part. Finding all sides before moving any row lets the lookups overlap. */
const sides = new Uint8Array(MOST_ROWS);
const labels = new Int32Array(MOST_ROWS);
const targets = new Float64Array(MOST_ROWS);
const weights = new Float64Array(MOST_ROWS);
/** Three planes, each by row, that `tally` can sum. */
const amounts = new Float64Array(3 * MOST_ROWS);
/** By slot, then by which of four columns, then by bin. Whoever reads a cell zeroes it. */
const cells = new Float64Array(MOST_CLASSES * 4 * BINS);
const terms = new Float64Array(MOST_CLASSES);

/** The planes: what `charge` has added up, and the two numbers of a criterion's `pairs`. */
export const PLANES = { charges: 0, weights: 1, sums: 2 } as const;

/** The cells to a slot. */
export const SLOT = 4 * BINS;

// V8 does not take an exported binding for a constant, so the buffers that others read go out in an object.
export const buffers = { stack, cells };

/** The rows that reach a node: `start..end` of the stack. Everything from `free` on may be overwritten. */
export interface Span {
  readonly start: number;
  readonly end: number;
  readonly free: number;
  readonly depth: number;
}

export function sizeOf({ start, end }: Span): number {
  return end - start;
}

export class Bench {
  /** The rows that are searched, numbered from 0. */
  readonly sample: Sample;
  readonly binned: readonly Binned[];
  readonly root: Span;
  /** The work done so far. A step is about what it takes to send one row down one split. */
  steps = 0.5;
  private readonly size: number;

  constructor(table: Sample, all: Int32Array) {
    const size = Math.min(all.length, MOST_ROWS, Math.floor(MOST_READINGS / table.columns.length));
    const rows = Int32Array.from({ length: size }, (_, row) => all[Math.floor((row * all.length) / size)]);
    for (let row = 0; row < size; row++) {
      stack[row] = row;
      labels[row] = targets[row] = table.targets[rows[row]];
      weights[row] = table.weights?.[rows[row]] ?? 1;
    }
    const columns = table.columns.map((column, feature) => {
      const from = column.ranks;
      for (let row = 0; row < size; row++) ranks[feature * size + row] = from[rows[row]];
      const { kind, levels, gaps, marks } = column;
      return {
        kind,
        ranks: ranks.subarray(feature * size, (feature + 1) * size),
        levels,
        gaps,
        order: undefined,
        marks,
      };
    });
    this.binned = columns.map((column) => binned(column, stack.subarray(0, size)));
    bins.fill(0, 0, Math.ceil(columns.length / 4) * size);
    this.binned.forEach(({ binOf }, feature) => {
      for (let row = 0; row < size; row++)
        bins[(feature >> 2) * size + row] |= binOf[ranks[feature * size + row]] << (8 * (feature & 3));
    });
    this.sample = {
      rows: size,
      columns,
      classes: table.classes,
      targets: targets.subarray(0, size),
      weights: table.weights && weights.subarray(0, size),
    };
    this.size = size;
    this.root = { start: 0, end: size, free: size, depth: 0 };
  }

  private divide({ start, end, free, depth }: Span): [Span, Span] {
    let inside = free;
    let outside = free + end - start;
    // Each row is written to both sides and counted on one, so there is no branch to mispredict.
    for (let at = start; at < end; at++) {
      const side = sides[(at - start) | 0];
      stack[inside] = stack[outside] = stack[at];
      inside = (inside + 1 - side) | 0;
      outside = (outside + side) | 0;
    }
    this.steps += end - start + 30;
    return [
      { start: free, end: inside, free: outside, depth: depth + 1 },
      { start: free + end - start, end: outside, free: outside, depth: depth + 1 },
    ];
  }

  /** The rows whose rank is from `first` to `last`, and the others. */
  within(span: Span, feature: number, first: number, last: number): [Span, Span] {
    const { start, end } = span;
    const column = Math.imul(feature, this.size);
    for (let at = start; at < end; at++) {
      const rank = ranks[(column + stack[at]) | 0];
      sides[(at - start) | 0] = ((rank - first) | (last - rank)) >>> 31;
    }
    return this.divide(span);
  }

  private among(span: Span, feature: number, set: Uint8Array): [Span, Span] {
    const { start, end } = span;
    const column = Math.imul(feature, this.size);
    for (let at = start; at < end; at++) sides[at - start] = 1 - set[ranks[(column + stack[at]) | 0]];
    return this.divide(span);
  }

  /** The rows that `rule` sends left, and those that it sends right. */
  part(span: Span, { feature, low, missingLeft, set }: Rule): [Span, Span] {
    if (set) return this.among(span, feature, set);
    if (!missingLeft) return this.within(span, feature, 0, low);
    const [right, left] = this.within(span, feature, low + 1, this.sample.columns[feature].levels.length - 1);
    return [left, right];
  }

  /** Up to `most` rows: one from each of that many equal runs, at a place that moves on from `phase`, in [0, 1). */
  thin(span: Span, most: number, phase: number): Span {
    const { start, end, free, depth } = span;
    const stride = (end - start) / most;
    if (stride <= 1) return span;
    for (let at = 0, turn = (phase * 0x10000) | 0; at < most; at++, turn = (turn + 40503) & 0xffff)
      stack[free + at] = stack[start + (((at + turn / 0x10000) * stride) | 0)];
    this.steps += 2 * most;
    return { start: free, end: free + most, free: free + most, depth };
  }

  /** Fills the planes of weights and sums. */
  load(pairs: Pairs): void {
    for (let row = 0; row < this.size; row++) {
      amounts[PLANES.weights * MOST_ROWS + row] = pairs[2 * row];
      amounts[PLANES.sums * MOST_ROWS + row] = pairs[2 * row + 1];
    }
  }

  clearCharges({ start, end }: Span): void {
    for (let at = start; at < end; at++) amounts[stack[at]] = 0;
    this.steps += end - start;
  }

  /** Charges each row its weight times `sign` times its label's loss. */
  chargeLabels({ start, end }: Span, losses: readonly number[], sign: number): void {
    for (let label = 0; label < losses.length; label++) terms[label] = sign * losses[label];
    for (let at = start; at < end; at++) amounts[stack[at]] += weights[stack[at]] * terms[labels[stack[at]]];
    this.steps += end - start + losses.length;
  }

  /** Charges each row its weight times `sign` times its distance from `answer`, or the square of that. */
  chargeValues({ start, end }: Span, answer: number, squared: boolean, sign: number): void {
    for (let at = start; at < end; at++) {
      const miss = Math.abs(targets[stack[at]] - answer);
      amounts[stack[at]] += sign * weights[stack[at]] * (squared ? miss * miss : miss);
    }
    this.steps += end - start;
  }

  totalCharge({ start, end }: Span): number {
    let sum = 0;
    for (let at = start; at < end; at++) sum += amounts[stack[at]];
    return sum;
  }

  /** Sums a plane by bin, for the four columns from `4 * group`: into `slot`, or else into that of each row's label. */
  tally({ start, end }: Span, group: number, plane: number, slot?: number): void {
    const source = Math.imul(plane, MOST_ROWS);
    const words = Math.imul(group, this.size);
    const fixed = slot ?? 0;
    const mask = slot === undefined ? -1 : 0;
    for (let at = start; at < end; at++) {
      const row = stack[at];
      const word = bins[(words + row) | 0];
      const amount = amounts[(source + row) | 0];
      const base = ((labels[row] & mask) | fixed) << 10;
      cells[base | (word & 255)] += amount;
      cells[base | 256 | ((word >>> 8) & 255)] += amount;
      cells[base | 512 | ((word >>> 16) & 255)] += amount;
      cells[base | 768 | (word >>> 24)] += amount;
    }
    // The last group's spare columns are all in their first bin, which nobody takes.
    for (let feature = this.binned.length; feature < 4 * group + 4; feature++) {
      for (let each = 0; each < Math.max(this.sample.classes, 2); each++) cells[each * SLOT + (feature & 3) * BINS] = 0;
    }
    this.steps += 2 * (end - start);
  }

  /** Sums charges by one column's ranks, counted from `first` and without their `shift` lowest bits. */
  tallyRanks({ start, end }: Span, feature: number, first: number, shift: number): void {
    const column = Math.imul(feature, this.size);
    for (let at = start; at < end; at++) cells[(ranks[column + stack[at]] - first) >> shift] += amounts[stack[at]];
    this.steps += end - start;
  }
}
