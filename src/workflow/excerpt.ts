// Chooses the stretch of a recording that a stream's report draws, and reduces it to a bounded number of points.

import { recordingsOf } from "../data/recordings.ts";
import { requireColumn, type Table } from "../data/table.ts";
import { encodeTarget } from "../data/target.ts";
import { predictColumns } from "../model/batch.ts";
import { channelsRead, type StreamModel, sampleInputsFor } from "../model/stream/read.ts";
import type { Recording } from "../model/stream/windows.ts";
import { featuresRead } from "../model/tree.ts";
import type { Excerpt } from "../report/facts.ts";
import { featureColumns } from "./features.ts";
import { asTrained } from "./options/arguments.ts";
import { sampleColumns, windowsOf } from "./windows.ts";

const MOST = { windows: 200, points: 600, channels: 6 };

/** Of the stretches of at most `most` rows, the one whose target changes most often; and of those the longest. */
function busiestStretch(recordings: readonly Recording[], truths: Float64Array, most: number): Recording {
  const changes = new Int32Array(truths.length);
  for (let row = 1; row < truths.length; row++)
    changes[row] = changes[row - 1] + Number(Math.abs(truths[row] - truths[row - 1]) > 0);
  const stretches = recordings.flatMap(({ start, end }) =>
    Array.from({ length: Math.ceil((end - start) / most) }, (_, at) => {
      const last = Math.min(start + (at + 1) * most, end);
      return { start: Math.max(start, last - most), end: last };
    }),
  );
  const merit = ({ start, end }: Recording): number => (changes[end - 1] - changes[start]) * (most + 1) + end - start;
  return stretches.reduce((best, each) => (merit(each) > merit(best) ? each : best));
}

/** The least and greatest finite value, or NaNs. */
function extremes(values: Float64Array): [number, number] {
  const finite = values.filter(Number.isFinite).sort();
  return [finite.at(0) ?? Number.NaN, finite.at(-1) ?? Number.NaN];
}

/** `table` has the target, and at least one window. */
export function excerptOf(model: StreamModel, table: Table): Excerpt {
  const { stream } = model;
  const samples = asTrained(model, table);
  const windows = windowsOf(model, samples);
  const answers = predictColumns(model, featureColumns(model, windows), windows.rows).values;
  const target = encodeTarget(samples, requireColumn(samples, model.target, ""), model.labels);
  const recordings = recordingsOf(samples, stream.breaks).filter(({ start, end }) => end - start >= stream.length);
  const { start, end } = busiestStretch(recordings, target.values, MOST.windows * stream.hop);
  const first = recordings.findLast((each) => each.start <= start)?.start ?? 0;

  const step = Math.ceil((end - start) / MOST.points);
  const rows = Array.from({ length: Math.ceil((end - start) / step) }, (_, at) => start + at * step);
  const lastRows = rows.map((row) => Math.min(row + step, end) - 1);
  const firstWindow = windows.windowEnds?.indexOf(first + stream.length - 1) ?? 0;
  const answerAt = (row: number): number => {
    const window = Math.floor((row + 1 - first - stream.length) / stream.hop);
    return window < 0 ? Number.NaN : answers[firstWindow + window];
  };
  const read = featuresRead(model);
  const columns = sampleColumns(stream, samples, sampleInputsFor(stream, read));
  const channels = channelsRead(stream, read).map((feature) => columns[feature]);
  return {
    edges: [...rows, end],
    labels: target.labels,
    truths: lastRows.map((row) => target.values[row]),
    answers: lastRows.map(answerAt),
    channels: channels.slice(0, MOST.channels).map(({ name, values }) => ({
      name,
      extremes: rows.map((row, at) => extremes(values.subarray(row, lastRows[at] + 1))),
    })),
    undrawn: Math.max(0, channels.length - MOST.channels),
  };
}
