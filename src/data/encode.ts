// A table read by a model's column types, and not by what its cells look like.

import { EspalierError } from "../error.ts";
import { BLANKS, BOOLEAN_CATEGORIES, canonical } from "../spelling.ts";
import { booleansOf } from "./booleans.ts";
import { takeRows, withMissing } from "./builder.ts";
import { placeFinder, recode, spellingsOf } from "./categories.ts";
import type { Column, ColumnType, Dataset, InputType, Target } from "./dataset.ts";
import { amountFormat, numbersOf, withoutUnit } from "./numbers.ts";
import { QUESTION_MARK } from "./numerals.ts";
import { noSuchTarget } from "./read/suggest-pattern.ts";
import { type Cells, columnFinder, isBlank, noSuchColumn, requireColumn, type Table } from "./table.ts";
import { encodeTarget, usableRows, weightsOf } from "./target.ts";
import { laterOrder, timestampsOf } from "./timestamps.ts";

/** Kept per input, since `predict` encodes a long file in many parts. */
const placeFinders = new WeakMap<readonly string[], ReturnType<typeof placeFinder>>();

export function columnType(input: InputType): ColumnType {
  const { name } = input;
  if (input.kind === "number" || input.kind === "timestamp") return { kind: "number", name };
  return { kind: "category", name, categories: input.kind === "boolean" ? BOOLEAN_CATEGORIES : input.categories };
}

function encode(table: Table, written: Cells, input: InputType): Float64Array {
  const cells = input.missingCodes ? withMissing(written, input.missingCodes) : written;
  if (input.kind === "number") {
    const amounts = (table.anyUnit && input.unit === undefined && amountFormat(cells)) || input;
    return numbersOf(table, withoutUnit(table, cells, amounts), {
      otherwise: ": the model reads this column as numbers",
      infinite: true,
      format: input,
    });
  }
  if (input.kind === "timestamp") return timestampsOf(table, cells, laterOrder(table, cells, input.order));
  if (input.kind === "boolean") return booleansOf(table, cells);
  const placeOf = placeFinders.get(input.categories) ?? placeFinder(input.categories, input.missingCodes);
  placeFinders.set(input.categories, placeOf);
  const codes = new Set(input.missingCodes?.map(canonical));
  const values = recode(spellingsOf(cells), (word) => placeOf(word) ?? (codes.has(canonical(word)) ? NaN : -1));
  // Another library may have a category that is spelled as a missing cell is.
  const [empty = NaN, question = NaN] = input.imported ? BLANKS.map(placeOf) : [];
  if (Number.isNaN(empty) && Number.isNaN(question)) return values;
  const placeOfBlank = (form: number): number => (form === 0 ? empty : form === QUESTION_MARK ? question : NaN);
  return values.map((value, row) => (isBlank(written, row) ? placeOfBlank(written.forms[row]) : value));
}

/**
 * One column per input, in the model's codes. Only the inputs in `needed` must be there and be readable; any other
 * that is not is all missing.
 */
export function encodeColumns(table: Table, inputs: readonly InputType[], needed: readonly number[]): Column[] {
  const find = columnFinder(table);
  const required = new Set(needed);
  const names = new Set(inputs.map(({ name }) => name));
  let missing: Float64Array | undefined;
  return inputs.map((input, index) => {
    const found = find(input.name);
    // With inputs `t` and `T`, a lone column `T` is not also `t`.
    const cells = found && (found.name === input.name || !names.has(found.name)) ? found : undefined;
    try {
      if (cells) return { ...columnType(input), values: encode(table, cells, input) };
    } catch (error) {
      if (required.has(index) || !(error instanceof EspalierError)) throw error;
    }
    if (required.has(index)) throw noSuchColumn(table, input.name, ", which the model reads");
    missing ??= new Float64Array(table.rows).fill(NaN);
    return { ...columnType(input), values: missing };
  });
}

export interface Schema {
  readonly inputs: readonly InputType[];
  readonly target: string;
  readonly labels: Target["labels"];
}

/** The rows that have a target, in the model's codes. Labels that the model lacks follow its own in `target.labels`. */
export function encodeDataset(
  whole: Table,
  { inputs, target, labels }: Schema,
  needed: readonly number[],
  { weight }: { readonly weight?: string } = {},
): Dataset {
  const targetOf = (from: Table): Target =>
    encodeTarget(from, requireColumn(from, target, ", the model's target", noSuchTarget), labels);
  const weightOf = (from: Table): Cells | undefined =>
    weight === undefined ? undefined : requireColumn(from, weight, " for --weight");
  const everyTarget = targetOf(whole);
  const rows = usableRows(whole, everyTarget, weightOf(whole));
  const table = rows ? takeRows(whole, rows) : whole;
  const weights = weightOf(table);
  return {
    rows: table.rows,
    columns: encodeColumns(table, inputs, needed),
    target: rows ? targetOf(table) : everyTarget,
    ...(weights && { weights: weightsOf(table, weights) }),
  };
}
