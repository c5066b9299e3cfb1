import type { Table } from "../../data/table.ts";
import type { Channel, Stream, WindowStatistic } from "../../model/model.ts";
import { needsClamp, SHORT, type StatisticKind, unitsOf } from "../../model/stream/statistics.ts";
import { channelStatistics, narrow, quantise, type Recording } from "../../model/stream/windows.ts";
import { sampleColumns } from "../windows.ts";

/** What training saw takes a quarter of 16 bits, so that later readings have room. */
const TRAINED_PEAK = 8192;

function extentOf(values: Float64Array): { low: number; high: number; whole: boolean } {
  let [low, high, whole] = [Infinity, -Infinity, true];
  for (const value of values) {
    if (!Number.isFinite(Math.fround(value))) continue;
    [low, high] = [Math.min(low, value), Math.max(high, value)];
    whole &&= Number.isInteger(value);
  }
  return low <= high ? { low, high, whole } : { low: 0, high: 0, whole };
}

/** Whole numbers that fit 16 bits stay as they are. Any others are scaled by a power of two, about their middle. */
function chooseChannel(name: string, values: Float64Array): Channel {
  const { low, high, whole } = extentOf(values);
  if (whole && low >= SHORT[0] && high <= SHORT[1]) return { name, shift: 0, centre: 0 };
  let shift = whole ? 0 : 60;
  const fits = (scale: number): boolean =>
    ((high - low) / 2) * scale <= TRAINED_PEAK && Math.max(-low, high) * scale <= 2 ** 28;
  while (shift > -100 && !fits(2 ** shift)) shift--;
  return { name, shift, centre: 1024 * Math.round((((low + high) / 2) * 2 ** shift) / 1024) + 0 };
}

function chooseStatistic(
  kind: WindowStatistic["kind"],
  channel: string,
  raw: Float64Array,
  shape: Pick<Stream, "length" | "hop">,
): WindowStatistic {
  const peak = raw.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  let shift = 0;
  while (peak > 2 * TRAINED_PEAK * 2 ** shift && needsClamp({ kind, channel, shift }, shape)) shift++;
  return { kind, channel, shift };
}

/** The stream with the `kinds` of statistic for each feature of a sample that is not `hidden`, and their values. */
export function makeStream(
  frame: Omit<Stream, "channels" | "statistics">,
  table: Table,
  recordings: readonly Recording[],
  kinds: readonly StatisticKind[],
  hidden: readonly string[],
): { stream: Stream; values: Float64Array[] } {
  const columns = sampleColumns(frame, table, [...frame.inputs.keys()]).filter(({ name }) => !hidden.includes(name));
  const channels = columns.map(({ name, values }) => chooseChannel(name, values));
  const made = channels.flatMap((channel, at) => {
    const statisticOf = channelStatistics(frame, quantise(channel, columns[at].values, recordings), recordings);
    return kinds.map((kind) => {
      const raw = statisticOf(kind);
      const statistic = chooseStatistic(kind, channel.name, raw, frame);
      const inUnits = unitsOf({ ...frame, channels }, statistic);
      return { statistic, values: raw.map((value) => inUnits(narrow(value, statistic.shift))) };
    });
  });
  const statistics = made.map(({ statistic }) => statistic);
  return { stream: { ...frame, channels, statistics }, values: made.map(({ values }) => values) };
}
