import { expect, test } from "vitest";
import { formatModel } from "../../src/model/file.ts";
import { evaluate } from "../../src/workflow/evaluate.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { train } from "../../src/workflow/train/train.ts";
import { espalier, scratch } from "../support/command.ts";
import { atMost, leaf, modelOf, numberFeature } from "../support/models.ts";

const x = [numberFeature("x")];
const stump = modelOf(x, ["cold", "hot"], [atMost(0, 2.5, leaf(0, [0.8, 0.2]), leaf(1, [0.1, 0.9]))]);
const five = { x: [1, 2, 3, 4, 5], y: ["cold", "hot", "cold", "hot", "hot"] };
const fiveScores = {
  rows: 5,
  accuracy: 0.6,
  f1: 2 / 3,
  auc: 3.5 / 6,
  confusion: [
    [1, 1],
    [1, 2],
  ],
  positive: "hot",
  guessing: { answer: "hot", accuracy: 0.6, auc: 0.5 },
  trainingData: false,
};

test("the command prints every score beside guessing, as text or as JSON", () => {
  const csv = `x,y\n${five.x.map((value, row) => `${value},${five.y[row]}\n`).join("")}`;
  const folder = scratch({ "m.json": formatModel(stump), "t.csv": csv });
  expect(JSON.parse(espalier(folder, "evaluate m.json t.csv --json").stdout)).toMatchObject(fiveScores);
  const { stdout } = espalier(folder, "evaluate m.json t.csv");
  expect(stdout).toMatch(/model +always hot\naccuracy +60.0% +60.0%\n/);
  expect(stdout).toMatch(/true \\ predicted +cold +hot\ncold +1 +1\nhot +1 +2\n/);
});

test("labels are sorted even when the model's are not", () => {
  const reversed = modelOf(x, ["hot", "cold"], [atMost(0, 2.5, leaf(1, [0.2, 0.8]), leaf(0, [0.9, 0.1]))]);
  expect(evaluate(reversed, tableFromColumns(five))).toEqual(evaluate(stump, tableFromColumns(five)));
});

test("--positive picks the label that F1 is for", () => {
  expect(evaluate(stump, tableFromColumns(five), { positive: "cold" })).toMatchObject({ positive: "cold", f1: 0.5 });
  expect(() => evaluate(stump, tableFromColumns(five), { positive: "hat" })).toThrow('Did you mean "hot"');
});

test("a label that the model lacks counts as wrong, and a row with no target is left out", () => {
  const result = evaluate(stump, tableFromColumns({ x: [1, 3, 4, 5], y: ["cold", "fair", "hot", null] }));
  expect(result).toMatchObject({ rows: 3, accuracy: 2 / 3, labels: ["cold", "fair", "hot"] });
  expect(result.confusion).toEqual([
    [1, 0, 0],
    [0, 0, 1],
    [0, 0, 1],
  ]);
  expect(result.notices).toEqual([expect.stringContaining("1 row with no target"), expect.stringContaining('"fair"')]);
});

test("a value is scored by weight, beside its mean", () => {
  const model = modelOf(x, [], [atMost(0, 1.5, leaf(1), leaf(8))]);
  const result = evaluate(model, tableFromColumns({ x: [1, 2], y: [2, 10], w: [3, 1] }), { weight: "w" });
  expect(result).toMatchObject({
    mae: 1.25,
    rmse: Math.sqrt(1.75),
    r2: 1 - 1.75 / 12,
    guessing: { answer: 4, r2: 0, mae: 3 },
  });
});

test.each([
  ["numbers", [1, 2, 3, 4, 5, 5], [1, 1, 1, 1, 2, 5]],
  ["categories", [..."aabbcc"], [..."abbbcc"]],
])("the training rows are told from other rows of the same %s", async (_, trained, other) => {
  const y = [..."ppqqpp"];
  const model = await train(tableFromColumns({ x: trained, y }), {
    target: "y",
    prune: "none",
    test: "none",
    keep: ["x"],
  });
  const own = evaluate(model, tableFromColumns({ x: trained.toReversed(), y: y.toReversed() }));
  expect(own).toMatchObject({ trainingData: true, notices: [expect.stringContaining("trained on")] });
  expect(evaluate(model, tableFromColumns({ x: other, y }))).toMatchObject({ trainingData: false, notices: [] });
});
