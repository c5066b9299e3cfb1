// `explain --row` and `shapValues`: a row's decision path, and SHAP values.

import { type Cells, columnFinder, fileOf, spelling, type Table } from "../../data/table.ts";
import { EspalierError } from "../../error.ts";
import { predictColumns } from "../../model/batch.ts";
import { leafIndex, predictProbabilities, predictRow, ruleFor } from "../../model/evaluate.ts";
import { featuresNeeded, operandsOfFeature } from "../../model/features.ts";
import type { Label, Model, Tree } from "../../model/model.ts";
import { featuresRead, linearLeaves } from "../../model/tree.ts";
import type { ColumnCondition } from "../../review/conditions.ts";
import { type Definition, formulasOf, timestampText } from "../../review/definitions.ts";
import { countNodeRows, type FeatureRows, trainingCounts } from "../../review/node-counts.ts";
import { type OutlineNode, outlineOf, pathTo } from "../../review/outline.ts";
import { describeRules, type RuleDescription, rowsLeftToTrees } from "../../review/rules.ts";
import { type ShapScale, type ShapValues, shapOf } from "../../review/shap.ts";
import { sumsOf } from "../../review/sums.ts";
import { type UnusualValues, unusualValues } from "../../review/unusual-values.ts";
import { type WindowDescription, windowOf } from "../../review/windows.ts";
import { counted } from "../../text.ts";
import { findLabel } from "../evaluate.ts";
import { featureColumns, withComputedColumns } from "../features.ts";
import { checkModel, tableFor } from "../options/arguments.ts";
import { checkOptions } from "../options/check.ts";
import { type ShapOptions, shapOptions } from "../options/explain.ts";
import { probabilityNotices } from "../probabilities.ts";

/** A number, a boolean, a category in the table's spelling, a timestamp as ISO text, or null for a missing cell. */
export type CellValue = number | boolean | string | null;

export interface PathStep {
  readonly column: string;
  readonly value: CellValue;
  /** What the value met. */
  readonly condition: ColumnCondition;
}

export interface RowExplanation {
  readonly row: number;
  /** For a stream: what its windows are, and the last row of the first one that holds `row`. */
  readonly window?: WindowDescription;
  readonly lastSample?: number;
  readonly target: string;
  readonly prediction: Label;
  readonly probabilities?: Readonly<Record<string, number>>;
  /** The row's value in each column, computed feature and sum that the model reads. */
  readonly input: Readonly<Record<string, CellValue>>;
  /** The names in `input` that are sums. */
  readonly sums?: readonly string[];
  /** The computed features that the model needs, and the row's value in all that formulas, sums and linear leaves name. */
  readonly formulas?: readonly Definition[];
  readonly operands?: Readonly<Record<string, CellValue>>;
  /** The tree that `path` goes through, counted from 1, and how many there are. */
  readonly tree: number;
  readonly trees: number;
  /** The rule of `--rule` that answers, counted from 1. `path` then has its conditions, and `leaf` is no node of a tree. */
  readonly rule?: RuleDescription & { readonly number: number };
  readonly path: readonly PathStep[];
  readonly leaf: OutlineNode;
  /** Which of the row's values are missing or unseen. */
  readonly unusual: UnusualValues;
  /** Absent for a model with linear leaves or rules. */
  readonly shap?: {
    readonly label?: Label;
    readonly scale: ShapScale;
    readonly base: number;
    readonly values: Readonly<Record<string, number>>;
  };
  readonly notices: readonly string[];
}

/** Why a model has no SHAP values, if it has none. */
function whyNoShap(model: Model): string | undefined {
  if (model.rules) return "SHAP values are for trees alone, and this model has rules from --rule.";
  return linearLeaves(model).length > 0
    ? "SHAP values need leaves that are constants, and this model has linear leaves."
    : undefined;
}

export function featureRows(model: Model, table: Table): FeatureRows {
  return { rows: table.rows, columns: featureColumns(model, table) };
}

function labelIndex(model: Model, { label }: ShapOptions): number | undefined {
  if (label === undefined) return model.task === "regression" ? 0 : undefined;
  return model.labels.indexOf(findLabel(model.labels, label));
}

/** Exact SHAP values for every row of `table`, or for a stream every window, each for its predicted label or for `label`. */
export function shapValues(model: Model, table: Table, options: ShapOptions = {}): ShapValues {
  checkModel(model);
  checkOptions(shapOptions, options, { model });
  const noShap = whyNoShap(model);
  if (noShap) throw new EspalierError(noShap, { remedy: "Permutation importance, from `explain`, covers them." });
  const data = featureRows(model, tableFor(model, table));
  const label = labelIndex(model, options);
  if (label !== undefined) return shapOf(model, data, new Int32Array(data.rows).fill(label));
  return shapOf(model, data, predictColumns(model, data.columns, data.rows).values);
}

