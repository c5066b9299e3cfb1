// Presorting, histogram subtraction and path scoring, against the same results computed plainly.

import { expect, test } from "vitest";
import { leafIndex } from "../../src/model/evaluate.ts";
import { seededRandom } from "../../src/random.ts";
import { growPacked, growTree, splitterParams, TreeBuilder } from "../../src/train/cart/builder.ts";
import { routeRows } from "../../src/train/cart/refit.ts";
import { Splitter } from "../../src/train/cart/splitter.ts";
import { decimalExponent } from "../../src/train/columns/rounding.ts";
import { allRows, partitionRows, prepareData } from "../../src/train/columns/training-data.ts";
import { createCriterion } from "../../src/train/criteria/create.ts";
import {
  computeEffectiveAlphas,
  countLeavesAt,
  lowerRedundantAlphas,
  pruneAtAlpha,
  pruneRedundantSplits,
} from "../../src/train/prune/cost-complexity.ts";
import { scorePruningPath } from "../../src/train/prune/score-path.ts";
import { findLeaves } from "../../src/train/tree/find-leaves.ts";
import { pack } from "../../src/train/tree/packed.ts";
import { textbookParams } from "../../src/train/tree/params.ts";
import { fullStatistics, unpack } from "../../src/train/tree/unpack.ts";
import { scoreRows } from "../../src/train/validation/scoring.ts";

const ROWS = 900;

/**
 * Columns that use histograms throughout, histograms and then presorting, and presorting alone; some mostly missing.
 */
function drawData(seed, classes) {
  const random = seededRandom(seed);
  const draw = (make) => Float64Array.from({ length: ROWS }, make);
  const column = (kind, distinct, missingRate) => ({
    kind,
    name: "",
    values: draw(() => (random() < missingRate ? Number.NaN : Math.floor(random() * distinct))),
  });
  const columns = [
    ...[2, 12, 60, 1e6].flatMap((distinct) =>
      [0, 0.1, 0.85].map((missingRate) => column("number", distinct, missingRate)),
    ),
    column("category", 5, 0.2),
  ];
  const signal = (row) => (columns[3].values[row] / 12 + random()) / 2;
  const values = draw((_, row) => (classes > 0 ? Math.floor(signal(row) * classes) : signal(row)));
  const target = { name: "y", labels: [...Array(classes).keys()], values };
  return { columns, data: prepareData({ rows: ROWS, columns, target }) };
}

/** Checks each split against a splitter that starts afresh from the node's rows, on all columns or the one chosen. */
function expectBestSplits({ nodes }, data, rows, params, allColumns) {
  const criterion = createCriterion(params.criterion, data);
  const splitter = new Splitter(data.columns, criterion, splitterParams(params), ROWS);
  const rowsByNode = [rows];
  nodes.forEach((node, index) => {
    const nodeRows = rowsByNode[index];
    const stats = criterion.computeStats(nodeRows, 0, nodeRows.length);
    expect([node.statistics.rows, node.statistics.counts]).toEqual([nodeRows.length, stats.counts]);
    if (node.kind === "leaf") return;
    splitter.startNode(stats, nodeRows, 0, nodeRows.length);
    const gains = (allColumns ? [...data.columns.keys()] : [node.test.feature]).map((feature) => {
      const sorted = splitter.histograms.radixSort(data.columns[feature], nodeRows, 0, nodeRows.length);
      return splitter.findSplit(feature, sorted, -Infinity)?.gain ?? 0;
    });
    expect(node.statistics.gain).toBeCloseTo(Math.max(...gains), 7);
    [rowsByNode[node.left], rowsByNode[node.right]] = routeRows(data, nodeRows, node.test);
  });
}

test.each([0, 2, 4])(
  "with %i classes, a node's inherited lists and histograms give the split that its own rows do",
  (classes) => {
    for (const limits of [{}, { minLeaf: 4 }, { maxLeaves: 90 }]) {
      const { data } = drawData(classes + Object.keys(limits).length, classes);
      const [rows] = partitionRows(allRows(ROWS), (row) => row % 7 > 0);
      const params = { ...textbookParams(classes), ...limits };
      expectBestSplits(growTree(data, rows, params), data, rows, params, true);
    }
  },
);

test.each([0, 2, 4])(
  "with %i classes, a builder that samples features serves for one bootstrap sample after another",
  (classes) => {
    for (const maxFeatures of [1, 3, 7]) {
      const weights = new Float64Array(ROWS);
      const data = { ...drawData(maxFeatures, classes).data, weights };
      const params = textbookParams(classes);
      const builder = new TreeBuilder(data, ROWS, params, { maxFeatures });
      for (const random of [seededRandom(1), seededRandom(2)]) {
        weights.set(weights.map(() => Math.floor(3 * random())));
        const [bag] = partitionRows(allRows(ROWS), (row) => weights[row] > 0);
        builder.updateWeights(true);
        expectBestSplits(unpack(builder.grow(bag, random), fullStatistics()), data, bag, params, false);
      }
    }
  },
);

test.each([
  [0, "r2"],
  [2, "f1"],
  [3, "accuracy"],
])("with %i classes, one pass scores %s at every alpha as the pruned trees do", (classes, metric) => {
  const { columns, data } = drawData(1, classes);
  const [train, validation] = partitionRows(allRows(ROWS), (row) => row % 3 > 0);
  const packed = growPacked(data, train, textbookParams(classes));
  const tree = unpack(packed, fullStatistics());
  const rowValues = (row) => columns.map(({ values }) => values[row]);
  expect(pack(tree)).toEqual(packed);
  expect([...findLeaves(packed, data, validation)]).toEqual(
    [...validation].map((row) => leafIndex(tree, rowValues(row))),
  );
  const alphas = [1, 0.01, 0.003, 0.002, 0.0003, 0.00001, 0];
  const results = scorePruningPath(packed, data, validation, alphas, { metric });
  const lowered = lowerRedundantAlphas(packed, computeEffectiveAlphas(packed));
  alphas.forEach((alpha, at) => {
    const pruned = pruneAtAlpha(tree, alpha);
    const model = { features: columns, labels: [...Array(classes).keys()], trees: [pruned] };
    expect(results[at].score).toBe(scoreRows(model, data, validation, { metric }));
    expect(countLeavesAt(lowered, alpha)).toBe((pruneRedundantSplits(pruned).nodes.length + 1) / 2);
    const predicted = [...validation].map((row) => pruned.nodes[leafIndex(pruned, rowValues(row))].value);
    expect(results[at].predicted).toEqual(
      model.labels.map((label) => predicted.filter((each) => each === label).length),
    );
  });
});

test("a number's exponent is that of its decimal", () => {
  for (let exponent = -323; exponent <= 307; exponent++) {
    const sizes = ["1", "1.5", "2", "5", "9"].map((digits) => Number(`${digits}e${exponent}`));
    expect(sizes.map(decimalExponent)).toEqual(sizes.map(() => exponent));
  }
});
