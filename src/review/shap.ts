// SHAP values of a whole model: batches the rows by label, and adds up each tree's TreeSHAP values.

import { gather } from "../metrics/outcomes.ts";
import type { Leaf, Model, Tree } from "../model/model.ts";
import { countNodeRows, type FeatureRows, trainingCounts } from "./node-counts.ts";
import { addTreeShap, type Batch, type BatchColumn } from "./tree-shap.ts";

/** What a base and its SHAP values add up to. A `score` is what the model's link turns into a prediction. */
export type ShapScale = "value" | "probability" | "log-odds" | "score";

export interface ShapValues {
  readonly scale: ShapScale;
  /** Per row, the mean output over the training rows. */
  readonly bases: Float64Array;
  /** Row after row, one value per feature. */
  readonly values: Float64Array;
}

function scaleOf({ task, ensemble }: Model): ShapScale {
  if (!ensemble || ensemble.link === "identity") return task === "regression" ? "value" : "probability";
  return ensemble.link === "sigmoid" ? "log-odds" : "score";
}

/** The output for `label` is `start + unit *` the sum of what each tree adds to `total`. */
function outputOf({ ensemble, labels }: Model, label: number): { total: number; start: number; unit: number } {
  if (!ensemble) return { total: label, start: 0, unit: 1 };
  const unit = ensemble.multiplier / ensemble.divisor;
  if (ensemble.base.length >= labels.length) return { total: label, start: ensemble.base[label] * unit, unit };
  // A single margin speaks for the second label, and so against the first.
  const start = ensemble.base[0] * unit;
  if (label === 1) return { total: 0, start, unit };
  return { total: 0, start: (ensemble.link === "identity" ? 1 : 0) - start, unit: -unit };
}

/** What a leaf of `tree` adds to the output for `label`; undefined when the tree feeds another total. */
function leafValues(model: Model, tree: Tree, label: number): ((leaf: Leaf) => number) | undefined {
  const { total, unit } = outputOf(model, label);
  const combine = model.ensemble?.combine ?? (model.task === "regression" ? "sum" : "shares");
  if (combine === "sum") return tree.output === total ? ({ value }) => unit * value : undefined;
  return ({ value, shares }) => unit * (combine === "shares" && shares ? shares[total] : Number(value === total));
}

/** Enough rows for groups to pay, and few enough to stay in the processor's cache. */
function batchSize({ trees }: Model, rows: number): number {
  const nodes = trees.reduce((most, { nodes }) => Math.max(most, nodes.length), 0);
  return Math.min(rows, Math.max(2048, 64 * nodes), 16384);
}

/** The rows in batches that each have one label. A batch's rows ascend. */
function batchesByLabel(labels: ArrayLike<number>, classes: number, size: number): Int32Array[] {
  const ends = new Int32Array(classes + 1);
  for (let row = 0; row < labels.length; row++) ends[labels[row] + 1]++;
  const sorted = new Int32Array(labels.length);
  const batches: Int32Array[] = [];
  for (let label = 0; label < classes; label++) {
    ends[label + 1] += ends[label];
    const rows = sorted.subarray(ends[label], ends[label + 1]);
    for (let start = 0; start < rows.length; start += size) batches.push(rows.subarray(start, start + size));
  }
  for (let row = 0; row < labels.length; row++) sorted[ends[labels[row]]++] = row;
  return batches;
}

/** Memory that one batch hands on to the next, since fresh memory costs more than a small tree's arithmetic. */
interface ScratchBuffers {
  readonly size: number;
  readonly effects: Float64Array[];
  readonly groups: Int32Array[];
}

/** A column is gathered on first use, since the splits that bear on one label may read few. */
function batchOf(
  data: FeatureRows,
  rows: Int32Array,
  scratch: ScratchBuffers,
): Batch & { used: ReadonlyMap<number, BatchColumn> } {
  const used = new Map<number, BatchColumn>();
  const end = rows[0] + rows.length;
  const unbroken = rows[rows.length - 1] === end - 1;
  const open = (values: Float64Array): BatchColumn => {
    scratch.effects[used.size] ??= new Float64Array(scratch.size);
    const effects = scratch.effects[used.size].fill(0, 0, rows.length);
    return { values: unbroken ? values.subarray(rows[0], end) : gather(values, rows), effects };
  };
  return {
    used,
    column(feature) {
      if (!used.has(feature)) used.set(feature, open(data.columns[feature].values));
      return used.get(feature) as BatchColumn;
    },
    groups(place) {
      scratch.groups[place] ??= new Int32Array(scratch.size);
      return scratch.groups[place].subarray(0, rows.length);
    },
  };
}

function scatter(effects: Float64Array, rows: Int32Array, into: Float64Array, stride: number): void {
  for (let place = 0; place < rows.length; place++) into[rows[place] * stride] = effects[place];
}

function spread(value: number, rows: Int32Array, into: Float64Array): void {
  for (let place = 0; place < rows.length; place++) into[rows[place]] = value;
}

/**
 * Explains each row's output for its entry in `labels` (all 0 for regression).
 * The rows of `background` stand in for the training rows of a tree that has no statistics.
 */
export function shapOf(model: Model, data: FeatureRows, labels: ArrayLike<number>, background = data): ShapValues {
  const width = model.features.length;
  const weights = model.trees.map((tree) =>
    (trainingCounts(tree) ?? countNodeRows(tree, background)).map(({ weight }) => weight),
  );
  const values = new Float64Array(data.rows * width);
  const bases = new Float64Array(data.rows);
  const scratch = { size: batchSize(model, data.rows), effects: [], groups: [] };
  for (const rows of batchesByLabel(labels, model.labels.length || 1, scratch.size)) {
    const label = labels[rows[0]];
    const batch = batchOf(data, rows, scratch);
    let base = outputOf(model, label).start;
    for (const [index, tree] of model.trees.entries()) {
      const valueAt = leafValues(model, tree, label);
      if (valueAt) base += addTreeShap(tree, weights[index], valueAt, batch);
    }
    spread(base, rows, bases);
    for (const [feature, { effects }] of batch.used) scatter(effects, rows, values.subarray(feature), width);
  }
  return { scale: scaleOf(model), bases, values };
}
