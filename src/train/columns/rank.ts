import { Sorter } from "./radix-sort.ts";
import { sortByValue } from "./sort-values.ts";

/** A column as the places of its values in sorted order, which is all that finding a split needs. */
export interface Ranking {
  /** Per row, an index into `levels`. A missing value has the rank after the last. */
  readonly ranks: Int32Array;
  /** The distinct values, ascending. */
  readonly levels: Float64Array;
  /** The number of rows whose value is missing. */
  readonly gaps: number;
  /** The rows by rank, where ranking had to sort them anyway. */
  readonly order?: Int32Array;
}

/** Memory that worker threads read without a copy. */
export function sharedInts(length: number): Int32Array {
  return new Int32Array(new SharedArrayBuffer(length * 4));
}

export function sharedCopy(values: Float64Array): Float64Array {
  const copy = new Float64Array(new SharedArrayBuffer(values.byteLength));
  copy.set(values);
  return copy;
}

const SLOT_BITS = 15;
const MOST_HASHED = 6000;
const GLANCE = 512;

/** A hash table of a column's distinct values, NaN where a slot is free. The slot after the last is for missing ones. */
const slotValues = new Float64Array(1 << SLOT_BITS).fill(Number.NaN);
const slotRanks = new Int32Array((1 << SLOT_BITS) + 1);
const takenSlots = new Int32Array(MOST_HASHED + 4);
const taken = new Int32Array(1);

const double = new Float64Array(1);
const doubleBits = new Int32Array(double.buffer);

/** The slot that `value` has or takes. Call it only while there is room for one more. */
function slotOf(value: number): number {
  double[0] = value;
  const bits = doubleBits[0] ^ doubleBits[1];
  const slot = Math.imul(bits ^ (bits >>> 15), 0x9e3779b1) >>> (32 - SLOT_BITS);
  return slotValues[slot] === value ? slot : probe(value, slot);
}

function probe(value: number, first: number): number {
  if (Number.isNaN(value)) return 1 << SLOT_BITS;
  let slot = first;
  while (slotValues[slot] !== value && !Number.isNaN(slotValues[slot])) slot = (slot + 1) & ((1 << SLOT_BITS) - 1);
  if (slotValues[slot] !== value) takenSlots[taken[0]++] = slot;
  slotValues[slot] = value;
  return slot;
}

/** Gives each row the slot of its value, stopping once more than `most` are taken. Adding 0 turns -0 into 0. */
function hashValues(values: Float64Array, slots: Int32Array, most: number): void {
  const rows = values.length;
  let row = 0;
  for (; (rows - row) & 3; row++) slots[row] = slotOf(values[row] + 0);
  for (; row < rows && taken[0] <= most; row += 4) {
    const a = values[row] + 0;
    const b = values[row + 1] + 0;
    const c = values[row + 2] + 0;
    const d = values[row + 3] + 0;
    const slotA = slotOf(a);
    const slotB = slotOf(b);
    const slotC = slotOf(c);
    slots[row + 3] = slotOf(d);
    slots[row] = slotA;
    slots[row + 1] = slotB;
    slots[row + 2] = slotC;
  }
}

/** Gives the number of rows that have no value. */
function slotsToRanks(ranks: Int32Array): number {
  let gaps = 0;
  let row = 0;
  for (; (ranks.length - row) & 3; row++) {
    gaps += ranks[row] >> SLOT_BITS;
    ranks[row] = slotRanks[ranks[row]];
  }
  for (; row < ranks.length; row += 4) {
    const a = ranks[row];
    const b = ranks[row + 1];
    const c = ranks[row + 2];
    const d = ranks[row + 3];
    gaps = (gaps + (a >> SLOT_BITS) + (b >> SLOT_BITS) + (c >> SLOT_BITS) + (d >> SLOT_BITS)) | 0;
    ranks[row] = slotRanks[a];
    ranks[row + 1] = slotRanks[b];
    ranks[row + 2] = slotRanks[c];
    ranks[row + 3] = slotRanks[d];
  }
  return gaps;
}

function isConstant(values: Float64Array): boolean {
  const [first] = values;
  for (let low = 0, high = values.length - 1; low <= high; low++, high--) {
    if (values[low] !== first || values[high] !== first) return false;
  }
  return true;
}

