// The statistics of a window. Each is whole-number arithmetic on running totals, so a device keeps no samples.

import { type Formula, operandNames } from "../formula.ts";
import type { Channel, Stream, WindowStatistic } from "../model.ts";

/** A window of more samples could overflow a 32-bit total. */
export const MAX_WINDOW = 16_384;

/** What a quantised sample, and a window's feature, are clamped to. */
export const SHORT = [-32_768, 32_767] as const;

/**
 * What is kept up for each hop of a channel, and how a window's hops combine. A step is the absolute difference from the
 * sample before; `steps4` and `steps16` add up the steps between sums of 4 and of 16 samples. A turn is a rise after a
 * fall, or a fall after a rise.
 */
export const TOTALS = {
  sum: "+",
  min: "min",
  max: "max",
  steps: "+",
  maxStep: "max",
  rises: "+",
  turns: "+",
  steps4: "+",
  steps16: "+",
} as const;

export type Total = keyof typeof TOTALS;

export const COARSE_PERIODS = { steps4: 4, steps16: 16 } as const;

/** Averages over windows. Each starts as the first window's total, and then moves a quarter of the way to each. */
export const SLOW_AVERAGES = { slowSum: "sum", slowSteps: "steps" } as const;

/** After so many windows, a window counts for under 1% of a slow average. */
export const SLOW_MEMORY = 16;

/** What a statistic's formula may name, besides `length`. `gain` is the sum of a window's second half less its first's. */
export type Operand = Total | keyof typeof SLOW_AVERAGES | "gain";

interface Statistic {
  readonly formula: Formula;
  /** A `level` has the channel's origin and unit, a `difference` has its unit, and a `count` has neither. */
  readonly measures: "level" | "difference" | "count";
  /** The share of the window's samples that it is a total over, if it is shown as a mean. */
  readonly over?: number;
}

export const STATISTICS = {
  mean: { formula: "sum", measures: "level", over: 1 },
  min: { formula: "min", measures: "level" },
  max: { formula: "max", measures: "level" },
  range: { formula: ["-", "max", "min"], measures: "difference" },
  mean_step: { formula: "steps", measures: "difference", over: 1 },
  max_step: { formula: "maxStep", measures: "difference" },
  mean_step4: { formula: "steps4", measures: "difference", over: 1 },
  mean_step16: { formula: "steps16", measures: "difference", over: 1 },
  rises: { formula: "rises", measures: "count" },
  turns: { formula: "turns", measures: "count" },
  trend: { formula: "gain", measures: "difference", over: 0.5 },
  peak: { formula: ["-", ["*", "max", "length"], "sum"], measures: "difference", over: 1 },
  dip: { formula: ["-", "sum", ["*", "min", "length"]], measures: "difference", over: 1 },
  slow_mean: { formula: "slowSum", measures: "level", over: 1 },
  slow_step: { formula: "slowSteps", measures: "difference", over: 1 },
  mean_change: { formula: ["-", "sum", "slowSum"], measures: "difference", over: 1 },
  step_change: { formula: ["-", "steps", "slowSteps"], measures: "difference", over: 1 },
} as const satisfies Record<string, Statistic>;

export type StatisticKind = keyof typeof STATISTICS;

export const STATISTIC_KINDS = Object.keys(STATISTICS) as StatisticKind[];

type Shape = Pick<Stream, "length" | "hop">;

export function operandsOf(kind: StatisticKind): Operand[] {
  return operandNames(STATISTICS[kind].formula).filter((name) => name !== "length") as Operand[];
}

export function isSlow(operand: Operand): operand is keyof typeof SLOW_AVERAGES {
  return operand in SLOW_AVERAGES;
}

/** The total that an operand is, or is made from. */
export function totalOf(operand: Operand): Total {
  return operand === "gain" ? "sum" : isSlow(operand) ? SLOW_AVERAGES[operand] : operand;
}

/** A trend needs two hops, and a hop must hold whole runs of 4 or 16 samples for their steps. */
export function fitsWindow(kind: StatisticKind, { length, hop }: Shape): boolean {
  return operandsOf(kind).every((operand) =>
    operand === "steps4" || operand === "steps16"
      ? hop % COARSE_PERIODS[operand] === 0
      : operand !== "gain" || length > hop,
  );
}

function divisorOf(kind: StatisticKind, { length }: Shape): number {
  const { over }: Statistic = STATISTICS[kind];
  return over ? over * length : 1;
}

/** The greatest magnitude that a statistic's formula can give. */
function boundOf(kind: StatisticKind, shape: Shape): number {
  const { measures } = STATISTICS[kind];
  return measures === "count" ? shape.length : divisorOf(kind, shape) * (measures === "level" ? 32_768 : 65_535);
}

/** Whether a feature could pass 16 bits if it were not clamped. A level's bound is reached only below zero. */
export function needsClamp({ kind, shift }: WindowStatistic, shape: Shape): boolean {
  return boundOf(kind, shape) - Number(STATISTICS[kind].measures === "level") >= 2 ** (15 + shift);
}

export function statisticName({ kind, channel }: Pick<WindowStatistic, "kind" | "channel">): string {
  return `${kind}(${channel})`;
}

export function channelOf(
  { channels }: Pick<Stream, "channels">,
  { channel }: Pick<WindowStatistic, "channel">,
): Channel {
  return channels.find(({ name }) => name === channel) as Channel;
}

/** The function from a feature's whole number to its value in the table's units, which rises with it. */
export function unitsOf(
  stream: Shape & Pick<Stream, "channels">,
  statistic: WindowStatistic,
): (whole: number) => number {
  const { measures } = STATISTICS[statistic.kind];
  const { shift, centre } = channelOf(stream, statistic);
  const [scale, divisor] = [2 ** statistic.shift, divisorOf(statistic.kind, stream)];
  const [origin, unit] = [measures === "level" ? centre : 0, measures === "count" ? 1 : 2 ** -shift];
  return (whole) => ((whole * scale) / divisor + origin) * unit;
}

/** The most samples after a change until the answer rests on the new state alone, by the `statistics` that are read. */
export function latencyOf({ length, hop }: Shape, statistics: readonly WindowStatistic[]): number {
  const slow = statistics.some(({ kind }) => operandsOf(kind).some(isSlow));
  return length + hop - 1 + (slow ? SLOW_MEMORY * hop : 0);
}
