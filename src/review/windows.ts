// What a stream's windows and statistics are, in words.

import type { Model, Stream } from "../model/model.ts";
import { STATISTIC_KINDS, type StatisticKind } from "../model/stream/statistics.ts";
import { featuresRead } from "../model/tree.ts";
import { counted } from "../text.ts";

const MEANINGS: Readonly<Record<StatisticKind, string>> = {
  mean: "the mean of the window's samples",
  min: "the least sample",
  max: "the greatest sample",
  range: "the greatest sample less the least",
  mean_step: "the mean absolute difference between a sample and the one before",
  max_step: "the greatest absolute difference between a sample and the one before",
  mean_step4: "the mean absolute difference between the means of successive runs of 4 samples",
  mean_step16: "the mean absolute difference between the means of successive runs of 16 samples",
  rises: "how many samples are greater than the one before",
  turns: "how many times a rise follows a fall, or a fall follows a rise",
  trend: "the mean of the window's second half minus that of its first",
  peak: "the greatest sample less the mean",
  dip: "the mean less the least sample",
  slow_mean: "an exponential moving average of the mean, with a weight of 1/4 on each new window",
  slow_step:
    "an exponential moving average of the mean absolute difference between successive samples, with a weight of 1/4 on each new window",
  mean_change: "the window's mean minus its moving average over recent windows",
  step_change: "the mean absolute difference between successive samples, minus its moving average over recent windows",
};

export interface WindowDescription extends Pick<Stream, "length" | "hop"> {
  /** Each kind of statistic in use, once. */
  readonly statistics: readonly { readonly kind: StatisticKind; readonly meaning: string }[];
}

/** What a model gives one answer for. */
export function unitOf({ stream }: Pick<Model, "stream">): "window" | "row" {
  return stream ? "window" : "row";
}

/** A result's `window`, with the kinds of the `wanted` statistics. Absent for a model of single rows. */
export function windowOf(model: Model, wanted = featuresRead(model)): { window?: WindowDescription } {
  if (!model.stream) return {};
  const { length, hop, statistics } = model.stream;
  const kinds = STATISTIC_KINDS.filter((kind) => wanted.some((feature) => statistics[feature].kind === kind));
  return { window: { length, hop, statistics: kinds.map((kind) => ({ kind, meaning: MEANINGS[kind] })) } };
}

export function windowText({ length, hop }: Pick<Stream, "length" | "hop">): string {
  return `A window is the last ${counted(length, "sample")}, and there is a prediction every ${hop === 1 ? "sample" : counted(hop, "sample")}.`;
}
