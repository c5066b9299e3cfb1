// Every split has a side for missing and for unseen values. A reader is told of it only where the data has some.

import type { Column } from "../data/dataset.ts";
import { type Model, UNSEEN } from "../model/model.ts";
import { isSum } from "../model/sums.ts";
import { featuresRead } from "../model/tree.ts";
import type { ColumnCondition } from "./conditions.ts";

export interface UnusualValues {
  /** The features that are missing in some row. */
  readonly missing: readonly string[];
  /** The features that in some row have a category that the model does not know. */
  readonly unseen: readonly string[];
}

/** Of the features that the model reads. `columns` has one for each of its features, up to the sums. */
export function unusualValues(model: Model, columns: readonly Column[]): UnusualValues {
  const read = featuresRead(model).filter((feature) => !isSum(model.features[feature]));
  const having = (has: (column: Column) => boolean): string[] =>
    read.filter((feature) => has(columns[feature])).map((feature) => model.features[feature].name);
  return {
    missing: having(({ values }) => values.includes(Number.NaN)),
    unseen: having(({ kind, values }) => kind === "category" && values.includes(UNSEEN)),
  };
}

/** `condition` without what it says of values that do not occur. Where that is not known, it stays whole. */
export function asMet(condition: ColumnCondition, unusual: UnusualValues | undefined): ColumnCondition {
  if (!unusual || condition.kind === "missing") return condition;
  const missing = condition.missing && unusual.missing.includes(condition.column);
  if (condition.kind !== "category" || condition.categories.length === 0 || unusual.unseen.includes(condition.column))
    return { ...condition, missing };
  return { ...condition, missing, unseen: condition.except };
}
