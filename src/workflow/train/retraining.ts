// Prepares `--from`: reads the new table as the old one was read, checks that the old tree fits the new dataset, and
// translates the tree to the dataset's indices.

import { isDeepStrictEqual } from "node:util";
import { booleanSpellings } from "../../data/booleans.ts";
import { ColumnBuilder } from "../../data/builder.ts";
import { spellingsOf } from "../../data/categories.ts";
import { withConventions, withMissingCodes } from "../../data/conventions.ts";
import type { Dataset } from "../../data/dataset.ts";
import type { Selection } from "../../data/select.ts";
import type { Cells, Table } from "../../data/table.ts";
import { EspalierError, quote } from "../../error.ts";
import { isComputed } from "../../model/features.ts";
import { formulaText } from "../../model/formula.ts";
import type { ComputedFeature, Input, Model, SumFeature, Training } from "../../model/model.ts";
import { withoutRules } from "../../model/rules.ts";
import { featuresRead, leafCount } from "../../model/tree.ts";
import { FALSE, NO_VALUE, TRUE } from "../../spelling.ts";
import type { ThresholdGrid } from "../../train/columns/training-data.ts";
import type { Plan } from "../../train/plan.ts";
import { withOldCodes } from "../../train/retrain/codes.ts";
import { matchFeatures } from "../../train/retrain/match.ts";
import { moveOntoGrids } from "../../train/retrain/onto-grid.ts";
import { translateSums, translateTree } from "../../train/retrain/translate.ts";
import { withComputedColumns } from "../features.ts";
import { loadPredictor } from "../files/model.ts";
import { withDeclaredTypes } from "./interface.ts";

export { carryOver } from "./old-formulas.ts";

/** The model to keep to. */
export interface OldModel {
  readonly model: Model;
  /** Whether it has its whole interface, as a model file does. A module has only what its code uses. */
  readonly whole: boolean;
  /** Whether its inputs are in the order that callers pass them. A module that takes an object has no order. */
  readonly ordered: boolean;
}

/** A module does not record how its booleans were spelled, or whether any was missing. */
export async function oldModel(from: Model | string): Promise<OldModel> {
  const { model, module } = await loadPredictor(from);
  if (!module) return { model: withDeclaredTypes(model, model.training?.settings ?? {}), whole: true, ordered: true };
  const unspelled = (input: Input): Input =>
    input.kind === "boolean" ? { kind: input.kind, name: input.name, spellings: [] } : input;
  return { model: { ...model, inputs: model.inputs.map(unspelled) }, whole: false, ordered: module.array };
}

/** A column that holds booleans in a form that alone would not show it, such as 1 and 0, spelled out. */
function spelledOut(cells: Cells): Cells {
  if (booleanSpellings(cells)) return cells;
  const { words, codes } = spellingsOf(cells);
  if (!words.every((word) => [TRUE, FALSE, NO_VALUE].some((pattern) => pattern.test(word)))) return cells;
  const texts = ["", ...words.map((word) => (NO_VALUE.test(word) ? "" : String(TRUE.test(word))))];
  const builder = new ColumnBuilder(codes.length);
  for (let row = 0; row < codes.length; row++) builder.setText(row, texts[codes[row]]);
  return builder.finish(cells.name, codes.length);
}

/** The new table is read as the old one was, but a column may come or go, and a new `--na` replaces the old. */
export function tableToRetrain(old: Model, source: Table, categorical: readonly string[] = []): Table {
  const { target, inputs, labels, training } = old;
  const { na = [], decimal } = training?.reading ?? {};
  const codes = [...new Set([...na, ...inputs.flatMap(({ missingCodes = [] }) => missingCodes)])];
  const table = withConventions(source.na?.length ? source : withMissingCodes(source, codes), target, { decimal });
  const booleans = new Set(inputs.flatMap(({ kind, name }) => (kind === "boolean" ? name : [])));
  if (typeof labels[0] === "boolean") booleans.add(target);
  const declared = new Set(categorical.map((name) => name.toLowerCase()));
  const isBoolean = ({ name }: Cells): boolean => booleans.has(name) && !declared.has(name.toLowerCase());
  const formats = [
    ...inputs.filter((input) => input.kind === "number"),
    { name: target, ...training?.reading?.target },
  ];
  return {
    ...table,
    columns: table.columns.map((cells) => (isBoolean(cells) ? spelledOut(cells) : cells)),
    // A module records no units, so a column without one may gain one.
    amounts: new Map(
      formats.flatMap(({ name, unit, dash }) => (unit ? [[name, { unit, ...(dash && { dash }) }]] : [])),
    ),
  };
}

