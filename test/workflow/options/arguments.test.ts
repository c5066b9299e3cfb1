import { join } from "node:path";
import { expect, test } from "vitest";
import * as library from "../../../src/index.ts";
import { scratch } from "../../support/command.ts";

const table = library.tableFromColumns({ x: [1, 2, 3, 4], y: ["a", "a", "b", "b"] });
const model = await library.train(table, { target: "y" });

/** A right call of each function. Each argument is then replaced, in turn, by each wrong thing. */
const CALLS = {
  build: [{}],
  diff: [model, model, {}],
  differenceMarkdown: [await library.diff(model, model)],
  differenceText: [await library.diff(model, model)],
  evaluate: [model, table, {}],
  explain: [model, table, {}],
  formatModel: [model],
  generate: [model, {}],
  importModel: ["absent.json", {}],
  loadModel: ["absent.json"],
  parseModel: [library.formatModel(model)],
  predict: [model, table, {}],
  readTable: ["absent.csv", {}],
  report: [model, table, { format: "dot" }],
  shapValues: [model, table, {}],
  summarise: [model],
  tableFromColumns: [{ x: [1] }],
  tableFromRecords: [[{ x: 1 }]],
  train: [table, { target: "y" }],
  verify: [model, ["absent.ts"], {}],
  watchBuild: [{ check: true }, () => {}],
  writeOutputs: [model, [], {}],
};
const WRONG = [undefined, null, 3, "absent", [{ x: 1 }], { x: 1 }, JSON.parse(library.formatModel(model))];
const NOT_AWAITED = Promise.resolve(model);

test("every exported function is listed", () => {
  expect(Object.keys(library).sort()).toEqual(["EspalierError", "LowScoreError", ...Object.keys(CALLS)]);
});

test.each(Object.entries(CALLS))(
  "%s throws nothing but an EspalierError, whatever it is given",
  async (name, right) => {
    const others = [];
    for (const at of right.keys()) {
      for (const wrong of [...WRONG, NOT_AWAITED, model, table]) {
        const error = await (async () => void (await Reflect.get(library, name)(...right.with(at, wrong))))().catch(
          (each) => each,
        );
        if (error && !(error instanceof library.EspalierError)) others.push(`argument ${at + 1}: ${error}`);
      }
    }
    expect(others).toEqual([]);
  },
);

test.each([
  [() => library.predict("model.json", table), /a model is needed, not the text "model.json".*loadModel/s],
  [() => library.predict(NOT_AWAITED, table), /a model is needed, not a promise/],
  [() => library.evaluate(model, [{ x: 1 }]), /a table is needed, not this list.*tableFromRecords/s],
  [() => library.train(table), /there is no target.*--target y/s],
  [() => library.train(table, "y"), /options are given as one object/],
  [() => library.train(table, { target: "y", test: [{ x: 1 }] }), /a table is needed/],
  [() => library.train(table, { target: "y", from: null }), /a model is needed/],
  [() => library.diff(model, model, { data: "data.csv" }), /a table is needed/],
])("the error says what to give (%#)", async (call, message) => {
  await expect((async () => call())()).rejects.toThrow(message);
});

test("one path serves for a list of them", async () => {
  const out = join(scratch(), "model.es5.js");
  expect((await library.train(table, { target: "y", maxBytes: 900, out })).trees).toHaveLength(1);
  expect(await library.writeOutputs(model, out)).toMatchObject([{ name: out, changed: true }]);
  expect((await library.verify(model, out)).passed).toBe(true);
});
