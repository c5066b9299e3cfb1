import { expect, test } from "vitest";
import { leafIndex, predictProbabilities, predictRow } from "../../../src/model/evaluate.ts";
import { drawColumns, trainOn } from "../../support/tables.ts";
import { mixed, nodesOf, scoreOn, UNPRUNED } from "../ensemble/tables.ts";

const ensemble = "forest";

test("the out-of-bag score is near that of new rows, and says when it chose the size", async () => {
  const model = await trainOn(mixed("three", 1, 2000), { ensemble, ...UNPRUNED });
  const [, percent] = /Out of bag.* ([\d.]+)% on 2,000 rows\.$/.exec(model.training.notices.join());
  expect(Math.abs(percent / 100 - scoreOn(model, mixed("three", 2, 2000)))).toBeLessThan(0.02);
  const { notices, importances } = (await trainOn(mixed("value"), { ensemble, test: "none" })).training;
  expect(notices.join()).toMatch(/Out of bag.*tuning score/);
  expect(importances.columns.map(({ column }) => column)).toEqual(["a", "kind", "b", "noise"]);
  expect(Math.abs(importances.columns[3].loss)).toBeLessThan(0.01);
});

test("a small forest keeps the trees that it needs", async () => {
  const columns = drawColumns(1, 1500, (random) => {
    const [a, b, c, d] = [random(), random(), random(), random()];
    return { a, b, c, d, y: a + b + c + d };
  });
  expect((await trainOn(columns, { ensemble, test: "none", trees: 8 })).trees.length).toBeGreaterThan(5);
});

test("a hard vote has no shares, and counts its trees", async () => {
  const model = await trainOn(mixed("two"), { ensemble, ...UNPRUNED, vote: "hard", trees: 8, maxDepth: 2 });
  const row = [0.45, 0.5, 0, 0.5];
  const votes = model.trees.filter((tree) => tree.nodes[leafIndex(tree, row)].value === 1).length;
  expect(nodesOf(model, "leaf").some((leaf) => leaf.shares)).toBe(false);
  expect(predictProbabilities(model, row)).toEqual([1 - votes / 8, votes / 8]);
});

test.each([{ criterion: "entropy" }, { criterion: "gain-ratio" }, { categories: "multiway" }])(
  "grows with %j",
  async (options) => {
    const model = await trainOn(mixed("two"), { ensemble, test: "none", trees: 30, ...options });
    expect(scoreOn(model, mixed("two", 2))).toBeGreaterThan(0.88);
  },
);

test("a few rows at the end of a long column are told from their neighbours", async () => {
  const columns = drawColumns(1, 5000, (_, row) => ({ x: (row * 7) % 5000, y: (row * 7) % 5000 < 4994 ? "a" : "b" }));
  const model = await trainOn(columns, { ensemble, ...UNPRUNED, trees: 15 });
  expect([4990, 4996].map((x) => predictRow(model, [x]))).toEqual([0, 1]);
});
