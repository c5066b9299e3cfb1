// From a channel's samples to the statistics of its windows. This is the reference: training, `predict` and every
// generated stream agree with it.

import { computeColumn } from "../computed-columns.ts";
import { ARITHMETIC } from "../formula.ts";
import type { Channel, Stream } from "../model.ts";
import {
  COARSE_PERIODS,
  isSlow,
  type Operand,
  SHORT,
  STATISTICS,
  type StatisticKind,
  TOTALS,
  type Total,
  totalOf,
  unitsOf,
} from "./statistics.ts";

type Shape = Pick<Stream, "length" | "hop">;

/** A run of rows that no window leaves: from `start`, up to and without `end`. */
export interface Recording {
  readonly start: number;
  readonly end: number;
}

function clamp(value: number): number {
  return Math.max(SHORT[0], Math.min(SHORT[1], value));
}

/** Each window's last row: a recording's `length`th, and then one in every `hop`. */
export function windowEnds({ length, hop }: Shape, recordings: readonly Recording[]): Int32Array {
  const ends: number[] = [];
  for (const { start, end } of recordings) for (let row = start + length - 1; row < end; row += hop) ends.push(row);
  return Int32Array.from(ends);
}

/** A sample that is missing, or is no finite float, repeats the one before it. Before the first, that is the centre. */
export function quantise(
  { shift, centre }: Channel,
  values: Float64Array,
  recordings: readonly Recording[],
): Int16Array {
  const samples = new Int16Array(values.length);
  const scale = 2 ** shift;
  for (const { start, end } of recordings) {
    for (let row = start, last = 0; row < end; row++) {
      const float = Math.fround(values[row]);
      if (Number.isFinite(float)) last = clamp(Math.floor(float * scale) - centre);
      samples[row] = last;
    }
  }
  return samples;
}

/** Each total of each hop of one recording. Its first sample counts as a step of 0. */
function hopTotals(samples: Int16Array, hop: number): Record<Total, Int32Array> {
  const hops = Math.floor(samples.length / hop);
  const entries = Object.keys(TOTALS).map((total) => [total, new Int32Array(hops)]);
  const totals: Record<Total, Int32Array> = Object.fromEntries(entries);
  for (let at = 0, last = samples[0], direction = 0; at < hops; at++) {
    let [sum, min, max, steps, maxStep, rises, turns] = [0, 0x7fff, -0x8000, 0, 0, 0, 0];
    for (let row = at * hop; row < (at + 1) * hop; row++) {
      const sample = samples[row];
      const step = Math.abs(sample - last);
      sum += sample;
      min = Math.min(min, sample);
      max = Math.max(max, sample);
      steps += step;
      maxStep = Math.max(maxStep, step);
      if (step === 0) continue;
      const now = sample > last ? 1 : -1;
      if (now > 0) rises++;
      if (now === -direction) turns++;
      direction = now;
      last = sample;
    }
    totals.sum[at] = sum;
    totals.min[at] = min;
    totals.max[at] = max;
    totals.steps[at] = steps;
    totals.maxStep[at] = maxStep;
    totals.rises[at] = rises;
    totals.turns[at] = turns;
  }
  for (const total of ["steps4", "steps16"] as const)
    addCoarseSteps(totals[total], samples, hop, COARSE_PERIODS[total]);
  return totals;
}

function addCoarseSteps(totals: Int32Array, samples: Int16Array, hop: number, period: number): void {
  for (let from = 0, last = 0; from + period <= totals.length * hop; from += period) {
    let sum = 0;
    for (let row = from; row < from + period; row++) sum += samples[row];
    if (from > 0) totals[Math.floor(from / hop)] += Math.abs(sum - last);
    last = sum;
  }
}

/** Writes an operand's value for each window of one recording. */
function fillOperand(values: Float64Array, operand: Operand, byHop: Int32Array, hops: number): void {
  const combine = ARITHMETIC[TOTALS[totalOf(operand)]];
  const slow = isSlow(operand);
  for (let at = 0; at < values.length; at++) {
    let value = operand === "gain" ? -byHop[at] : byHop[at];
    for (let later = 1; later < hops; later++) {
      value = combine(value, operand === "gain" && 2 * later < hops ? -byHop[at + later] : byHop[at + later]);
    }
    values[at] = slow && at > 0 ? values[at - 1] + ((value - values[at - 1]) >> 2) : value;
  }
}

/** The function that gives a statistic of a channel for every window, before it is narrowed. */
export function channelStatistics(
  { length, hop }: Shape,
  samples: Int16Array,
  recordings: readonly Recording[],
): (kind: StatisticKind) => Float64Array {
  const hops = length / hop;
  const totals = recordings.map(({ start, end }) => hopTotals(samples.subarray(start, end), hop));
  const counts = totals.map(({ sum }) => Math.max(0, sum.length - hops + 1));
  const windows = counts.reduce((sum, count) => sum + count, 0);
  const columnOf = (name: string): Float64Array => {
    const values = new Float64Array(windows);
    if (name === "length") return values.fill(length);
    let from = 0;
    for (const [at, count] of counts.entries()) {
      fillOperand(values.subarray(from, from + count), name as Operand, totals[at][totalOf(name as Operand)], hops);
      from += count;
    }
    return values;
  };
  return (kind) => computeColumn({ formula: STATISTICS[kind].formula, precision: "f64" }, windows, columnOf);
}

/** A statistic as the 16-bit number that generated code compares. */
export function narrow(statistic: number, shift: number): number {
  return clamp(statistic >> shift);
}

/** Per statistic, its value for each window, in the table's units. `columns` has each channel's samples. */
export function statisticColumns(
  stream: Stream,
  columns: readonly { readonly name: string; readonly values: Float64Array }[],
  recordings: readonly Recording[],
): Float64Array[] {
  const byChannel = new Map(
    stream.channels.map((channel) => {
      const { values } = columns[columns.findIndex(({ name }) => name === channel.name)];
      return [channel.name, channelStatistics(stream, quantise(channel, values, recordings), recordings)];
    }),
  );
  return stream.statistics.map((statistic) => {
    const inUnits = unitsOf(stream, statistic);
    const raw = byChannel.get(statistic.channel)?.(statistic.kind) as Float64Array;
    return raw.map((value) => inUnits(narrow(value, statistic.shift)));
  });
}
