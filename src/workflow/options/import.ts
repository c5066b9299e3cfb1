import * as v from "valibot";
import { choice, names, type Option, type OptionsOf, option } from "./declare.ts";

/** Categories by column: `COL=a,b` once for each column, or lists by column name. */
export type CategoryNames = readonly string[] | Readonly<Record<string, readonly string[]>>;

const categoryNames: Option<v.GenericSchema<CategoryNames>> = {
  ...option(
    v.union([v.array(v.pipe(v.string(), v.includes("="))), v.record(v.string(), names)]),
    "COL=a,b",
    "a column's categories, in the order of their codes; may repeat",
  ),
  repeats: true,
};

export const importOptions = {
  features: option(names, "a,b", "the columns' names, in the order that the model was trained with"),
  labels: option(names, "a,b", "the classes' names, in the order of their codes"),
  categories: categoryNames,
  target: option(v.pipe(v.string(), v.nonEmpty()), "COL", "the name of the column that the model predicts"),
  rounds: choice(["best", "all"], "XGBoost: the rounds to keep after early stopping (default: as its saver predicts)"),
  categorical: option(names, "a,b", "LightGBM: the columns that were pandas categories, if the file leaves that open"),
};

export type ImportOptions = OptionsOf<typeof importOptions>;
