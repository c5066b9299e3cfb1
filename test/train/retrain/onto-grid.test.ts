import { expect, test } from "vitest";
import { predict, tableFromColumns } from "../../../src/index.ts";
import { drawColumns, trainOn } from "../../support/tables.ts";

const columns = drawColumns(4, 1200, (random) => {
  const [age, hours] = [Math.floor(80 * random()) - 20, Math.floor(60 * random())];
  const rich = age > 33 ? hours > 20 : age < -8 && hours > 40;
  return { age, hours, y: rich !== random() < 0.05 ? "yes" : "no" };
});
const OPTIONS = { test: "none", threads: 1 };
const old = await trainOn(columns, OPTIONS);
const thresholds = ({ trees }, feature) =>
  trees[0].nodes.flatMap(({ test }) => (test?.feature === feature ? test.threshold : [])).sort((a, b) => a - b);

test("a step that every value is on changes no answer", async () => {
  const model = await trainOn(columns, { ...OPTIONS, from: old, step: { age: 1 } });
  expect([old, model].map((each) => thresholds(each, 0))).toEqual([
    [-8.5, 33.5],
    [-9, 33],
  ]);
  expect(predict(model, tableFromColumns(columns))).toEqual(predict(old, tableFromColumns(columns)));
  expect(model.training.notices.join()).toContain('moved a threshold on "age" from 33.5 to 33');
});

test.each([
  [{ step: { age: 5 } }, [-10, 35]],
  [{ cuts: { age: [-7, 10, 32] } }, [-7, 32]],
])("%j moves each threshold the shorter way, and keeps the branches below", async (grid, moved) => {
  const model = await trainOn(columns, { ...OPTIONS, from: old, ...grid });
  expect(thresholds(model, 0)).toEqual(moved);
  expect(thresholds(model, 1)).toEqual(thresholds(old, 1));
});
