import { describe, expect, test } from "vitest";
import { predictRow } from "../../../src/model/evaluate.ts";
import { formatModel } from "../../../src/model/file.ts";
import { featuresRead, leafCount, treeDepth } from "../../../src/model/tree.ts";
import { validateModel } from "../../../src/model/validate.ts";
import { drawColumns, leavesOf, testsOf, trainOn } from "../../support/tables.ts";
import { expectSameOnThreads } from "../../support/threads.ts";
import { drawInteger, mixed, parity, QUICK, scoreOn } from "./tables.ts";

/** The least loss of any tree of `depth`, by trying every split. */
function minLoss(columns, rows, depth, leafLoss) {
  let least = leafLoss(rows);
  for (const values of depth > 0 ? columns : []) {
    const seen = [...new Set(rows.map((row) => values[row]))].filter((value) => value !== null);
    const sets = Array.from({ length: typeof seen[0] === "string" ? 1 << seen.length : 0 }, (_, bits) => bits);
    const tests =
      sets.length > 0
        ? sets.map((bits) => (value) => (bits >> seen.indexOf(value)) & 1)
        : seen.map((cut) => (value) => value <= cut);
    for (const [holds, missing] of tests.flatMap((each) => [0, 1].map((side) => [each, side]))) {
      const sides = [[], []];
      for (const row of rows) sides[values[row] === null ? missing : Number(holds(values[row]))].push(row);
      if (sides.some((side) => side.length === 0)) continue;
      least = Math.min(
        least,
        minLoss(columns, sides[0], depth - 1, leafLoss) + minLoss(columns, sides[1], depth - 1, leafLoss),
      );
    }
  }
  return least;
}

describe.each(["classification", "regression"])("at depth 2, %s", (task) => {
  test.each([1, 2, 3, 4, 5, 6, 7, 8])("finds the optimum of random table %i", async (seed) => {
    const columns = drawColumns(seed, 20 + 5 * seed, (random) => ({
      a: drawInteger(random, 40),
      b: random() < 0.15 ? null : drawInteger(random, 8),
      c: "klmn"[drawInteger(random, 4)],
      y: drawInteger(random, task === "regression" ? 50 : 2 + (seed % 2)),
    }));
    const { a, b, c, y } = columns;
    const leafLoss = (rows) => {
      const own = rows.map((row) => y[row]);
      const sum = (term) => own.reduce((total, value) => total + term(value), 0);
      if (task === "regression") return sum((value) => value * value) - sum((value) => value) ** 2 / own.length;
      return Math.min(...[0, 1, 2].map((label) => sum((value) => Number(value !== label))));
    };
    const model = await trainOn(columns, { task, maxDepth: 2, prune: "none", test: "none" });
    const found = leavesOf(model).reduce(
      (sum, { value, statistics: { weight, impurity, counts } }) =>
        sum + (counts ? weight - counts[value] : weight * impurity),
      0,
    );
    expect(found).toBeCloseTo(minLoss([a, b, c], [...y.keys()], 2, leafLoss), 6);
  });
});

test.each([{ maxDepth: 2 }, { maxLeaves: 4 }, { maxLeaves: 4, prune: "holdout" }, { maxDepth: 2, prune: 0.01 }])(
  "%j sees past the split that tempts a greedy tree",
  async (budget) => {
    const model = await trainOn(parity(1), { ...budget, threads: 1, test: 0.3 });
    expect(featuresRead(model)).toEqual([1, 2]);
    expect(model.training.score.value).toBeGreaterThan(0.95);
    expect(model.training.score.greedy).toBeLessThan(0.8);
  },
);

test.each(["mse", "mae"])("a value is searched for under %s", async (criterion) => {
  const table = (seed) => parity(seed, 400, (odd, random) => 10 * odd + random());
  expect(scoreOn(await trainOn(table(1), { ...QUICK, criterion, maxLeaves: 4 }), table(2))).toBeGreaterThan(0.9);
});

test("effort 0 is the greedy tree, and has no comparison", async () => {
  const model = await trainOn(parity(1), { maxDepth: 2, effort: 0, test: 0.3 });
  expect(testsOf(model)[0].feature).toBe(0);
  expect(model.training.score.greedy).toBeUndefined();
});

test.each([{ criterion: "gain-ratio" }, { categories: "multiway" }])("%j is greedy, and says so", async (option) => {
  const model = await trainOn(parity(1), { ...QUICK, ...option, maxDepth: 2 });
  expect(testsOf(model)[0].feature).toBe(0);
  expect(model.training.notices.join()).toContain(`${Object.values(option)[0]} the tree is greedy`);
});

