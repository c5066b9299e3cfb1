// Ranking: replaces each value of a column by its index among the sorted distinct values. A column with many repeats is
// ranked through a hash table, and any other by sorting its rows.

import { RadixSorter } from "./radix-sort.ts";
import { sortByValue } from "./sort-values.ts";

/** A column as ranks, which are all that split finding needs. */
export interface Ranking {
  /** Per row, an index into `distinctValues`. A missing value has the missing rank, `distinctValues.length`. */
  readonly ranks: Int32Array;
  /** Ascending. */
  readonly distinctValues: Float64Array;
  /** The number of rows whose value is missing. */
  readonly missingCount: number;
  /** The rows in order of rank, when ranking had to sort the rows anyway. */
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

const MAX_SLAB_BYTES = 1 << 22;

/** Cuts arrays from a few shared buffers, since each buffer is slow to make, and again to send with every job. */
class SharedSlabs {
  private slab = new SharedArrayBuffer(0);
  private used = 0;

  /** Makes room in `slab`, and returns its offset. */
  private reserve(bytes: number): number {
    if (this.used + bytes > this.slab.byteLength) {
      this.slab = new SharedArrayBuffer(Math.max(bytes, Math.min(4 * (this.slab.byteLength + bytes), MAX_SLAB_BYTES)));
      this.used = 0;
    }
    this.used += bytes;
    return this.used - bytes;
  }

  ints(length: number): Int32Array {
    const offset = this.reserve(8 * Math.ceil(length / 2));
    return new Int32Array(this.slab, offset, length);
  }

  copy(values: Float64Array): Float64Array {
    const offset = this.reserve(values.byteLength);
    const copy = new Float64Array(this.slab, offset, values.length);
    copy.set(values);
    return copy;
  }
}

const SLOT_BITS = 15;
const MISSING_SLOT = 1 << SLOT_BITS;
const SLOT_MASK = MISSING_SLOT - 1;
const MAX_HASHED_VALUES = 6000;
/** Hashing is first tried on this many rows, to estimate how often values repeat. */
const TRIAL_ROWS = 512;

/** An open-addressing hash table of a column's distinct values. A free slot holds NaN. */
const slotValues = new Float64Array(1 << SLOT_BITS).fill(Number.NaN);
const slotRanks = new Int32Array(MISSING_SLOT + 1);
const takenSlots = new Int32Array(MAX_HASHED_VALUES + 4);
const takenCount = new Int32Array(1);

const double = new Float64Array(1);
const doubleBits = new Int32Array(double.buffer);

/** The slot of `value`, which is inserted if new. The table must have room for one more value. */
function findSlot(value: number): number {
  double[0] = value;
  const bits = doubleBits[0] ^ doubleBits[1];
  const slot = Math.imul(bits ^ (bits >>> 15), 0x9e3779b1) >>> (32 - SLOT_BITS);
  return slotValues[slot] === value ? slot : probe(value, slot);
}

function probe(value: number, first: number): number {
  if (Number.isNaN(value)) return MISSING_SLOT;
  let slot = first;
  while (slotValues[slot] !== value && !Number.isNaN(slotValues[slot])) slot = (slot + 1) & SLOT_MASK;
  if (slotValues[slot] !== value) takenSlots[takenCount[0]++] = slot;
  slotValues[slot] = value;
  return slot;
}

/** Writes the slot of each row's value, and stops once over `maxDistinct` slots are taken. Adding 0 turns -0 into 0. */
function hashValues(values: Float64Array, slots: Int32Array, maxDistinct: number): void {
  const rows = values.length;
  let row = 0;
  for (; (rows - row) & 3; row++) slots[row] = findSlot(values[row] + 0);
  for (; row < rows && takenCount[0] <= maxDistinct; row += 4) {
    const a = values[row] + 0;
    const b = values[row + 1] + 0;
    const c = values[row + 2] + 0;
    const d = values[row + 3] + 0;
    const slotA = findSlot(a);
    const slotB = findSlot(b);
    const slotC = findSlot(c);
    slots[row + 3] = findSlot(d);
    slots[row] = slotA;
    slots[row + 1] = slotB;
    slots[row + 2] = slotC;
  }
}

/** Replaces each row's slot by the slot's rank. Returns the number of missing values. */
function slotsToRanks(ranks: Int32Array): number {
  let missingCount = 0;
  let row = 0;
  for (; (ranks.length - row) & 3; row++) {
    missingCount += ranks[row] >> SLOT_BITS;
    ranks[row] = slotRanks[ranks[row]];
  }
  for (; row < ranks.length; row += 4) {
    const a = ranks[row];
    const b = ranks[row + 1];
    const c = ranks[row + 2];
    const d = ranks[row + 3];
    missingCount = (missingCount + (a >> SLOT_BITS) + (b >> SLOT_BITS) + (c >> SLOT_BITS) + (d >> SLOT_BITS)) | 0;
    ranks[row] = slotRanks[a];
    ranks[row + 1] = slotRanks[b];
    ranks[row + 2] = slotRanks[c];
    ranks[row + 3] = slotRanks[d];
  }
  return missingCount;
}

function isConstant(values: Float64Array): boolean {
  const [first] = values;
  for (let low = 0, high = values.length - 1; low <= high; low++, high--) {
    if (values[low] !== first || values[high] !== first) return false;
  }
  return true;
}

/** Ranks one column after another, reusing its buffers. */
export class Ranker {
  private readonly sorter: RadixSorter = new RadixSorter(0);
  private readonly shared: SharedSlabs = new SharedSlabs();
  /** Values in the order of the rows or slots that are being sorted. */
  private sorted: Float64Array = new Float64Array(0);

