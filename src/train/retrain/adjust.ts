// The smallest changes: a threshold, the side of a category or of missing values, or a leaf, with the shape left alone.

import { goesLeft } from "../../model/evaluate.ts";
import type { CategoryTest, Leaf, NumberTest, Split, Test, Tree } from "../../model/model.ts";
import { buildTree } from "../../model/tree.ts";
import { splitStatistics } from "../cart/builder.ts";
import { routeRows } from "../cart/refit.ts";
import { type RankedColumn, readingOf, thresholdOf } from "../columns/training-data.ts";
import type { Criterion, Summary } from "../criteria/criterion.ts";
import { type DecisionThreshold, labelOf, leafFor } from "../tree/leaves.ts";
import { Evidence, lossIn, type Scales, STRONG } from "./evidence.ts";

export interface Adjuster extends Scales {
  readonly criterion: Criterion;
  readonly decision?: DecisionThreshold;
  /** The columns shown so far to have drifted. Their old thresholds lose the benefit of the doubt. */
  readonly drifted: Set<number>;
  /** In the order that the criterion needs. */
  readonly rows: Int32Array;
}

/** Standard errors at which a moved threshold shows that its whole column has drifted. */
const DRIFTED = 5;

/** The rows of one rank: what they would gain by changing sides. */
interface Level {
  readonly rank: number;
  readonly left: boolean;
  readonly gains: number[];
}

function levelsAt(scales: Scales, tree: Tree, { test, left, right }: Split, rows: Int32Array): Level[] {
  const column = scales.data.columns[test.feature];
  const levels = new Map<number, Level>();
  for (const row of rows) {
    const rank = column.ranks[row];
    const level = levels.get(rank) ?? { rank, left: goesLeft(test, readingOf(column, row)), gains: [] };
    const leftLessRight = lossIn(scales, tree, left, row) - lossIn(scales, tree, right, row);
    level.gains.push(level.left ? leftLessRight : -leftLessRight);
    levels.set(rank, level);
  }
  return [...levels.values()].sort((a, b) => a.rank - b.rank);
}

/** How many of `levels`, from the first, should change sides together: the number that gains most, if it is proved. */
function movers(
  levels: readonly Level[],
  price: number,
  errors = STRONG,
): { count: number; gain: number; sure: boolean } {
  const evidence = new Evidence();
  let best = { count: 0, gain: 0, sure: false };
  levels.forEach(({ gains }, at) => {
    for (const gain of gains) evidence.add(gain);
    if (evidence.gain <= best.gain) return;
    best = {
      count: evidence.passes(price, errors) ? at + 1 : 0,
      gain: evidence.gain,
      sure: evidence.passes(price, DRIFTED),
    };
  });
  return best.count > 0 ? best : { count: 0, gain: 0, sure: false };
}

function moveThreshold(
  { price, drifted }: Adjuster,
  test: NumberTest,
  column: RankedColumn,
  levels: readonly Level[],
): NumberTest {
  const edge = levels.filter((level) => level.left).length;
  const errors = drifted.has(test.feature) ? 0 : STRONG;
  // One level stays on each side, since a split that parts nothing is for regrowing to remove.
  const down = movers(levels.slice(1, edge).reverse(), price, errors);
  const up = movers(levels.slice(edge, -1), price, errors);
  if (down.sure || up.sure) drifted.add(test.feature);
  const moved = down.gain > up.gain ? edge - down.count : edge + up.count;
  return moved === edge
    ? test
    : { ...test, threshold: thresholdOf(column, levels[moved - 1].rank, levels[moved].rank) };
}

function moveCategories(
  test: CategoryTest,
  column: RankedColumn,
  levels: readonly Level[],
  price: number,
): CategoryTest {
  const left = new Set(test.categories);
  for (const level of levels.filter((each) => movers([each], price).count > 0)) {
    if (!left.delete(column.levels[level.rank])) left.add(column.levels[level.rank]);
  }
  return { ...test, categories: [...left].sort((a, b) => a - b) };
}

function adjustTest(scales: Adjuster, tree: Tree, split: Split, rows: Int32Array): Test {
  const { test } = split;
  const { price } = scales;
  const column = scales.data.columns[test.feature];
  const levels = levelsAt(scales, tree, split, rows);
  const gaps = levels.at(-1)?.rank === column.levels.length ? levels.splice(-1) : [];
  const moved =
    test.kind === "number" ? moveThreshold(scales, test, column, levels) : moveCategories(test, column, levels, price);
  return movers(gaps, price).count > 0 ? { ...moved, missing: test.missing === "left" ? "right" : "left" } : moved;
}

function sharesHold(shares: readonly number[], { counts = [], weight, rows }: Summary): boolean {
  return shares.every((share, label) => {
    const seen = counts[label] / weight;
    const between = (share + seen) / 2;
    return Math.abs(seen - share) <= 0.01 + STRONG * Math.sqrt((between * (1 - between)) / rows);
  });
}

function adjustLeaf({ loss, price, decision }: Adjuster, leaf: Leaf, rows: Int32Array, summary: Summary): Leaf {
  const fresh = leafFor(summary, decision);
  const evidence = new Evidence();
  for (const row of rows) evidence.add(loss(row, leaf.value) - loss(row, fresh.value));
  if (evidence.passes(price, STRONG)) return fresh;
  const { counts } = summary;
  if (!counts) return leaf;
  const shares =
    leaf.shares && sharesHold(leaf.shares, summary) ? leaf.shares : (fresh.shares ?? counts.map(Math.sign));
  // A threshold is an instruction on how shares become labels, so it needs no evidence.
  return { kind: "leaf", value: decision ? labelOf(shares, 1, decision) : leaf.value, shares };
}

const NO_ROWS: Summary = { weight: 0, rows: 0, impurity: 0 };

/**
 * The tree with the statistics of the new rows and an answer in every leaf, and with its `tests` or its `leaves`
 * mended where they prove wrong.
 */
export function adjustTree(adjuster: Adjuster, tree: Tree, mend: "tests" | "leaves" | "nothing"): Tree {
  const { data, criterion, decision } = adjuster;
  const seedOf = (index: number, rows: Int32Array, above: Summary) => {
    const summary =
      rows.length > 0
        ? criterion.summarise(rows, 0, rows.length)
        : { ...above, ...NO_ROWS, counts: above.counts?.map(() => 0) };
    return { index, rows, summary, nearest: rows.length > 0 ? summary : above };
  };
  return buildTree(seedOf(0, adjuster.rows, NO_ROWS), ({ index, rows, summary, nearest }) => {
    const node = tree.nodes[index];
    if (node.kind === "leaf") {
      const known = Number.isNaN(node.value) ? leafFor(nearest, decision) : node;
      return {
        ...(mend === "leaves" && rows.length > 0 ? adjustLeaf(adjuster, known, rows, summary) : known),
        statistics: summary,
      };
    }
    const test = mend === "tests" ? adjustTest(adjuster, tree, node, rows) : node.test;
    const [onLeft, onRight] = routeRows(data, rows, test);
    const [left, right] = [seedOf(node.left, onLeft, nearest), seedOf(node.right, onRight, nearest)];
    return { kind: "split", test, left, right, statistics: splitStatistics(summary, left.summary, right.summary) };
  });
}
