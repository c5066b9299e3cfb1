// What is handed down, packed or counted in passing, against the same worked out plainly.

import { expect, test } from "vitest";
import { leafIndex } from "../../src/model/evaluate.ts";
import { seededRandom } from "../../src/random.ts";
import { Grower, growPacked, growTree, splitRules } from "../../src/train/cart/builder.ts";
import { routeRows } from "../../src/train/cart/refit.ts";
import { Splitter } from "../../src/train/cart/splitter.ts";
import { exponentOf } from "../../src/train/columns/rounding.ts";
import { allRows, partRows, prepareData } from "../../src/train/columns/training-data.ts";
import { createCriterion } from "../../src/train/criteria/create.ts";
import {
  decisiveStrengths,
  leavesAt,
  prunedAt,
  splitStrengths,
  withoutIdleSplits,
} from "../../src/train/prune/cost-complexity.ts";
import { reachedLeaves, scorePruned } from "../../src/train/prune/score-path.ts";
import { pack } from "../../src/train/tree/packed.ts";
import { textbookParams } from "../../src/train/tree/params.ts";
import { inFull, unpack } from "../../src/train/tree/unpack.ts";
import { scoreRows } from "../../src/train/validation/scoring.ts";

const ROWS = 900;

/** Columns that are counted to the end, counted and then sorted, and sorted from the start; some mostly missing. */
function drawData(seed, classes) {
  const random = seededRandom(seed);
  const draw = (make) => Float64Array.from({ length: ROWS }, make);
  const column = (kind, levels, gaps) => ({
    kind,
    name: "",
    values: draw(() => (random() < gaps ? Number.NaN : Math.floor(random() * levels))),
  });
  const columns = [
    ...[2, 12, 60, 1e6].flatMap((levels) => [0, 0.1, 0.85].map((gaps) => column("number", levels, gaps))),
    column("category", 5, 0.2),
  ];
  const signal = (row) => (columns[3].values[row] / 12 + random()) / 2;
  const values = draw((_, row) => (classes > 0 ? Math.floor(signal(row) * classes) : signal(row)));
  const target = { name: "y", labels: [...Array(classes).keys()], values };
  return { columns, data: prepareData({ rows: ROWS, columns, target }) };
}

/** Checks each split against a splitter that starts afresh from the node's rows, on all columns or the one chosen. */
function expectBestSplits({ nodes }, data, rows, growth, allColumns) {
  const criterion = createCriterion(growth.criterion, data);
  const splitter = new Splitter(data.columns, criterion, splitRules(growth), ROWS);
  const held = [rows];
  nodes.forEach((node, index) => {
    const own = held[index];
    const summary = criterion.summarise(own, 0, own.length);
    expect([node.statistics.rows, node.statistics.counts]).toEqual([own.length, summary.counts]);
    if (node.kind === "leaf") return;
    splitter.focus(summary, own, 0, own.length);
    const gains = (allColumns ? [...data.columns.keys()] : [node.test.feature]).map((feature) => {
      const line = splitter.lines.sort(data.columns[feature], own, 0, own.length);
      return splitter.cut(feature, line, -Infinity)?.gain ?? 0;
    });
    expect(node.statistics.gain).toBeCloseTo(Math.max(...gains), 7);
    [held[node.left], held[node.right]] = routeRows(data, own, node.test);
  });
}

test.each([0, 2, 4])("with %i classes, what a node is handed gives the split that its own rows do", (classes) => {
  for (const limits of [{}, { minLeaf: 4 }, { maxLeaves: 90 }]) {
    const { data } = drawData(classes + Object.keys(limits).length, classes);
    const [rows] = partRows(allRows(ROWS), (row) => row % 7 > 0);
    const growth = { ...textbookParams(classes), ...limits };
    expectBestSplits(growTree(data, rows, growth), data, rows, growth, true);
  }
});

test.each([0, 2, 4])("with %i classes, a grower that draws columns serves for one bag after another", (classes) => {
  for (const drawn of [1, 3, 7]) {
    const weights = new Float64Array(ROWS);
    const data = { ...drawData(drawn, classes).data, weights };
    const growth = textbookParams(classes);
    const grower = new Grower(data, ROWS, growth, { drawn });
    for (const random of [seededRandom(1), seededRandom(2)]) {
      weights.set(weights.map(() => Math.floor(3 * random())));
      const [bag] = partRows(allRows(ROWS), (row) => weights[row] > 0);
      grower.reweigh(true);
      expectBestSplits(unpack(grower.grow(bag, random), inFull()), data, bag, growth, false);
    }
  }
});

test.each([
  [0, "r2"],
  [2, "f1"],
  [3, "accuracy"],
])("with %i classes, one climb scores %s at every alpha as the pruned trees do", (classes, metric) => {
  const { columns, data } = drawData(1, classes);
  const [fit, check] = partRows(allRows(ROWS), (row) => row % 3 > 0);
  const packed = growPacked(data, fit, textbookParams(classes));
  const tree = unpack(packed, inFull());
  const readingsOf = (row) => columns.map(({ values }) => values[row]);
  expect(pack(tree)).toEqual(packed);
  expect([...reachedLeaves(packed, data, check)]).toEqual([...check].map((row) => leafIndex(tree, readingsOf(row))));
  const alphas = [1, 0.01, 0.003, 0.002, 0.0003, 0.00001, 0];
  const trials = scorePruned(packed, data, check, alphas, { metric });
  const decisive = decisiveStrengths(packed, splitStrengths(packed));
  alphas.forEach((alpha, at) => {
    const pruned = prunedAt(tree, alpha);
    const model = { features: columns, labels: [...Array(classes).keys()], trees: [pruned] };
    expect(trials[at].score).toBe(scoreRows(model, data, check, { metric }));
    expect(leavesAt(decisive, alpha)).toBe((withoutIdleSplits(pruned).nodes.length + 1) / 2);
    const given = [...check].map((row) => pruned.nodes[leafIndex(pruned, readingsOf(row))].value);
    expect(trials[at].given).toEqual(model.labels.map((label) => given.filter((each) => each === label).length));
  });
});

test("a number's exponent is that of its decimal", () => {
  for (let exponent = -323; exponent <= 307; exponent++) {
    const sizes = ["1", "1.5", "2", "5", "9"].map((digits) => Number(`${digits}e${exponent}`));
    expect(sizes.map(exponentOf)).toEqual(sizes.map(() => exponent));
  }
});
