import { Sorter } from "./sort.ts";
import { sortByValue } from "./sort-values.ts";

/** A column as the places of its values in sorted order, which is all that finding a split needs. */
export interface Ranking {
  /** Per row, an index into `levels`. A missing value has the rank after the last. */
  readonly ranks: Int32Array;
  /** The distinct values, ascending. */
  readonly levels: Float64Array;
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

/** A hash table of a column's distinct values, NaN where a slot is free. The slot after the last is for missing ones. */
const slotValues = new Float64Array(1 << SLOT_BITS).fill(Number.NaN);
const slotRanks = new Int32Array((1 << SLOT_BITS) + 1);
const takenSlots = new Int32Array(MOST_HASHED + 1);

const double = new Float64Array(1);
const doubleBits = new Int32Array(double.buffer);

/** Gives each row the slot of its value, and the number of slots taken, stopping once that is over `most`. */
function hashValues(values: Float64Array, slots: Int32Array, most: number): number {
  let taken = 0;
  for (let row = 0, rows = values.length; row < rows; row++) {
    const value = values[row] + 0;
    double[0] = value;
    const bits = doubleBits[0] ^ doubleBits[1];
    let slot = Math.imul(bits ^ (bits >>> 15), 0x9e3779b1) >>> (32 - SLOT_BITS);
    while (slotValues[slot] !== value) {
      if (Number.isNaN(value)) {
        slot = 1 << SLOT_BITS;
        break;
      }
      if (Number.isNaN(slotValues[slot])) {
        slotValues[slot] = value;
        takenSlots[taken++] = slot;
        if (taken > most) return taken;
      } else slot = (slot + 1) & ((1 << SLOT_BITS) - 1);
    }
    slots[row] = slot;
  }
  return taken;
}

function slotsToRanks(ranks: Int32Array): void {
  let row = 0;
  for (; row + 4 <= ranks.length; row += 4) {
    ranks[row] = slotRanks[ranks[row]];
    ranks[row + 1] = slotRanks[ranks[row + 1]];
    ranks[row + 2] = slotRanks[ranks[row + 2]];
    ranks[row + 3] = slotRanks[ranks[row + 3]];
  }
  for (; row < ranks.length; row++) ranks[row] = slotRanks[ranks[row]];
}

/** Ranks one column after another, in buffers that it keeps. */
export class Ranker {
  private readonly sorter: Sorter;
  /** Values in the order of the rows or slots that are being sorted. */
  private readonly sorted: Float64Array;
  private readonly spare: Float64Array;

  constructor(rows: number) {
    this.sorter = new Sorter(rows);
    this.sorted = new Float64Array(rows);
    this.spare = new Float64Array(rows);
  }

  rank(values: Float64Array): Ranking {
    const ranks = sharedInts(values.length);
    return this.rankByHashing(values, ranks) ?? this.rankBySorting(values, ranks);
  }

  /** Where values repeat a lot, only the distinct ones need sorting. Gives nothing for any other column. */
  private rankByHashing(values: Float64Array, ranks: Int32Array): Ranking | undefined {
    const { sorted } = this;
    const most = Math.min(MOST_HASHED, values.length >> 2);
    const count = hashValues(values, ranks, most);
    for (let at = 0; at < count; at++) {
      sorted[at] = slotValues[takenSlots[at]];
      slotValues[takenSlots[at]] = Number.NaN;
    }
    if (count > most) return undefined;
    sortByValue(this.sorter, sorted.subarray(0, count), takenSlots.subarray(0, count), this.spare);
    for (let rank = 0; rank < count; rank++) slotRanks[takenSlots[rank]] = rank;
    slotRanks[1 << SLOT_BITS] = count;
    slotsToRanks(ranks);
    return { ranks, levels: sharedCopy(sorted.subarray(0, count)), order: undefined };
  }

  private rankBySorting(values: Float64Array, ranks: Int32Array): Ranking {
    const { sorted } = this;
    const order = sharedInts(values.length);
    const present = listPresent(values, order, sorted);
    sortByValue(this.sorter, sorted.subarray(0, present), order.subarray(0, present), this.spare);
    const count = rankSorted(sorted, order, present, ranks);
    for (const row of order.subarray(present).reverse()) ranks[row] = count;
    return { ranks, levels: sharedCopy(sorted.subarray(0, count)), order };
  }
}

/** Lists the rows that have a value, with their values, and from the other end of `order` those that have none. */
function listPresent(values: Float64Array, order: Int32Array, listed: Float64Array): number {
  let present = 0;
  for (let row = 0, rows = values.length; row < rows; row++) {
    const value = values[row];
    if (Number.isNaN(value)) order[rows - 1 - (row - present)] = row;
    else order[present++] = row;
  }
  if (present === values.length) listed.set(values);
  else for (let at = 0; at < present; at++) listed[at] = values[order[at]];
  return present;
}

/** Gives the first `count` rows of `order` their ranks, and packs `sorted` down to its distinct values. */
function rankSorted(sorted: Float64Array, order: Int32Array, count: number, ranks: Int32Array): number {
  let rank = -1;
  let last = Number.NaN;
  for (let at = 0; at < count; at++) {
    const value = sorted[at];
    rank = (rank + Number(value !== last)) | 0;
    last = value;
    sorted[rank] = value;
    ranks[order[at]] = rank;
  }
  return rank + 1;
}
