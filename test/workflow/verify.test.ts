import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withInputs } from "../../src/model/features.ts";
import { formatModel } from "../../src/model/file.ts";
import { rowLimit } from "../../src/verify/check.ts";
import { readTable, tableFromColumns } from "../../src/workflow/files/table.ts";
import { renderOutputs } from "../../src/workflow/generate.ts";
import { predict } from "../../src/workflow/predict.ts";
import { verify } from "../../src/workflow/verify.ts";
import { CLI, espalier, need, scratch } from "../support/command.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature, oneOf, randomModel } from "../support/models.ts";

const stump = (threshold, labels = ["low", "high"]) =>
  modelOf([numberFeature("x"), numberFeature("unread")], labels, [atMost(0, threshold, leaf(0), leaf(1))]);

/** A folder with the files generated from `source`, and `model` as m.json. */
async function generated(source, names, options = {}, model = source) {
  const files = (await renderOutputs(source, names, options)).map(({ name, text }) => [name, text]);
  const cwd = scratch({ ...Object.fromEntries(files), "m.json": formatModel(model) });
  return { cwd, paths: names.map((name) => join(cwd, name)) };
}

test("every format passes, and shows by itself how it is called", async (context) => {
  need(context, "gcc");
  const model = randomModel(4, { kind: "softmax", leaves: 5, trees: 2 });
  const names = ["m.ts", "m.js", "m.cjs", "m.es5.js", "m.h", "m.firmware.json", "m.firmware.h"];
  const { paths } = await generated(model, names, { input: "array", probabilities: true, type: "i16", sentinel: 3 });
  const { passed, files } = await verify(model, paths);
  expect(passed).toBe(true);
  expect(files.map(({ runs }) => runs[0])).toMatchObject(names.map(() => ({ status: "same", probabilities: true })));
});

test.for([
  ["m.mjs", 1.0000000000000002],
  ["m.h", 1.0000001],
  ["m.firmware.json", 1.0000001],
])("a threshold that is one step off is found in %s", async ([name, x], context) => {
  need(context, "gcc");
  const { paths } = await generated(stump(x), [name]);
  const first = { input: { x }, expected: { prediction: "high" }, actual: { prediction: "low" } };
  const { passed, files } = await verify(stump(1), paths);
  expect([passed, files[0].runs[0]]).toMatchObject([false, { status: "differs", first }]);
});

test("a wrong probability is a difference, though every label is right", async () => {
  const sure = (share) => modelOf([numberFeature("x")], ["a", "b"], [leaf(0, [share, 1 - share])]);
  const { paths } = await generated(sure(0.9), ["m.mjs"], { probabilities: true });
  expect((await verify(sure(0.9001), paths)).files[0].runs[0].status).toBe("differs");
});

test("files made for other labels fail, and so does a damaged one", async (context) => {
  need(context, "gcc");
  const { cwd, paths } = await generated(stump(1, ["off", "on"]), ["m.mjs", "m.h", "m.firmware.json", "m.firmware.h"]);
  writeFileSync(join(cwd, "cut.firmware.json"), "{");
  const { files } = await verify(stump(1), [...paths, join(cwd, "cut.firmware.json")]);
  expect(files.map(({ status }) => status)).toEqual(Array(5).fill("failed"));
  expect(files[2].runs[0].message).toContain("wrong interface");
});

test("a table's rows are run first, less those that the input types cannot hold", async (context) => {
  need(context, "gcc");
  const { paths } = await generated(stump(20.5), ["m.h"], { type: "u8" });
  const data = tableFromColumns({ x: [1, 6.7, 300, NaN, 15] });
  const [check] = (await verify(stump(10.5), paths, { data })).files;
  expect(check).toMatchObject({
    unheldRows: 3,
    firstUnheld: { dataRow: 2, column: "x", value: 6.7 },
    runs: expect.arrayContaining([expect.objectContaining({ status: "differs" })]),
  });
  expect(check.runs[0].first).toMatchObject({ dataRow: 5, input: { x: 15 } });
});

test("a row that rounding to a float moves over a threshold is run, and reported", async (context) => {
  need(context, "gcc");
  const { paths } = await generated(stump(0.3), ["m.h"]);
  const [check] = (await verify(stump(0.3), paths, { data: tableFromColumns({ x: [0.3, 0.1 + 0.2] }) })).files;
  expect(check).toMatchObject({ status: "passed", unheldRows: 0, roundedRows: 1, firstRounded: 2 });
});

