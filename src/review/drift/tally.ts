// Counts where a column's values fall. Training and later tables are counted by the same loops.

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

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** A row from each of `size` equal stretches, at a place that varies, so as not to keep step with a table's own cycle. */
export function sampleRows(rows: number, size: number): Int32Array {
  const sample = new Int32Array(Math.min(rows, size));
  const stretch = rows / sample.length;
  for (let at = 0; at < sample.length; at++) {
    const place = at * GOLDEN_RATIO;
    sample[at] = stretch > 1 ? (at + place - Math.floor(place)) * stretch : at;
  }
  return sample;
}

/** A range and then three cuts. In a typed array they are doubles, whatever kind of array they came in. */
const bounds = new Float64Array(5);

/** The rows that are present, zero, outside the range, and beyond each cut. The loop never branches on a value. */
function countNumbers(values: Float64Array, sample: Int32Array | undefined, rows: number): number[] {
  let present = 0;
  let zeros = 0;
  let outside = 0;
  let belowLow = 0;
  let aboveMedian = 0;
  let aboveHigh = 0;
  for (let at = 0; at < rows; at++) {
    const value = values[sample ? sample[at] : at];
    present = (present + +(value <= Infinity)) | 0;
    zeros = (zeros + +(value === 0)) | 0;
    outside = (outside + +(value < bounds[0]) + +(value > bounds[1])) | 0;
    belowLow = (belowLow + +(value < bounds[2])) | 0;
    aboveMedian = (aboveMedian + +(value > bounds[3])) | 0;
    aboveHigh = (aboveHigh + +(value > bounds[4])) | 0;
  }
  return [present, zeros, outside, belowLow, aboveMedian, aboveHigh];
}

/** With a `sample`, each of its rows counts for its share of all. */
export function addNumbers(
  tally: Tally,
  values: Float64Array,
  range: Range,
  cuts: Cuts = [0, 0, 0],
  sample?: Int32Array,
): void {
  const [least, most] = range;
  const [low, median, high] = cuts;
  const rows = (sample ?? values).length;
  bounds.set([least, most, low, median, high]);
  const [present, zeros, outside, belowLow, aboveMedian, aboveHigh] = countNumbers(values, sample, rows);
  // Exact for a sample whose size is a power of two, so no count ever passes its total.
  const weight = sample ? values.length / rows : 1;
  tally.missing += weight * (rows - present);
  tally.zeros += weight * zeros;
  tally.outside += weight * (outside - (least > 0 || most < 0 ? zeros : 0));
  tally.belowLow += weight * (belowLow - (low > 0 ? zeros : 0));
  tally.aboveMedian += weight * (aboveMedian - (median < 0 ? zeros : 0));
  tally.aboveHigh += weight * (aboveHigh - (high < 0 ? zeros : 0));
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