/** Ranks one column after another, in buffers that it keeps. */
export class Ranker {
  private readonly sorter: Sorter = new Sorter(0);
  /** Values in the order of the rows or slots that are being sorted. */
  private sorted: Float64Array = new Float64Array(0);

  /** The ranks of every constant column. */
  private zeros: Int32Array | undefined;

  private reserve(count: number): Float64Array {
    if (count > this.sorted.length) this.sorted = new Float64Array(count);
    return this.sorted;
  }

  rank(values: Float64Array): Ranking {
    if (isConstant(values)) {
      if (this.zeros?.length !== values.length) this.zeros = sharedInts(values.length);
      return { ranks: this.zeros, levels: sharedCopy(values.subarray(0, 1)), gaps: 0, order: undefined };
    }
    const ranks = sharedInts(values.length);
    return this.rankByHashing(values, ranks) ?? this.rankBySorting(values, ranks);
  }

  /** Where values repeat a lot, only the distinct ones need sorting. Gives nothing for any other column. */
  private rankByHashing(values: Float64Array, ranks: Int32Array): Ranking | undefined {
    const most = Math.min(MOST_HASHED, values.length >> 2);
    taken[0] = 0;
    hashValues(values.subarray(0, GLANCE), ranks, most);
    // Rows drawn from `most` values repeat about this often, so a column that repeats far less is not worth going on with.
    const promising = GLANCE - taken[0] > (GLANCE * GLANCE) / (4 * most) || values.length < 4 * GLANCE;
    if (promising && taken[0] <= most) hashValues(values, ranks, most);
    const [count] = taken;
    const few = promising && count <= most;
    const sorted = this.reserve(count).subarray(0, count);
    const slots = takenSlots.subarray(0, count);
    if (few) {
      for (let at = 0; at < count; at++) sorted[at] = slotValues[slots[at]];
      sortByValue(this.sorter, slotValues, slots, sorted);
    }
    for (let at = 0; at < count; at++) slotValues[slots[at]] = Number.NaN;
    if (!few) return undefined;
    for (let rank = 0; rank < count; rank++) slotRanks[takenSlots[rank]] = rank;
    slotRanks[1 << SLOT_BITS] = count;
    return { ranks, levels: sharedCopy(sorted), gaps: slotsToRanks(ranks), order: undefined };
  }

  private rankBySorting(values: Float64Array, ranks: Int32Array): Ranking {
    const sorted = this.reserve(values.length);
    const order = sharedInts(values.length);
    const present = listPresent(values, order);
    if (present === values.length) sorted.set(values);
    else for (let at = 0; at < present; at++) sorted[at] = values[order[at]];
    sortByValue(this.sorter, values, order.subarray(0, present), sorted.subarray(0, present));
    const count = rankSorted(sorted, order, present, ranks) + 1;
    for (const row of order.subarray(present).reverse()) ranks[row] = count;
    return { ranks, levels: sharedCopy(sorted.subarray(0, count)), gaps: values.length - present, order };
  }
}

/** Lists the rows that have a value, and from the other end of `order` those that have none. */
function listPresent(values: Float64Array, order: Int32Array): number {
  let present = 0;
  for (let row = 0, rows = values.length; row < rows; row++) {
    const value = values[row];
    if (Number.isNaN(value)) order[rows - 1 - (row - present)] = row;
    else order[present++] = row;
  }
  return present;
}

/** Gives the first `count` rows of `order` their ranks, and packs `sorted` down to its distinct values. Gives the last rank. */
function rankSorted(sorted: Float64Array, order: Int32Array, count: number, ranks: Int32Array): number {
  let rank = -1;
  let last = Number.NaN;
  let at = count & 1;
  if (at > 0) {
    last = sorted[0];
    ranks[order[0]] = ++rank;
  }
  for (; at < count; at += 2) {
    const first = sorted[at];
    const second = sorted[at + 1];
    const firstRow = order[at];
    const secondRow = order[at + 1];
    const firstRank = (rank + Number(first !== last)) | 0;
    rank = (firstRank + Number(second !== first)) | 0;
    last = second;
    sorted[firstRank] = first;
    sorted[rank] = second;
    ranks[firstRow] = firstRank;
    ranks[secondRow] = rank;
  }
  return rank;
}
