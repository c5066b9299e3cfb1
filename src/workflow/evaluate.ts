// `evaluate`: scores a model on a table.

import type { Dataset } from "../data/dataset.ts";
import { noSuchTarget } from "../data/read/suggest-pattern.ts";
import { columnFinder, noSuchColumn, requireColumn, type Table } from "../data/table.ts";
import { EspalierError, quote, suggest } from "../error.ts";
import { inputsRead } from "../model/features.ts";
import { DEFAULT_TARGET, type Label, type Model } from "../model/model.ts";
import { isStream } from "../model/stream/read.ts";
import { DriftMonitor } from "../review/drift/monitor.ts";
import { type Evaluation, evaluationOf, type SortedOutcomes, sortedOutcomes } from "../review/evaluation.ts";
import { counted, nameList } from "../text.ts";
import { featureDataset } from "./features.ts";
import { asTrained, tableFor } from "./options/arguments.ts";
import { checkApplicable, checkOptions } from "./options/check.ts";
import { type EvaluateOptions, evaluateOptions } from "./options/evaluate.ts";
import { probabilityNotices } from "./probabilities.ts";
import { readingNotices } from "./reading-notices.ts";

export { type Definition, definitionText } from "../review/definitions.ts";
export { SCORE_FIELDS } from "../review/evaluation.ts";
export type { Evaluation };

/** The one of `labels` that an option names, whether as text or as a number. */
export function findLabel(labels: readonly Label[], given: Label): Label {
  const label = labels.find(
    (each) => String(each) === (typeof each === "boolean" ? String(given).toLowerCase() : String(given)),
  );
  if (label !== undefined) return label;
  throw new EspalierError(`there is no label ${quote(String(given))}.`, {
    remedy: suggest(String(given), labels.map(String)),
  });
}

/** The label that `--positive` names, or else the one that the model's held-out score is for, if any. */
export function positiveLabel({ target }: Dataset, { positive }: EvaluateOptions, model?: Model): Label | undefined {
  if (positive !== undefined) return findLabel(target.labels, positive);
  return target.labels.find((label) => label === model?.training?.score?.positive);
}

/** The rows of `table` that can be scored, and what a reader of their scores should know. */
export function scorableRows(
  model: Model,
  table: Table,
  { weight }: EvaluateOptions,
): { data: Dataset; notices: string[] } {
  const data = featureDataset(model, table, weight);
  const notices: string[] = [];
  if (data.rows < table.rows) {
    const lacking = weight === undefined ? "no target" : "no target or no weight";
    notices.push(`Left out ${counted(table.rows - data.rows, "row")} with ${lacking}.`);
  }
  const unknownLabels = data.target.labels.slice(model.labels.length).map(String);
  if (unknownLabels.length > 0) {
    const named = nameList(unknownLabels, quote);
    notices.push(`The model never predicts ${counted(unknownLabels.length, "label")} that this table has: ${named}.`);
  }
  return { data, notices };
}

function driftNotices(model: Model, { columns }: Dataset, { labels, predictions }: SortedOutcomes): string[] {
  const places = labels.map((label) => model.labels.indexOf(label));
  const answers = places.every((place, at) => place === at) ? predictions : predictions.map((label) => places[label]);
  return new DriftMonitor(model, inputsRead(model)).add(columns, answers).notices();
}

/** Most libraries do not record their target's name. */
function checkImportedTarget({ target, training }: Model, table: Table): void {
  if (training || target !== DEFAULT_TARGET || columnFinder(table)(target)) return;
  const { problem, where } = noSuchColumn(table, target, ", the model's target");
  const remedy =
    "An imported model has this name by default. Give it the right one with `espalier import --target COL`.";
  throw new EspalierError(problem, { ...where, remedy: `${where.remedy}\n${remedy}` });
}

/** An evaluation, with the dataset and the predictions that were scored. */
export function assess(
  model: Model,
  table: Table,
  options: EvaluateOptions,
): { data: Dataset; outcomes: SortedOutcomes; evaluation: Evaluation } {
  // The windows of a stream would offer their statistics as the column that was meant.
  const samples = asTrained(model, table);
  if (isStream(model)) requireColumn(samples, model.target, ", the model's target", noSuchTarget);
  checkImportedTarget(model, samples);
  const { data, notices } = scorableRows(model, tableFor(model, table, options.recording), options);
  checkApplicable(evaluateOptions, options, { classes: data.target.labels.length, takesSamples: isStream(model) });
  notices.unshift(...readingNotices(model, table));
  notices.push(...probabilityNotices(model));
  const outcomes = sortedOutcomes(model, data, positiveLabel(data, options, model));
  notices.push(...driftNotices(model, data, outcomes));
  return { data, outcomes, evaluation: evaluationOf(model, data, outcomes, notices) };
}

/** Scores `model` on the rows of `table` that have a target. */
export function evaluate(model: Model, table: Table, options: EvaluateOptions = {}): Evaluation {
  checkOptions(evaluateOptions, options);
  return assess(model, table, options).evaluation;
}
