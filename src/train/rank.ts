import { Sorter } from "./sort.ts";

/** A column as the places of its values in sorted order, which is all that finding a split needs. */
export interface Ranking {
  /** Per row, an index into `levels`. A missing value has the rank after the last. */
  readonly ranks: Int32Array;
  /** The distinct values, ascending. */
  readonly levels: Float64Array;
}

/** Memory that worker threads read without a copy. */
export function sharedInts(length: number): Int32Array {
  return new Int32Array(new SharedArrayBuffer(length * 4));
}

export function sharedDoubles(length: number): Float64Array {
  return new Float64Array(new SharedArrayBuffer(length * 8));
}

const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);

// A value's share of its range, plus this floor, is a float whose bits ascend with the value and spend four of
// their 27 on the exponent. So keys are finest near the least value, where a skewed column has most of its rows.
const FLOOR = 1 / 32768;
const FLOOR_BITS = 112 << 23;

/** Ranks one column after another, in buffers that it keeps. */
export class Ranker {
  private readonly sorter: Sorter;
  private readonly order: Int32Array;
  private readonly levels: Float64Array;
  private readonly rankOfWhole: Int32Array;

  constructor(rows: number) {
    this.sorter = new Sorter(rows);
    this.order = new Int32Array(rows);
    this.levels = new Float64Array(rows);
    this.rankOfWhole = new Int32Array(4 * rows + 1024);
  }

  rank(values: Float64Array): Ranking {
    const ranks = sharedInts(values.length);
    const count = this.rankWholeNumbers(values, ranks) ?? this.rankBySorting(values, ranks);
    const levels = sharedDoubles(count);
    levels.set(this.levels.subarray(0, count));
    return { ranks, levels };
  }

  /** Whole numbers in a short range need no sort. Gives the number of levels, or nothing for any other column. */
  private rankWholeNumbers(values: Float64Array, ranks: Int32Array): number | undefined {
    const { rankOfWhole, levels } = this;
    // Offsets count from below the first value, so that one pass finds which occur. Offset 0 is for missing.
    const origin = Math.floor(values.find((value) => !Number.isNaN(value)) ?? 0) - (rankOfWhole.length >> 1);
    if (!Number.isSafeInteger(2 * origin)) return undefined;
    rankOfWhole.fill(0);
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      const offset = (value - origin) | 0;
      if (offset + origin === value && offset > 0 && offset < rankOfWhole.length) {
        rankOfWhole[offset] = 1;
        ranks[row] = offset;
      } else if (!Number.isNaN(value)) return undefined;
    }
    let count = 0;
    for (let offset = rankOfWhole.indexOf(1); offset > 0; offset = rankOfWhole.indexOf(1, offset + 1)) {
      levels[count] = origin + offset;
      rankOfWhole[offset] = count++;
    }
    rankOfWhole[0] = count;
    for (let row = 0; row < ranks.length; row++) ranks[row] = rankOfWhole[ranks[row]];
    return count;
  }

  private rankBySorting(values: Float64Array, ranks: Int32Array): number {
    const { order, levels } = this;
    let present = 0;
    for (let row = 0; row < values.length; row++) if (!Number.isNaN(values[row])) order[present++] = row;
    this.sortRun(values, 0, present);
    let count = 0;
    let last = Number.NaN;
    for (let at = 0; at < present; at++) {
      const row = order[at];
      const value = values[row];
      count += Number(value !== last);
      last = value;
      levels[count - 1] = value;
      ranks[row] = count - 1;
    }
    if (present < values.length) {
      for (let row = 0; row < values.length; row++) if (Number.isNaN(values[row])) ranks[row] = count;
    }
    return count;
  }

  /** Sorts `order[start..end)` by value: on short keys first, then again within any run that they leave unsorted. */
  private sortRun(values: Float64Array, start: number, end: number): void {
    const { sorter, order } = this;
    const count = end - start;
    let least = Infinity;
    let greatest = -Infinity;
    for (let at = start; at < end; at++) {
      const value = values[order[at]];
      if (value < least) least = value;
      if (value > greatest) greatest = value;
    }
    const shrink = greatest - least < Infinity ? 1 : 0.5;
    const range = greatest * shrink - least * shrink;
    const dropped = count > 50_000 ? 3 : count > 500 ? 5 : 11;
    for (let at = 0, { keys, items } = sorter; at < count; at++) {
      items[at] = order[start + at];
      float[0] = (values[items[at]] * shrink - least * shrink) / range + FLOOR;
      keys[at] = (floatBits[0] - FLOOR_BITS) >> dropped;
    }
    sorter.sort(count, ((1 << 27) - 1) >> dropped);
    order.set(sorter.items.subarray(0, count), start);
    const runs = unsortedRuns(values, sorter.items, sorter.keys, count);
    for (let run = 0; run < runs.length; run += 2) {
      if (runs[run + 1] - runs[run] > 24) this.sortRun(values, start + runs[run], start + runs[run + 1]);
      else insertByValue(values, order, start + runs[run], start + runs[run + 1]);
    }
  }
}

/** The start and end of each run of equal keys whose values are out of order. */
function unsortedRuns(values: Float64Array, items: Int32Array, keys: Int32Array, count: number): number[] {
  const runs: number[] = [];
  for (let at = 1; at < count; at++) {
    if (values[items[at - 1]] <= values[items[at]]) continue;
    let start = at - 1;
    while (start > 0 && keys[start - 1] === keys[at]) start--;
    while (at < count && keys[at] === keys[start]) at++;
    runs.push(start, at);
  }
  return runs;
}

function insertByValue(values: Float64Array, order: Int32Array, start: number, end: number): void {
  for (let next = start + 1; next < end; next++) {
    const row = order[next];
    let at = next;
    for (; at > start && values[order[at - 1]] > values[row]; at--) order[at] = order[at - 1];
    order[at] = row;
  }
}
