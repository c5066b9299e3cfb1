import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formatModel } from "../../src/model/file.ts";
import { rowLimit } from "../../src/verify/check.ts";
import { readTable, tableFromColumns } from "../../src/workflow/files/table.ts";
import { renderOutputs } from "../../src/workflow/generate.ts";
import { predict } from "../../src/workflow/predict.ts";
import { verify } from "../../src/workflow/verify.ts";
import { CLI, espalier, need, scratch } from "../support/command.ts";
import { atMost, leaf, modelOf, numberFeature, randomModel } from "../support/models.ts";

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
    runs: expect.arrayContaining([expect.objectContaining({ status: "differs" })]),
  });
  expect(check.runs[0].first).toMatchObject({ dataRow: 5, input: { x: 15 } });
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
  [["m.es5.js"], { vectors: "v.txt" }, /names no format/],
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
