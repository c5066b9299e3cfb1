import { expect, test } from "vitest";
import { predictRow } from "../../../src/model/evaluate.ts";
import { simplify } from "../../../src/model/simplify.ts";
import { leafCount } from "../../../src/model/tree.ts";
import { shrinkLeaves } from "../../../src/train/prune/shrinkage.ts";
import { drawColumns, leavesOf, TEXTBOOK, trainOn } from "../../support/tables.ts";

const shrunken = async (y, params) => {
  const [tree] = (await trainOn({ x: [1, 1, 2, 3], y }, TEXTBOOK)).trees;
  const { nodes } = shrinkLeaves(tree, params);
  expect(nodes.map((node) => node.statistics)).toEqual(tree.nodes.map((node) => node.statistics));
  return nodes.filter((node) => node.kind === "leaf");
};

test("a leaf's mean is averaged with its parent's shrunken mean", async () => {
  // The root has 45, and the parent of the last two leaves has (2 * 90 + 2 * 45) / 4 = 67.5.
  const leaves = await shrunken([0.5, -0.5, 80, 100], { shrinkage: 2 });
  expect(leaves.map(({ value }) => value)).toEqual([22.5, 215 / 3, 235 / 3].map(Math.round));
});

test("a leaf's label follows its shrunken probabilities", async () => {
  expect(await shrunken([..."aaab"], { shrinkage: 1 })).toMatchObject([
    { value: 0, shares: [0.938, 0.062] },
    { value: 1, shares: [0.375, 0.625] },
  ]);
  expect((await shrunken([..."aaab"], { shrinkage: 4 }))[1]).toMatchObject({ value: 0, shares: [0.6, 0.4] });
});

test("values without noise stay exact", async () => {
  const prices = [3.25, 17.5, 8.125, 40.75, 1.5];
  const model = await trainOn(
    drawColumns(1, 200, (random) => {
      const x = Math.floor(5 * random());
      return { x, y: prices[x] };
    }),
    { task: "regression" },
  );
  expect(prices.map((_, x) => predictRow(model, [x]))).toEqual(prices);
});

const noisy = drawColumns(2, 600, (random) => {
  const [a, b] = [random(), random()];
  return { a, b, y: 10 * a + 5 * b + 6 * random() };
});

test.each([
  [{}, true],
  [{ maxLeaves: 12 }, true],
  [{ maxBytes: 900, format: "c", effort: 0 }, true],
  [{ prune: 0.1 }, false],
  [{ prune: "holdout" }, false],
])("under %j, whether noisy values are shrunk is %s", async (options, shrinks) => {
  const leaves = leavesOf(await trainOn(noisy, { ...options, test: "none" }));
  expect(leaves.some(({ value, statistics }) => Math.abs(value - statistics.mean) > 0.1)).toBe(shrinks);
});

const risks = drawColumns(3, 3000, (random) => {
  const x = random();
  return { x, z: random(), y: random() < 0.4 * x * x ? "churn" : "stay" };
});

test("--probabilities keeps the splits that sort rows by risk and change no label", async () => {
  const model = await trainOn(risks, { probabilities: true });
  const shares = leavesOf(model).map((leaf) => leaf.shares[0]);
  expect(leafCount(model)).toBeGreaterThan(leafCount(simplify(model, false)));
  expect(model.training.sizes.metric).toBe("auc");
  expect(model.training.score.metric).toBe("accuracy");
  const overall = 0.4 / 3;
  expect(Math.min(...shares)).toBeLessThan(overall / 2);
  expect(Math.max(...shares)).toBeGreaterThan(overall * 2);
});

test.each([
  [noisy, {}],
  [risks, { probabilities: true }],
])("the same rows change no shrunken leaf of a tree without statistics (%#)", async (columns, options) => {
  const rules = (model) => simplify(model, true);
  const from = rules(await trainOn(columns, { ...options, test: "none" }));
  expect(rules(await trainOn(columns, { ...options, from })).trees).toEqual(from.trees);
});
