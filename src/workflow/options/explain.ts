// The options of `explain` and `shapValues`.

import * as v from "valibot";
import { quote } from "../../error.ts";
import { heedsPositive, METRIC_NAMES } from "../../metrics/metric.ts";
import { choice, type OptionsOf, option, requiring, toggle, wholeNumber } from "./declare.ts";
import { evaluateOptions, labelSchema } from "./evaluate.ts";
import { needsData, notWith, onlyFor, onlyIf, onlyWith } from "./requirements.ts";
import { CATEGORY_SPLITS, CRITERION_NAMES, criterionFitsTask, metricFitsTask } from "./training.ts";

export const treeOption = {
  tree: option(wholeNumber(1), "N", "which of an ensemble's trees to show", { default: 1 }),
};

export const shapOptions = {
  label: option(labelSchema, "LABEL", "the class that SHAP values are for (default: the predicted one)", {
    applies: [onlyFor("classification")],
  }),
};

const needsTargetColumn = onlyIf(
  "targetColumn",
  ({ inData }) => inData,
  ({ name }) => `needs the column ${quote(name)} in the data`,
);

/** For the options that score rows, which the explanation of one row does not do. */
const scoresRows = [needsData, notWith("row"), needsTargetColumn];

export const explainOptions = {
  tree: requiring(treeOption.tree, notWith("gains")),
  rules: option(wholeNumber(1), "N", "list only the N rules that cover the most rows", {
    applies: [notWith("gains"), notWith("row")],
  }),
  metric: choice(
    METRIC_NAMES,
    "the score that permutation importance or --suggest measures (default: accuracy, or r2)",
    {
      applies: [notWith("gains"), ...scoresRows, metricFitsTask],
    },
  ),
  weight: requiring(evaluateOptions.weight, ...scoresRows),
  positive: requiring(
    evaluateOptions.positive,
    notWith("gains"),
    ...scoresRows,
    onlyIf("metric", heedsPositive, "needs --metric precision, recall or f1"),
  ),
  row: option(
    v.union([wholeNumber(1), v.pipe(v.string(), v.regex(/.=/))]),
    "N|COL=VALUE",
    "explain the prediction for one row of the data: the Nth, or the one that has this value",
    {
      applies: [needsData, notWith("gains")],
    },
  ),
  label: requiring(shapOptions.label, onlyWith("row")),
  gains: toggle("list what a first split on each column of the data would gain", {
    applies: [needsData, needsTargetColumn],
  }),
  suggest: toggle("list the formulas and dates that would raise the validation score, as flags for train", {
    applies: [
      ...scoresRows,
      notWith("gains"),
      notWith("rules"),
      notWith("tree"),
      onlyIf("model", ({ stream }) => !stream, "is not for a model that was trained with --window"),
    ],
  }),
  criterion: choice(CRITERION_NAMES, "what --gains measures (default: the model's)", {
    applies: [onlyWith("gains"), criterionFitsTask],
  }),
  categories: choice(CATEGORY_SPLITS, "how --gains splits categories (default: as the model did)", {
    applies: [onlyWith("gains")],
  }),
};

export type ExplainOptions = OptionsOf<typeof explainOptions>;
export type ShapOptions = OptionsOf<typeof shapOptions>;
