// A note on the hot loops of this folder. V8 checks and reloads every typed array on each turn of a loop, unless the
// array is a constant of its module. That costs more than the work itself, so small tables are such constants (each
// thread has its own, and nothing is kept in them between calls), and the hottest loops take four items a turn.
// A long loop is also the last thing that its function does: V8 compiles it in the middle of the first call, and code
// after it, not having run yet, would throw that work away on this call and on thousands after it. And what a hot
// function reads is never an object made by spreading, since V8 gives each of those a new shape, and compiles again.

/** At this many items or fewer, insertion beats clearing and summing a table of digits. */
const FEW = 16;
const WIDEST_DIGIT = 12;

const starts = new Int32Array(1 << WIDEST_DIGIT);

function insertionSort(keys: Int32Array, items: Int32Array, count: number): void {
  for (let next = 1; next < count; next++) {
    const key = keys[next];
    const item = items[next];
    let at = next;
    for (; at > 0 && keys[at - 1] > key; at--) {
      keys[at] = keys[at - 1];
      items[at] = items[at - 1];
    }
    keys[at] = key;
    items[at] = item;
  }
}

function countDigits(keys: Int32Array, count: number, shift: number, mask: number): void {
  for (let digit = 0; digit <= mask; digit++) starts[digit] = 0;
  let at = 0;
  for (; (count - at) & 3; at++) starts[(keys[at] >> shift) & mask]++;
  for (; at < count; at += 4) {
    starts[(keys[at] >> shift) & mask]++;
    starts[(keys[at + 1] >> shift) & mask]++;
    starts[(keys[at + 2] >> shift) & mask]++;
    starts[(keys[at + 3] >> shift) & mask]++;
  }
}

/** Turns each digit's count into the place where its keys begin. */
function sumDigits(mask: number): void {
  for (let digit = 0, start = 0; digit <= mask; digit++) {
    const size = starts[digit];
    starts[digit] = start;
    start = (start + size) | 0;
  }
}

function place(keys: Int32Array, items: Int32Array, key: number, item: number, shift: number, mask: number): void {
  const to = starts[(key >> shift) & mask]++;
  keys[to] = key;
  items[to] = item;
}

/** Lists `rows[start..end)` and their ranks, and gives the bits in which those differ. */
function gatherRanks(
  rows: Int32Array,
  start: number,
  end: number,
  ranks: Int32Array,
  keys: Int32Array,
  items: Int32Array,
): number {
  const first = ranks[rows[start]];
  const odd = (end - start) & 1;
  let differing = 0;
  items[0] = rows[start];
  keys[0] = first;
  for (let at = odd, count = end - start; at < count; at += 2) {
    const a = rows[(start + at) | 0];
    const b = rows[(start + at + 1) | 0];
    const rankA = ranks[a];
    const rankB = ranks[b];
    items[at] = a;
    items[(at + 1) | 0] = b;
    keys[at] = rankA;
    keys[(at + 1) | 0] = rankB;
    differing |= (rankA ^ first) | (rankB ^ first);
  }
  return differing;
}

/** A stable radix sort of items by whole-number keys, in buffers that it keeps from one sort to the next. */
export class Sorter {
  /** Fill the first places of these two before `sort`, and read them again after it: it swaps their buffers. */
  keys: Int32Array;
  items: Int32Array;
  private spareKeys: Int32Array;
  private spareItems: Int32Array;

  constructor(capacity: number) {
    this.keys = new Int32Array(capacity);
    this.items = new Int32Array(capacity);
    this.spareKeys = new Int32Array(capacity);
    this.spareItems = new Int32Array(capacity);
  }

  /** Makes room for `count` items, losing any that are held. */
  reserve(count: number): void {
    if (count > this.keys.length) Object.assign(this, new Sorter(Math.max(count, 2 * this.keys.length)));
  }

  /** Sorts the first `count` items, whose keys differ in no bit above the highest of `greatest`. */
  sort(count: number, greatest: number): void {
    if (count <= FEW) {
      insertionSort(this.keys, this.items, count);
      return;
    }
    // A digit's table should be not much larger than the list, or it costs more than the pass that it saves.
    const bits = 32 - Math.clz32(greatest);
    const passes = Math.ceil(bits / Math.min(WIDEST_DIGIT, 34 - Math.clz32(count)));
    const width = Math.ceil(bits / Math.max(passes, 1));
    for (let shift = 0; shift < bits; shift += width) this.pass(count, shift, (1 << width) - 1);
  }

  private pass(count: number, shift: number, mask: number): void {
    const { keys, items, spareKeys, spareItems } = this;
    this.keys = spareKeys;
    this.items = spareItems;
    this.spareKeys = keys;
    this.spareItems = items;
    countDigits(keys, count, shift, mask);
    sumDigits(mask);
    let at = 0;
    for (; (count - at) & 3; at++) place(spareKeys, spareItems, keys[at], items[at], shift, mask);
    for (; at < count; at += 4) {
      const keyB = keys[at + 1];
      const keyC = keys[at + 2];
      const keyD = keys[at + 3];
      const itemB = items[at + 1];
      const itemC = items[at + 2];
      const itemD = items[at + 3];
      place(spareKeys, spareItems, keys[at], items[at], shift, mask);
      place(spareKeys, spareItems, keyB, itemB, shift, mask);
      place(spareKeys, spareItems, keyC, itemC, shift, mask);
      place(spareKeys, spareItems, keyD, itemD, shift, mask);
    }
  }

  /** Sorts `rows[start..end)` by their `ranks`, into the first places of `items`. */
  sortRows(rows: Int32Array, start: number, end: number, ranks: Int32Array): Int32Array {
    this.reserve(end - start);
    const differing = gatherRanks(rows, start, end, ranks, this.keys, this.items);
    // The high bits that all ranks share need no pass.
    if (differing !== 0) this.sort(end - start, differing);
    return this.items;
  }
}
