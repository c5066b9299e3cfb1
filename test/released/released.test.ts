// Files that a release wrote. Every later version must open them, whole. Never regenerate a fixture here.

import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  build,
  diff,
  formatModel,
  importModel,
  loadModel,
  parseModel,
  predict,
  readTable,
  verify,
  writeOutputs,
} from "../../src/index.ts";
import { need, ROOT, scratch } from "../support/command.ts";

const fixture = (name) => join(ROOT, "test/released/fixtures/860b80f", name);
const json = (name) => JSON.parse(readFileSync(fixture(name), "utf8"));
const recorded = json("predictions.json");
const rooms = await readTable(fixture("rooms.csv"));
const DEVICE = { probabilities: true, type: { humidity: "i16" }, sentinel: { humidity: -1 } };

describe("files of release 860b80f", () => {
  test.each(Object.keys(recorded))("the model file %s.json gives the predictions that it gave", async (name) => {
    expect(predict(await loadModel(fixture(`${name}.json`)), rooms).predictions).toEqual(recorded[name]);
  });

  test.each(Object.keys(recorded))("nothing in %s.json is lost when it is saved again", async (name) => {
    const model = await loadModel(fixture(`${name}.json`));
    const saved = formatModel(model);
    expect(parseModel(saved)).toEqual(model);
    // A test now names a boolean's values in lower case, and the input keeps their spelling.
    const respelled = readFileSync(fixture(`${name}.json`), "utf8").replaceAll('"in": ["True"]', '"in": ["true"]');
    const { version: _, features, ...rest } = JSON.parse(respelled);
    expect(JSON.parse(saved)).toMatchObject(rest);
    expect(model.features.map((feature) => feature.name)).toEqual(features.map((feature) => feature.name));
  });

  test("the scikit-learn export imports", async () => {
    expect(predict(await importModel(fixture("sklearn-export.json")), rooms).predictions).toEqual(recorded.imported);
  });

  test.each([
    ["tree.ts", "tree"],
    ["tree.es5.js", "tree"],
    ["value.cjs", "value"],
    ["boost.ts", "boost"],
  ])("the module %s reads back", async (file, name) => {
    const table = await readTable(fixture("rooms.csv"), name === "tree" ? { na: ["-999"] } : {});
    expect(predict(await loadModel(fixture(file)), table).predictions).toEqual(recorded[name]);
    // That release left missing codes out of its modules, so a code is all that may be answered differently.
    const model = await loadModel(fixture(`${name}.json`));
    const inputs = model.inputs.map(({ missingCodes: _, ...input }) => input);
    expect((await diff(fixture(file), { ...model, inputs })).changes).toEqual([]);
    expect((await diff(fixture(file), model)).changes.length > 0).toBe(name === "tree");
  });

  test("firmware JSON loads in today's reader", async (context) => {
    need(context, "gcc");
    const { passed } = await verify(await loadModel(fixture("forest.json")), fixture("forest.firmware.json"));
    expect(passed).toBe(true);
  });

  test("today's firmware JSON loads in the released reader", async (context) => {
    need(context, "gcc");
    const model = await loadModel(fixture("tree.json"));
    const update = join(scratch(), "tree.firmware.json");
    await writeOutputs(model, update, DEVICE);
    expect(JSON.parse(readFileSync(update, "utf8")).interface).toEqual(json("tree.firmware.json").interface);
    const { files } = await verify(model, [update, fixture("tree.firmware.h")]);
    expect(files.map(({ status }) => status)).toEqual(["passed", "passed"]);
  });

  test("the config builds, over the files that the release wrote", async () => {
    const folder = scratch();
    cpSync(fixture(""), folder, { recursive: true });
    const { models } = await build({ config: join(folder, "espalier.config.json") });
    expect(models.map(({ files }) => files.length)).toEqual([5, 3, 2, 2]);
  });
});
