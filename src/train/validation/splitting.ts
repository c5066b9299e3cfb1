// Decides which rows belong together, for tuning and for scoring alike: a group's rows, neighbours in time, or copies.

import type { Dataset, Times } from "../../data/dataset.ts";
import { quote } from "../../error.ts";
import { counted } from "../../text.ts";
import { allRows, type TrainingData } from "../columns/training-data.ts";
import { findCopies } from "./copies.ts";
import { HELD_OUT_SHARE, latestFold, type Splitting } from "./folds.ts";
import { looksLikeLog, sortedByTarget } from "./time-order.ts";

export interface SplittingChoice {
  readonly splitting: Splitting;
  /** Sentences on what was found. */
  readonly notices: readonly string[];
}

/** A smaller table has too few rows to spare for a block of time. */
const MIN_TIMED_ROWS = 100;

const OVERRIDE = "--split random overrides this.";

/** The rows from earliest to latest. A row with no time counts as the earliest. */
function timeOrder(rows: number, values: Float64Array): Int32Array {
  const order = allRows(rows);
  if (values.every((value, row) => row === 0 || value >= values[row - 1])) return order;
  const keys = values.map((value) => (Number.isNaN(value) ? -Number.MAX_VALUE : value));
  return order.sort((a, b) => keys[a] - keys[b] || a - b);
}

function splitInTime(data: TrainingData, { column, values }: Times, copies?: Int32Array): SplittingChoice {
  const order = values && timeOrder(data.rows, values);
  const latest = values && order && latestFold(data, { values, order }, HELD_OUT_SHARE);
  // Blocks of time would each lack a label, so each label gets blocks of its own.
  const splitting = { kind: "blocks", byClass: !latest, copies, ...(order && { times: { values, order } }) } as const;
  const held = `${quote(column)} puts the rows in time order, so they are held out in blocks of time`;
  return { splitting, notices: [`${held}. ${OVERRIDE}`] };
}

/** `asked` is `--split`, which stands whatever the table shows. */
export function chooseSplitting(data: TrainingData, dataset: Dataset, asked?: "random" | "blocks"): SplittingChoice {
  const { groups, times } = dataset;
  if (asked && !groups?.given) {
    return {
      splitting: asked === "random" ? { kind: asked } : { kind: asked, byClass: sortedByTarget(data) },
      notices: [],
    };
  }
  const timed = data.rows >= MIN_TIMED_ROWS && !groups?.given ? times?.() : undefined;
  if (groups) {
    const values = timed?.values;
    const found = `The ${counted(groups.names.length, "id")} in ${quote(groups.column)} repeat, so each one's rows are held out together.`;
    return {
      splitting: {
        kind: "groups",
        groups: groups.codes,
        ...(dataset.gap && data.classes > 0 && { byClass: true }),
        ...(values && { times: { values, order: timeOrder(data.rows, values) } }),
      },
      notices: groups.given ? [] : [`${found} ${OVERRIDE}`],
    };
  }
  if (dataset.gap) {
    const found = `There are too few recordings to hold out whole ones, so windows are held out in blocks, ${counted(dataset.gap, "window")} from those trained on.`;
    return {
      splitting: { kind: "blocks", byClass: true, gap: dataset.gap },
      notices: [`${found} Expect a lower score on a new recording.`],
    };
  }
  const copies = findCopies(data, dataset);
  if (timed) return splitInTime(data, timed, copies);
  if (looksLikeLog(data)) {
    return {
      splitting: { kind: "blocks", byClass: sortedByTarget(data), copies },
      notices: [`Neighbouring rows are alike, as in a time series, so rows are held out in blocks. ${OVERRIDE}`],
    };
  }
  if (!copies) return { splitting: { kind: "random" }, notices: [] };
  const count = copies.reduce((sum, first, row) => sum + Number(first !== row), 0);
  const found = `${counted(count, "row")} repeat an earlier row, more than chance explains, so copies are held out together.`;
  return { splitting: { kind: "random", copies }, notices: [`${found} ${OVERRIDE}`] };
}
