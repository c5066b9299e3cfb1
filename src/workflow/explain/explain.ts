// `explain`: a model's tree, rules and feature importances. row.ts and gains.ts give the other explanations.

import { columnFinder, type Table } from "../../data/table.ts";
import { EspalierError, quote } from "../../error.ts";
import type { MetricName } from "../../metrics/metric.ts";
import { missingCodesRead } from "../../model/features.ts";
import type { Model, Tree } from "../../model/model.ts";
import { type Definition, formulasOf } from "../../review/definitions.ts";
import { positiveIndex } from "../../review/evaluation.ts";
import { type Importance, rankColumns, samplingNotice } from "../../review/importance.ts";
import { countNodeRows, trainingCounts } from "../../review/node-counts.ts";
import { type LeafRule, type OutlineNode, outlineOf, rankedLeaves, rulesOf } from "../../review/outline.ts";
import { countRuleRows, describeRules, type RuleDescription, rowsLeftToTrees } from "../../review/rules.ts";
import { trainedShareNotices, trainedShareOf } from "../../review/trained-share.ts";
import { type UnusualValues, unusualValues } from "../../review/unusual-values.ts";
import { unitOf, type WindowDescription, windowOf } from "../../review/windows.ts";
import { counted } from "../../text.ts";
import { positiveLabel, scorableRows } from "../evaluate.ts";
import { checkModel, tableFor } from "../options/arguments.ts";
import { checkApplicable, checkOptions } from "../options/check.ts";
import { withDefaults } from "../options/declare.ts";
import { type ExplainOptions, explainOptions, treeOption } from "../options/explain.ts";
import { readingNotices } from "../reading-notices.ts";
import { findRow } from "./find-row.ts";
import { explainGains, type GainsExplanation } from "./gains.ts";
import { explainRow, featureRows, type RowExplanation } from "./row.ts";
import { explainSuggestions, type SuggestionsExplanation } from "./suggest.ts";

export { ruleCountText, ruleListText } from "../../review/rules.ts";
export { leafFormulaText } from "../../review/sums.ts";
export { asMet } from "../../review/unusual-values.ts";
export { windowText } from "../../review/windows.ts";

export interface Explanation {
  readonly target: string;
  /** The tree that `outline` and `rules` describe, counted from 1, and how many there are. */
  readonly tree: number;
  readonly trees: number;
  /** Whose rows the branches and rules count. */
  readonly countedOn?: "data" | "training";
  /** The rules of `--rule`, if there are any. The tree then counts only the rows that they leave. */
  readonly givenRules?: readonly RuleDescription[];
  readonly outline: readonly OutlineNode[];
  readonly rules: readonly LeafRule[];
  /** Where the counted rows have missing values and unseen categories. Absent when that is not known. */
  readonly unusual?: UnusualValues;
  /** The cells that a rule takes for missing, besides empty ones. Absent when there are none. */
  readonly missingCodes?: readonly string[];
  /** The computed features that the model needs. Absent when there are none. */
  readonly formulas?: readonly Definition[];
  /** For a stream, whose every count of rows is one of windows. */
  readonly window?: WindowDescription;
  /** Of the whole model. */
  readonly importances: readonly Importance[];
  /** The score whose loss is a permutation importance. */
  readonly metric?: MetricName;
  readonly notices: readonly string[];
}

/** The tree that `--tree` names. */
export function chosenTree({ trees }: Model, options: Pick<ExplainOptions, "tree">): Tree {
  const { tree } = withDefaults(treeOption, options);
  if (tree <= trees.length) return trees[tree - 1];
  throw new EspalierError(`--tree is ${tree}, and the model has ${counted(trees.length, "tree")}.`);
}

