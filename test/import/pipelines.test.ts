import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { float32Columns } from "../../src/import/sklearn/columns.ts";
import * as espalier from "../../src/index.ts";
import { importWithSummary } from "../../src/workflow/import.ts";
import { need, scratch } from "../support/command.ts";
import { compared, differingInCode, recordedPipelines } from "./pipelines/compare.mjs";
import { imported } from "./saved.ts";

const CASES = recordedPipelines(fileURLToPath(new URL("pipelines/recorded.json.gz", import.meta.url)));
const caseOf = (kind) => CASES.find(({ name }) => name.endsWith(`-${kind}`));

function importEdited(kind, edit) {
  const saved = JSON.parse(caseOf(kind).export);
  edit(saved);
  return importWithSummary(join(scratch({ "export.json": JSON.stringify(saved) }), "export.json"));
}

test.for(CASES.map((recorded) => [recorded.name, recorded]))("%s answers as its library", async ([, recorded]) => {
  expect((await compared(recorded, scratch(), espalier)).differing).toBe(0);
});

test("a pipeline with a sparse matrix gives the same answers as JavaScript and as C", async (context) => {
  need(context, "gcc");
  const folder = scratch();
  const result = await compared(caseOf("xgboost-sparse"), folder, espalier);
  expect(await differingInCode(result, folder, espalier)).toEqual([0, 0]);
});

test.for([
  ["a sparse matrix taken for a dense one", "xgboost-sparse", (saved) => Object.assign(saved, { sparse: false })],
  ["a missing value left out", "xgboost-missing", (saved) => Object.assign(saved, { missing: 0 })],
  [
    "thresholds that are a little out",
    "histogram-alone",
    (saved) => {
      for (const tree of saved.trees) tree.threshold = tree.threshold.map((each) => each && each * (1 + 1e-6));
    },
  ],
])("the sample shows up %s", async ([, kind, edit]) => {
  await expect(importEdited(kind, edit)).rejects.toThrow(/does not give the library's own prediction for \d+ of/);
});

test("the sample leaves no trace in the model", async () => {
  const whole = await importEdited("RandomForest", () => {});
  const without = await importEdited("RandomForest", (saved) => delete saved.sample);
  expect(espalier.formatModel(whole.model)).toBe(espalier.formatModel(without.model));
});

test.for([
  ["1.9.7", false, false],
  ["1.10.0rc1", false, true],
  ["2.0.0", false, true],
  ["2.0.0", true, false],
])("scikit-learn %s, with a sample: %s, gets a note: %s", async ([sklearn, sampled, noted]) => {
  const { notices } = await importEdited("RandomForest", (saved) =>
    Object.assign(saved, { libraries: { sklearn }, sample: sampled ? saved.sample : null }),
  );
  expect(notices.some((notice) => notice.includes("the newest that espalier was tested with"))).toBe(noted);
});

test("a column that is both encoded and used as a number is refused by name", async () => {
  const edit = (saved) => Object.assign(saved.inputs[0], { categories: ["1", "2"] });
  await expect(importEdited("RandomForest", edit)).rejects.toThrow(/"width cm" as categories and as numbers/);
});

test("boosting that saw one class predicts it", async () => {
  const edit = (text) => JSON.stringify({ ...JSON.parse(text), labels: ["only"] });
  const { model } = await imported("sklearn-1.9/histogram-two.json", {}, edit);
  expect(model.labels).toEqual(["only"]);
  expect(model.trees).toMatchObject([{ nodes: [{ kind: "leaf", value: 0 }] }]);
});

test.for([
  [[Math.fround(0.24), (Math.fround(0.1) + Math.fround(0.2)) / 2], true],
  [[0.24, Math.fround(0.24)], false],
  [[0.5, 3, 1700000000.5], false],
  [[(0.1 + 0.2) / 2], false],
])("the thresholds %j show float32: %s", ([thresholds, expected]) => {
  const nodes = thresholds.map((threshold) => ({ kind: "split", test: { kind: "number", feature: 0, threshold } }));
  expect(float32Columns([{ nodes }]).has(0)).toBe(expected);
});

/** What an export of version 1, whose one split sends the first of `categories` left, predicts for `cells`. */
async function predictedByVersion1(categories, cells) {
  const each = (value) => [value, value, value];
  const shape = { left: [1, -1, -1], right: [2, -1, -1], value: [0, 10, 20], bitsets: [[1], null, null] };
  const rest = {
    feature: each(0),
    threshold: each(0),
    missingLeft: each(0),
    weight: each(1),
    rows: each(1),
    gain: each(0),
  };
  const saved = {
    ...{ format: "espalier-sklearn", version: 1, estimator: "HistGradientBoostingRegressor", kind: "histogram" },
    ...{ names: ["c"], categories: [categories], labels: null, loss: "squared_error", trees: [{ ...shape, ...rest }] },
  };
  const folder = scratch({ "export.json": JSON.stringify(saved), "rows.csv": ["c", ...cells, ""].join("\n") });
  const model = await espalier.importModel(join(folder, "export.json"));
  return espalier.predict(model, await espalier.readTable(join(folder, "rows.csv"))).predictions;
}

test("an export without rows knows its categories as a table spells them", async () => {
  expect(await predictedByVersion1(["0", "1"], ["False", "True", "0"])).toEqual([10, 20, 10]);
  expect(await predictedByVersion1(["2.3", "4.7"], ["2.299999952316284", "2.3", "4.7"])).toEqual([10, 10, 20]);
});
