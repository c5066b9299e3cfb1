import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { deflateSync, gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { areBetweenFloats } from "../../src/import/boundaries.ts";
import { modelOf } from "../../src/import/naming.ts";
import { spellingsOfDoubles } from "../../src/import/spark/spark.ts";
import { versionNotices } from "../../src/import/versions.ts";
import { readTable } from "../../src/index.ts";
import { formatModel, parseModel } from "../../src/model/file.ts";
import { writeOutputs } from "../../src/workflow/generate.ts";
import { importWithSummary } from "../../src/workflow/import.ts";
import { predict } from "../../src/workflow/predict.ts";
import { verify } from "../../src/workflow/verify.ts";
import { need, scratch } from "../support/command.ts";
import { atMost, leaf, treeOf } from "../support/models.ts";
import { imported } from "./saved.ts";

const CASES = JSON.parse(gunzipSync(readFileSync(new URL("tables.json.gz", import.meta.url))).toString());

async function opened(name, options?) {
  const recorded = CASES.find(({ file }) => file === name);
  const folder = scratch({ [name]: Buffer.from(recorded.saved, "latin1"), "rows.csv": recorded.table });
  const { model, notices } = await importWithSummary(join(folder, name), options ?? recorded.options);
  return { recorded, folder, notices, model: parseModel(formatModel(model)) };
}

const close = (answers) => answers.map((answer) => expect.closeTo(answer, 5));

test.each(CASES.map(({ file }) => file))("%s gives its library's answers on its own table", async (name) => {
  const { recorded, folder, model } = await opened(name);
  expect(predict(model, await readTable(join(folder, "rows.csv"))).predictions).toEqual(close(recorded.answers));

  const file = join(folder, "text.mjs");
  await writeOutputs(model, [file], { input: "text" });
  const generated = await import(pathToFileURL(file).href);
  const [header, ...lines] = recorded.table
    .trimEnd()
    .split("\n")
    .map((line) => line.split(","));
  const rows = lines.map((cells) => Object.fromEntries(header.map((column, at) => [column, cells[at]])));
  expect(rows.map((row) => generated.predict(row))).toEqual(close(recorded.answers));
});

test.for([
  "question-mark.json",
  "pandas-words-kept.json",
  "float-categories.txt",
  "sparse-hist.json",
  "float32.txt",
  "one-class.json",
])("%s gives the same answers as JavaScript and as C", async (name, context) => {
  need(context, "gcc");
  const { folder, model } = await opened(name);
  const files = ["text.mjs", "model.mjs", "model.h"].map((file) => join(folder, file));
  await writeOutputs(model, files.slice(0, 1), { input: "text" });
  await writeOutputs(model, files.slice(1), {});
  const verified = await verify(model, files, { data: await readTable(join(folder, "rows.csv")) });
  expect(verified.files.map((file) => file.status)).toEqual(["passed", "passed", "passed"]);
});

test.each([
  ["sparse-hist.json", /whether 0 is missing.*\n.*--na 0.*--na nan/],
  ["sparse-exact.json", /whether 0 is missing/],
  ["ordered.txt", /which columns have these categories.*\n.*--categorical/],
  ["ordered-alike.txt", /which columns have these categories/],
])("%s asks what its file leaves open", async (name, question) => {
  await expect(opened(name, {})).rejects.toThrow(question);
});

test("an XGBoost file says that it cannot record a missing value, until --na answers", async () => {
  expect((await opened("missing-value.json", {})).notices).toEqual([expect.stringContaining("--na -999")]);
  expect((await opened("missing-value.json")).notices).toEqual([]);
  const { model } = await opened("sparse-hist.json", { na: ["nan"] });
  expect(model.inputs.flatMap((input) => input.missingCodes ?? [])).toEqual([]);
});

test("a missing value that an older wrapper recorded is kept", async () => {
  const edit = (text) => text.replace('\\"missing\\": NaN', '\\"missing\\": -999');
  expect((await imported("xgboost-1.7/dart.json", {}, edit)).model.inputs[0].missingCodes).toEqual(["-999"]);
});

test("a data frame's booleans are booleans", async () => {
  expect((await opened("booleans.json")).model.inputs.map(({ kind }) => kind)).toEqual(["number", "boolean", "number"]);
});

test("XGBoost 1.5 writes the side of a missing value as true or false", async () => {
  const name = "xgboost-1.7/dart.json";
  const edit = (text) =>
    text.replace(/"default_left":\[.*?\]/g, (list) => list.replaceAll("0", "false").replaceAll("1", "true"));
  expect((await imported(name, {}, edit)).model).toEqual((await imported(name)).model);
});

test("the doubles that Spark's indexer names are also spelled as tables spell them", async () => {
  const categories = ["2.0E7", "1.0", "1.0E-5"];
  const tree = treeOf(atMost(0, 0, leaf(1), leaf(2)));
  tree.nodes[0].test = { kind: "category", feature: 0, categories: [0, 2], missing: "right", unseen: "right" };
  const model = modelOf(
    { columns: [{ name: "k", categories, otherSpellings: spellingsOfDoubles(categories) }], trees: [tree] },
    {},
  );
  const folder = scratch({ "rows.csv": "k\n20000000.0\n20000000\n2.0E7\n1e-05\n0.00001\n1\n3\n" });
  expect(predict(model, await readTable(join(folder, "rows.csv"))).predictions).toEqual([1, 1, 1, 1, 1, 2, 2]);
  expect(spellingsOfDoubles(["1.0", "1.10"])).toBeUndefined();
});

test("a compressed joblib file is named as a pickle", async () => {
  const folder = scratch({ "model.joblib": deflateSync(Buffer.from("\x80\x04\x95", "latin1")) });
  await expect(importWithSummary(join(folder, "model.joblib"))).rejects.toThrow(/compressed Python pickle/);
});

test.each([
  ["xgboost-3.4/many.json", /"version":\[3,4/, '"version":[3,10', "XGBoost 3.10"],
  ["lightgbm-4.7/two.txt", "version=v4", "version=v5", "LightGBM 5"],
  ["spark-4.1/tree-many", /"sparkVersion":"4\.1/, '"sparkVersion":"5.0', "Spark 5.0"],
])("%s from a newer library gets a note", async (name, from, to, release) => {
  expect((await imported(name)).notices.join()).not.toContain("tested");
  expect((await imported(name, {}, (text) => text.replace(from, to))).notices.join()).toContain(`${release} saved`);
});

test("an older release or a newer patch gets no note", () => {
  expect(["2.9.0", "3.4.9", ""].flatMap((version) => versionNotices("XGBoost", version))).toEqual([]);
});

test("midpoints show whether a column held floats", () => {
  const middles = (round) => Array.from({ length: 30 }, (_, at) => (round(at / 10) + round((at + 1) / 10)) / 2);
  expect([middles(Math.fround), middles((x) => x), [0.5, 2 ** 40 + 2 ** 20], []].map(areBetweenFloats)).toEqual([
    true,
    false,
    false,
    false,
  ]);
});
