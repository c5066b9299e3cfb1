// Finds the leaf of a packed tree that each row reaches, as scikit-learn's `apply` does.

import { descend, featureAt } from "../../model/flat.ts";
import { allRows, buildRowBlock, fillFeature, type TrainingData } from "../columns/training-data.ts";
import { isSplit, type PackedTree } from "./packed.ts";

/** Rows descend a tree in batches of this many values, so that scoring never holds a second copy of the table. */
const BATCH_VALUES = 1 << 17;

export function findLeaves(tree: PackedTree, data: TrainingData, rows: Int32Array): Int32Array {
  const features = new Set<number>();
  for (let index = 0; index < tree.rights.length; index++)
    if (isSplit(tree, index)) features.add(featureAt(tree, index));
  const leaves = new Int32Array(rows.length);
  const batch = allRows(Math.min(rows.length, Math.ceil(BATCH_VALUES / (data.columns.length + 1))));
  const block = buildRowBlock(data, batch, []);
  for (let from = 0; from < rows.length; from += batch.length) {
    const batchRows = rows.subarray(from, from + batch.length);
    for (const feature of features) fillFeature(block, feature, data.columns[feature], batchRows);
    descend(tree, block, batch.subarray(0, batchRows.length), leaves.subarray(from));
  }
  return leaves;
}
