import { afterAll, expect, test } from "vitest";
import { seededRandom } from "../../../src/random.ts";
import { startThreads } from "../../../src/threads.ts";
import { boostTrees, validateRounds } from "../../../src/train/boost/rounds.ts";
import { allRows, prepareData } from "../../../src/train/columns/training-data.ts";
import { findLeaves } from "../../../src/train/tree/find-leaves.ts";
import { ROWS, STATS_PER_NODE, VALUE } from "../../../src/train/tree/packed.ts";
import { textbookParams } from "../../../src/train/tree/params.ts";

const SIZE = 4000;
const workers = await startThreads("train", 2, 2);
const helpers = { count: 2, run: (name, task) => workers.run({ name, task }) };
afterAll(() => workers.destroy());

/** Its last four columns repeat the first four, so that splits tie between groups. */
function createTask(classes, params = {}, settings = {}) {
  const random = seededRandom(classes);
  const columns = [3, 8, 1000, 40].map((distinct, at) => ({
    kind: at === 1 ? "category" : "number",
    name: `c${at}`,
    values: Float64Array.from({ length: SIZE }, () => (random() < 0.05 ? Number.NaN : Math.floor(random() * distinct))),
  }));
  const signal = (row) => columns.reduce((sum, { values }) => sum + Math.sin((values[row] || 0) ** 0.7), 4 + random());
  const values = Float64Array.from({ length: SIZE }, (_, row) =>
    classes ? Math.floor(signal(row)) % classes : signal(row),
  );
  const target = { name: "y", labels: [..."abcde".slice(0, classes)], values };
  return {
    data: prepareData({ rows: SIZE, columns: [...columns, ...columns], target }),
    train: allRows(SIZE),
    features: [...allRows(8)],
    params: { ...textbookParams(classes), maxDepth: 6, chargeSets: true, ...params },
    ...{ learningRate: 0.3, l1: 0, l2: 1, rowSample: 1, columnSample: 1, seed: 1, maxNodes: Infinity, rounds: 20 },
    ...settings,
  };
}

const digest = ({ trees }) =>
  JSON.stringify(
    trees.map(({ codes, thresholds, nodeStats, sets }) => [`${codes}`, `${thresholds}`, `${nodeStats}`, sets]),
  );

test.each([0, 2, 5])(
  "helpers change neither the trees nor the validation results, with %i classes",
  async (classes) => {
    for (const task of [
      createTask(classes),
      createTask(classes, { maxDepth: Infinity, maxLeaves: 20, minLeaf: 9 }, { rowSample: 0.8, columnSample: 0.7 }),
    ]) {
      expect(digest(await boostTrees(task, helpers))).toBe(digest(await boostTrees(task)));
      const scoring = { metric: classes ? "accuracy" : "rmse" };
      const fold = { ...task, train: task.train.slice(500), validation: allRows(500), counts: [2, 9], scoring };
      expect(await validateRounds(fold, helpers)).toEqual(await validateRounds(fold));
    }
  },
);

test("trees that a helper fails to return are grown again", async () => {
  const task = createTask(5);
  const losing = { count: 2, run: (...job) => helpers.run(...job).then(() => Promise.reject(new Error("lost"))) };
  expect(digest(await boostTrees(task, losing))).toBe(digest(await boostTrees(task)));
});

test("in shards and batches, each leaf has its own rows and the mean of their residuals", async () => {
  const task = createTask(0, { maxDepth: 12 }, { learningRate: 1, l2: 0, rounds: 2 });
  const { trees, base, scale } = await boostTrees(task, helpers);
  const residuals = task.data.targets.map((target) => target / scale.unit - base[0]);
  for (const tree of trees) {
    const leaves = findLeaves(tree, task.data, task.train);
    for (const leaf of new Set(leaves)) {
      const rows = task.train.filter((row) => leaves[row] === leaf);
      const value = tree.nodeStats[leaf * STATS_PER_NODE + VALUE];
      expect(tree.nodeStats[leaf * STATS_PER_NODE + ROWS]).toBe(rows.length);
      expect(Math.abs(rows.reduce((sum, row) => sum + residuals[row], 0) / rows.length - value)).toBeLessThan(0.501);
      for (const row of rows) residuals[row] -= value;
    }
  }
});
