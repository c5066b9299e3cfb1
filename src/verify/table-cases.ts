// A table's rows as an application would pass them to a generated file.

import { predictRow } from "../model/evaluate.ts";
import { featureFunction, inputsRead, missingNumbers } from "../model/features.ts";
import type { Input, Model } from "../model/model.ts";
import { codeNumbers } from "../spelling.ts";
import { type Case, type Domain, heldAs } from "./readings.ts";

/** Per input, its column as `predict` reads it, and its cells as they are spelled if the table has them. */
export interface TableReadings {
  readonly rows: number;
  readonly columns: readonly { readonly values: Float64Array; readonly cell?: (row: number) => string }[];
}

/** What became of the rows that a file's input types cannot hold as they are. */
export interface Shortfall {
  /** Rows of the table that were left out, as the file's input types cannot hold their values. */
  unheldRows: number;
  firstUnheld?: { readonly dataRow: number; readonly column: string; readonly value: number | string | null };
  /** Rows of the table whose answer changes when they are rounded to floats. They are run as rounded. */
  roundedRows?: number;
  firstRounded?: number;
}

/** The rows that the inputs can hold. A missing-value code stays the number that it is, where the input can hold it. */
export function* heldCases(
  inputs: readonly Input[],
  needed: readonly number[],
  { rows, columns }: TableReadings,
  domains: readonly Domain[],
  shortfall: Shortfall,
): Generator<Case & { readonly dataRow: number }> {
  const read = new Set(needed);
  const codes = inputs.map(missingNumbers);
  for (let index = 0; index < rows; index++) {
    const dataRow = index + 1;
    const texts = columns.map(({ cell }) => cell?.(index));
    const given = columns.map(({ values }) => values[index]);
    const row = given.map((value, at) => {
      if (inputs[at].kind === "category") return value;
      const hold = (reading: number): number | undefined => heldAs(reading, domains[at] ?? "f64", codes[at]);
      const code = Number.isNaN(value) && codeNumbers([texts[at] ?? ""]).find((each) => codes[at].includes(each));
      return (typeof code === "number" ? hold(code) : undefined) ?? hold(value) ?? (read.has(at) ? undefined : hold(1));
    });
    if (row.every((value) => value !== undefined)) {
      yield { row, texts, dataRow };
      continue;
    }
    const at = row.indexOf(undefined);
    const value = Number.isFinite(given[at]) ? given[at] : Number.isNaN(given[at]) ? null : String(given[at]);
    shortfall.unheldRows++;
    shortfall.firstUnheld ??= { dataRow, column: inputs[at].name, value };
  }
}

/** `heldCases`, with a count of the rows whose answer changes as they are held. */
export function* tableCases(
  model: Model,
  table: TableReadings,
  domains: readonly Domain[],
  shortfall: Shortfall,
): Generator<Case> {
  const featuresOf = featureFunction(model);
  for (const held of heldCases(model.inputs, inputsRead(model), table, domains, shortfall)) {
    const { row, dataRow } = held;
    const given = table.columns.map(({ values }) => values[dataRow - 1]);
    const exact = given.every((value, at) => Object.is(value, row[at]));
    if (!exact && predictRow(model, featuresOf(row)) !== predictRow(model, featuresOf(given))) {
      shortfall.roundedRows = (shortfall.roundedRows ?? 0) + 1;
      shortfall.firstRounded ??= dataRow;
    }
    yield held;
  }
}