  /** The ranks that all constant columns share. */
  private zeros: Int32Array | undefined;

  private reserve(count: number): Float64Array {
    if (count > this.sorted.length) this.sorted = new Float64Array(count);
    return this.sorted;
  }

  rank(values: Float64Array): Ranking {
    if (isConstant(values)) {
      if (this.zeros?.length !== values.length) this.zeros = this.shared.ints(values.length);
      return {
        ranks: this.zeros,
        distinctValues: this.shared.copy(values.subarray(0, 1)),
        missingCount: 0,
        order: undefined,
      };
    }
    const ranks = this.shared.ints(values.length);
    return this.rankByHashing(values, ranks) ?? this.rankBySorting(values, ranks);
  }

  /** Sorts only the distinct values. Returns undefined for a column with too many distinct values for that to pay. */
  private rankByHashing(values: Float64Array, ranks: Int32Array): Ranking | undefined {
    const maxDistinct = Math.min(MAX_HASHED_VALUES, values.length >> 2);
    takenCount[0] = 0;
    hashValues(values.subarray(0, TRIAL_ROWS), ranks, maxDistinct);
    // Rows drawn from `maxDistinct` values repeat about twice this often. A column that repeats less has too many.
    const promising =
      TRIAL_ROWS - takenCount[0] > (TRIAL_ROWS * TRIAL_ROWS) / (4 * maxDistinct) || values.length < 4 * TRIAL_ROWS;
    if (promising && takenCount[0] <= maxDistinct) hashValues(values, ranks, maxDistinct);
    const [count] = takenCount;
    const hashed = promising && count <= maxDistinct;
    const sorted = this.reserve(count).subarray(0, count);
    const slots = takenSlots.subarray(0, count);
    if (hashed) {
      for (let at = 0; at < count; at++) sorted[at] = slotValues[slots[at]];
      sortByValue(this.sorter, slotValues, slots, sorted);
    }
    for (let at = 0; at < count; at++) slotValues[slots[at]] = Number.NaN;
    if (!hashed) return undefined;
    for (let rank = 0; rank < count; rank++) slotRanks[takenSlots[rank]] = rank;
    slotRanks[MISSING_SLOT] = count;
    return { ranks, distinctValues: this.shared.copy(sorted), missingCount: slotsToRanks(ranks), order: undefined };
  }

  private rankBySorting(values: Float64Array, ranks: Int32Array): Ranking {
    const sorted = this.reserve(values.length);
    const order = this.shared.ints(values.length);
    const present = listPresent(values, order);
    if (present === values.length) sorted.set(values);
    else for (let at = 0; at < present; at++) sorted[at] = values[order[at]];
    sortByValue(this.sorter, values, order.subarray(0, present), sorted.subarray(0, present));
    const count = rankSorted(sorted, order, present, ranks) + 1;
    for (const row of order.subarray(present).reverse()) ranks[row] = count;
    return {
      ranks,
      distinctValues: this.shared.copy(sorted.subarray(0, count)),
      missingCount: values.length - present,
      order,
    };
  }
}

/** Lists the rows that have a value from the start of `order`, and the others from its end. Returns the first count. */
function listPresent(values: Float64Array, order: Int32Array): number {
  let present = 0;
  for (let row = 0, rows = values.length; row < rows; row++) {
    const value = values[row];
    if (Number.isNaN(value)) order[rows - 1 - (row - present)] = row;
    else order[present++] = row;
  }
  return present;
}

/** Ranks the first `count` rows of `order`, and compacts `sorted` to its distinct values. Returns the last rank. */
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
