import { goesLeft } from "../../model/evaluate.ts";
import type { Tree } from "../../model/model.ts";
import { type RankedColumn, readingOf } from "../columns.ts";

/** The index of the leaf that a training row reaches. */
export function leafOfRow({ nodes }: Tree, columns: readonly RankedColumn[], row: number): number {
  let index = 0;
  for (let node = nodes[0]; node.kind === "split"; node = nodes[index]) {
    index = goesLeft(node.test, readingOf(columns[node.test.feature], row)) ? node.left : node.right;
  }
  return index;
}
