// From a table and the options to the dataset to train on: its columns, computed features, and what `--from` settles.

import type { Dataset } from "../../data/dataset.ts";
import { type Selection, selectDataset } from "../../data/select.ts";
import type { Table } from "../../data/table.ts";
import { operandNames } from "../../model/formula.ts";
import type { Model, Training } from "../../model/model.ts";
import type { ThresholdGrid } from "../../train/columns/training-data.ts";
import type { Plan } from "../../train/plan.ts";
import type { Derived } from "./derive.ts";
import { settledBy } from "./inputs.ts";
import { type CheckedOptions, checkedOptions, settingsOf, type TrainOptions } from "./options.ts";
import { thresholdGrids } from "./plan.ts";

export interface Prepared {
  /** The options, with those that an old model carries over. */
  readonly options: CheckedOptions;
  readonly settings: Training["settings"];
  readonly table: Table;
  readonly selection: Selection;
  readonly derived: Derived;
  /** A column for each feature. */
  readonly dataset: Dataset;
  /** The same, with the columns that no split may test all missing. */
  readonly offered: Dataset;
  readonly grids: ReadonlyMap<number, ThresholdGrid>;
  readonly old?: Model;
  readonly from?: Plan["from"];
  /** On what became of the old model's formulas. */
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

export async function prepareTraining(source: Table, given: TrainOptions): Promise<Prepared> {
  const checked = checkedOptions(given);
  const retraining = given.from === undefined ? undefined : await import("./retraining.ts");
  const old = await retraining?.oldModel(given.from as Model | string);
  const table = retraining && old ? retraining.tableToRetrain(old, source, checked.categorical) : source;
  const carried = old && retraining?.carryOver(old, table, checked);
  const { options, settings } = carried ?? { options: checked, settings: settingsOf(checked) };
  const definitions = options.derive
    ? (await import("./parse-formula.ts")).parseDefinitions(options.derive, table, options.target)
    : (carried?.definitions ?? []);
  const selected = selectDataset(
    table,
    options,
    settledBy(old),
    definitions.flatMap(({ formula }) => operandNames(formula)),
  );
  const derived: Derived =
    definitions.length + selected.dates.length > 0
      ? (await import("./derive.ts")).deriveFeatures(selected, definitions, given, old)
      : { dataset: selected.dataset, computed: [], operands: new Map(), ranked: new Map() };
  const selection = { ...selected, dataset: derived.dataset };
  const grids = thresholdGrids(selection.dataset, options);
  const start = old && retraining?.startFrom(old, table, selection, derived.computed, grids, settings);
  const { dataset } = start ?? selection;
  const offered = withoutHidden(dataset, selection.hidden);
  const notices = [...(carried?.notices ?? []), ...(start?.notices ?? [])];
  return { options, settings, table, selection, derived, dataset, offered, grids, old, from: start?.from, notices };
}
