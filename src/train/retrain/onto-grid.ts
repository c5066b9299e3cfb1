// Moves an old tree's thresholds onto the grids of `--step` and `--cuts`, each the way that reroutes fewer rows.

import type { Dataset } from "../../data/dataset.ts";
import { goesLeft } from "../../model/evaluate.ts";
import type { Test, Tree } from "../../model/model.ts";
import { buildTree } from "../../model/tree.ts";
import { allRows, partitionRows, snapUpToGrid, type ThresholdGrid } from "../columns/training-data.ts";
import { UNKNOWN_LEAF } from "./translate.ts";

/** The grid points on either side of `value`, ascending. A list of cuts may have one such point, or none. */
function pointsAround(grid: ThresholdGrid, value: number): number[] {
  if (typeof grid === "number") return [-snapUpToGrid(grid, -value) + 0, snapUpToGrid(grid, value)];
  return [grid.findLast((cut) => cut <= value) ?? [], grid.find((cut) => cut >= value) ?? []].flat();
}

/** Ties go to the point that reroutes fewer of `all` the table's rows, and then to the nearer. */
function bestPoint(
  grid: ThresholdGrid,
  threshold: number,
  values: Float64Array,
  rows: Int32Array,
  all: Int32Array,
): number | undefined {
  const rerouted = (point: number, among: Int32Array): number =>
    among.reduce((count, row) => count + Number(values[row] <= point !== values[row] <= threshold), 0);
  return pointsAround(grid, threshold).sort(
    (a, b) =>
      rerouted(a, rows) - rerouted(b, rows) ||
      rerouted(a, all) - rerouted(b, all) ||
      Math.abs(a - threshold) - Math.abs(b - threshold),
  )[0];
}

/** `grids` is by column index. A split on a column that may have no threshold becomes a leaf with no prediction. */
export function moveOntoGrids(tree: Tree, dataset: Dataset, grids: ReadonlyMap<number, ThresholdGrid>): Tree {
  if (grids.size === 0) return tree;
  const all = allRows(dataset.rows);
  return buildTree({ index: 0, rows: all }, ({ index, rows }) => {
    const node = tree.nodes[index];
    if (node.kind === "leaf") return node;
    let test: Test = node.test;
    const { values } = dataset.columns[test.feature];
    const grid = grids.get(test.feature);
    if (grid && test.kind === "number" && test.threshold < Infinity) {
      const threshold = bestPoint(grid, test.threshold, values, rows, all);
      if (threshold === undefined) return UNKNOWN_LEAF;
      test = { ...test, threshold };
    }
    const [left, right] = partitionRows(rows, (row) => goesLeft(test, values[row]));
    return { ...node, test, left: { index: node.left, rows: left }, right: { index: node.right, rows: right } };
  });
}
