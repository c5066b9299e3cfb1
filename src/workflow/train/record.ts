// What a model's `training` records of its table: how it was read, and what later tables are compared with.

import type { Model, SumFeature, Training } from "../../model/model.ts";
import { isSum } from "../../model/sums.ts";
import { profileOf } from "../../review/drift/profile.ts";
import { sampleDigests } from "../../review/row-digests.ts";
import { unusualValues } from "../../review/unusual-values.ts";
import { rangeOf, type TrainingData } from "../../train/columns/training-data.ts";
import { findCopies } from "../../train/validation/copies.ts";
import { withComputedColumns } from "../features.ts";
import type { Prepared } from "./prepare.ts";

/** A model at each step from its learner to its file. */
interface Trained {
  /** The sums that the learner found, which the dataset lacks. */
  readonly sums: readonly SumFeature[];
  /** As the learner left it. */
  readonly fitted: Model;
  /** Trimmed, and still with every statistic of a stream. */
  readonly whole: Model;
  /** The features of `whole` that `model` has. */
  readonly kept: readonly number[];
  readonly model: Model;
}

export function recordData(
  { settings, reading, stream, dataset, offered, old }: Prepared,
  data: TrainingData,
  { sums, fitted, whole, kept, model }: Trained,
): Pick<Training, "rows" | "settings" | "reading" | "ranges" | "missing" | "profile" | "digests"> {
  const digests = sampleDigests(model, dataset, findCopies(data, dataset), old);
  const columns = withComputedColumns(dataset.columns, sums, dataset.rows);
  const { missing } = unusualValues(whole, columns);
  const ranges = kept.map((feature) => {
    const own = whole.features[feature];
    const index = isSum(own) ? columns.findIndex(({ name }) => name === own.name) : feature;
    const column = columns[index];
    return rangeOf(column, offered.columns[index] === column ? data.columns[index] : undefined);
  });
  return {
    rows: data.rows,
    settings,
    ...(reading && { reading }),
    ranges,
    ...(missing.length > 0 && { missing }),
    // A recording is often of one activity, so its windows are compared with the ranges alone.
    ...(!stream && { profile: profileOf(model, fitted, columns, dataset.rows) }),
    ...(digests.length > 0 && { digests }),
  };
}
