import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { predict, tableFromColumns, train, writeOutputs } from "../../../src/index.ts";
import { isComputed } from "../../../src/model/features.ts";
import { featuresRead } from "../../../src/model/tree.ts";
import { build } from "../../../src/workflow/build/build.ts";
import { scratch } from "../../support/command.ts";
import { drawColumns } from "../../support/tables.ts";

const KEPT = "Kept every split and leaf of the old tree.";
const OPTIONS = { target: "y", maxLeaves: 6, effort: 0 };

const draw = (seed, days = 28) =>
  drawColumns(seed, 800, (random) => {
    const [torque, speed, hour, day] = [100, 300, 24, days].map((count) => Math.floor(count * random()));
    const two = (value) => String(value).padStart(2, "0");
    const y = torque * speed > 12_000 || hour < 5 ? "hot" : "ok";
    return { torque, speed, "Read at": `${two(day + 1)}/03/2024 ${two(hour)}:${two(speed % 60)}`, y };
  });
const columns = draw(1);
const table = tableFromColumns(columns);
const first = { ...OPTIONS, derive: ["power=torque*speed"], keep: ["Read at"] };
const old = await train(table, first);
const tested = (model) => featuresRead(model).map((feature) => model.features[feature].name);

test.each(["m.json", "m.ts", "m.es5.js"])("%s gives a retrain its formulas and its dates", async (name) => {
  expect(tested(old)).toEqual(["Read at_hour", "power"]);
  const from = join(scratch(), name);
  await writeOutputs(old, [from]);
  for (const options of [OPTIONS, first]) {
    const model = await train(table, { ...options, from });
    expect(model.training.notices).toContain(KEPT);
    expect([model.inputs, model.features]).toEqual([old.inputs, old.features]);
    expect(predict(model, table)).toEqual(predict(old, table));
  }
});

test("types, precision and hidden operands last through two retrains", async () => {
  const typed = await train(table, { ...first, type: ["torque=u16", "speed=i32"], ignore: ["speed"] });
  expect(typed.features.at(-1).precision).toBe("f64");
  const bySpeed = { ...draw(2), y: draw(2).speed.map((speed) => (speed > 150 ? "hot" : "ok")) };
  let model = typed;
  for (const each of [draw(3), bySpeed]) {
    model = await train(tableFromColumns(each), { ...OPTIONS, from: model });
    expect([model.inputs, model.features]).toEqual([typed.inputs, typed.features]);
    expect(tested(model)).not.toContain("speed");
  }
  const shown = await train(tableFromColumns(bySpeed), { ...OPTIONS, from: model, keep: ["speed"] });
  expect(tested(shown)).toContain("speed");
});

test("--type declares a carried formula's operands anew", async () => {
  const model = await train(table, { ...OPTIONS, from: old, type: ["torque=i32", "speed=i32"] });
  expect([model.inputs[0].type, model.features.at(-1).precision]).toEqual(["i32", "f64"]);
});

test("dates that do not show which field is the day are read as the old ones were", async () => {
  const model = await train(tableFromColumns(draw(4, 12)), { ...OPTIONS, from: old });
  expect(model.inputs).toEqual(old.inputs);
});

test("a formula under another name keeps its rules", async () => {
  const model = await train(table, { ...OPTIONS, from: old, derive: ["power=torque+1", "load=speed*torque"] });
  expect(model.training.notices).toContain(KEPT);
  expect(tested(model)).toEqual(["Read at_hour", "load"]);
});

test("the rules on a formula that changed are regrown", async () => {
  const model = await train(table, { ...OPTIONS, from: old, derive: ["power=torque*speed/1000"] });
  expect(model.training.notices).toContain(
    'Regrew the rules on "power", whose formula changed from torque * speed to torque * speed / 1000.',
  );
  const { test: rule } = model.trees[0].nodes.find((node) => model.features[node.test?.feature]?.name === "power");
  expect(rule.threshold).toBeCloseTo(12, 0);
});

test("a formula goes with its column, and a date with --ignore", async () => {
  const { speed: _speed, ...rest } = columns;
  const model = await train(tableFromColumns(rest), { ...OPTIONS, from: old, ignore: ["Read at"] });
  expect(model.features.filter(isComputed)).toEqual([]);
  expect(model.training.notices).toContain('Regrew the rules on "power", which is no longer computed.');
});

test("a new column with a formula's name is refused until it is ignored", async () => {
  const both = tableFromColumns({ ...columns, power: columns.torque });
  await expect(train(both, { ...OPTIONS, from: old })).rejects.toThrow("has a formula of this name");
  expect((await train(both, { ...OPTIONS, from: old, ignore: ["power"] })).features).toEqual(old.features);
});

test("a build retrains from itself with `derive`, and is stale once the formula changes", async () => {
  const lines = columns.y.map((_, row) => Object.values(columns).map((cells) => cells[row]));
  const folder = scratch({ "data.csv": [Object.keys(columns), ...lines].join("\n") });
  const config = join(folder, "espalier.config.json");
  const configure = (derive) => {
    const model = { ...first, derive: [derive], data: "data.csv", out: ["m.ts", "m.json"], from: "m.json" };
    writeFileSync(config, JSON.stringify({ models: [model] }));
  };
  const trains = async () => (await build({ config })).models[0].trained;
  const isStale = async () => (await build({ config, check: true })).stale;
  configure("power=torque*speed");
  expect([await trains(), await trains(), await isStale()]).toEqual([true, false, false]);
  configure("power=torque*speed/2");
  expect([await isStale(), await trains(), await isStale()]).toEqual([true, true, false]);
  expect(readFileSync(join(folder, "m.ts"), "utf8")).toContain("f32(f32(f32(torque) * f32(speed)) / 2)");
});
