// Reads the dates that training left out, and checks on a small sample whether `--keep` would clearly help.

import { takeRows } from "../../data/builder.ts";
import type { Column, Dataset } from "../../data/dataset.ts";
import type { Selection } from "../../data/select.ts";
import { shellWord, type Table } from "../../data/table.ts";
import { dateOrderOf, timestampsOf } from "../../data/timestamps.ts";
import { columnsRead } from "../../emit/program/sums.ts";
import { EspalierError } from "../../error.ts";
import { metricTitle, scoreText } from "../../metrics/wording.ts";
import type { Model } from "../../model/model.ts";
import { prepareData } from "../../train/columns/training-data.ts";
import type { Plan, TrainingContext } from "../../train/plan.ts";
import { foldsWithin, sampleRows, takeDataset } from "../../train/suggest/sample.ts";
import { dateParts, isGain, type LeastGain, validateColumns, withColumns } from "../../train/suggest/validate.ts";
import { crossFolds } from "../../train/validation/folds.ts";
import { type Candidate, meanScore } from "../../train/validation/model-selection.ts";

/** The sample is a tenth of the rows, within these limits. A table with fewer than the least is not checked. */
const SAMPLE = { least: 200, most: 800, share: 0.1 } as const;
const FOLDS = 3;
const MAX_LEAVES = 12;
const MAX_DATES = 3;
const CLEAR_GAIN: LeastGain = { standardErrors: 3, errorShare: 0.25 };

/** Those of the `names` that `--keep` could read. It refuses, for one, dates whose day and month are in doubt. */
export function readableDates(table: Table, names: readonly string[]): Column[] {
  return table.columns.flatMap((cells): Column[] => {
    if (!names.includes(cells.name)) return [];
    try {
      return [{ kind: "number", name: cells.name, values: timestampsOf(table, cells, dateOrderOf(table, cells)) }];
    } catch (error) {
      if (error instanceof EspalierError) return [];
      throw error;
    }
  });
}

/** The selection's notices. The one on dates goes on to name the first that would clearly help, if any would. */
export function noticesWithDateGain(
  { table, leftOutDates, notices }: Selection,
  dataset: Dataset,
  { data, splitting }: TrainingContext,
  model: Model,
  { params, ...rest }: Plan,
): string[] {
  if (!leftOutDates || data.rows < SAMPLE.least) return notices;
  const plan = { ...rest, params: { ...params, maxLeaves: Math.min(params.maxLeaves, MAX_LEAVES) } };
  const count = Math.min(Math.max(Math.round(SAMPLE.share * data.rows), SAMPLE.least), SAMPLE.most);
  const sample = sampleRows(data.rows, count, splitting, plan.seed);
  const names = leftOutDates.names.slice(0, MAX_DATES);
  const dated = { ...table, columns: table.columns.filter(({ name }) => names.includes(name)) };
  const dates = readableDates(takeRows(dated, Uint32Array.from(sample)), names);
  const folds = foldsWithin(sample, crossFolds(data, sample, splitting, FOLDS, plan.seed));
  if (dates.length === 0 || folds.length < FOLDS) return notices;

  const columns = columnsRead(model).map((feature) => dataset.columns[feature]);
  const without = prepareData(takeDataset({ ...dataset, columns }, sample));
  const before = validateColumns(without, folds, plan);
  const scoreWith = (kept: readonly Column[]): Candidate => {
    const parts = kept.flatMap((date) => dateParts(date.values).map((values) => ({ ...date, values })));
    return validateColumns(withColumns(without, parts), folds, plan);
  };
  const helps = (after: Candidate): boolean => isGain(before, after, plan.tuning, CLEAR_GAIN);
  // Most dates do not help, and one trial of them all shows it.
  if (dates.length > 1 && !helps(scoreWith(dates))) return notices;
  for (const date of dates) {
    const after = scoreWith([date]);
    if (!helps(after)) continue;
    const { metric } = plan.tuning;
    const [from, to] = [before, after].map((each) => scoreText(metric, meanScore(each)));
    const gain = `On a sample, --keep ${shellWord(date.name)} takes a small tree's ${metricTitle(metric)} from ${from} to ${to}.`;
    return notices.map((notice) => (notice === leftOutDates.notice ? `${notice} ${gain}` : notice));
  }
  return notices;
}
