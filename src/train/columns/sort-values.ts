import type { Sorter } from "./radix-sort.ts";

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

function lookUp(source: Float64Array, items: Int32Array, values: Float64Array): void {
  let at = 0;
  for (; (items.length - at) & 3; at++) values[at] = source[items[at]];
  for (; at < items.length; at += 4) {
    values[at] = source[items[at]];
    values[at + 1] = source[items[at + 1]];
    values[at + 2] = source[items[at + 2]];
    values[at + 3] = source[items[at + 3]];
  }
}

/** The first place after `from` whose value is less than the one before, or the end. */
function nextFall(values: Float64Array, from: number): number {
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
 * Sorts `items` stably by their finite values in `source`, which `values` lists before and after. It sorts on short
 * keys, and then again within any run of equal keys that is still out of order. A run spans a small part of its
 * range, so that goes only a few levels deep.
 */
export function sortByValue(sorter: Sorter, source: Float64Array, items: Int32Array, values: Float64Array): void {
  const count = items.length;
  const bits = count > 50_000 ? 24 : count > 4000 ? 22 : count > 200 ? 18 : 12;
  sorter.reserve(count);
  fillKeys(values, sorter.keys, KEY_BITS - bits);
  sorter.items.set(items);
  sorter.sort(count, (1 << bits) - 1);
  items.set(sorter.items.subarray(0, count));
  lookUp(source, items, values);
  const { keys } = sorter;
  const longRuns: [number, number][] = [];
  for (let fall = nextFall(values, 0), end = 0; fall < count; fall = nextFall(values, end)) {
    let start = fall;
    while (start > 0 && keys[start - 1] === keys[fall]) start--;
    for (end = fall; end < count && keys[end] === keys[fall]; ) end++;
    if (end - start > SHORT_RUN) longRuns.push([start, end]);
    else insertionSort(values, items, start, end);
  }
  for (const run of longRuns) sortByValue(sorter, source, items.subarray(...run), values.subarray(...run));
}
