import { columnFinder, type Table } from "../data/table.ts";
import { EspalierError, quote } from "../error.ts";
import { METRICS, type MetricName } from "../metrics/metric.ts";
import { counted } from "../metrics/wording.ts";
import type { Model, Tree } from "../model/model.ts";
import { flatteryNotice, isTrainingData, positiveIndex } from "../review/evaluation.ts";
import { type Importance, rankColumns } from "../review/importance.ts";
import { type Branch, outlineOf, type Rule, rulesOf } from "../review/outline.ts";
import { tallyNodes, trainingTallies } from "../review/tally.ts";
import { positiveLabel, scorableRows } from "./evaluate.ts";
import { explainRow, type RowExplanation, readingsOf } from "./explain-row.ts";
import { checkOptions, flagOf } from "./options/declare.ts";
import { type ExplainOptions, explainOptions } from "./options/explain.ts";

export interface Explanation {
  readonly target: string;
  /** The tree that `outline` and `rules` describe, counted from 1, and how many there are. */
  readonly tree: number;
  readonly trees: number;
  /** Whose rows the branches and rules count. */
  readonly countedOn?: "data" | "training";
  readonly outline: readonly Branch[];
  readonly rules: readonly Rule[];
  /** Of the whole model. */
  readonly importances: readonly Importance[];
  /** The score whose loss is a permutation importance. */
  readonly metric?: MetricName;
  readonly notices: readonly string[];
}

/** The tree that `--tree` names. */
export function chosenTree({ trees }: Model, { tree = 1 }: Pick<ExplainOptions, "tree">): Tree {
  if (tree <= trees.length) return trees[tree - 1];
  throw new EspalierError(`--tree is ${tree}, and the model has ${counted(trees.length, "tree")}.`);
}

function refuse(options: ExplainOptions, names: readonly (keyof ExplainOptions)[], reason: string): void {
  const given = names.find((name) => (options[name] ?? false) !== false);
  if (given) throw new EspalierError(`${flagOf(given)} ${reason}.`);
}

const SCORING = ["metric", "weight", "positive"] as const;

function explainModel(model: Model, table: Table | undefined, options: ExplainOptions): Explanation {
  const tree = chosenTree(model, options);
  const { metric = model.task === "regression" ? "r2" : "accuracy" } = options;
  if (METRICS[metric].task !== model.task) {
    throw new EspalierError(`--metric ${metric} is for ${METRICS[metric].task}, and this model is for ${model.task}.`);
  }
  const { data, notices = [] }: Partial<ReturnType<typeof scorableRows>> =
    table && columnFinder(table)(model.target) ? scorableRows(model, table, options) : {};
  if (table && !data) {
    refuse(options, SCORING, `needs the column ${quote(model.target)} in the data`);
    notices.push(
      `The table has no column ${quote(model.target)}, so there is no confidence or permutation importance.`,
    );
  }
  if (data && isTrainingData(model, data)) notices.push(flatteryNotice(model));
  const tallies = table ? tallyNodes(tree, data ?? readingsOf(model, table)) : trainingTallies(tree);
  if (!table && model.training?.settings.classWeight) {
    notices.push("Confidence counts rows by their class weights. Give --data to count each row once.");
  }
  const positive = data && positiveIndex(data, positiveLabel(data, options));
  return {
    target: model.target,
    tree: options.tree ?? 1,
    trees: model.trees.length,
    countedOn: tallies && (table ? "data" : "training"),
    outline: outlineOf(model, tree, tallies),
    rules: rulesOf(model, tree, tallies).slice(0, options.rules),
    importances: rankColumns(model, data, { metric, positive }),
    metric: data && metric,
    notices,
  };
}

/** With `row`, the reasons for one answer. Otherwise a tree, its rules and the columns' importances. */
export function explain(model: Model, table: Table, options: ExplainOptions & { row: number }): RowExplanation;
export function explain(model: Model, table?: Table, options?: ExplainOptions & { row?: undefined }): Explanation;
export function explain(model: Model, table?: Table, options?: ExplainOptions): Explanation | RowExplanation;
export function explain(model: Model, table?: Table, options: ExplainOptions = {}): Explanation | RowExplanation {
  checkOptions(explainOptions, options);
  if (!table) refuse(options, ["row", ...SCORING], "needs --data");
  if (table && options.row) {
    refuse(options, ["rules", ...SCORING], "does not apply with --row");
    return explainRow(model, chosenTree(model, options), table, options.row, options);
  }
  refuse(options, ["label"], "needs --row");
  return explainModel(model, table, options);
}
