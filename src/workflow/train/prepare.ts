// From a table and the options to the dataset to train on: its columns, computed features, and what `--from` settles.

import { DATE_PARTS } from "../../calendar.ts";
import { type Conventions, conventionsOf } from "../../data/conventions.ts";
import type { Dataset } from "../../data/dataset.ts";
import { type Selection, selectDataset } from "../../data/select.ts";
import type { Table } from "../../data/table.ts";
import { EspalierError } from "../../error.ts";
import { operandNames } from "../../model/formula.ts";
import type { Model, Stream, SumFeature, Training } from "../../model/model.ts";
import { isStream, overSamples } from "../../model/stream/read.ts";
import type { ThresholdGrid } from "../../train/columns/training-data.ts";
import type { Plan } from "../../train/plan.ts";
import type { Derived } from "./derive.ts";
import { settledBy } from "./inputs.ts";
import { carryDirections } from "./monotone.ts";
import { type CheckedOptions, checkedOptions, settingsOf, type TrainOptions } from "./options.ts";
import type { Definition } from "./parse-formula.ts";
import type { WrittenRule } from "./parse-rule.ts";
import { thresholdGrids } from "./plan.ts";

export interface Prepared {
  /** The options, with those that an old model carries over. */
  readonly options: CheckedOptions;
  readonly settings: Training["settings"];
  readonly reading: Conventions | undefined;
  readonly selection: Selection;
  readonly derived: Derived;
  /** Under `--window`. The dataset then has a row for each window. */
  readonly stream?: Stream;
  /** A column for each feature. */
  readonly dataset: Dataset;
  /** The same, with the columns that no split may test all missing. */
  readonly offered: Dataset;
  readonly grids: ReadonlyMap<number, ThresholdGrid>;
  readonly old?: Model;
  /** The old model, if it has a whole interface to keep. A module does not. */
  readonly keptInterface?: Model;
  /** The old model's sums, which are the dataset's last columns. */
  readonly sums: readonly SumFeature[];
  readonly from?: Plan["from"];
  /** Those of `--rule`, or else the old model's. */
  readonly rules: readonly WrittenRule[];
  /** On what became of the old model's formulas and rules. */
  readonly notices: readonly string[];
}

function withoutHidden(dataset: Dataset, hidden: readonly string[]): Dataset {
  if (hidden.length === 0) return dataset;
  const values = new Float64Array(dataset.rows).fill(Number.NaN);
  return {
    ...dataset,
    columns: dataset.columns.map((column) => (hidden.includes(column.name) ? { ...column, values } : column)),
  };
}

const NOTHING_DERIVED = { computed: [], operands: new Map(), ranked: new Map() } as const;

/** The table's own columns and those computed from them, a row at a time. */
async function selectFeatures(
  table: Table,
  options: CheckedOptions,
  given: TrainOptions,
  old: Model | undefined,
  ordered = false,
  carried: readonly Definition[] = [],
): Promise<{ selection: Selection; derived: Derived; rules: readonly WrittenRule[] }> {
  const named = options.derive
    ? (await import("./parse-formula.ts")).parseDefinitions(options.derive, table, options.target)
    : carried;
  const texts = options.rule?.filter((text) => text !== "none") ?? [];
  const names = named.map(({ name }) => name);
  const ruled =
    texts.length > 0
      ? (await import("./rule-subjects.ts")).nameSubjects(texts, table, options.target, names)
      : undefined;
  const operands = [...named, ...(ruled?.definitions ?? [])].flatMap(({ formula }) => operandNames(formula));
  const selected = selectDataset(table, options, settledBy(old, ordered), [...operands, ...(ruled?.subjects ?? [])]);
  // The parts of a date that is kept are features already. Any other formula of a rule's is not offered to the trees.
  const keptParts = selected.dates.flatMap((date) => Object.keys(DATE_PARTS).map((part) => `${date}_${part}`));
  const ofRules = ruled?.definitions.filter(({ name }) => !keptParts.includes(name)) ?? [];
  const definitions = [...named, ...ofRules];
  const hidden = [...selected.hidden, ...ofRules.map(({ name }) => name)];
  const derived: Derived =
    definitions.length + selected.dates.length > 0
      ? (await import("./derive.ts")).deriveFeatures(selected, definitions, given, old)
      : { dataset: selected.dataset, ...NOTHING_DERIVED };
  return { selection: { ...selected, dataset: derived.dataset, hidden }, derived, rules: ruled?.rules ?? [] };
}

export async function prepareTraining(source: Table, given: TrainOptions): Promise<Prepared> {
  const checked = checkedOptions(given);
  const retraining = given.from === undefined ? undefined : await import("./retraining.ts");
  const earlier = await retraining?.oldModel(given.from as Model | string);
  const old = earlier?.model;
  if (old && !old.stream && checked.window) {
    throw new EspalierError("the old model takes single rows, and not --window.", { remedy: "Train without --from." });
  }
  if (old?.stream && checked.rule) {
    throw new EspalierError("--rule does not apply to the old model, which was trained with --window.");
  }
  // What a stream settles of the table's columns is in its samples.
  const rowModel = old && isStream(old) ? overSamples(old) : old;
  const table = retraining && rowModel ? retraining.tableToRetrain(rowModel, source, checked.categorical) : source;
  const carried = rowModel && retraining?.carryOver(rowModel, table, checked);
  const { options, settings } = carried ?? { options: checked, settings: settingsOf(checked) };

  const streaming = options.window || old?.stream ? await import("./stream.ts") : undefined;
  const choices = streaming?.sampleChoices(table, options, old?.stream);
  const rows = await selectFeatures(
    table,
    choices?.options ?? options,
    given,
    rowModel,
    earlier?.ordered,
    carried?.definitions,
  );
  const windowed = choices && streaming?.prepareWindows(table, rows.selection, rows.derived, choices, old?.stream);
  const { selection: selected } = windowed ?? rows;
  const listed =
    rows.rules.length > 0
      ? (await import("./rules.ts")).withRuleCategories(selected.dataset, selected.inputs, rows.rules, table.na)
      : undefined;
  const selection = listed ? { ...selected, dataset: listed.dataset } : selected;
  const derived = windowed ? { dataset: selection.dataset, ...NOTHING_DERIVED } : rows.derived;

  const directions = old && carryDirections(old, selection.dataset, options);
  const grids = thresholdGrids(selection.dataset, options);
  const start =
    earlier &&
    retraining?.startFrom(earlier, table, selection, derived.computed, grids, { ...settings, ...directions });
  const { dataset } = start ?? selection;
  return {
    options: { ...options, ...directions },
    settings: { ...settings, ...directions },
    reading: conventionsOf(table, rows.selection.dataset),
    selection,
    derived,
    stream: windowed?.stream,
    dataset,
    offered: withoutHidden(dataset, selection.hidden),
    grids,
    old,
    keptInterface: earlier?.whole ? old : undefined,
    sums: start?.sums ?? [],
    from: start?.from,
    rules: rows.rules,
    notices: [...(carried?.notices ?? []), ...(listed?.notices ?? []), ...(start?.notices ?? [])],
  };
}
