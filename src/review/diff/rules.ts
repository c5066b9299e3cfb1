// Lists and ranks the regions in which two single trees predict differently.

import type { Column } from "../../data/dataset.ts";
import { leafIndex } from "../../model/evaluate.ts";
import { type Feature, type Label, type Model, UNSEEN } from "../../model/model.ts";
import { hasValues, type Range } from "../../model/region.ts";
import { leavesOf } from "../../model/tree.ts";
import { type ColumnCondition, conditionOf } from "../conditions.ts";
import { type Extent, ExtentTable, holds } from "./extents.ts";
import { type Box, type LeafPair, overlay } from "./overlay.ts";
import { type Differ, decodePrediction } from "./predictions.ts";
import { recut } from "./recut.ts";

/** Inputs that all went from one prediction to another. */
export interface ChangedRegion {
  readonly conditions: readonly ColumnCondition[];
  readonly from: Label;
  readonly to: Label;
  readonly rows: readonly number[];
}

export interface ChangedRegions {
  readonly count: number;
  /** The first `limit` regions, ranked by most rows, then by needing no missing value, then by fewest conditions. */
  readonly first: readonly ChangedRegion[];
}

const NO_ROWS: readonly number[] = [];

/** A tree's distinct predictions, and for each leaf the index of its prediction. */
function distinctPredictions(model: Model): { predictions: Label[]; places: number[] } {
  const { nodes } = model.trees[0];
  const values = [...new Set(leavesOf(model.trees[0]).map((leaf) => leaf.value))];
  const places = new Map(values.map((value, place) => [value, place]));
  return {
    predictions: values.map((value) => decodePrediction(model, value)),
    places: nodes.map((node) => (node.kind === "leaf" ? (places.get(node.value) ?? 0) : 0)),
  };
}

/** Whether one cell could be read both as a number in `numbers` and as one of `feature`'s categories in `codes`. */
function agree(numbers: Range, codes: Range, feature: Feature): boolean {
  if (numbers.missing && codes.missing) return true;
  if (!hasValues(numbers) || codes.kind !== "category" || feature.kind !== "category") return false;
  return codes.codes.some(
    (code) => code === UNSEEN || holds({ ...numbers, missing: false }, +feature.categories[code]),
  );
}

/** Leaves out the boxes that ask the impossible of a column which one model reads as numbers and the other as text. */
function possible(table: ExtentTable, boxes: Box[], features: readonly Feature[]): Box[] {
  const numbers = new Map(features.flatMap(({ kind, name }, index) => (kind === "number" ? [[name, index]] : [])));
  return features.reduce((left, feature, index) => {
    const twin = numbers.get(feature.name);
    if (feature.kind === "number" || twin === undefined) return left;
    return left.filter(({ extents }) =>
      agree(table.along(extents, twin).range, table.along(extents, index).range, feature),
    );
  }, boxes);
}

function ranked(boxes: readonly Box[], features: number, limit: number): Box[] {
  const ranks = new Map<number, Box[]>();
  for (const box of boxes) {
    const needsMissing = box.extents.some(({ range }) => !hasValues(range));
    const rank = (Number(needsMissing) - 2 * box.rows.length) * (features + 1) + box.extents.length;
    if (!ranks.get(rank)?.push(box)) ranks.set(rank, [box]);
  }
  return [...ranks]
    .sort(([a], [b]) => a - b)
    .flatMap(([, equals]) => equals.slice(0, limit))
    .slice(0, limit);
}

/**
 * Where two aligned single trees differ: a prediction changes if and only if exactly one region holds the input.
 * `changedRows` of `columns` are shared out among the regions. Undefined when there are too many to keep.
 */
export function changedRegions(
  [before, after]: readonly Model[],
  differ: Differ,
  limit: number,
  columns: readonly Column[],
  changedRows: readonly number[],
): ChangedRegions | undefined {
  const [first, second] = [before.trees[0], after.trees[0]];
  const rowsByLeaves = new Map<number, number[]>();
  for (const row of changedRows) {
    const values = columns.map((column) => column.values[row]);
    const leaves = leafIndex(first, values) * second.nodes.length + leafIndex(second, values);
    if (!rowsByLeaves.get(leaves)?.push(row)) rowsByLeaves.set(leaves, [row]);
  }

  const [was, now] = [before, after].map(distinctPredictions);
  const pairOf = (firstLeaf: number, secondLeaf: number): LeafPair | undefined => {
    const from = was.places[firstLeaf];
    const to = now.places[secondLeaf];
    if (!differ(was.predictions[from], now.predictions[to])) return undefined;
    const rows = rowsByLeaves.get(firstLeaf * second.nodes.length + secondLeaf) ?? NO_ROWS;
    return { kind: from * now.predictions.length + to, rows };
  };
  const table = new ExtentTable(before.features);
  const laid = overlay(table, first, second, pairOf);
  if (!laid) return undefined;
  const boxes = recut(table, possible(table, laid, before.features), (row, feature) => columns[feature].values[row]);
  const conditions = new Map<Extent, ColumnCondition>();
  const conditionFor = (extent: Extent): ColumnCondition => {
    // A box holds no extent of a whole range, so each one is a condition.
    const condition =
      conditions.get(extent) ?? (conditionOf(before.features[extent.feature], extent.range) as ColumnCondition);
    conditions.set(extent, condition);
    return condition;
  };
  return {
    count: boxes.length,
    first: ranked(boxes, before.features.length, limit).map(({ extents, kind, rows }) => ({
      conditions: extents.map(conditionFor),
      from: was.predictions[Math.floor(kind / now.predictions.length)],
      to: now.predictions[kind % now.predictions.length],
      rows,
    })),
  };
}
