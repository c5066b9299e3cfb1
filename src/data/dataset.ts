// The types that the rest of espalier sees of a table. Folders that may import only "data's types" import this file.

import type { DateOrder } from "../spelling.ts";

/** A column's name and kind. A model's features fit this type. */
export type ColumnType =
  | { readonly kind: "number"; readonly name: string }
  | { readonly kind: "category"; readonly name: string; readonly categories: readonly string[] };

/** How a table writes a column of amounts. */
export interface AmountFormat {
  /** Empty for amounts with no unit, such as `(30.00)`. Absent for plain numbers. */
  readonly unit?: string;
  /** Whether a lone dash is zero. */
  readonly dash?: true;
}

/** How a table writes a column. A model's inputs fit this type, and say what each field means. */
export type InputType = {
  readonly name: string;
  readonly missingCodes?: readonly string[];
  readonly imported?: true;
} & (
  | ({ readonly kind: "number"; readonly decimal?: ","; readonly grouped?: true } & AmountFormat)
  | { readonly kind: "category"; readonly categories: readonly string[] }
  | { readonly kind: "boolean"; readonly spellings: readonly string[]; readonly nullable?: true }
  | { readonly kind: "timestamp"; readonly order?: DateOrder }
);

/** Per row: a finite number or a category's code (-1 for one that `categories` does not list). NaN is missing. */
export type Column = ColumnType & { readonly values: Float64Array };

export interface Target {
  readonly name: string;
  /** Sorted: numbers by value, false before true, text by code unit. Empty for regression. */
  readonly labels: readonly (string | number | boolean)[];
  /** For boolean labels, how the table spelled each. */
  readonly spellings?: readonly string[];
  /** If the table wrote it as amounts, how. */
  readonly amounts?: AmountFormat;
  /** Per row, the value or the label's index. Never missing. */
  readonly values: Float64Array;
}

/** The column of ids whose rows are held out together. */
export interface Groups {
  readonly column: string;
  /** Whether the user named the column. */
  readonly given: boolean;
  readonly names: readonly string[];
  /** Per row, its id's place in `names`. A row with no id has a code of its own, after those. */
  readonly codes: Int32Array;
}

export interface Times {
  readonly column: string;
  /** Per row, its time, or NaN. Absent for a clock that starts again in each recording. */
  readonly values?: Float64Array;
}

/** The rows that have a target, in the table's order, ready to train on or to score. */
export interface Dataset {
  readonly rows: number;
  readonly columns: readonly Column[];
  readonly target: Target;
  /** Positive and finite; rows of weight 0 are left out. */
  readonly weights?: Float64Array;
  readonly groups?: Groups;
  /** For windows: how many rows apart two must be to share no sample, and nothing that is remembered. */
  readonly gap?: number;
  /** Reads the column that says when each row was recorded, if there is one. */
  readonly times?: () => Times | undefined;
}
