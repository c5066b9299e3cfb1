// The options of `import`.

import * as v from "valibot";
import type { SourceModel } from "../../import/source.ts";
import { choice, names, type OptionsOf, option, repeated, toggle } from "./declare.ts";
import { onlyIf, type Requirement } from "./requirements.ts";

/** Categories by column: `COL=a,b` once for each column, or lists by column name. */
export type CategoryNames = readonly string[] | Readonly<Record<string, readonly string[]>>;

const categoryNames: v.GenericSchema<CategoryNames> = v.union([
  v.array(v.pipe(v.string(), v.includes("="))),
  v.record(v.string(), names),
]);

function onlyFrom(library: SourceModel["library"]): Requirement {
  return onlyIf(
    "library",
    (found) => found === library,
    (found) => `is for ${library}, and this model is from ${found}`,
  );
}

export const importOptions = {
  features: option(names, "a,b", "the columns' names, in the order that the model was trained with"),
  labels: option(names, "a,b", "the classes' names, in the order of their codes", {
    applies: [onlyIf("classes", (classes) => classes > 0, "does not apply: this is a regression model")],
  }),
  categories: option(categoryNames, "COL=a,b", "a column's categories, in the order of their codes; may repeat", {
    repeats: true,
  }),
  target: option(v.pipe(v.string(), v.nonEmpty()), "COL", "the name of the column that the model predicts"),
  na: repeated("TEXT", "more values that the library took for missing, such as XGBoost's missing=-999; nan for none"),
  rounds: choice(
    ["best", "all"],
    "XGBoost: the rounds to keep after early stopping (default: as the wrapper or Booster that saved it does)",
    {
      applies: [onlyFrom("XGBoost")],
    },
  ),
  categorical: option(names, "a,b", "LightGBM: the columns that were pandas categories, if the file leaves that open", {
    applies: [onlyFrom("LightGBM")],
  }),
  wholeNumbers: toggle("round an ensemble's leaves to fixed point, for a chip with no floating point", {
    applies: [onlyIf("isEnsemble", Boolean, "does not apply: a single tree adds nothing up", "Leave it out.")],
  }),
};

export type ImportOptions = OptionsOf<typeof importOptions>;
