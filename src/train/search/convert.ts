// Between the model's trees, which test readings, and the search's, which test ranks.

import { countBelow, nextUp } from "../../maths.ts";
import { goesLeft } from "../../model/evaluate.ts";
import type { Test, Tree } from "../../model/model.ts";
import { buildTree } from "../../model/tree.ts";
import { Partitioner } from "../cart/partition.ts";
import { routeRows } from "../cart/refit.ts";
import type { Cut } from "../cart/splitter.ts";
import { type Sample, withFill } from "../columns/sample.ts";
import type { RankedColumn } from "../columns/training-data.ts";
import type { Rule, Shape } from "./branch.ts";

function ruleOf(test: Test, { levels }: RankedColumn): Rule {
  const { feature } = test;
  const missingLeft = test.missing === "left";
  if (test.kind === "number")
    return { feature, low: countBelow(levels, nextUp(test.threshold)) - 1, missingLeft, set: undefined };
  const set = Uint8Array.from([...levels, Number.NaN], (code) => Number(goesLeft(test, code)));
  return { feature, low: 0, missingLeft, set };
}

/** The top `depth` levels of the subtree at `index`. */
export function shapeOf(tree: Tree, columns: readonly RankedColumn[], depth: number, index = 0): Shape {
  const node = tree.nodes[index];
  if (node.kind === "leaf" || depth === 0) return { fork: undefined };
  const [left, right] = [node.left, node.right].map((child) => shapeOf(tree, columns, depth - 1, child));
  return { fork: { rule: ruleOf(node.test, columns[node.test.feature]), left, right } };
}

/** The cut that parts `rows` as `rule` does, in the ranks that they hold. Its sides may be the other way round. */
function cutOf(rule: Rule, { ranks, levels }: RankedColumn, rows: Int32Array): Cut {
  const gap = levels.length;
  const cut = { ...rule, gain: 0, score: 0, information: 0, low: -1, high: gap, sets: undefined };
  if (rule.set) {
    const held = [...new Set(rows.map((row) => ranks[row]))];
    return { ...cut, sets: [held.filter((rank) => rule.set?.[rank]), held.filter((rank) => !rule.set?.[rank])] };
  }
  let top = -1;
  for (const row of rows) {
    const rank = ranks[row];
    if (rank <= rule.low) cut.low = Math.max(cut.low, rank);
    else cut.high = Math.min(cut.high, rank);
    if (rank < gap) top = Math.max(top, rank);
  }
  // Missing values that are alone on their side always go right.
  return cut.low < 0 ? { ...cut, low: top, high: gap, missingLeft: false } : cut;
}

/** The tests of a shape whose every leaf has some of `rows`, with each threshold in the middle of its gap. */
export function treeOf(root: Shape, sample: Sample, rows: Int32Array): Tree {
  const partitioner = new Partitioner(sample.rows);
  return buildTree({ shape: root, own: rows }, ({ shape: { fork }, own }) => {
    if (!fork) return { kind: "leaf", value: 0 };
    const { feature, low, missingLeft, set } = fork.rule;
    const column = sample.columns[feature];
    const test = withFill(sample, partitioner.mark(column, cutOf(fork.rule, column, own), own, 0, own.length));
    const [onLeft, onRight] = routeRows(sample, own, test);
    const rank = column.ranks[onLeft[0]];
    const upright = set ? set[rank] === 1 : rank === column.levels.length ? missingLeft : rank <= low;
    const [left, right] = upright ? [fork.left, fork.right] : [fork.right, fork.left];
    return { kind: "split", test, left: { shape: left, own: onLeft }, right: { shape: right, own: onRight } };
  });
}
