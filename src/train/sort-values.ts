import type { Sorter } from "./sort.ts";

const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);

// A value's share of its range, plus this floor, is a float whose bits ascend with the value and spend four of
// their 27 on the exponent. So keys are finest near the least value, where a skewed column has most of its rows.
const FLOOR = 1 / 32768;
const FLOOR_BITS = 112 << 23;
const KEY_BITS = 27;

/** A run no longer than this is put in order by insertion. */
const SHORT_RUN = 24;

function fillKeys(values: Float64Array, keys: Int32Array, dropped: number): void {
  const count = values.length;
  let least = Infinity;
  let greatest = -Infinity;
  for (let at = 0; at < count; at++) {
    const value = values[at];
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  const shrink = greatest - least < Infinity ? 1 : 0.5;
  const origin = least * shrink;
  const range = greatest * shrink - origin || 1;
  for (let at = 0; at < count; at++) {
    float[0] = (values[at] * shrink - origin) / range + FLOOR;
    keys[at] = (floatBits[0] - FLOOR_BITS) >> dropped;
  }
}

/** Puts the values in the order of `places`, and each place's item in its stead. Gives where the values fall. */
function permute(values: Float64Array, items: Int32Array, places: Int32Array, unsorted: Float64Array): number[] {
  const falls: number[] = [];
  let last = -Infinity;
  for (let at = 0, count = values.length; at < count; at++) {
    const place = places[at];
    const value = unsorted[place];
    values[at] = value;
    places[at] = items[place];
    if (value < last) falls.push(at);
    last = value;
  }
  return falls;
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
 * Sorts finite `values`, and `items` with them, stably: on short keys first, and then again within any run of equal
 * keys that is still out of order. A run spans a small part of its range, so that goes only a few levels deep.
 */
export function sortByValue(sorter: Sorter, values: Float64Array, items: Int32Array, spare: Float64Array): void {
  const count = values.length;
  const bits = count > 50_000 ? 24 : count > 1000 ? 22 : 16;
  sorter.reserve(count);
  fillKeys(values, sorter.keys, KEY_BITS - bits);
  for (let at = 0, places = sorter.items; at < count; at++) places[at] = at;
  sorter.sort(count, (1 << bits) - 1);
  spare.set(values);
  const falls = permute(values, items, sorter.items, spare);
  items.set(sorter.items.subarray(0, count));
  const { keys } = sorter;
  const longRuns: [number, number][] = [];
  let end = 0;
  for (const fall of falls) {
    if (fall < end) continue;
    let start = fall;
    while (start > 0 && keys[start - 1] === keys[fall]) start--;
    for (end = fall; end < count && keys[end] === keys[fall]; ) end++;
    if (end - start > SHORT_RUN) longRuns.push([start, end]);
    else insertionSort(values, items, start, end);
  }
  for (const run of longRuns) sortByValue(sorter, values.subarray(...run), items.subarray(...run), spare);
}
