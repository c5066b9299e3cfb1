// Stable least-significant-digit radix sort of items by integer keys. See "Hot loops" in docs/architecture.md.

/** Up to this many items, insertion sort is faster than clearing and summing a table of digit counts. */
const MAX_INSERTION_SORT = 16;
const MAX_DIGIT_BITS = 12;

const digitOffsets = new Int32Array(1 << MAX_DIGIT_BITS);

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
  for (let digit = 0; digit <= mask; digit++) digitOffsets[digit] = 0;
  let at = 0;
  for (; (count - at) & 3; at++) digitOffsets[(keys[at] >> shift) & mask]++;
  for (; at < count; at += 4) {
    digitOffsets[(keys[at] >> shift) & mask]++;
    digitOffsets[(keys[at + 1] >> shift) & mask]++;
    digitOffsets[(keys[at + 2] >> shift) & mask]++;
    digitOffsets[(keys[at + 3] >> shift) & mask]++;
  }
}

/** Turns each digit's count into the offset at which the digit's keys begin. */
function prefixSumDigits(mask: number): void {
  for (let digit = 0, start = 0; digit <= mask; digit++) {
    const size = digitOffsets[digit];
    digitOffsets[digit] = start;
    start = (start + size) | 0;
  }
}

function scatter(keys: Int32Array, items: Int32Array, key: number, item: number, shift: number, mask: number): void {
  const to = digitOffsets[(key >> shift) & mask]++;
  keys[to] = key;
  items[to] = item;
}

/** Copies `rows[start..end)` to `items` and their ranks to `keys`. Returns a mask of the bits in which ranks differ. */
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

/** Owns the sort's buffers, which are reused from one sort to the next. */
export class RadixSorter {
  /** Fill `keys` and `items` before `sort`, and read both fields again afterwards: `sort` swaps their buffers. */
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

  /** Makes room for `count` items. The buffers' contents may be lost. */
  reserve(count: number): void {
    if (count > this.keys.length) Object.assign(this, new RadixSorter(Math.max(count, 2 * this.keys.length)));
  }

  /** Sorts the first `count` items. Their keys must not differ in any bit above the highest bit of `keyBits`. */
  sort(count: number, keyBits: number): void {
    if (count <= MAX_INSERTION_SORT) {
      insertionSort(this.keys, this.items, count);
      return;
    }
    // A table of digit counts that is much larger than the list costs more than the pass that it saves.
    const bits = 32 - Math.clz32(keyBits);
    const passes = Math.ceil(bits / Math.min(MAX_DIGIT_BITS, 34 - Math.clz32(count)));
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
    prefixSumDigits(mask);
    let at = 0;
    for (; (count - at) & 3; at++) scatter(spareKeys, spareItems, keys[at], items[at], shift, mask);
    for (; at < count; at += 4) {
      const keyB = keys[at + 1];
      const keyC = keys[at + 2];
      const keyD = keys[at + 3];
      const itemB = items[at + 1];
      const itemC = items[at + 2];
      const itemD = items[at + 3];
      scatter(spareKeys, spareItems, keys[at], items[at], shift, mask);
      scatter(spareKeys, spareItems, keyB, itemB, shift, mask);
      scatter(spareKeys, spareItems, keyC, itemC, shift, mask);
      scatter(spareKeys, spareItems, keyD, itemD, shift, mask);
    }
  }

  /** Sorts `rows[start..end)` by their `ranks`, into the start of `items`. */
  sortRows(rows: Int32Array, start: number, end: number, ranks: Int32Array): Int32Array {
    this.reserve(end - start);
    const differing = gatherRanks(rows, start, end, ranks, this.keys, this.items);
    // The high bits that all ranks share need no pass.
    if (differing !== 0) this.sort(end - start, differing);
    return this.items;
  }
}
