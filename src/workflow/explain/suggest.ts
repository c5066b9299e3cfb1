// `explain --suggest`: the formulas and dates that would raise the validation score, as flags for `train`.

import { DATE_PARTS } from "../../calendar.ts";
import { takeRows } from "../../data/builder.ts";
import { withMissingCodes } from "../../data/conventions.ts";
import type { Column } from "../../data/dataset.ts";
import { wordsOf } from "../../data/kinds.ts";
import { type Selection, selectDataset } from "../../data/select.ts";
import { columnFinder, shellWord, type Table } from "../../data/table.ts";
import { EspalierError, quote } from "../../error.ts";
import type { MetricName } from "../../metrics/metric.ts";
import { isComputed } from "../../model/features.ts";
import { formulaText } from "../../model/formula.ts";
import type { Feature, Model } from "../../model/model.ts";
import { featureSlopes } from "../../model/monotone.ts";
import { isSum } from "../../model/sums.ts";
import { linearLeaves } from "../../model/tree.ts";
import { prepareData } from "../../train/columns/training-data.ts";
import { sampleRows, takeColumn, takeDataset } from "../../train/suggest/sample.ts";
import type { Addition } from "../../train/suggest/screen.ts";
import { divideSample, findAdditions } from "../../train/suggest/suggest.ts";
import { countLeaves } from "../../train/tree/subtrees.ts";
import { chooseSplitting } from "../../train/validation/splitting.ts";
import { featureColumns } from "../features.ts";
import type { ExplainOptions } from "../options/explain.ts";
import { settledBy } from "../train/inputs.ts";
import { readableDates } from "../train/left-out-dates.ts";
import type { CheckedOptions } from "../train/options.ts";
import { planOf } from "../train/plan.ts";

export interface Suggestion {
  /** For `train`, quoted for a POSIX shell. */
  readonly flag: string;
  /** The same for the library: an item to add to the list of that name. */
  readonly option: "derive" | "keep";
  readonly value: string;
  /** The validation score with this suggestion and those before it, and how far this one moved it. */
  readonly score: number;
  readonly gain: number;
}

export interface SuggestionsExplanation {
  readonly metric: MetricName;
  /** The validation score with no suggestion. */
  readonly score: number;
  /** How many rows were scored. None of them took part in picking the candidates. */
  readonly rows: number;
  readonly suggestions: readonly Suggestion[];
  readonly notices: readonly string[];
}

/** The sample has at most this many cells, within these limits on its rows. */
const SAMPLE = { cells: 250_000, least: 2000, most: 24_000 } as const;

const OPERATOR_WORDS = { "+": "plus", "-": "minus", "*": "times", "/": "per", elapsed: "since" } as const;

/** Whether a flag can spell the name on one line of a terminal. */
function isPrintable(name: string): boolean {
  return name.length <= 100 && !/[\p{Cc}\p{Cf}]/u.test(name);
}

/** A column's name as lower-case words, without its unit: `Torque [Nm]` is `torque`. */
function stemOf(name: string): string {
  const words = wordsOf(name.replace(/(?<=\S)\s*(\[.*\]|\(.*\))$/, "")).match(/[\p{L}\p{M}\d]+/gu);
  return words?.slice(0, 3).join("_") ?? "column";
}