function checkFits(old: Model, { target, columns }: Dataset): void {
  const remedy = "Train without --from.";
  if (old.ensemble) throw new EspalierError("--from takes a single tree, and this model is an ensemble.", { remedy });
  if ((old.task === "regression") !== (target.labels.length === 0)) {
    throw new EspalierError(`the old model's task is ${old.task}, and ${quote(target.name)} is not read so.`, {
      remedy: `Give --task ${old.task}, or train without --from.`,
    });
  }
  if (old.features.length > 0 && !old.features.some(({ name }) => columns.some((column) => column.name === name))) {
    throw new EspalierError("the old model has none of this table's columns.", { remedy });
  }
}

/** Why the rules on each old formula that has no place among the new features are regrown. */
function formulaNotices(old: Model, places: readonly number[], computed: readonly ComputedFeature[]): string[] {
  return featuresRead(withoutRules(old)).flatMap((index) => {
    const was = old.features[index];
    if (!isComputed(was) || places[index] >= 0) return [];
    const now = computed.find(({ name }) => name === was.name);
    let why = "which is no longer computed";
    if (now) {
      const [before, after] = [was, now].map(({ formula }) => formulaText(formula));
      why =
        before === after ? "which reads a formula that changed" : `whose formula changed from ${before} to ${after}`;
    }
    return `Regrew the rules on ${quote(was.name)}, ${why}.`;
  });
}

/** Whether the options would grow the same tree. A grid for a column that had none only moves its thresholds. */
function sameSettings(was: Training["settings"], now: Training["settings"]): boolean {
  const [before, after] = [was, now].map(
    ({ derive, rule, from, test, probabilities, type, sentinel, step, cuts, ...rest }) => ({
      rest,
      grids: new Map([step, cuts].flatMap((each) => Object.entries(each ?? {}))),
    }),
  );
  return (
    isDeepStrictEqual(before.rest, after.rest) &&
    [...before.grids].every(([name, grid]) => isDeepStrictEqual(grid, after.grids.get(name)))
  );
}

/** The dataset to retrain on, and what a plan needs of the old model. */
export function startFrom(
  { model: old, whole }: OldModel,
  { na }: Table,
  { dataset: selected, inputs, hidden }: Selection,
  computed: readonly ComputedFeature[],
  grids: ReadonlyMap<number, ThresholdGrid>,
  settings: Training["settings"],
): { dataset: Dataset; sums: SumFeature[]; from: Plan["from"]; notices: string[] } {
  checkFits(old, selected);
  const sameOptions =
    sameSettings(old.training?.settings ?? {}, settings) && !matchFeatures(computed, old.features).includes(-1);
  const placesAmong = (sums: readonly SumFeature[]): number[] =>
    matchFeatures(old.features, [...inputs, ...computed, ...sums]).map((place) =>
      hidden.includes(inputs[place]?.name) ? -1 : place,
    );
  const sums = translateSums(old, selected, placesAmong([]), grids);
  const places = placesAmong(sums);
  const recoded = withOldCodes(selected, inputs, { old, ordered: whole, missingCodes: na });
  const dataset = { ...recoded, columns: withComputedColumns(recoded.columns, sums, recoded.rows) };
  const was = translateTree(old, dataset, places, grids);
  return {
    dataset,
    sums,
    from: { was, tree: moveOntoGrids(was, dataset, grids), leaves: leafCount(old), sameOptions },
    notices: formulaNotices(old, places, computed),
  };
}
