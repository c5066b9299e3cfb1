// Presorting and histogram subtraction, against a splitter that sorts each node's rows afresh.

import { expect, test } from "vitest";
import { seededRandom } from "../../../src/random.ts";
import { growTree, TreeBuilder } from "../../../src/train/cart/builder.ts";
import { routeRows } from "../../../src/train/cart/refit.ts";
import { Splitter, splitterParams } from "../../../src/train/cart/splitter.ts";
import { allRows, partitionRows } from "../../../src/train/columns/training-data.ts";
import { createCriterion } from "../../../src/train/criteria/create.ts";
import { textbookParams } from "../../../src/train/tree/params.ts";
import { fullStatistics, unpack } from "../../../src/train/tree/unpack.ts";
import { drawData, ROWS } from "./draw-data.ts";

/** Checks each split against a splitter that starts afresh from the node's rows, on all columns or the one chosen. */
function expectBestSplits({ nodes }, data, rows, params, allColumns) {
  const criterion = createCriterion(params.criterion, data);
  const splitter = new Splitter(data.columns, criterion, splitterParams(params), ROWS);
  const rowsByNode = [rows];
  nodes.forEach((node, index) => {
    const nodeRows = rowsByNode[index];
    const stats = criterion.computeStats(nodeRows, 0, nodeRows.length);
    expect([node.statistics.rows, node.statistics.counts]).toEqual([nodeRows.length, stats.counts]);
    expect(node.statistics.impurity).toBeCloseTo(stats.impurity, 9);
    if (node.kind === "leaf") {
      if (stats.counts) expect(node.value).toBe(stats.counts.indexOf(Math.max(...stats.counts)));
      return;
    }
    splitter.startNode(stats, nodeRows, 0, nodeRows.length);
    const gains = (allColumns ? [...data.columns.keys()] : [node.test.feature]).map((feature) => {
      const sorted = splitter.histogramBuilder.radixSort(data.columns[feature], nodeRows, 0, nodeRows.length);
      return splitter.findSplit(feature, sorted, -Infinity)?.gain ?? 0;
    });
    expect(node.statistics.gain).toBeCloseTo(Math.max(...gains), 7);
    [rowsByNode[node.left], rowsByNode[node.right]] = routeRows(data, nodeRows, node.test);
  });
}

test.each([0, 2, 4, 40])(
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
