/** At this many items or fewer, insertion beats clearing and summing a table of digits. */
const FEW = 20;
const WIDEST_DIGIT = 11;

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

/** A stable radix sort of items by whole-number keys, in buffers that it keeps from one sort to the next. */
export class Sorter {
  /** Fill the first places of these two before `sort`, and read them again after it: it swaps their buffers. */
  keys: Int32Array;
  items: Int32Array;
  private spareKeys: Int32Array;
  private spareItems: Int32Array;
  private readonly starts: Int32Array = new Int32Array(2 << WIDEST_DIGIT);

  constructor(capacity: number) {
    this.keys = new Int32Array(capacity);
    this.items = new Int32Array(capacity);
    this.spareKeys = new Int32Array(capacity);
    this.spareItems = new Int32Array(capacity);
  }

  /** Sorts the first `count` items, whose keys run from 0 to `greatest`. */
  sort(count: number, greatest: number): void {
    if (count <= FEW) {
      insertionSort(this.keys, this.items, count);
      return;
    }
    // A digit's table should be no larger than the list, or it costs more than the pass that it saves.
    const bits = 32 - Math.clz32(greatest);
    const passes = Math.ceil(bits / Math.min(WIDEST_DIGIT + 1, 33 - Math.clz32(count)));
    const width = Math.ceil(bits / passes);
    for (let shift = 0; shift < bits; shift += width) this.pass(count, shift, (1 << width) - 1);
  }

  private pass(count: number, shift: number, mask: number): void {
    const { keys, items, spareKeys, spareItems, starts } = this;
    for (let digit = 0; digit <= mask; digit++) starts[digit] = 0;
    for (let at = 0; at < count; at++) starts[(keys[at] >> shift) & mask]++;
    for (let digit = 0, start = 0; digit <= mask; digit++) {
      const size = starts[digit];
      starts[digit] = start;
      start = (start + size) | 0;
    }
    for (let at = 0; at < count; at++) {
      const key = keys[at];
      const to = starts[(key >> shift) & mask]++;
      spareKeys[to] = key;
      spareItems[to] = items[at];
    }
    this.keys = spareKeys;
    this.items = spareItems;
    this.spareKeys = keys;
    this.spareItems = items;
  }

  /** Sorts `rows[start..end)` by their `ranks`, into the first places of `items`. */
  sortRows(rows: Int32Array, start: number, end: number, ranks: Int32Array): Int32Array {
    const { keys, items } = this;
    let bits = 0;
    for (let at = start; at < end; at++) {
      const row = rows[at];
      const rank = ranks[row];
      items[at - start] = row;
      keys[at - start] = rank;
      bits |= rank;
    }
    this.sort(end - start, bits);
    return this.items;
  }
}
