import { expect, test } from "vitest";
import { allRows } from "../../../src/train/columns/training-data.ts";
import { crossFolds, holdoutFolds } from "../../../src/train/validation/folds.ts";
import { drawColumns, trainOn } from "../../support/tables.ts";

const rows = allRows(103);
const targets = Float64Array.from(rows, (row) => (row < 10 ? 0 : row < 40 ? 1 : 2));
const data = { rows: 103, columns: [], classes: 3, targets };
const groups = rows.map((row) => Math.floor(Math.sqrt(row)));

test.each([
  { kind: "random" },
  { kind: "blocks", byClass: false },
  { kind: "blocks", byClass: true },
  { kind: "groups", groups },
])("$kind folds validate each row once, and never a row that they train on", (splitting) => {
  const folds = crossFolds(data, rows, splitting, 5, 0);
  expect(folds).toHaveLength(5);
  expect(folds.flatMap(({ validation }) => [...validation]).sort((a, b) => a - b)).toEqual([...rows]);
  for (const { train, validation } of folds) expect([...train, ...validation].sort((a, b) => a - b)).toEqual([...rows]);
});

test("random folds and hold-outs have each class in proportion", () => {
  const random = { kind: "random" };
  for (const { validation } of [...crossFolds(data, rows, random, 5, 0), ...holdoutFolds(data, rows, random, 0.2, 0)]) {
    expect([0, 1].map((label) => validation.filter((row) => targets[row] === label).length)).toEqual([2, 6]);
  }
});

test("a block is one run of rows, and a group is never divided", () => {
  for (const { validation } of crossFolds(data, rows, { kind: "blocks", byClass: false }, 5, 0))
    expect(validation.at(-1) - validation[0] + 1).toBe(validation.length);
  for (const { train, validation } of crossFolds(data, rows, { kind: "groups", groups }, 5, 0)) {
    expect(validation.filter((row) => train.some((other) => groups[other] === groups[row]))).toHaveLength(0);
  }
});

test("short recordings of one class are spread over the folds, though another class has long ones", () => {
  const lengths = [
    [50, 50, 50],
    [7, 7, 7, 7],
    [8, 8, 8, 8],
  ];
  const recordings = lengths.flatMap((list, label) => list.map((length) => ({ label, length })));
  const groups = Int32Array.from(recordings.flatMap(({ length }, at) => Array(length).fill(at)));
  const data = { rows: groups.length, classes: 3, targets: groups.map((at) => recordings[at].label) };
  const folds = crossFolds(data, allRows(data.rows), { kind: "groups", groups, byClass: true }, 5, 0);
  expect(folds).toHaveLength(5);
  for (const { validation } of folds) {
    const held = [...new Set(validation.map((row) => groups[row]))].map((at) => recordings[at].label);
    expect(held).toEqual([...new Set(held)]);
  }
});

/** Sensors that wander, and a state that changes now and then and has nothing to do with them. */
function timeSeries(seed) {
  const now = { a: 0, b: 0, c: 0, y: "open" };
  return drawColumns(seed, 4000, (random, row) => {
    for (const sensor of "abc") now[sensor] += random() - 0.5;
    if (row % 100 === 0) now.y = random() < 0.5 ? "open" : "shut";
    return { ...now };
  });
}

test("a time series is held out in blocks, which take away the score that shuffling gives it", async () => {
  const { score, notices } = (await trainOn(timeSeries(1))).training;
  const shuffled = (await trainOn(timeSeries(1), { split: "random" })).training.score;
  expect(score.split).toBe("blocks");
  expect(notices.join()).toMatch(/--split random/);
  expect(score.value).toBeLessThan(0.7);
  expect(shuffled.value - score.value).toBeGreaterThan(0.25);
});

test.each([
  [
    "sorted by class",
    (random, row) => ({ a: random() + Math.floor(row / 200), b: random(), y: Math.floor(row / 200) }),
  ],
  [
    "sorted by class, then by size",
    (random, row) => ({
      area: 1.5 * (row + random() ** 4) + 4 * Math.floor(row / 3),
      side: Math.sqrt(row + random()),
      b: random(),
      c: random(),
      y: Math.floor(row / 200),
    }),
  ],
  ["sorted by its value", (random, row) => ({ a: row + 10 * random(), y: row * 1.5 })],
  [
    "made by two loops",
    (_random, row) => ({ a: row % 25, b: Math.floor(row / 25), y: row % 25 > row / 25 ? "p" : "q" }),
  ],
])("a table that is only %s is not a time series", async (_name, makeRow) => {
  expect((await trainOn(drawColumns(1, 600, makeRow))).training.score.split).toBe("random");
});

test("--group holds out whole patients, whose rows would otherwise give each other away", async () => {
  const patients = drawColumns(1, 60, (random) => ({ height: random(), y: random() < 0.5 ? "a" : "b" }));
  const columns = drawColumns(2, 1200, (random) => {
    const patient = Math.floor(random() * 60);
    return { patient, height: patients.height[patient], y: patients.y[patient] };
  });
  expect((await trainOn(columns, { ignore: ["patient"], split: "random" })).training.score.value).toBe(1);
  expect((await trainOn(columns, { group: "patient" })).training.score).toMatchObject({
    split: "groups",
    value: expect.toSatisfy((value) => value < 0.8),
  });
});

test.each([
  [10, 1, "groups"],
  [10, 2, "rows"],
  [100, 1, "groups"],
])("%i rows in %i groups are too few %s to validate on", async (count, groupCount, lacking) => {
  const columns = drawColumns(1, count, (random, row) => ({ g: `g${row % groupCount}`, x: random(), y: row % 2 }));
  const { notices } = (await trainOn(columns, { group: "g", test: "none" })).training;
  expect(notices.join()).toContain(`too few ${lacking} to validate on`);
});
