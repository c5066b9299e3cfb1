// From a table of samples to the table of windows that a stream's trees test. Every command then reads that as any table.

import type { Column } from "../data/dataset.ts";
import { encodeColumns } from "../data/encode.ts";
import { recordingsOf, tableOfWindows } from "../data/recordings.ts";
import { type Cells, columnFinder, requireColumn, type Table } from "../data/table.ts";
import { encodeTarget } from "../data/target.ts";
import { isComputed } from "../model/features.ts";
import type { Stream } from "../model/model.ts";
import { type StreamModel, sampleInputsFor } from "../model/stream/read.ts";
import { statisticName } from "../model/stream/statistics.ts";
import { type Recording, statisticColumns, windowEnds } from "../model/stream/windows.ts";
import { featuresRead } from "../model/tree.ts";
import { withComputedColumns } from "./features.ts";

/** A column for each of a sample's features. The table must have the `needed` inputs. */
export function sampleColumns(
  stream: Pick<Stream, "inputs" | "features">,
  table: Table,
  needed: readonly number[],
): Column[] {
  return withComputedColumns(
    encodeColumns(table, stream.inputs, needed),
    stream.features.filter(isComputed),
    table.rows,
  );
}

/** The table of windows, given the values of the stream's statistics. */
export function windowsWith(
  { stream, target, labels }: Pick<StreamModel, "stream" | "target" | "labels">,
  samples: Table,
  recordings: readonly Recording[],
  values: readonly Float64Array[],
): Table {
  const find = columnFinder(samples);
  const cells = find(target);
  const inputs = new Set(stream.inputs.map(({ name }) => find(name)));
  const targetOf = (own: Cells): Float64Array => encodeTarget(samples, own, labels).values;
  return tableOfWindows(samples, {
    length: stream.length,
    ends: windowEnds(stream, recordings),
    features: stream.statistics.map((statistic, at) => [statisticName(statistic), values[at]]),
    target: cells && { cells, values: targetOf(cells), labelled: labels.length > 0 },
    carried: samples.columns.filter((each) => !inputs.has(each)),
  });
}

/** `recording` names a column to use in place of those that the model remembers. */
export function windowsOf(model: StreamModel, samples: Table, recording?: string): Table {
  const { stream } = model;
  const named = recording !== undefined && { columns: [requireColumn(samples, recording, " for --recording").name] };
  const recordings = recordingsOf(samples, { ...stream.breaks, ...named });
  const columns = sampleColumns(stream, samples, sampleInputsFor(stream, featuresRead(model)));
  return windowsWith(model, samples, recordings, statisticColumns(stream, columns, recordings));
}
