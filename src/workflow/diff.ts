// `diff`: loads two models, and compares their predictions.

import { isDeepStrictEqual } from "node:util";
import type { Column, InputType } from "../data/dataset.ts";
import { encodeColumns } from "../data/encode.ts";
import { noSuchTarget } from "../data/read/suggest-pattern.ts";
import { columnFinder, fileOf, requireColumn, type Table } from "../data/table.ts";
import { checkWeight, encodeTarget, weightsOf } from "../data/target.ts";
import { EspalierError } from "../error.ts";
import { featuresNeeded } from "../model/features.ts";
import type { Input, Model } from "../model/model.ts";
import { simplify } from "../model/simplify.ts";
import { isStream } from "../model/stream/read.ts";
import { featuresRead } from "../model/tree.ts";
import type { Predictor } from "../review/diff/align.ts";
import { compare, type ModelDifference } from "../review/diff/compare.ts";
import type { ComparedTable } from "../review/diff/rows.ts";
import type { SharedFeature } from "../review/diff/spans.ts";
import { windowChanges, withoutMissing } from "../review/diff/streams.ts";
import * as wording from "../review/diff/wording.ts";
import { featureColumns } from "./features.ts";
import { loadPredictor } from "./files/model.ts";
import { tableFor, wrongArgument } from "./options/arguments.ts";
import { checkApplicable, checkOptions } from "./options/check.ts";
import { type DiffSettings, diffOptions } from "./options/diff.ts";

export interface DiffOptions extends DiffSettings {
  readonly data?: Table;
}

export interface DiffResult extends ModelDifference {
  /** Whether the command exits with 1: on any difference, or only past `failAbove`. */
  readonly failed: boolean;
}

function checked(result: ModelDifference): ModelDifference {
  if (Array.isArray(result?.changes)) return result;
  throw wrongArgument("what `await diff(old, new)` gives", result);
}

export function differenceText(result: ModelDifference): string {
  return wording.differenceText(checked(result));
}

export function differenceMarkdown(result: ModelDifference): string {
  return wording.differenceMarkdown(checked(result));
}

/** A row with no target still counts among the changed rows, so every row needs a weight. */
function weightsIn(table: Table, column: string): Float64Array {
  const cells = requireColumn(table, column, " for --weight");
  const weights = weightsOf(table, cells);
  for (const row of weights.keys()) checkWeight(table, cells, weights, row);
  if (weights.some((weight) => weight > 0)) return weights;
  throw new EspalierError("every row has a weight of 0.", { ...fileOf(table), column });
}

/** How a feature's column is read. Its numbers are written as the last of `inputs` to have its name says. */
function inputType(feature: SharedFeature, inputs: readonly Input[]): InputType {
  const { name, missingCodes } = feature;
  if (feature.kind === "category") {
    const imported = inputs.find((each) => each.name === name && each.imported)?.imported;
    return feature.boolean ? { kind: "boolean", name, spellings: [], missingCodes } : { ...feature, imported };
  }
  const input = inputs.findLast((each) => each.name === name);
  if (input?.kind !== "number") return feature;
  const { decimal, grouped, unit, dash } = input;
  return { ...feature, decimal, grouped, unit, dash };
}

function comparedTable(table: Table, sides: readonly Predictor[], { target, weight }: DiffSettings): ComparedTable {
  if (table.rows === 0) throw new EspalierError("the data has no rows.", fileOf(table));
  // A module does not record how its table wrote numbers.
  const inputs = sides.flatMap(({ model, module }) => (module ? [] : model.inputs));
  const find = columnFinder(table);
  const cells =
    target === undefined
      ? (find(sides[1].model.target) ?? find(sides[0].model.target))
      : requireColumn(table, target, " for --target", noSuchTarget);
  return {
    rows: table.rows,
    weights: weight === undefined ? undefined : weightsIn(table, weight),
    encode(features) {
      const plain = features.filter(({ source }) => !source);
      const read = encodeColumns(
        table,
        plain.map((each) => inputType(each, inputs)),
        [...plain.keys()],
      );
      // Each model computes its own features, from the cells as it reads them.
      const computed = sides.map(({ model }, side) => {
        const wanted = features.flatMap(({ source }) => (source?.side === side ? source.index : []));
        return wanted.length > 0 ? featureColumns(model, table, featuresNeeded(model, wanted)) : [];
      });
      let next = 0;
      return features.map(({ source }) => (source ? computed[source.side][source.index] : read[next++]));
    },
    target: (labels) => cells && encodeTarget(table, cells, labels),
  };
}

/** Each stream makes its own windows of the `samples`. Their answers compare only where those end at the same samples. */
function comparedWindows(sides: readonly Predictor[], samples: Table, settings: DiffSettings): ComparedTable {
  const models = sides.map(({ model }) => model);
  const refusal = (reason: string): EspalierError =>
    new EspalierError(`--data needs two models that predict at the same samples, and ${reason}.`, {
      remedy: "Leave out --data, and score each model with `espalier evaluate`.",
    });
  const [change] = windowChanges(models[0], models[1]);
  if (change) throw refusal(change.text);
  const target = settings.target ?? models[columnFinder(samples)(models[1].target) ? 1 : 0].target;
  const tables = models.map((model) => tableFor({ ...model, target }, samples));
  if (!isDeepStrictEqual(tables[0].windowEnds, tables[1].windowEnds)) {
    throw refusal("these two divide the data into different recordings");
  }
  if (tables[1].rows === 0)
    throw new EspalierError("no recording in the data is as long as a window.", fileOf(samples));
  const [was, now] = models.map((model, side) => {
    const columns = featureColumns(model, tables[side]);
    return featuresRead(simplify(withoutMissing(model), false)).map(
      (feature) => [columns[feature].name, columns[feature]] as const,
    );
  });
  const byName = [new Map([...now, ...was]), new Map([...was, ...now])];
  const encodeFor = (side: number, features: readonly SharedFeature[]): Column[] =>
    features.map(({ name }) => byName[side].get(name) as Column);
  return { ...comparedTable(tables[1], sides, settings), encode: (features) => encodeFor(1, features), encodeFor };
}

/** Which inputs `after` predicts differently from `before`. Each is a model, a path, or `REV:path`. */
export async function diff(
  before: Model | string,
  after: Model | string,
  options: DiffOptions = {},
): Promise<DiffResult> {
  checkOptions(diffOptions, options, { hasData: Boolean(options?.data) }, ["data"]);
  const { data, ...settings } = options;
  const { tolerance, failAbove, maxRules } = settings;
  const loaded = [await loadPredictor(before), await loadPredictor(after)];
  const models = loaded.map(({ model }) => model);
  for (const model of models) checkApplicable(diffOptions, settings, { model });
  const table =
    data &&
    (models.some(isStream)
      ? comparedWindows(loaded, data, settings)
      : comparedTable(tableFor(models[1], tableFor(models[0], data)), loaded, settings));
  const limit = maxRules === "all" ? undefined : maxRules;
  const difference = compare(models[0], models[1], {
    table,
    tolerance,
    limit,
    modules: loaded.map(({ module }) => module),
  });
  const { equivalent, totalChanges, changedRows = 0, rows = 1, changedWeight = changedRows / rows } = difference;
  const differs = equivalent === false || totalChanges > 0;
  return { failed: failAbove === undefined ? differs : changedWeight > failAbove, ...difference };
}
