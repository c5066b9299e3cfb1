// `diff`: loads two models, and compares their predictions.

import { withMissingCodes } from "../data/conventions.ts";
import type { InputType } from "../data/dataset.ts";
import { encodeColumns } from "../data/encode.ts";
import { columnFinder, fileOf, requireColumn, type Table } from "../data/table.ts";
import { checkWeight, encodeTarget, weightsOf } from "../data/target.ts";
import { EspalierError } from "../error.ts";
import type { Model } from "../model/model.ts";
import { compare, type ModelDifference } from "../review/diff/compare.ts";
import type { ComparedTable } from "../review/diff/rows.ts";
import * as wording from "../review/diff/wording.ts";
import { loadWithOrder } from "./files/model.ts";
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

function comparedTable(table: Table, models: readonly Model[], { target, weight }: DiffSettings): ComparedTable {
  if (table.rows === 0) throw new EspalierError("the data has no rows.", fileOf(table));
  const find = columnFinder(table);
  const cells =
    target === undefined
      ? (find(models[1].target) ?? find(models[0].target))
      : requireColumn(table, target, " for --target");
  const inputs = models.flatMap((model) => model.inputs);
  const withFormat = (type: InputType): InputType => {
    const input = inputs.findLast(({ name }) => name === type.name);
    return type.kind === "number" && input?.kind === "number"
      ? { ...type, decimal: input.decimal, grouped: input.grouped }
      : type;
  };
  return {
    rows: table.rows,
    weights: weight === undefined ? undefined : weightsIn(table, weight),
    encode: (features) => encodeColumns(table, features.map(withFormat), [...features.keys()]),
    target: (labels) => cells && encodeTarget(table, cells, labels),
  };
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
  const loaded = [await loadWithOrder(before), await loadWithOrder(after)];
  const models = loaded.map(({ model }) => model);
  for (const model of models) checkApplicable(diffOptions, settings, { model });
  const codes = [...new Set(models.flatMap(({ inputs }) => inputs.flatMap((input) => input.missingCodes ?? [])))];
  const table =
    data && comparedTable(tableFor(models[1], tableFor(models[0], withMissingCodes(data, codes))), models, settings);
  const limit = maxRules === "all" ? undefined : maxRules;
  const difference = compare(models[0], models[1], {
    table,
    tolerance,
    limit,
    ordered: loaded.every(({ ordered }) => ordered),
  });
  const { equivalent, changedRows = 0, rows = 1, changedWeight = changedRows / rows } = difference;
  return { failed: failAbove === undefined ? equivalent === false : changedWeight > failAbove, ...difference };
}
