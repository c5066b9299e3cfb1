// What the model answers to each sample of some recordings.

import type { BatchPredictions } from "../../model/batch.ts";
import { predictRow } from "../../model/evaluate.ts";
import { featureFunction } from "../../model/features.ts";
import type { Row, Stream } from "../../model/model.ts";
import { channelFeatures, type StreamModel } from "../../model/stream/read.ts";
import { type Recording, statisticColumns, windowEnds } from "../../model/stream/windows.ts";
import { NO_ANSWER } from "../compare.ts";
import type { Case } from "../readings.ts";

export function recordingsIn(samples: readonly Case[]): Recording[] {
  const starts = [...samples.keys()].filter((at) => samples[at].sample === 1);
  return starts.map((start, at) => ({ start, end: starts[at + 1] ?? samples.length }));
}

/** The statistics of each window of one recording, in the table's units. */
export function windowRows(stream: Stream, samples: readonly Row[]): Row[] {
  const recordings = [{ start: 0, end: samples.length }];
  const features = samples.map(featureFunction(stream));
  const channels = channelFeatures(stream).map((feature, at) => ({
    name: stream.channels[at].name,
    values: new Float64Array(features.map((row) => row[feature])),
  }));
  const columns = statisticColumns(stream, channels, recordings);
  return Array.from(windowEnds(stream, recordings), (_, window) => columns.map((column) => column[window]));
}

/** Per sample, the answer, which is `NO_ANSWER` unless the sample completes a window. */
export function streamPredictions(model: StreamModel, samples: readonly Case[]): BatchPredictions {
  const values = new Float64Array(samples.length).fill(NO_ANSWER);
  for (const recording of recordingsIn(samples)) {
    const { repeats = 1 } = samples[recording.start];
    const rows = samples.slice(recording.start, recording.end).map(({ row }) => row);
    const answers = windowRows(model.stream, rows).map((window) => predictRow(model, window));
    let [settled] = answers;
    windowEnds(model.stream, [recording]).forEach((end, at) => {
      const run = answers.slice(Math.max(0, at + 1 - repeats), at + 1);
      if (run.length === repeats && run.every((answer) => answer === run[0])) settled = answers[at];
      values[end] = settled;
    });
  }
  return { values };
}