/** The index in `table` of `row`; or in a table of windows, of the first that holds that row of the samples. */
function placeOf({ stream }: Model, table: Table, row: number): number {
  const { windowEnds } = table;
  if (stream && windowEnds) {
    const place = windowEnds.findIndex((end) => end - stream.length < row - 1 && row - 1 <= end);
    if (place >= 0) return place;
    const remedy = "Give a row that `espalier predict` lists.";
    throw new EspalierError(`--row is ${row}, and no window holds that row.`, { ...fileOf(table), remedy });
  }
  if (row <= table.rows) return row - 1;
  throw new EspalierError(`--row is ${row}, and the table has ${counted(table.rows, "row")}.`, fileOf(table));
}

export function explainRow(model: Model, tree: Tree, table: Table, row: number, options: ShapOptions): RowExplanation {
  const place = placeOf(model, table, row);
  const { features, labels } = model;
  const data = featureRows(model, table);
  const cells = data.columns
    .slice(0, model.inputs.length)
    .map((column) => ({ ...column, values: column.values.subarray(place, place + 1) }));
  const columns = withComputedColumns(cells, features, 1);
  const codes = columns.map(({ values }) => values[0]);
  const find = columnFinder(table);
  const cellValue = (feature: number): CellValue => {
    if (Number.isNaN(codes[feature])) return null;
    const read = features[feature];
    if (read.kind === "number" && read.timestamp) return timestampText(codes[feature]);
    if (read.kind === "number") return codes[feature];
    return read.boolean ? codes[feature] === 1 : spelling(find(read.name) as Cells, place);
  };
  const cellsOf = (wanted: readonly number[]): Record<string, CellValue> =>
    Object.fromEntries(wanted.map((feature) => [features[feature].name, cellValue(feature)]));
  const tested = featuresRead(model);
  const input = cellsOf(tested);
  const needed = featuresNeeded(model, tested);
  const linear = linearLeaves(model);
  const named = new Set([
    ...needed.flatMap((feature) => operandsOfFeature(features[feature])),
    ...linear.flatMap(({ terms }) => terms.map(({ name }) => name)),
  ]);
  const operands = needed.filter((feature) => named.has(features[feature].name));

  const predicted = predictRow(model, codes);
  const label = labelIndex(model, options) ?? predicted;
  const noShap = whyNoShap(model);
  const shap = noShap ? undefined : shapOf(model, { rows: 1, columns }, [label], data);
  const outline = outlineOf(model, tree, trainingCounts(tree) ?? countNodeRows(tree, rowsLeftToTrees(model, data)));
  const branches = pathTo(outline, leafIndex(tree, codes));
  const ruled = ruleFor(model, codes);
  const number = ruled && model.rules ? model.rules.indexOf(ruled) + 1 : 0;
  const rule = ruled && { number, ...describeRules(model, model.training?.rules)[number - 1] };
  const conditions = rule?.conditions ?? branches.flatMap(({ condition }) => condition ?? []);
  const probabilities = labels.length > 0 ? predictProbabilities(model, codes) : undefined;
  return {
    row,
    ...windowOf(model),
    ...(table.windowEnds && { lastSample: table.windowEnds[place] + 1 }),
    target: model.target,
    prediction: labels.length > 0 ? labels[predicted] : predicted,
    probabilities: probabilities && Object.fromEntries(labels.map((each, index) => [each, probabilities[index]])),
    input,
    ...sumsOf(model, tested),
    ...formulasOf(model),
    ...(operands.length > 0 && { operands: cellsOf(operands) }),
    tree: model.trees.indexOf(tree) + 1,
    trees: model.trees.length,
    ...(rule && { rule }),
    path: conditions.map((condition) => ({ column: condition.column, value: input[condition.column], condition })),
    leaf: rule ? { node: -1, parent: -1, depth: 0, verdict: { answer: rule.answer } } : (branches.at(-1) ?? outline[0]),
    unusual: unusualValues(model, columns),
    shap: shap && {
      label: labels[label],
      scale: shap.scale,
      base: shap.bases[0],
      values: Object.fromEntries(
        features.flatMap(({ name }, feature) =>
          model.inputs[feature]?.kind === "timestamp" ? [] : [[name, shap.values[feature]]],
        ),
      ),
    },
    notices: probabilityNotices(model).concat(
      noShap ?? [],
      model.trees.every(trainingCounts)
        ? []
        : "The model does not record where its training rows fell, so this table's rows stand in for them.",
    ),
  };
}
