// `explain --gains`: the impurity decrease of the best root split on each column.

import { booleanSpellings } from "../../data/booleans.ts";
import { joinSpellings } from "../../data/categories.ts";
import { withMissingCodes } from "../../data/conventions.ts";
import { selectDataset } from "../../data/select.ts";
import { columnFinder, listedNames, type Table } from "../../data/table.ts";
import { featuresNeeded, isComputed } from "../../model/features.ts";
import { operandNames } from "../../model/formula.ts";
import type { Feature, Model } from "../../model/model.ts";
import { isSum } from "../../model/sums.ts";
import { featuresRead, featuresTested } from "../../model/tree.ts";
import { datePartOf } from "../../review/conditions.ts";
import { type Definition, formulasOf, formulasOfRules } from "../../review/definitions.ts";
import { sumsOf } from "../../review/sums.ts";
import { type WindowDescription, windowOf } from "../../review/windows.ts";
import { roughly } from "../../spelling.ts";
import { type RootGains, rootGains } from "../../train/cart/root-gains.ts";
import type { CriterionName } from "../../train/criteria/create.ts";
import { textbookParams } from "../../train/tree/params.ts";
import { featureDataset } from "../features.ts";
import type { ExplainOptions } from "../options/explain.ts";

export interface GainsExplanation {
  readonly criterion: CriterionName;
  readonly rows: number;
  /** Of all the rows, before any split. */
  readonly impurity: number;
  /** The best first: by ratio under `gain-ratio`, and otherwise by gain. */
  readonly gains: RootGains["columns"];
  /** The computed features among them. */
  readonly formulas?: readonly Definition[];
  /** The names of the sums among them, which are those that the first tree tests. */
  readonly sums?: readonly string[];
  readonly window?: WindowDescription;
  readonly notices: readonly string[];
}

/** Whether `Yes` and `yes` are one value of `input`. A model that lists both keeps them apart. */
function joinsSpellings(input: Model["inputs"][number]): boolean {
  if (input.kind !== "category") return input.kind === "boolean";
  return new Set(input.categories.map(roughly)).size === input.categories.length;
}

/** Reads the model's columns afresh, since a category that the model never saw still takes part in a split. */
export function explainGains(model: Model, table: Table, options: ExplainOptions): GainsExplanation {
  const { target, task, inputs, features, labels } = model;
  const { weight } = options;
  const textbook = textbookParams(labels.length);
  const settings: ExplainOptions & { categorical?: readonly string[]; keep?: readonly string[] } =
    model.training?.settings ?? {};
  const { criterion = settings.criterion ?? textbook.criterion, categories = settings.categories } = options;

  const find = columnFinder(table);
  // A table of samples need not have the channels of statistics that no tree reads.
  const offered = (model.stream ? featuresRead(model).map((feature) => inputs[feature]) : inputs).filter(
    ({ name }) => find(name) && name !== weight,
  );
  const keep = offered.map(({ name }) => name);
  const declared = new Set(listedNames(find, settings.categorical ?? []).map((name) => find(name)?.name));
  const categorical = [
    ...offered.filter(({ kind }) => kind !== "number").map(({ name }) => name),
    ...(declared.has(find(target)?.name) ? [target] : []),
  ];
  const wanted = new Set([...keep, target, ...(weight === undefined ? [] : [weight])].map(find));
  const ignore = table.columns.filter((cells) => !wanted.has(cells)).map(({ name }) => name);
  const joinable = new Set(offered.filter(joinsSpellings).map(({ name }) => find(name)?.name));
  const joins: string[] = [];
  const coded = withMissingCodes(table, model.training?.reading?.na ?? []);
  const joined = coded.columns.map((cells) =>
    joinable.has(cells.name) && !declared.has(cells.name)
      ? joinSpellings(coded, cells, booleanSpellings(cells) ? [] : joins)
      : cells,
  );
  const { dataset, notices } = selectDataset(
    { ...coded, columns: joined },
    {
      target,
      task,
      keep,
      categorical,
      ignore,
      weight,
    },
  );

  const timestamps = new Set(
    inputs.flatMap(({ kind, name }) => (kind === "timestamp" ? (find(name)?.name ?? []) : [])),
  );
  const tested = new Set(featuresTested({ trees: model.trees.slice(0, 1) }));
  const kept = new Set(listedNames(find, settings.keep ?? []).map(find));
  const isKeptPart = (feature: Feature): boolean =>
    isComputed(feature) && !!datePartOf(feature) && kept.has(find(operandNames(feature.formula)[0]));
  const rulesOwn = formulasOfRules(model);
  const computable = [...features.keys()]
    .slice(inputs.length)
    .filter((feature) => !rulesOwn.has(features[feature]) || isKeptPart(features[feature]))
    .filter((feature) => !isSum(features[feature]) || tested.has(feature))
    .filter((feature) => featuresNeeded(model, [feature]).every((each) => !inputs[each] || find(inputs[each].name)));
  const computed =
    computable.length > 0 ? featureDataset(model, table, weight, featuresNeeded(model, computable)).columns : [];
  const candidates = [
    ...dataset.columns.filter(({ name }) => !timestamps.has(name)),
    ...computable.map((feature) => computed[feature]),
  ];

  const { impurity, columns } = rootGains({ ...dataset, columns: candidates }, { criterion, categories });
  const figure = criterion === "gain-ratio" ? "ratio" : "gain";
  return {
    criterion,
    rows: dataset.rows,
    impurity,
    gains: columns.toSorted((a, b) => b[figure] - a[figure]),
    ...formulasOf(model, model.stream ? featuresRead(model) : computable),
    ...sumsOf(model, computable),
    ...windowOf(model),
    notices: [...joins, ...notices],
  };
}