/** Adds a formula's name to `taken`, which is in lower case. */
function optionFor({ kind, operands }: Addition, taken: Set<string>): Pick<Suggestion, "option" | "value"> {
  if (kind === "date") return { option: "keep", value: operands[0] };
  const stem = operands.map(stemOf).join(`_${OPERATOR_WORDS[kind]}_`);
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem}_${count}`;
  taken.add(name);
  return { option: "derive", value: `${name}=${formulaText([kind, ...operands])}` };
}

/** The table as the model's own options select it, which says which rows belong together and what is left out. */
function selectAsTrained(model: Model, table: Table, settings: CheckedOptions): Selection {
  const find = columnFinder(table);
  const [ignore, keep, categorical] = [settings.ignore, settings.keep, settings.categorical].map((names = []) =>
    names.every(find) || find(names.join(",")) || find(names.join(", ")) ? names : names.filter(find),
  );
  const choices = { ...settings, target: model.target, task: model.task, ignore, keep, categorical };
  return selectDataset(withMissingCodes(table, model.training?.reading?.na ?? []), choices, settledBy(model));
}

/** Training takes neither an infinity nor a category that is not listed. */
function trainable(column: Column): Column {
  const least = column.kind === "category" ? 0 : -Number.MAX_VALUE;
  return { ...column, values: column.values.map((value) => (value >= least && value < Infinity ? value : Number.NaN)) };
}

/** `--derive` cannot name the parts that `--keep` adds. */
function isOperand(feature: Feature): boolean {
  const isPart = isComputed(feature) && Array.isArray(feature.formula) && Object.hasOwn(DATE_PARTS, feature.formula[0]);
  return feature.kind === "number" && !isPart && isPrintable(feature.name);
}

export function explainSuggestions(model: Model, table: Table, options: ExplainOptions): SuggestionsExplanation {
  const recorded: CheckedOptions = model.training?.settings ?? {};
  const settings: CheckedOptions = {
    ...recorded,
    ...(recorded.maxBytes !== undefined && { maxLeaves: Math.max(countLeaves(model.trees[0]), 2) }),
    ...(model.ensemble && { ensemble: undefined, maxDepth: undefined, maxLeaves: undefined }),
    weight: options.weight ?? recorded.weight,
    metric: options.metric ?? recorded.metric,
    positive: options.positive ?? recorded.positive,
  };
  const selection = selectAsTrained(model, table, settings);
  const plan = planOf(selection.dataset, settings, settings);
  const data = prepareData(selection.dataset);
  const { splitting, notices } = chooseSplitting(data, selection.dataset, settings.split);
  const width = model.features.filter((feature) => !isSum(feature)).length;
  const count = Math.min(Math.max(Math.floor(SAMPLE.cells / width), SAMPLE.least), SAMPLE.most);
  const sample = sampleRows(data.rows, count, splitting, plan.seed);
  const division = divideSample(data, sample, splitting, plan.seed);
  if (!division) throw new EspalierError("the data has too few rows or groups to validate a suggestion on.");

  const find = columnFinder(table);
  const selected = new Set(selection.inputs.flatMap(({ kind, name }) => (kind === "timestamp" ? [] : name)));
  // A formula that a rule spelled out is not offered to the trees, and has no name for `--derive` to use.
  const offered = model.features.map((each) =>
    isComputed(each) ? each.name !== formulaText(each.formula) : selected.has(find(each.name)?.name ?? ""),
  );
  const columns = featureColumns(model, takeRows(selection.table, Uint32Array.from(sample)))
    .filter((_, feature) => offered[feature])
    .map(trainable);
  const dataset = { ...takeDataset({ ...selection.dataset, columns: [] }, sample), columns };
  const taken = new Set([...table.columns, ...model.features].map(({ name }) => name.toLowerCase()));
  const dateNames = [...selection.dates, ...(selection.leftOutDates?.names ?? [])].filter(isPrintable);
  const timestamps = readableDates(selection.table, dateNames).map((column) => takeColumn(column, sample));
  const readable = timestamps.map(({ name }) => name);
  // Training would refuse most formulas over a column that has a direction.
  const slopes = model.features.flatMap(({ name }, feature) =>
    Object.hasOwn(recorded.monotone ?? {}, name) ? [featureSlopes(model.features, feature)] : [],
  );
  const isFree = (feature: number): boolean => offered[feature] && slopes.every((each) => each[feature] === 0);
  const operands = {
    numbers: model.features.filter((each, feature) => isFree(feature) && isOperand(each)).map(({ name }) => name),
    timestamps,
    dates: readable.filter(
      (name) => !Object.keys(DATE_PARTS).some((part) => taken.has(`${name}_${part}`.toLowerCase())),
    ),
  };

  const { score, additions } = findAdditions(dataset, operands, division, plan);
  return {
    metric: plan.tuning.metric,
    score,
    rows: sample.length - division.screening.length,
    suggestions: additions.map((addition, at) => {
      const { option, value } = optionFor(addition, taken);
      const gain = addition.score - (additions[at - 1]?.score ?? score);
      return { flag: `--${option} ${shellWord(value)}`, option, value, score: addition.score, gain };
    }),
    notices: [
      ...notices.map((notice) => notice.replace(/ --split random.*/, "")),
      ...dateNames
        .filter((name) => !readable.includes(name))
        .map((name) => `The dates in ${quote(name)} were not tried. Training with --keep ${shellWord(name)} says why.`),
      ...(width < model.features.length || linearLeaves(model).length > 0
        ? ["The scores are those of a tree without sums or linear leaves. One with them may gain less."]
        : []),
      ...(model.ensemble ? ["The scores are those of a single tree. An ensemble may gain less."] : []),
    ],
  };
}
