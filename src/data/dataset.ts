// The types that the rest of espalier sees of a table. Folders that may import only "data's types" import this file.

/** A column's name and kind. A model's features fit this type. */
export type ColumnType =
  | { readonly kind: "number"; readonly name: string }
  | { readonly kind: "category"; readonly name: string; readonly categories: readonly string[] };

/** How a table writes a column. A model's inputs fit this type, and say what each field means. */
export type InputType = { readonly name: string; readonly missingCodes?: readonly string[] } & (
  | { readonly kind: "number"; readonly decimal?: ","; readonly grouped?: true }
  | { readonly kind: "category"; readonly categories: readonly string[] }
  | { readonly kind: "boolean"; readonly spellings: readonly string[]; readonly nullable?: true }
);

/** Per row: a finite number or a category's code (-1 for one that `categories` does not list). NaN is missing. */
export type Column = ColumnType & { readonly values: Float64Array };

export interface Target {
  readonly name: string;
  /** Sorted: numbers by value, false before true, text by code unit. Empty for regression. */
  readonly labels: readonly (string | number | boolean)[];
  /** For boolean labels, how the table spelled each. */
  readonly spellings?: readonly string[];
  /** Per row, the value or the label's index. Never missing. */
  readonly values: Float64Array;
}

/** The rows that have a target, in the table's order, ready to train on or to score. */
export interface Dataset {
  readonly rows: number;
  readonly columns: readonly Column[];
  readonly target: Target;
  /** Positive and finite; rows of weight 0 are left out. */
  readonly weights?: Float64Array;
  /** Per row, a code from 0. Rows with the same code are held out together. */
  readonly groups?: Int32Array;
}