/** Booleans in and out, and a missing-value code for a number and for a category. */
function coded({ codes = ["-999"], words = ["unknown"] } = {}) {
  const inputs = [
    { ...numberFeature("x"), missingCodes: codes, decimal: "," },
    { kind: "boolean", name: "on", spellings: ["False", "True"], nullable: true },
    { ...categoryFeature("door", ["open", "shut"]), missingCodes: words },
  ];
  const root = atMost(0, 1.5, leaf(0), oneOf(1, [1], oneOf(2, [0], leaf(1), leaf(0), "left"), leaf(1), "left"));
  return { ...modelOf(inputs, [false, true], [root]), labelSpellings: ["False", "True"] };
}

test.for([{}, { input: "array" }, { input: "array", type: "u16", sentinel: 9 }, { input: "text" }])(
  "booleans and missing-value codes pass with %j",
  async (options, context) => {
    need(context, "gcc");
    const names = options.input === "text" ? ["m.ts"] : ["m.cjs", "m.h", "m.firmware.json", "m.firmware.h"];
    const data = tableFromColumns({
      x: ["2,5", "-999", ""],
      on: ["TRUE", "false", ""],
      door: ["unknown", "ajar", "open"],
    });
    const { files } = await verify(coded(), (await generated(coded(), names, options)).paths, { data });
    expect(files.map(({ status }) => status)).toEqual(names.map(() => "passed"));
  },
);

test.for([
  ["m.mjs", {}, { codes: [] }, { x: -999 }],
  ["m.mjs", { input: "text" }, { codes: [] }, { x: -999 }],
  ["m.h", {}, { codes: [] }, { x: -999 }],
  ["m.firmware.json", {}, { codes: [] }, { x: -999 }],
  ["m.mjs", {}, { words: [] }, { door: "unknown" }],
  ["m.mjs", {}, { words: ["unknown", "n/a"] }, { door: "n/a" }],
  ["m.mjs", {}, { codes: ["-999", "-77"] }, { x: -77 }],
  ["m.h", {}, { codes: ["-999", "-77"] }, { x: -77 }],
  ["m.firmware.json", {}, { codes: ["-999", "-77"] }, { x: -77 }],
])("%s with %j and the codes %j differs at %j", async ([name, options, codes, input], context) => {
  need(context, "gcc");
  const { files } = await verify(coded(), (await generated(coded(codes), [name], options)).paths);
  expect(files[0].runs[0]).toMatchObject({ status: "differs", first: { input } });
});

test("a table's missing-value code reaches the file as it is", async () => {
  const data = tableFromColumns({ x: [0, -999], on: [true, false], door: ["open", "open"] });
  const { files } = await verify(coded(), (await generated(coded({ codes: [] }), ["m.mjs"])).paths, { data });
  expect(files[0].runs[0].first).toMatchObject({ dataRow: 2, input: { x: -999, on: false } });
});

test("a reader that declares booleans as enums of their spellings passes", async (context) => {
  need(context, "gcc");
  const model = coded();
  const inputs = model.inputs.with(1, categoryFeature("on", ["False", "True"]));
  const spelled = { ...model, ...withInputs(inputs), labels: model.labelSpellings, labelSpellings: undefined };
  const { paths } = await generated(spelled, ["m.firmware.h"]);
  expect(readFileSync(paths[0], "utf8")).toContain("M_ON_UNKNOWN");
  expect((await verify(model, paths)).passed).toBe(true);
});

/** Verifies a hand-written module. */
async function written(model, text) {
  return (await verify(model, join(scratch({ "m.mjs": text }), "m.mjs"))).files[0].runs[0];
}

test.for([
  ["", "same"],
  ["if (unread === 42) return 'low';", "differs"],
  ["if (x > 7 && unread > 41 && unread < 41.5) return 'low';", "differs"],
  ["switch (unread) { case -3.25: return 'high'; }", "differs"],
])("a module written by hand with %j is found %s", async ([edit, status]) => {
  const text = `export const predict = ({ x, unread }) => { ${edit} return (x ?? 9) <= 1 ? 'low' : 'high'; };`;
  expect((await written(stump(1), text)).status).toBe(status);
});

