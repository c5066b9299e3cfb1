// Sorts items by floating-point values: a radix sort on short keys, then another sort of each run of equal keys that is
// still out of order.

import type { RadixSorter } from "./radix-sort.ts";

const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);

// A value's fraction of the range, plus this offset, is a float whose bits ascend with the value. Four of the 27 bits
// that vary are exponent, so keys are finest near the minimum, where a skewed column has most of its rows.
const KEY_OFFSET = 1 / 32768;
const KEY_OFFSET_BITS = 112 << 23;
const KEY_BITS = 27;

/** A run no longer than this is sorted by insertion. */
const MAX_INSERTION_SORT = 24;

function fillKeys(values: Float64Array, keys: Int32Array, droppedBits: number): void {
  const count = values.length;
  let min = Infinity;
  let max = -Infinity;
  for (let at = 0; at < count; at++) {
    const value = values[at];
    if (value < min) min = value;
    if (value > max) max = value;
  }
  const shrink = max - min < Infinity ? 1 : 0.5;
  const origin = min * shrink;
  const range = max * shrink - origin || 1;
  for (let at = 0; at < count; at++) {
    float[0] = (values[at] * shrink - origin) / range + KEY_OFFSET;
    keys[at] = (floatBits[0] - KEY_OFFSET_BITS) >> droppedBits;
  }
}

function gatherValues(source: Float64Array, items: Int32Array, values: Float64Array): void {
  let at = 0;
  for (; (items.length - at) & 3; at++) values[at] = source[items[at]];
  for (; at < items.length; at += 4) {
    values[at] = source[items[at]];
    values[at + 1] = source[items[at + 1]];
    values[at + 2] = source[items[at + 2]];
    values[at + 3] = source[items[at + 3]];
  }
}

/** The first position after `from` whose value is less than the value before, or the end. */
function findInversion(values: Float64Array, from: number): number {
  let at = from + 1;
  while (at < values.length && values[at - 1] <= values[at]) at++;
  return at;
}

function insertionSort(values: Float64Array, items: Int32Array, start: number, end: number): void {
  for (let next = start + 1; next < end; next++) {
    const value = values[next];
    const item = items[next];
    let at = next;
    for (; at > start && values[at - 1] > value; at--) {
      values[at] = values[at - 1];
      items[at] = items[at - 1];
    }
    values[at] = value;
    items[at] = item;
  }
}

/**
 * Sorts `items` stably by their finite values in `source`. `values` holds the items' values, on entry and on return. A
 * run of equal keys spans a small part of the range, so the recursion is only a few levels deep.
 */
export function sortByValue(sorter: RadixSorter, source: Float64Array, items: Int32Array, values: Float64Array): void {
  const count = items.length;
  const bits = count > 50_000 ? 24 : count > 4000 ? 22 : count > 200 ? 18 : 12;
  sorter.reserve(count);
  fillKeys(values, sorter.keys, KEY_BITS - bits);
  sorter.items.set(items);
  sorter.sort(count, (1 << bits) - 1);
  items.set(sorter.items.subarray(0, count));
  gatherValues(source, items, values);
  const { keys } = sorter;
  const longRuns: [number, number][] = [];
  for (let inversion = findInversion(values, 0), end = 0; inversion < count; inversion = findInversion(values, end)) {
    let start = inversion;
    while (start > 0 && keys[start - 1] === keys[inversion]) start--;
    for (end = inversion; end < count && keys[end] === keys[inversion]; ) end++;
    if (end - start > MAX_INSERTION_SORT) longRuns.push([start, end]);
    else insertionSort(values, items, start, end);
  }
  for (const run of longRuns) sortByValue(sorter, source, items.subarray(...run), values.subarray(...run));
}
