import { expect, test } from "vitest";
import { predictRow } from "../../../src/model/evaluate.ts";
import { formatModel } from "../../../src/model/file.ts";
import { evaluate } from "../../../src/workflow/evaluate.ts";
import { tableFromColumns } from "../../../src/workflow/files/table.ts";
import { drawColumns, leavesOf, TEXTBOOK, testsOf, trainOn } from "../../support/tables.ts";
import { expectSameOnThreads } from "../../support/threads.ts";

/** The chance of "sick" is `x / 2`, so it is never the likelier label. */
const risk = (seed, rows = 3000) =>
  drawColumns(seed, rows, (random) => {
    const x = Math.round(random() * 20) / 20;
    return { x, z: random(), y: random() < (x * x) / 2 ? "sick" : "well" };
  });
const labelsAt = (model, xs) => xs.map((x) => model.labels[predictRow(model, [x, 0.5])]);
const sickScores = (model) => evaluate(model, tableFromColumns(risk(99))).classes[0];

test("a threshold is folded into the leaves, and pruning keeps what it needs", async () => {
  const model = await trainOn(risk(1), { threshold: { sick: 0.2 } });
  expect(labelsAt(model, [0.1, 0.4, 0.8, 1])).toEqual(["well", "well", "sick", "sick"]);
  for (const { value, statistics } of leavesOf(model))
    expect(value === 0).toBe(statistics.counts[0] / statistics.weight >= 0.2);
});

test.each(["balanced", { sick: 5 }])("class weight %j favours the rare label", async (classWeight) => {
  expect(labelsAt(await trainOn(risk(1), { classWeight }), [0.2, 0.8])).toEqual(["well", "sick"]);
});

test("a threshold chosen for a recall reaches it on new rows, and one chosen for F1 beats none", async () => {
  const { recall, precision } = sickScores(await trainOn(risk(1), { threshold: { sick: "recall:0.9" } }));
  expect(recall).toBeGreaterThan(0.87);
  expect(precision).toBeGreaterThan(0.22);
  const tuned = await trainOn(risk(1), { threshold: { sick: "f1" } });
  expect(sickScores(tuned).f1).toBeGreaterThan(0.45);
  expect(tuned.training.notices.join()).toMatch(/"sick" from a probability of 0\.[123]/);
});

test("a grid picks the least depth that can learn exclusive or", async () => {
  const columns = drawColumns(1, 400, (random) => {
    const [a, b] = [Math.round(random()), Math.round(random())];
    return { a, b, y: a ^ b };
  });
  const model = await trainOn(columns, {
    ...TEXTBOOK,
    grid: { "max-depth": [1, 2, "none"], criterion: ["gini", "entropy"] },
  });
  expect(model.training.notices[0]).toBe("Of 6 grid points, validation chose --max-depth 2, --criterion gini.");
  expect(testsOf(model)).toHaveLength(3);
});

test("on random labels the score is at chance, though the grid's best point is above it", async () => {
  const grid = { maxDepth: [1, 2, 3, 4, 6, 8], minLeaf: [1, 3, 10] };
  let sum = 0;
  for (let seed = 0; seed < 12; seed++) {
    const columns = drawColumns(seed, 100, (random, row) => ({ a: random(), b: random(), c: random(), y: row % 2 }));
    const { score } = (await trainOn(columns, { effort: 0, prune: "none", grid })).training;
    expect(score).toMatchObject({ method: "cross-validation", rows: 100, guessing: 0.5 });
    sum += score.value;
  }
  expect(Math.abs(sum / 12 - 0.5)).toBeLessThan(0.035);
});

test("a test table is scored and never trained on", async () => {
  const test = tableFromColumns({ x: [0, 0, 1, 1], z: [0, 0, 0, 0], y: ["well", "well", "well", "other"] });
  const model = await trainOn(risk(1), { test, maxDepth: 0, effort: 0 });
  expect(model.training.score).toMatchObject({ method: "file", rows: 4, value: 0.75, guessing: 0.75 });
  expect([model.labels, model.training.rows]).toEqual([["sick", "well"], 3000]);
});

test("training rows in a test table are left out of its score, but rows that repeat by chance are not", async () => {
  const scoreOn = async (columns, test) =>
    (await trainOn(columns, { prune: "none", test: tableFromColumns(test) })).training;
  expect(await scoreOn(risk(1), risk(1))).toMatchObject({
    notices: expect.arrayContaining([expect.stringMatching(/every row of the test table/)]),
  });
  expect((await scoreOn(risk(1), risk(1))).score).toBeUndefined();
  expect((await scoreOn(risk(1, 500), risk(1, 800))).score.rows).toBe(300);
  const coarse = ({ x, y }) => ({ x, y });
  expect((await scoreOn(coarse(risk(1)), coarse(risk(2)))).score.rows).toBe(3000);
});

test("the tree is the same whatever is held out for the score", async () => {
  const trees = await Promise.all(
    [undefined, 0.5, "none"].map(async (test) => (await trainOn(risk(1), { test })).trees),
  );
  expect(trees.slice(1)).toEqual([trees[0], trees[0]]);
});

test("one thread and two give the same bytes", async () => {
  const columns = drawColumns(1, 30_000, (random) => {
    const x = Array.from({ length: 12 }, random);
    return { ...x, y: x[0] * x[1] + 0.3 * random() };
  });
  await expectSameOnThreads(2, async (threads) => formatModel(await trainOn(columns, { threads, minLeaf: 20 })));
});

test("weights that would overflow are refused", async () => {
  await expect(trainOn({ x: [1, 2], w: [1, 1e200], y: [0, 1] }, { weight: "w" })).rejects.toThrow(
    /largest weight is 1e\+200/,
  );
});

test.each([
  [{ criterion: "mse" }, /--criterion mse is for regression/],
  [{ metric: "r2" }, /--metric r2 is for regression/],
  [{ maxDepht: 3 }, /Did you mean "maxDepth"/],
  [{ maxDepth: -1 }, /--max-depth takes at least 0, not -1/],
  [{ trees: 5 }, /--trees needs --ensemble forest or boost/],
  [{ threshold: { sikc: 0.2 } }, /Did you mean "sick"/],
  [{ threshold: { sick: "auc" } }, /cannot be chosen for "auc"/],
  [{ grid: { depth: [1] } }, /cannot vary "depth"/],
  [{ grid: { minLeaf: [0] } }, /--min-leaf takes at least 1/],
  [{ grid: { minLeaf: [2] }, minLeaf: 3 }, /both alone and in --grid/],
  [{ step: { X: 1 } }, /Did you mean "x"/],
  [{ test: 0.001 }, /--test 0.001 leaves no rows/],
  [{ classWeight: { sick: 1e300 } }, /--class-weight takes/],
  [{ maxBytes: 100 }, /--max-bytes limits generated code/],
])("%j is refused by name", async (options, message) => {
  await expect(trainOn(risk(1, 50), options)).rejects.toThrow(message);
});
