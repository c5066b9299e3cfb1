import { expect, test } from "vitest";
import { leafIndex } from "../../../src/model/evaluate.ts";
import { seededRandom } from "../../../src/random.ts";
import { allRows, prepareData, readingsOf } from "../../../src/train/columns/training-data.ts";
import { scaleOf } from "../../../src/train/ensemble/fixed-point.ts";
import { growForestTrees } from "../../../src/train/forest/bagging.ts";
import { ballotOf, Poll } from "../../../src/train/forest/oob-predictions.ts";
import { lean } from "../../../src/train/tree/compact-nodes.ts";
import { textbookParams } from "../../../src/train/tree/params.ts";
import { unpack } from "../../../src/train/tree/unpack.ts";

const ROWS = 120;
const sum = (values) => values.reduce((total, value) => total + value, 0);

test.each([0, 3])("with %i classes, a row's answer is that of the first pruned trees that left it out", (classes) => {
  const random = seededRandom(classes);
  const draw = (make) => Float64Array.from({ length: ROWS }, make);
  const columns = [0, 1, 2].map(() => ({ kind: "number", name: "", values: draw(random) }));
  const truths = draw((_, row) => Math.floor(1.5 * (columns[0].values[row] + random())));
  const data = prepareData({ rows: ROWS, columns, target: { labels: [...Array(classes).keys()], values: truths } });
  const [rows, features] = [allRows(ROWS), [0, 1, 2]];
  const growth = textbookParams(classes);
  const forest = { growth, features, drawn: 2, rowSample: 1, seed: 0, scale: scaleOf(-2), whole: 100, prunable: true };
  const readings = readingsOf(data, rows, features);
  const grown = growForestTrees({ ...forest, data, fit: rows, check: rows, readings, outOfBag: true, from: 0, to: 25 });
  const poll = new Poll(truths, classes, forest, classes > 0);
  const counts = [1, 4, 25];
  for (const alpha of [Infinity, 0.03, -1]) {
    const trees = grown.map(({ tree, strengths }) => unpack(tree, lean(classes > 0), (at) => strengths[at] > alpha));
    const stages = poll.answers(
      grown.map((tree) => ballotOf(tree, alpha)),
      counts,
    );
    for (const row of rows) {
      const own = columns.map(({ values }) => values[row]);
      const voters = trees.filter((_, at) => grown[at].places.includes(row));
      stages.forEach(({ values, errors, probabilities }, stage) => {
        const leaves = voters.slice(0, counts[stage]).map((tree) => tree.nodes[leafIndex(tree, own)]);
        const meanOf = (part) => sum(leaves.map(part)) / (100 * leaves.length);
        const shares = Array.from({ length: classes }, (_, label) => meanOf((leaf) => leaf.shares[label]));
        const value = classes > 0 ? shares.indexOf(Math.max(...shares)) : meanOf((leaf) => leaf.value);
        const misses =
          classes > 0 ? shares.map((share, label) => share - (label === truths[row])) : [value - truths[row]];
        expect(values[row]).toBeCloseTo(value, 9);
        expect(errors[row]).toBeCloseTo(sum(misses.map((miss) => miss * miss)), 9);
        expect([...(probabilities?.subarray(row * classes, (row + 1) * classes) ?? [])]).toEqual(shares);
      });
    }
  }
});
