import { join } from "node:path";
import { expect, test } from "vitest";
import { withMissingCodes } from "../../../src/data/conventions.ts";
import { diff, predict, tableFromColumns, train, writeOutputs } from "../../../src/index.ts";
import { scratch } from "../../support/command.ts";
import { drawColumns } from "../../support/tables.ts";

const KEPT = "Kept every split and leaf of the old tree.";
const OPTIONS = { target: "y", maxLeaves: 6, effort: 0 };

const columns = drawColumns(3, 1500, (random) => {
  const [open, lost, temp] = [random() < 0.5, random() < 0.2, Math.floor(40 * random())];
  const [gear, badge] = [Math.floor(3 * random()), Math.floor(300 * random())];
  const y = badge < 20 || (open ? lost || temp > 20 : gear === 1);
  return {
    open: open ? "True" : "False",
    temp: lost ? -999 : temp,
    gear: `${gear}`,
    badge: `b${badge}`,
    y: y ? "TRUE" : "FALSE",
  };
});
const options = { ...OPTIONS, categorical: ["gear"] };
const old = await train(withMissingCodes(tableFromColumns(columns), ["-999"]), options);

async function written(name) {
  const path = join(scratch(), name);
  await writeOutputs(old, [path]);
  return path;
}

test.each(["m.json", "m.ts", "m.es5.js"])(
  "%s gives a retrain its codes, its booleans and its cut list",
  async (name) => {
    expect(old.inputs[3]).toMatchObject({ partial: true });
    const model = await train(tableFromColumns(columns), { ...options, from: await written(name) });
    expect(model.training.notices).toContain(KEPT);
    expect(model.inputs).toEqual(old.inputs);
    expect(model.inputs[1].missingCodes).toEqual(["-999"]);
    expect(await diff(old, model)).toMatchObject({ equivalent: true, interface: [] });
  },
);

test("a category that is saved in another spelling keeps its rules and its name", async () => {
  const gear = columns.gear.map((cell) => `${cell}.0`);
  const model = await train(tableFromColumns({ ...columns, gear }), { ...options, from: old });
  expect(model.training.notices).toContain(KEPT);
  expect(model.inputs[2].categories).toEqual(["0", "1", "2"]);
});

test("a boolean that gains a third value keeps its rules for true and false", async () => {
  const open = columns.open.map((cell, row) => (row < 3 ? "ajar" : cell.toUpperCase()));
  const model = await train(tableFromColumns({ ...columns, open }), { ...options, from: old });
  expect(model.inputs[0].categories).toEqual(["False", "True", "ajar"]);
  expect(predict(model, tableFromColumns(columns))).toEqual(predict(old, tableFromColumns(columns)));
});

test("an old category that is now a code for missing is no longer a category", async () => {
  const model = await train(withMissingCodes(tableFromColumns(columns), ["-999", "2"]), { ...options, from: old });
  expect(model.inputs[2].categories).toEqual(["0", "1"]);
});
