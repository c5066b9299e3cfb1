import { expect, test } from "vitest";
import { predictRow } from "../../../src/model/evaluate.ts";
import { formatModel, parseModel } from "../../../src/model/file.ts";
import { simplify } from "../../../src/model/simplify.ts";
import { featuresRead, leafCount } from "../../../src/model/tree.ts";
import { tableFromColumns } from "../../../src/workflow/files/table.ts";
import { drawColumns, leavesOf, TEXTBOOK, testsOf, trainOn } from "../../support/tables.ts";

const usual = ({ light, co2 }) => light > 350 && co2 > 450;

function rooms(seed, isBusy = usual, rows = 3000) {
  return drawColumns(seed, rows, (random) => {
    const row = { light: 700 * random(), co2: 900 * random(), room: "abcd"[Math.floor(4 * random())] };
    return { ...row, y: isBusy(row) === random() < 0.93 ? "busy" : "empty" };
  });
}

const rules = (model) => simplify(model, true).trees;
const old = parseModel(formatModel(await trainOn(rooms(1))));
const retrain = (columns, options = {}) => trainOn(columns, { from: old, ...options });

test.each([{}, TEXTBOOK, { maxLeaves: 9, effort: 0, classWeight: "balanced" }])(
  "the same rows change nothing under %j",
  async (options) => {
    const first = await trainOn(rooms(1), options);
    const again = await trainOn(rooms(1), { ...options, from: first });
    expect(rules(again)).toEqual(rules(first));
    expect(again.training.notices).toContain("Kept every split and leaf of the old tree.");
  },
);

test("the same rows change nothing in a tree that has no record of them", async () => {
  for (let seed = 0; seed < 5; seed++) {
    const columns = drawColumns(seed, 300, (random) => {
      const [a, b] = [random(), random()];
      return { a, b, y: 10 * a * a + 3 * b + random() };
    });
    const bare = simplify(await trainOn(columns, { test: "none" }), false);
    expect(rules(await trainOn(columns, { from: bare }))).toEqual(bare.trees);
  }
});

test("an alpha, a least gain and a threshold hold for what is kept too", async () => {
  expect(leafCount(await retrain(rooms(2), { prune: 0.4 }))).toBe(1);
  expect(leafCount(await retrain(rooms(2), { minGain: 0.4 }))).toBe(1);
  const model = await retrain(rooms(1), { threshold: { busy: 0.07 } });
  for (const { value, shares } of leavesOf(model)) expect(value === 0).toBe((shares?.[0] ?? 1 - value) >= 0.07);
});

test("wholly new rows from the same source change no rule, where a fresh tree moves its thresholds", async () => {
  for (let seed = 2; seed < 7; seed++) {
    expect(testsOf(await retrain(rooms(seed)))).toEqual(testsOf(old));
    expect(testsOf(await trainOn(rooms(seed)))).not.toEqual(testsOf(old));
  }
});

test("a drifted sensor moves its own threshold and no other", async () => {
  const model = await retrain(rooms(2, ({ light, co2 }) => light > 450 && co2 > 450));
  const on = (of, feature) => testsOf(of).filter((each) => each.feature === feature);
  expect(on(model, 0)).toMatchObject([{ threshold: expect.closeTo(450, -1) }]);
  expect(on(model, 1)).toEqual(on(old, 1));
  expect(model.training.notices.join()).toMatch(/moved a threshold on "light" from 3[45]\d/);
});

test("a new rule grows where it applies, unless the budget has no room", async () => {
  const columns = rooms(2, (row) => usual(row) && row.room !== "c");
  const model = await retrain(columns);
  expect(testsOf(model)).toEqual([...testsOf(old), expect.objectContaining({ feature: 2, categories: [2] })]);
  expect(leafCount(await retrain(columns, { maxLeaves: 3, effort: 0 }))).toBeLessThanOrEqual(3);
});

test("rules on a column that is gone are regrown, and columns are matched by name", async () => {
  const { light, co2, room, y } = rooms(2);
  const model = await retrain({ room, lux: light, co2, y });
  expect(featuresRead(model).map((feature) => model.features[feature].name)).toEqual(["co2", "lux"]);
  expect(
    [
      [800, 0, 600],
      [800, 0, 100],
      [100, 0, 600],
    ].map((row) => model.labels[predictRow(model, row)]),
  ).toEqual(["busy", "empty", "empty"]);
});

test("a leaf's value changes only where the target has moved", async () => {
  const steps = (seed, high) =>
    drawColumns(seed, 2000, (random, row) => ({ x: row % 2, y: (row % 2 ? high : 10) + random() }));
  const before = await trainOn(steps(1, 20));
  const after = await trainOn(steps(2, 25), { from: before });
  expect(predictRow(after, [0])).toBe(predictRow(before, [0]));
  expect(predictRow(after, [1])).toBeCloseTo(25.5, 1);
});

test("there is a score only from rows that the old tree has not seen", async () => {
  expect((await retrain(rooms(1))).training.score).toBeUndefined();
  expect((await retrain(rooms(2))).training.score.value).toBeCloseTo(0.93, 1);
  expect((await retrain(rooms(2), { test: tableFromColumns(rooms(3)) })).training.score.value).toBeCloseTo(0.93, 1);
  await expect(retrain(rooms(2), { test: 0.2 })).rejects.toThrow(/biased score/);
});