test("a module that takes the empty string for a category differs", async () => {
  const model = modelOf([categoryFeature("c", ["a"])], ["no", "yes"], [oneOf(0, [], leaf(0), leaf(1), "left")]);
  const text = 'export const predict = ({ c }) => (c == null || c !== c || c === "?" ? "no" : "yes");';
  expect(await written(model, text)).toMatchObject({ first: { input: { c: "" } } });
});

test("a category that only the file knows is tried", async () => {
  const of = (categories, codes) =>
    modelOf([categoryFeature("c", categories)], ["no", "yes"], [oneOf(0, codes, leaf(0), leaf(1))]);
  const { files } = await verify(
    of(["a", "b"], [0]),
    (await generated(of(["a", "b", "new"], [0, 2]), ["m.mjs"])).paths,
  );
  expect(files[0].runs[0]).toMatchObject({ first: { input: { c: "new" } } });
});

test("a module of arrays must read a Float32Array's items as their decimals", async () => {
  const { paths } = await generated(stump(2.45), ["m.mjs", "m.es5.js"], { input: "array" });
  expect((await verify(stump(2.45), paths)).passed).toBe(true);
  const text =
    'export const features = ["x", "unread"]; export const predict = ([x]) => (x ?? 9) <= 2.45 ? "low" : "high";';
  expect(await written(stump(2.45), text)).toMatchObject({ first: { floats: true, input: { x: 2.45 } } });
});

test("vectors hold booleans and codes, with the answers that the model gives them", async (context) => {
  const { cwd, paths } = await generated(coded(), ["m.es5.js", "m.h"]);
  for (const name of ["v.json", "v.js", "v.h"])
    await verify(coded(), paths[name === "v.h" ? 1 : 0], { vectors: join(cwd, name) });
  const { rows } = JSON.parse(readFileSync(join(cwd, "v.json"), "utf8"));
  expect(rows.flatMap(({ input }) => input)).toEqual(expect.arrayContaining([-999, true, false, "", "unknown"]));
  writeFileSync(join(cwd, "main.js"), 'load("m.es5.js"); load("v.js"); print(selfTest(predict));');
  expect(execFileSync(need(context, "mujs"), ["main.js"], { cwd, encoding: "utf8" })).toBe("0\n");
  writeFileSync(join(cwd, "main.c"), '#include "m.h"\n#include "v.h"\nint main(void) { return m_self_test() != 0; }');
  execFileSync(need(context, "gcc"), ["main.c", "-o", "main"], { cwd });
  expect(spawnSync(join(cwd, "main")).status).toBe(0);
});

test("a large ensemble gets fewer rows, and the result says that they are a sample", async () => {
  const model = randomModel(1, { kind: "sum", trees: 20 });
  expect(rowLimit({ ...model, trees: Array(5000).fill(model.trees[0]) })).toBeLessThan(2000);
  const [check] = (await verify(model, (await generated(model, ["m.mjs"])).paths, { rows: 100 })).files;
  expect(check.status).toBe("passed");
  expect(check.rows).toBeLessThan(130);
  expect(check.sampledFrom).toBeGreaterThan(2000);
});

test.for([
  ["cortex-m0", "arm-none-eabi-gcc"],
  ["atmega328p", "avr-gcc"],
])("a header and a reader are measured for the %s", async ([chip, compiler], context) => {
  need(context, compiler);
  const { paths } = await generated(stump(1), ["m.h", "m.firmware.h"]);
  const [header, reader] = (await verify(stump(1), paths, { chip })).files.map(({ size }) => size);
  expect(header).toMatchObject({ status: "measured", ram: 0 });
  expect(header.flash).toBeGreaterThan(8);
  expect(reader.flash).toBeGreaterThan(header.flash + 1000);
  expect(reader.stack).toBeGreaterThan(40);
});

