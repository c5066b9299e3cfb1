// Prepares `--window`: quantises each channel, makes the statistics of its windows, and says which windows belong together.

import { isDeepStrictEqual } from "node:util";
import type { Dataset, Groups } from "../../data/dataset.ts";
import { wordsOf } from "../../data/kinds.ts";
import { clockBreak, recordingsOf } from "../../data/recordings.ts";
import { givenGroups } from "../../data/row-keys.ts";
import { type Selection, selectDataset } from "../../data/select.ts";
import { type Cells, columnFinder, fileOf, requireColumn, type Table } from "../../data/table.ts";
import { EspalierError, quote } from "../../error.ts";
import { isComputed, withInputs } from "../../model/features.ts";
import type { Channel, Input, Stream, WindowStatistic } from "../../model/model.ts";
import {
  fitsWindow,
  isSlow,
  needsClamp,
  operandsOf,
  SHORT,
  SLOW_MEMORY,
  STATISTIC_KINDS,
  statisticName,
  unitsOf,
} from "../../model/stream/statistics.ts";
import { channelStatistics, narrow, quantise, type Recording, windowEnds } from "../../model/stream/windows.ts";
import { counted, nameList } from "../../text.ts";
import { sampleColumns, statisticColumns, windowsWith } from "../windows.ts";
import type { Derived } from "./derive.ts";
import type { CheckedOptions } from "./options.ts";

export interface Windowed {
  readonly stream: Stream;
  /** Over the table of windows. */
  readonly selection: Selection;
}

/** What training saw takes a quarter of 16 bits, so that later readings have room. */
const TRAINED_PEAK = 8192;

/** Whole recordings are held out where each label has this many, or a value has twice as many. */
const MIN_RECORDINGS = 3;

/** Without groups, slow averages need gaps between blocks, which only a long recording can spare. */
const MIN_WINDOWS_FOR_SLOW = 40 * SLOW_MEMORY;

const RECORDING_NAME = /^(recording|session|trial|take|run|file|subject)( (id|no|name))?$/;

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

function shapeOf({
  window: length = 0,
  hop = length % 2 === 0 ? length / 2 : length,
}: CheckedOptions): Pick<Stream, "length" | "hop"> {
  if ([1, 2, 4].includes(length / hop)) return { length, hop };
  const hops = [1, 2, 4].map((count) => length / count).filter(Number.isInteger);
  throw new EspalierError(`a window is 1, 2 or 4 hops long, and --window ${length} with --hop ${hop} is not.`, {
    remedy: `Give --hop ${hops.join(" or ")}.`,
  });
}

/** The options for selecting a sample's columns. One that names recordings is no channel. */
export function sampleChoices(
  table: Table,
  options: CheckedOptions,
  old?: Stream,
): { options: CheckedOptions; breaks: string[] } {
  const find = columnFinder(table);
  const taken = [options.target, options.group, options.weight, ...(options.keep ?? [])].map(
    (name) => name && find(name),
  );
  const named =
    options.recording === undefined
      ? table.columns.filter(({ name }) =>
          old ? old.breaks.columns.includes(name) : RECORDING_NAME.test(wordsOf(name)),
        )
      : [requireColumn(table, options.recording, " for --recording")];
  const breaks = named
    .filter((cells) => options.recording !== undefined || !taken.includes(cells))
    .map(({ name }) => name);
  const ignored = breaks.filter((name) => !taken.includes(find(name)));
  return { options: { ...options, ignore: [...(options.ignore ?? []), ...ignored] }, breaks };
}

/** The recordings as groups, if there are enough of them to hold some out. */
function recordingGroups(windows: Dataset, rows: Float64Array, recordings: readonly Recording[]): Groups | undefined {
  let at = 0;
  const codes = Int32Array.from(rows, (row) => {
    while (row >= recordings[at].end) at++;
    return at;
  });
  const { labels, values } = windows.target;
  const byLabel = Array.from({ length: Math.max(1, labels.length) }, () => new Set<number>());
  for (const [row, code] of codes.entries()) byLabel[labels.length > 0 ? values[row] : 0].add(code);
  const enough = byLabel.every(({ size }) => size >= MIN_RECORDINGS * (labels.length > 0 ? 1 : 2));
  return enough ? { column: "", given: true, names: [], codes } : undefined;
}

function checkSameStream({ length, hop, features }: Stream, options: CheckedOptions, { computed }: Derived): void {
  const same = (options.window ?? length) === length && (options.hop ?? hop) === hop;
  if (same && isDeepStrictEqual(computed, features.filter(isComputed))) return;
  throw new EspalierError("--from keeps the old model's window, hop and formulas, and others are given.", {
    remedy: `Give --window ${length} --hop ${hop} and the same --derive, or train without --from.`,
  });
}