test.each([
  ["class", {}],
  ["value", {}],
  ["class", { criterion: "entropy", missing: "impute" }],
  ["class", { classWeight: "balanced", metric: "auc" }],
  ["class", { threshold: { r: 0.2 }, minGain: 0.02 }],
  ["value", { criterion: "mae", minLeaf: 30 }],
  ["value", { minSplit: 120, step: { u: 0.25 }, cuts: { v: [0.3, 0.6] } }],
])("a %s under %j keeps every limit", async (task, option) => {
  const columns = mixed(3, task);
  const options = { ...QUICK, weight: "w", prune: "none", maxDepth: 4, maxLeaves: 9, ...option };
  const model = await trainOn(columns, options);
  validateModel(model);
  expect(leafCount(model)).toBeLessThanOrEqual(9);
  expect(treeDepth(model.trees[0])).toBeLessThanOrEqual(4);
  const { minLeaf = 1, minSplit = 2, minGain = 0, step, threshold } = option;
  const { nodes } = model.trees[0];
  for (const { kind, value, statistics } of nodes) {
    expect(statistics.rows).toBeGreaterThanOrEqual(kind === "leaf" ? minLeaf : minSplit);
    if (kind === "split") expect(statistics.gain).toBeGreaterThanOrEqual(minGain * nodes[0].statistics.weight);
    else if (threshold) expect(value === 2).toBe(statistics.counts[2] / statistics.weight >= 0.2);
  }
  for (const { feature, threshold: cut } of step ? testsOf(model) : [])
    if (feature < 2)
      expect(
        [
          [0, 0.25, 0.5, 0.75],
          [0.3, 0.6],
        ][feature].concat(Infinity),
      ).toContain(cut);
  const computeLeafImpurity = (each) =>
    leavesOf(each).reduce((sum, { statistics }) => sum + statistics.weight * statistics.impurity, 0);
  if (task === "value")
    expect(computeLeafImpurity(model)).toBeLessThanOrEqual(
      computeLeafImpurity(await trainOn(columns, { ...options, effort: 0 })) + 1e-6,
    );
});

test("a threshold lies in the middle half of the gap between its node's own rows", async () => {
  const columns = parity(4, 200);
  const model = await trainOn(columns, { ...QUICK, maxDepth: 2 });
  const { feature, threshold } = testsOf(model)[0];
  const values = columns[model.features[feature].name];
  const low = Math.max(...values.filter((value) => value <= threshold));
  const high = Math.min(...values.filter((value) => value > threshold));
  expect(Math.abs(threshold - (low + high) / 2)).toBeLessThanOrEqual((high - low) / 4);
});

test("a budget is a ceiling: a noisy rule of one split gets two leaves", async () => {
  const columns = drawColumns(5, 1500, (random) => {
    const x = random();
    return { x, z: random(), y: x < 0.5 !== random() < 0.2 ? "low" : "high" };
  });
  expect(leafCount(await trainOn(columns, { ...QUICK, maxLeaves: 64 }))).toBe(2);
  expect(leafCount(await trainOn(columns, { ...QUICK, maxDepth: 30 }))).toBe(2);
});

test("a rare label that the data can tell apart survives where there is room", async () => {
  const columns = parity(6, 1500, (odd, random) => (odd !== random() < 0.2 ? "odd" : "even"));
  columns.spike = columns.y.map((_, row) => Number(row % 250 === 0));
  columns.y = columns.y.map((label, row) => (columns.spike[row] ? "fault" : label));
  const model = await trainOn(columns, { ...QUICK, maxLeaves: 8 });
  expect(leavesOf(model).map(({ value }) => model.labels[value])).toContain("fault");
  expect(model.labels[predictRow(model, [0, 0.2, 0.8, 0])]).toBe("odd");
});

test.each([
  [{ x: [1, 2], y: ["a", "b"] }, 2],
  [{ x: [1, 2, null, null], y: ["a", "a", "b", "b"] }, 2],
  [{ x: [1, 1, 2, 2], z: [1, 2, 1, 2], y: ["a", "b", "b", "a"] }, 4],
  [{ x: [1, 2, 3], y: ["a", "a", "a"] }, 1],
])("the tiny table %j is learnt", async (columns, leaves) => {
  const model = await trainOn(columns, { maxLeaves: 4, threads: 1 });
  expect([leafCount(model), scoreOn(model, columns)]).toEqual([leaves, 1]);
});

test("a tree deeper than the search goes is not lost", async () => {
  const columns = drawColumns(1, 120, (_, row) => ({ x: row, y: "ab"[row % 2] }));
  expect(scoreOn(await trainOn(columns, { ...QUICK, prune: "none", maxDepth: 500 }), columns)).toBe(1);
});

test("a column of more categories than there are bins is searched", async () => {
  const columns = drawColumns(2, 3000, (random) => {
    const [shop, x] = [drawInteger(random, 300), random()];
    return { shop: `s${shop}`, x, y: (shop % 3 === 0) !== x < 0.3 ? "yes" : "no" };
  });
  expect(scoreOn(await trainOn(columns, { ...QUICK, categorical: ["shop"], maxDepth: 2 }), columns)).toBeGreaterThan(
    0.95,
  );
});

test("one thread and two give the same bytes", async () => {
  await expectSameOnThreads(2, async (threads) => {
    const model = await trainOn(mixed(7, "class", 3000), { test: "none", maxLeaves: 12, threads });
    expect(model.training.notices.join()).not.toContain("greedy one");
    return formatModel(model);
  });
});

test("a table too large to search whole is searched on a sample, and measured on every row", async () => {
  const model = await trainOn(parity(3, 140_000), { ...QUICK, effort: 0.1, prune: "none", maxDepth: 2 });
  expect(featuresRead(model)).toEqual([1, 2]);
  expect(leavesOf(model).reduce((sum, { statistics }) => sum + statistics.rows, 0)).toBe(140_000);
});