test("vectors as JSON and as CSV hold rows with the model's answers", async () => {
  const model = stump(1);
  const { cwd, paths } = await generated(model, ["m.mjs"]);
  for (const name of ["v.json", "v.csv"]) await verify(model, paths, { vectors: join(cwd, name) });
  const { rows } = JSON.parse(readFileSync(join(cwd, "v.json"), "utf8"));
  expect(rows.map(({ input }) => input[0])).toEqual(expect.arrayContaining([1, null, -Infinity]));
  expect(rows.map(({ answer }) => answer)).toEqual(
    rows.map(({ input: [x] }) => (x !== null && x <= 1 ? "low" : "high")),
  );
  expect(predict(model, await readTable(join(cwd, "v.csv"))).predictions).toEqual(rows.map(({ answer }) => answer));
});

test("vectors are not written as CSV where a spreadsheet would run a cell", async () => {
  const model = stump(1, ["=A1", "high"]);
  const { cwd, paths } = await generated(model, ["m.mjs"]);
  await expect(verify(model, paths, { vectors: join(cwd, "v.csv") })).rejects.toThrow(/"=A1" as a formula/);
});

test("vectors as a script pass their own predictor in MuJS, and name a wrong one's first wrong row", async (context) => {
  const model = randomModel(5, { kind: "regressor", leaves: 40 });
  const { cwd, paths } = await generated(model, ["m.es5.js"]);
  await verify(model, paths, { vectors: join(cwd, "v.js") });
  const main = 'load("m.es5.js"); load("v.js"); print(selfTest(predict), selfTest(function () { return 1e9; }));';
  writeFileSync(join(cwd, "main.js"), main);
  expect(execFileSync(need(context, "mujs"), ["main.js"], { cwd, encoding: "utf8" })).toBe("0 1\n");
});

test("the command prints the first row that differs, exits with 1 and writes no vectors", async () => {
  const { cwd } = await generated(stump(2), ["m.mjs"], {}, stump(1));
  const { status, stdout } = espalier(cwd, "verify m.json m.mjs --vectors v.json");
  expect(status).toBe(1);
  expect(stdout).toMatch(/first: +x = 1.0000000000000002, unread = \S+\n +model: +"high"\n +file: +"low"/);
  expect(existsSync(join(cwd, "v.json"))).toBe(false);
});

test("the command says what it could not run, and running nothing is not a pass", async () => {
  const { cwd } = await generated(stump(1), ["m.es5.js", "m.h"]);
  const bare = { env: { PATH: cwd } };
  const script = espalier(cwd, "verify m.json m.es5.js", bare);
  expect([script.status, script.stdout]).toEqual([0, expect.stringContaining("Duktape, MuJS: not run")]);
  const both = espalier(cwd, "verify m.json m.es5.js m.h --chip cortex-m4 --vectors v.h --json", bare);
  const files = [{ status: "passed" }, { status: "not run", size: { status: "not installed" } }];
  expect([both.status, JSON.parse(both.stdout)]).toMatchObject([2, { passed: false, files }]);
  expect(readFileSync(join(cwd, "v.h"), "utf8")).toContain("m_self_test(");
});

test.each([
  [["gone.h"], {}, /no such file/],
  [["m.json"], {}, /espalier diff/],
  [["m.es5.js"], { chip: "cortex-m0" }, /--chip measures C/],
  [["m.es5.js"], { vectors: "v.h" }, /are for a header/],
  [["m.es5.js"], { vectors: "v.txt" }, /is not a known format/],
  [["m.es5.js"], { vectors: "m.es5.js" }, /is an input too/],
])("%j with %j is bad usage", async (names, { vectors, ...options }, message) => {
  const { cwd } = await generated(stump(1), ["m.es5.js"]);
  const paths = names.map((name) => join(cwd, name));
  await expect(verify(stump(1), paths, { ...options, vectors: vectors && join(cwd, vectors) })).rejects.toThrow(
    message,
  );
});

test("Ctrl-C stops a file that never ends, and leaves no temporary folder", () => {
  const endless = 'process.kill(process.ppid, "SIGINT"); for (;;);';
  const [cwd, temporary] = [scratch({ "m.json": formatModel(stump(1)), "m.cjs": endless }), scratch()];
  const env = { ...process.env, TMPDIR: temporary, NODE_DISABLE_COMPILE_CACHE: "1" };
  expect(spawnSync(process.execPath, [CLI, "verify", "m.json", "m.cjs"], { cwd, env }).signal).toBe("SIGINT");
  expect(readdirSync(temporary)).toEqual([]);
});
