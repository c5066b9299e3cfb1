// A table's rows as an application would pass them to a generated file.

import { predictRow } from "../model/evaluate.ts";
import { featureFunction, inputsRead, missingNumbers } from "../model/features.ts";
import type { Model } from "../model/model.ts";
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

/** A missing-value code stays the number that it is, where the input can hold it. */
export function* tableCases(
  model: Model,
  { rows, columns }: TableReadings,
  domains: readonly Domain[],
  shortfall: Shortfall,
): Generator<Case> {
  const { inputs } = model;
  const read = new Set(inputsRead(model));
  const codes = inputs.map(missingNumbers);
  const featuresOf = featureFunction(model);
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
      const exact = row.every((value, at) => Object.is(value, given[at]));
      if (!exact && predictRow(model, featuresOf(row)) !== predictRow(model, featuresOf(given))) {
        shortfall.roundedRows = (shortfall.roundedRows ?? 0) + 1;
        shortfall.firstRounded ??= dataRow;
      }
      yield { row, texts, dataRow };
      continue;
    }
    const at = row.indexOf(undefined);
    const value = Number.isFinite(given[at]) ? given[at] : Number.isNaN(given[at]) ? null : String(given[at]);
    shortfall.unheldRows++;
    shortfall.firstUnheld ??= { dataRow, column: inputs[at].name, value };
  }
}
