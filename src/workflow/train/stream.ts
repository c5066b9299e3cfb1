// Prepares `--window`: parts the samples into recordings, makes the table of windows, and says which belong together.

import { isDeepStrictEqual } from "node:util";
import type { Dataset, Groups, Target } from "../../data/dataset.ts";
import { wordsOf } from "../../data/kinds.ts";
import { clockBreak, recordingsOf } from "../../data/recordings.ts";
import { givenGroups } from "../../data/row-keys.ts";
import { type Selection, selectDataset } from "../../data/select.ts";
import { type Cells, columnFinder, fileOf, requireColumn, type Table } from "../../data/table.ts";
import { EspalierError, quote } from "../../error.ts";
import { isComputed, withInputs } from "../../model/features.ts";
import type { Input, Stream } from "../../model/model.ts";
import {
  fitsWindow,
  isSlow,
  operandsOf,
  SLOW_MEMORY,
  STATISTIC_KINDS,
  statisticName,
} from "../../model/stream/statistics.ts";
import { type Recording, statisticColumns, windowEnds } from "../../model/stream/windows.ts";
import { counted, nameList } from "../../text.ts";
import { sampleColumns, windowsWith } from "../windows.ts";
import { makeStream } from "./channels.ts";
import type { Derived } from "./derive.ts";
import type { CheckedOptions } from "./options.ts";

export interface Windowed {
  readonly stream: Stream;
  /** Over the table of windows. */
  readonly selection: Selection;
}

/** Whole recordings are held out where each label has this many, or a value has twice as many. */
const MIN_RECORDINGS = 3;

/** Without groups, slow averages need gaps between blocks, which only a long recording can spare. */
const MIN_WINDOWS_FOR_SLOW = 40 * SLOW_MEMORY;

const RECORDING_NAME = /^(recording|session|trial|take|run|file|subject)( (id|no|name))?$/;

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

/** The columns of numbers, and the formulas over them. */
function sampleFeatures(table: Table, samples: Selection, derived: Derived): Pick<Stream, "inputs" | "features"> {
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
  return withInputs(inputs, derived.computed);
}

/** Every statistic is a feature, and the target is read as the samples' was. */
function selectWindows(windows: Table, stream: Stream, target: Target, options: CheckedOptions): Selection {
  const find = columnFinder(windows);
  const names = stream.statistics.map(statisticName);
  const wanted = [...names, target.name, ...(options.weight ? [find(options.weight)?.name] : [])];
  const carried = windows.columns.flatMap(({ name }) => (wanted.includes(name) ? [] : name));
  const task = target.labels.length > 0 ? "classification" : "regression";
  const categorical = options.categorical?.filter((name) => find(name)?.name === target.name);
  const choices = { target: target.name, task, categorical, weight: options.weight, ignore: carried } as const;
  return selectDataset(windows, choices, { inputs: names, spelled: [], timestamps: [] });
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

  const slow =
    groups ||
    recordings.length >= 2 * MIN_RECORDINGS * Math.max(1, target.labels.length) ||
    ends.length >= MIN_WINDOWS_FOR_SLOW * Math.max(1, target.labels.length);
  const kinds = STATISTIC_KINDS.filter((kind) => fitsWindow(kind, shape) && (slow || !operandsOf(kind).some(isSlow)));
  const { stream, values } = old
    ? {
        stream: { ...old, breaks: parts },
        values: statisticColumns(old, sampleColumns(old, table, [...old.inputs.keys()]), recordings),
      }
    : makeStream(
        { ...shape, breaks: parts, ...sampleFeatures(table, samples, derived) },
        table,
        recordings,
        kinds,
        samples.hidden,
      );
  const windows = windowsWith({ stream, target: target.name, labels: target.labels }, table, recordings, values);

  const selection = selectWindows(windows, stream, target, options);
  const others = samples.inputs.flatMap(({ kind, name }) => (kind === "number" ? [] : name));
  const used = selection.table;
  const group = groups && columnFinder(used)(groups.column);
  const rows = Float64Array.from(used.windowEnds ?? []);
  const together = group ? givenGroups(used, group) : recordingGroups(selection.dataset, rows, recordings);
  const remembers = stream.statistics.some(({ kind }) => operandsOf(kind).some(isSlow));
  const gap = shape.length / shape.hop + (remembers ? SLOW_MEMORY : 0);
  const unlabelled = ends.length - used.rows;
  const short = recordings.filter(({ start, end }) => end - start < shape.length).length;
  const kept = selection.dataset.target.labels.map(String);
  const lost = target.labels.map(String).filter((label) => !kept.includes(label));
  return {
    stream,
    selection: {
      ...selection,
      dataset: { ...selection.dataset, groups: together, times: undefined, gap },
      leftOutDates: undefined,
      notices: [
        ...samples.notices,
        ...(others.length > 0 ? [`Left out ${nameList(others, quote)}: a window's samples are numbers.`] : []),
        ...(short > 0 ? [`Left out ${counted(short, "recording")} of fewer samples than a window.`] : []),
        ...(lost.length > 0
          ? [`No window has ${nameList(lost, quote)}, so the model cannot predict it. Try a shorter --window.`]
          : []),
        ...(unlabelled > 0
          ? [`Left out ${counted(unlabelled, "window")} whose samples mostly have no ${quote(target.name)}.`]
          : []),
        ...(group && !groups.given ? [`The windows of each ${quote(group.name)} are held out together.`] : []),
        ...(together && !group
          ? [`Each of the ${counted(recordings.length - short, "recording")} is held out whole.`]
          : []),
      ],
    },
  };
}