function explainModel(model: Model, table: Table | undefined, options: ExplainOptions): Explanation {
  const tree = chosenTree(model, options);
  const unit = unitOf(model);
  const { metric = model.task === "regression" ? "r2" : "accuracy" } = options;
  const { data, notices = [] }: Partial<ReturnType<typeof scorableRows>> =
    table && columnFinder(table)(model.target) ? scorableRows(model, table, options) : {};
  checkApplicable(explainOptions, options, { classes: data?.target.labels.length, metric });
  if (table && !data) {
    notices.push(
      `The table has no column ${quote(model.target)}, so there is no confidence or permutation importance.`,
    );
  }
  if (data) notices.push(...trainedShareNotices(model, trainedShareOf(model, data), data.rows));
  const rows = table && (data ?? featureRows(model, table));
  const nodeCounts = rows ? countNodeRows(tree, rowsLeftToTrees(model, rows)) : trainingCounts(tree);
  const trained = model.training && { missing: model.training.missing ?? [], unseen: [] };
  if (!table && model.training?.settings.classWeight) {
    notices.push(
      `The shares that are right count ${unit}s by their class weights. Give --data to count each ${unit} once.`,
    );
  }
  const positive = data && positiveIndex(data, positiveLabel(data, options, model));
  const outline = outlineOf(model, tree, nodeCounts);
  const importances = rankColumns(model, data, { metric, positive });
  const sampling = data && samplingNotice(importances, data.rows, unit);
  if (sampling) notices.push(sampling);
  const missingCodes = missingCodesRead(model);
  return {
    target: model.target,
    tree: withDefaults(treeOption, options).tree,
    trees: model.trees.length,
    countedOn: nodeCounts && (table ? "data" : "training"),
    ...(model.rules && { givenRules: describeRules(model, rows ? countRuleRows(model, rows) : model.training?.rules) }),
    outline,
    rules: rulesOf(model, tree, rankedLeaves(outline).slice(0, options.rules)),
    unusual: rows ? unusualValues(model, rows.columns) : trained,
    ...(missingCodes.length > 0 && { missingCodes }),
    ...formulasOf(model),
    ...windowOf(model),
    importances,
    metric: data && metric,
    notices,
  };
}

export type AnyExplanation = Explanation | RowExplanation | GainsExplanation | SuggestionsExplanation;

function withNotices(notices: readonly string[], explanation: AnyExplanation): AnyExplanation {
  return { ...explanation, notices: [...notices, ...explanation.notices] };
}

/** A tree, its rules and the columns' importances; or the reasons for one `row`; each column's `gains`; or features to `suggest`. */
export function explain(model: Model, table: Table, options: ExplainOptions & { row: number | string }): RowExplanation;
export function explain(model: Model, table: Table, options: ExplainOptions & { gains: true }): GainsExplanation;
export function explain(
  model: Model,
  table: Table,
  options: ExplainOptions & { suggest: true },
): SuggestionsExplanation;
export function explain(
  model: Model,
  table?: Table,
  options?: ExplainOptions & { row?: never; gains?: false; suggest?: false },
): Explanation;
export function explain(model: Model, table?: Table, options?: ExplainOptions): AnyExplanation;
export function explain(model: Model, data?: Table, options: ExplainOptions = {}): AnyExplanation {
  checkModel(model);
  checkOptions(explainOptions, options, { model, hasData: Boolean(data) });
  const table = data && tableFor(model, data);
  const targetColumn = table && { name: model.target, inData: Boolean(columnFinder(table)(model.target)) };
  checkApplicable(explainOptions, options, { targetColumn });
  if (!data || !table) return explainModel(model, undefined, options);
  const { suggest, gains, row } = options;
  // These two read the columns afresh, as training does.
  const afresh = [
    ...(data.notices ?? []),
    ...(model.rules ? ["These figures are for all the rows, as if the model had no rules."] : []),
  ];
  if (suggest) return withNotices(afresh, explainSuggestions(model, table, options));
  if (gains) return withNotices(afresh, explainGains(model, table, options));
  const notices = readingNotices(model, data);
  if (!row) return withNotices(notices, explainModel(model, table, options));
  const number = typeof row === "string" ? findRow(data, row) : row;
  return withNotices(notices, explainRow(model, chosenTree(model, options), table, number, options));
}
