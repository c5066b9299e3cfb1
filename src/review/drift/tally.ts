// Counts where a column's values fall. Training and later tables are counted by the same loops, so they compare exactly.

import { type Cuts, UNSEEN } from "../../model/model.ts";

export type Range = readonly [number, number];

export const ANY_NUMBER: Range = [-Infinity, Infinity];

/** Counts of rows. */
export interface Tally {
  missing: number;
  unseen: number;
  zeros: number;
  /** Outside the range. This and the rest leave out zeros, which would hide the few values of a sparse column. */
  outside: number;
  belowLow: number;
  aboveMedian: number;
  aboveHigh: number;
}

export function emptyTally(): Tally {
  return { missing: 0, unseen: 0, zeros: 0, outside: 0, belowLow: 0, aboveMedian: 0, aboveHigh: 0 };
}

/** No turn of the loop branches on a value, since the processor could not predict which way. */
function countNumbers(values: Float64Array, bounds: Float64Array, counts: Int32Array): void {
  const least = bounds[0];
  const most = bounds[1];
  const low = bounds[2];
  const median = bounds[3];
  const high = bounds[4];
  let present = 0;
  let zeros = 0;
  let outside = 0;
  let belowLow = 0;
  let aboveMedian = 0;
  let aboveHigh = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    present += +(value <= Infinity);
    zeros += +(value === 0);
    outside += +(value < least) + +(value > most);
    belowLow += +(value < low);
    aboveMedian += +(value > median);
    aboveHigh += +(value > high);
  }
  counts[0] = present;
  counts[1] = zeros;
  counts[2] = outside;
  counts[3] = belowLow;
  counts[4] = aboveMedian;
  counts[5] = aboveHigh;
}

export function addNumbers(tally: Tally, values: Float64Array, [least, most]: Range, cuts: Cuts = [0, 0, 0]): void {
  const counts = new Int32Array(6);
  countNumbers(values, Float64Array.of(least, most, ...cuts), counts);
  const [present, zeros, outside, belowLow, aboveMedian, aboveHigh] = counts;
  const [low, median, high] = cuts;
  tally.missing += values.length - present;
  tally.zeros += zeros;
  tally.outside += outside - (least > 0 || most < 0 ? zeros : 0);
  tally.belowLow += belowLow - (low > 0 ? zeros : 0);
  tally.aboveMedian += aboveMedian - (median < 0 ? zeros : 0);
  tally.aboveHigh += aboveHigh - (high < 0 ? zeros : 0);
}

export function addCategories(tally: Tally, codes: Float64Array): void {
  let present = 0;
  let unseen = 0;
  for (let row = 0; row < codes.length; row++) {
    present += +(codes[row] <= Infinity);
    unseen += +(codes[row] === UNSEEN);
  }
  tally.missing += codes.length - present;
  tally.unseen += unseen;
}

/** Adds to `counts`, which has an entry for each label. */
export function addLabels(counts: number[], answers: Float64Array): void {
  for (let row = 0; row < answers.length; row++) counts[answers[row]]++;
}