/** `samples` is the selection from `table` that `sampleChoices` asks for. A retrain keeps the `old` stream whole. */
export function prepareWindows(
  table: Table,
  samples: Selection,
  derived: Derived,
  { options, breaks }: ReturnType<typeof sampleChoices>,
  old?: Stream,
): Windowed {
  const { target, groups, times } = samples.dataset;
  const find = columnFinder(table);
  const clock = times?.();
  const shape = old ?? shapeOf(options);
  if (old) checkSameStream(old, options, derived);
  const parts = {
    columns: [...new Set([...breaks, ...(groups ? [groups.column] : [])])],
    ...(clock && { clock: clockBreak(find(clock.column) as Cells) }),
  };
  const recordings = recordingsOf(table, parts);
  const ends = windowEnds(shape, recordings);
  if (ends.length === 0) {
    const longest = recordings.reduce((most, { start, end }) => Math.max(most, end - start), 0);
    throw new EspalierError(`no recording has the ${shape.length} samples of a window: the longest has ${longest}.`, {
      ...fileOf(table),
      remedy: "Give a shorter --window.",
    });
  }

  const missingCodes = table.na?.filter((word) => word !== "").sort();
  const inputs = samples.inputs.flatMap((input): Input | [] =>
    input.kind === "number"
      ? {
          ...input,
          precision: "f32",
          ...derived.operands.get(input.name),
          ...(missingCodes?.length && { missingCodes }),
        }
      : [],
  );
  const others = samples.inputs.flatMap(({ kind, name }) => (kind === "number" ? [] : name));
  const dated = samples.inputs.find(({ kind }) => kind === "timestamp");
  if (dated || inputs.length === 0) {
    throw new EspalierError(
      dated ? "a window's samples are numbers, and not timestamps." : "--window needs a column of numbers.",
      {
        column: dated?.name,
        remedy: dated && "Leave it out of --keep and --derive.",
      },
    );
  }
  const sample = old ?? withInputs(inputs, derived.computed);
  const columns = sampleColumns(sample, table, [...sample.inputs.keys()]);

  const slow =
    groups ||
    recordings.length >= 2 * MIN_RECORDINGS * Math.max(1, target.labels.length) ||
    ends.length >= MIN_WINDOWS_FOR_SLOW * Math.max(1, target.labels.length);
  const kinds = STATISTIC_KINDS.filter((kind) => fitsWindow(kind, shape) && (slow || !operandsOf(kind).some(isSlow)));
  const made = old
    ? []
    : columns.flatMap(({ name, values }) => {
        if (samples.hidden.includes(name)) return [];
        const channel = chooseChannel(name, values);
        const statisticOf = channelStatistics(shape, quantise(channel, values, recordings), recordings);
        return kinds.map((kind) => {
          const raw = statisticOf(kind);
          const statistic = chooseStatistic(kind, name, raw, shape);
          const inUnits = unitsOf({ ...shape, channels: [channel] }, statistic);
          return { channel, statistic, values: raw.map((value) => inUnits(narrow(value, statistic.shift))) };
        });
      });
  const stream: Stream = old
    ? { ...old, breaks: parts }
    : {
        ...shape,
        ...sample,
        breaks: parts,
        channels: [...new Set(made.map(({ channel }) => channel))],
        statistics: made.map(({ statistic }) => statistic),
      };
  const values = old ? statisticColumns(stream, columns, recordings) : made.map((each) => each.values);
  const windows = windowsWith({ stream, target: target.name, labels: target.labels }, table, recordings, values);

  const names = stream.statistics.map(statisticName);
  const wanted = [...names, target.name, ...(options.weight ? [find(options.weight)?.name] : [])];
  const carried = windows.columns.flatMap(({ name }) => (wanted.includes(name) ? [] : name));
  const task = target.labels.length > 0 ? "classification" : "regression";
  const categorical = options.categorical?.filter((name) => find(name)?.name === target.name);
  const choices = { target: target.name, task, categorical, weight: options.weight, ignore: carried } as const;
  const selection = selectDataset(windows, choices, { inputs: names, spelled: [], timestamps: [] });

  const used = selection.table;
  const group = groups && columnFinder(used)(groups.column);
  const rows = Float64Array.from(used.windowEnds ?? []);
  const together = group ? givenGroups(used, group) : recordingGroups(selection.dataset, rows, recordings);
  const remembers = stream.statistics.some(({ kind }) => operandsOf(kind).some(isSlow));
  const gap = shape.length / shape.hop + (remembers ? SLOW_MEMORY : 0);
  const unlabelled = ends.length - used.rows;
  return {
    stream,
    selection: {
      ...selection,
      dataset: { ...selection.dataset, groups: together, times: undefined, gap },
      leftOutDates: undefined,
      notices: [
        ...samples.notices,
        ...(others.length > 0 ? [`Left out ${nameList(others, quote)}: a window's samples are numbers.`] : []),
        ...(unlabelled > 0
          ? [`Left out ${counted(unlabelled, "window")} whose samples mostly have no ${quote(target.name)}.`]
          : []),
        ...(group && !groups.given ? [`The windows of each ${quote(group.name)} are held out together.`] : []),
        ...(together && !group ? [`Each of the ${counted(recordings.length, "recording")} is held out whole.`] : []),
      ],
    },
  };
}
