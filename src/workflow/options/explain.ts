import { METRIC_NAMES } from "../../metrics/metric.ts";
import { choice, type OptionsOf, option, toggle, wholeNumber } from "./declare.ts";
import { evaluateOptions, labelSchema } from "./evaluate.ts";
import { growingOptions } from "./training.ts";

export const treeOption = { tree: option(wholeNumber(1), "N", "which of an ensemble's trees to show (default: 1)") };

export const shapOptions = {
  label: option(labelSchema, "LABEL", "the label that SHAP values are for (default: the predicted one)"),
};

export const explainOptions = {
  ...treeOption,
  rules: option(wholeNumber(1), "N", "list only the N rules that cover the most rows"),
  metric: choice(METRIC_NAMES, "the score that permutation importance measures (default: accuracy, or r2)"),
  ...evaluateOptions,
  row: option(wholeNumber(1), "N", "explain the answer for this row of the data, counted from 1"),
  ...shapOptions,
  gains: toggle("list what a first split on each column of the data would gain"),
  criterion: { ...growingOptions.criterion, help: "what --gains measures (default: the model's)" },
  categories: { ...growingOptions.categories, help: "how --gains splits categories (default: as the model did)" },
};

export type ExplainOptions = OptionsOf<typeof explainOptions>;
export type ShapOptions = OptionsOf<typeof shapOptions>;
