import { expect, test } from "vitest";
import { leafIndex } from "../../../src/model/evaluate.ts";
import { seededRandom } from "../../../src/random.ts";
import { allRows, prepareData } from "../../../src/train/columns/training-data.ts";
import { compactStatistics } from "../../../src/train/ensemble/compact-nodes.ts";
import { createScale } from "../../../src/train/ensemble/fixed-point.ts";
import { growForestTrees } from "../../../src/train/forest/bagging.ts";
import { OobAccumulator, predictWithTree } from "../../../src/train/forest/oob-predictions.ts";
import { textbookParams } from "../../../src/train/tree/params.ts";
import { unpack } from "../../../src/train/tree/unpack.ts";

const ROWS = 120;
const sum = (values) => values.reduce((total, value) => total + value, 0);

test.each([0, 3])(
  "with %i classes, a row's prediction is that of the first pruned trees for which it is out of bag",
  (classes) => {
    const random = seededRandom(classes);
    const draw = (make) => Float64Array.from({ length: ROWS }, make);
    const columns = [0, 1, 2].map(() => ({ kind: "number", name: "", values: draw(random) }));
    const truths = draw((_, row) => Math.floor(1.5 * (columns[0].values[row] + random())));
    const data = prepareData({ rows: ROWS, columns, target: { labels: [...Array(classes).keys()], values: truths } });
    const [rows, features] = [allRows(ROWS), [0, 1, 2]];
    const params = textbookParams(classes);
    const forest = {
      params,
      features,
      maxFeatures: 2,
      rowSample: 1,
      seed: 0,
      scale: createScale(-2),
      leafTotal: 100,
      prunable: true,
    };
    const grown = growForestTrees({
      ...forest,
      data,
      train: rows,
      validation: rows,
      outOfBag: true,
      from: 0,
      to: 25,
    });
    const accumulator = new OobAccumulator(truths, classes, forest, classes > 0);
    const counts = [1, 4, 25];
    for (const alpha of [Infinity, 0.03, -1]) {
      const trees = grown.map(({ tree, effectiveAlphas }) =>
        unpack(tree, compactStatistics(classes > 0), (at) => effectiveAlphas[at] > alpha),
      );
      const stages = accumulator.predictStaged(
        grown.map((tree) => predictWithTree(tree, alpha)),
        counts,
      );
      for (const row of rows) {
        const own = columns.map(({ values }) => values[row]);
        const oobTrees = trees.filter((_, at) => grown[at].positions.includes(row));
        stages.forEach(({ values, errors, probabilities }, stage) => {
          const leaves = oobTrees.slice(0, counts[stage]).map((tree) => tree.nodes[leafIndex(tree, own)]);
          const average = (part) => sum(leaves.map(part)) / (100 * leaves.length);
          const shares = Array.from({ length: classes }, (_, label) => average((leaf) => leaf.shares[label]));
          const value = classes > 0 ? shares.indexOf(Math.max(...shares)) : average((leaf) => leaf.value);
          const residuals =
            classes > 0 ? shares.map((share, label) => share - (label === truths[row])) : [value - truths[row]];
          expect(values[row]).toBeCloseTo(value, 9);
          expect(errors[row]).toBeCloseTo(sum(residuals.map((residual) => residual * residual)), 9);
          expect([...(probabilities?.subarray(row * classes, (row + 1) * classes) ?? [])]).toEqual(shares);
        });
      }
    }
  },
);
