import { expect, test } from "vitest";
import { predictRow } from "../../../src/model/evaluate.ts";
import { simplify } from "../../../src/model/simplify.ts";
import { leafCount } from "../../../src/model/tree.ts";
import { drawColumns, leavesOf, TEXTBOOK, testsOf, trainOn } from "../../support/tables.ts";
import recorded from "./fixtures/paths.json";

test.each(recorded.cases)(
  "the $criterion pruning path of $target is scikit-learn's",
  async ({ target, criterion, ...expected }) => {
    const columns = { ...recorded.columns, y: recorded.targets[target] };
    const options = { ...TEXTBOOK, criterion, minLeaf: 6, weight: "w" };
    const { path } = (await trainOn(columns, { ...options, path: true })).training;
    // Where several splits fall at one alpha, scikit-learn lists it once for each.
    const steps = expected.alphas.flatMap((alpha, at) => (expected.alphas[at + 1] - alpha < 1e-12 ? [] : at));
    expect(path.map((step) => step.alpha)).toEqual(steps.map((at) => expect.closeTo(expected.alphas[at], 8)));
    expect(path.map((step) => step.impurity)).toEqual(steps.map((at) => expect.closeTo(expected.impurities[at], 8)));
    expect(leafCount(await trainOn(columns, { ...options, prune: expected.alpha }))).toBe(expected.leaves);
  },
);

const corner = drawColumns(1, 2000, (random) => {
  const [a, b] = [random(), random()];
  return { a, b, noise: random(), y: (a > 0.5 && b > 0.3) === random() < 0.9 ? "on" : "off" };
});

test("cross-validation finds the three leaves under the noise", async () => {
  const model = await trainOn(corner);
  expect(testsOf(model)).toMatchObject([
    { feature: 0, threshold: expect.closeTo(0.5, 1) },
    { feature: 1, threshold: expect.closeTo(0.3, 1) },
  ]);
  expect(model.training.sizes.points.filter((point) => point.chosen)).toMatchObject([{ leaves: 3 }]);
});

test("reduced-error pruning keeps the rule, drops most noise, and fits its leaves to all rows", async () => {
  const model = await trainOn(corner, { prune: "holdout" });
  expect(leafCount(model)).toBeLessThan(leafCount(await trainOn(corner, TEXTBOOK)) / 8);
  expect(
    [
      [0.8, 0.8, 0.5],
      [0.2, 0.8, 0.5],
      [0.8, 0.1, 0.5],
    ].map((row) => model.labels[predictRow(model, row)]),
  ).toEqual(["on", "off", "off"]);
  expect(model.trees[0].nodes[0].statistics.rows).toBe(2000);
});

test("a pruned tree has no split that changes no prediction", async () => {
  const model = await trainOn(
    drawColumns(2, 3000, (random) => {
      const x = random();
      return { x, y: random() < x ? "a" : "b" };
    }),
  );
  expect(leafCount(model)).toBe(leafCount(simplify(model, false)));
});

const rare = (share) =>
  drawColumns(5, 4000, (random) => {
    const x = random();
    return { x, z: random(), y: random() < share(x) ? "fault" : "fine" };
  });

test("a rare label that the data can tell apart is not pruned away", async () => {
  const model = await trainOn(rare((x) => (x > 0.95 ? 0.4 : 0.001)));
  expect(leavesOf(model).map((leaf) => model.labels[leaf.value])).toContain("fault");
  expect(model.labels[predictRow(model, [0.5, 0.5])]).toBe("fine");
});

test("a rare label that is only noise gets no leaf, and a notice", async () => {
  const model = await trainOn(rare(() => 0.02));
  expect(leafCount(model)).toBe(1);
  expect(model.training.notices.join("\n")).toMatch(/no better than the baseline[\s\S]*never predicts "fault"/);
});

test("a table too small to validate on is not pruned, and says so", async () => {
  const model = await trainOn({ x: [1, 2, 3, null], y: [..."abba"] });
  expect([1, 2, 3, Number.NaN].map((x) => model.labels[predictRow(model, [x])])).toEqual([..."abba"]);
  expect(model.training.notices.join()).toMatch(/too few rows/);
});
