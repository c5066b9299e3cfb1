// Sends many rows down a packed tree together, a node at a time, which is several times as fast as one by one.

import { goesLeft } from "../../model/evaluate.ts";
import type { Test } from "../../model/model.ts";
import { type RankedColumn, readingOf } from "../columns.ts";
import { type PackedTree, testAt } from "./packed.ts";

/** Sets `sides[start..end)` to 1 where the row at that one of `places` goes left. */
function mark(
  test: Test,
  column: RankedColumn,
  rows: Int32Array,
  { places, sides }: Routing,
  start: number,
  end: number,
): void {
  const { ranks, levels } = column;
  const gap = levels.length;
  if (test.kind === "category" || end - start < 8) {
    for (let at = start; at < end; at++) sides[at] = Number(goesLeft(test, readingOf(column, rows[places[at]])));
    return;
  }
  let under = 0;
  for (let step = 1 << (31 - Math.clz32(gap)); step > 0; step >>= 1) {
    if (under + step <= gap) under += step * Number(levels[under + step - 1] <= test.threshold);
  }
  const missing = test.missing === "left" ? gap : -1;
  for (let at = start; at < end; at++) {
    const rank = ranks[rows[places[at]]];
    sides[at] = Number(rank < under) | Number(rank === missing);
  }
}

interface Routing {
  readonly places: Int32Array;
  readonly sides: Uint8Array;
}

/** Puts the marked places first, and gives where the others start. Swapping every one spares a branch. */
function partition({ places, sides }: Routing, start: number, end: number): number {
  let middle = start;
  for (let at = start; at < end; at++) {
    const place = places[at];
    const side = sides[at];
    places[at] = places[middle];
    places[middle] = place;
    middle = (middle + side) | 0;
  }
  return middle;
}

/** By place in `rows`, the leaf that each of `places` reaches, and -1 for any other. `places` is reordered. */
export function reachedLeaves(
  tree: PackedTree,
  columns: readonly RankedColumn[],
  rows: Int32Array,
  places: Int32Array,
): Int32Array {
  const { rights } = tree;
  const reached = new Int32Array(rows.length).fill(-1);
  const ends = new Int32Array(rights.length);
  const routing = { places, sides: new Uint8Array(places.length) };
  ends[0] = places.length;
  // In pre-order, a node's places start where the last leaf's ended.
  for (let index = 0, start = 0; start < places.length; index++) {
    const end = ends[index];
    if (rights[index] === 0) for (; start < end; start++) reached[places[start]] = index;
    else if (start < end) {
      const test = testAt(tree, index);
      mark(test, columns[test.feature], rows, routing, start, end);
      ends[index + 1] = partition(routing, start, end);
      ends[rights[index]] = end;
    }
  }
  return reached;
}
