import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { withInputs } from "../../src/model/features.ts";
import { formatModel } from "../../src/model/file.ts";
import { readTable, tableFromRecords } from "../../src/workflow/files/table.ts";
import { writeOutputs } from "../../src/workflow/generate.ts";
import { predict } from "../../src/workflow/predict.ts";
import { CLI, espalier, scratch } from "../support/command.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature, oneOf } from "../support/models.ts";

const FEATURES = [numberFeature("x"), categoryFeature("colour", ["blue", "red"]), numberFeature("unread")];
// The labels are out of order, as an imported model's may be.
const MODEL = modelOf(
  FEATURES,
  ["low", "high"],
  [atMost(0, 2.5, leaf(0, [0.75, 0.25]), oneOf(1, [1], leaf(1, [0, 1]), leaf(0, [0.5, 0.5]), "left", "right"))],
);
const folder = (model = MODEL) => scratch({ "m.json": formatModel(model) });
const run = (input, flags = "", model = MODEL) =>
  espalier(folder(model), `predict m.json - ${flags}`.trim(), { input });

test("answers records, with probabilities in sorted order", () => {
  const table = tableFromRecords([{ x: 2.5 }, { x: 3, colour: "red" }, {}]);
  expect(predict(MODEL, table)).toEqual({ predictions: ["low", "high", "high"] });
  expect(predict(MODEL, table, { probabilities: true })).toMatchObject({
    labels: ["high", "low"],
    probabilities: [
      [0.25, 0.75],
      [1, 0],
      [1, 0],
    ],
  });
});

test("answers every row in order, empty and unseen ones too", () => {
  const { stdout, stderr } = run(gzipSync("Colour;note;X\nred;hi;2,5\n;;\ngreen;;9\nred;;NA\n;;\n"), "--probabilities");
  expect(stdout).toBe("prediction,probability_high,probability_low\nlow,0.25,0.75\nhigh,1,0\nlow,0.5,0.5\nhigh,1,0\n");
  expect(stderr).toBe('note: "colour" has 1 cell of no category that the model knows, such as "green".\n');
});

test("prints one object with --json, and only a header for no rows", () => {
  expect(JSON.parse(run("x,colour\n-200,red\n1,red\n", "--json --na -200").stdout)).toEqual({
    predictions: ["high", "low"],
  });
  expect(run("x,colour\n").stdout).toBe("prediction\n");
});

test("waits for a key that first appears late in JSON Lines", () => {
  const early = '{"x":1}\n'.repeat(50_000);
  expect(run(`${early}{"x":3,"colour":"red"}\n`).stdout === `prediction\n${"low\n".repeat(50_000)}high\n`).toBe(true);
  expect(run(early)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining('no column "colour"') });
});

test("refuses a stray word, and probabilities of a value", () => {
  const stray = run("x,colour\n1,red\nlots,red\n");
  expect(stray).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining('standard input, line 3, column "x"'),
  });
  expect(run("x\n1\n", "--probabilities", modelOf(FEATURES, [], [leaf(1.5)])).stderr).toContain(
    "--probabilities is for classification",
  );
});

test.each([
  ["its reader goes away", (child) => child.stdout.destroy(), [0, null]],
  ["it is interrupted", (child) => child.kill("SIGINT"), [null, "SIGINT"]],
])("answers an endless pipe as it comes, and ends quietly when %s", async (_when, stop, ending) => {
  const child = spawn(process.execPath, [CLI, "predict", "m.json", "-"], { cwd: folder() });
  const feed = () => child.stdin.write("1,red\n".repeat(20_000), (error) => error || feed());
  let errors = "";
  child.stderr.on("data", (text) => {
    errors += text;
  });
  child.stdin.on("error", () => {}).write("x,colour\n", feed);
  expect(String((await once(child.stdout, "data"))[0])).toMatch(/^prediction\n/);
  stop(child);
  expect(await once(child, "close")).toEqual(ending);
  expect(errors).toBe("");
});

test("says nothing of categories that a partial list leaves out", () => {
  const inputs = MODEL.inputs.map((input) => (input.kind === "category" ? { ...input, partial: true } : input));
  expect(run("x,colour\n9,green\n", "", { ...MODEL, inputs })).toMatchObject({ status: 0, stderr: "" });
});

const formatted = (format) => ({
  ...modelOf([numberFeature("x")], ["low", "high"], [atMost(0, 100, leaf(0), leaf(1))]),
  ...withInputs([{ ...numberFeature("x"), ...format }]),
});

test.each([
  ["1.500", "1.500,5;a"],
  ["1.500", "2,5;a"],
  ["1.500", "2;2,5"],
  ["1,500", "1,500.5;a", { decimal: "," }],
])("refuses %s when a far row, %s, shows the other mark", (cell, far, format = {}) => {
  const many = `${cell};some text\n`.repeat(40_000);
  for (const rows of [`${many}${far}\n`, `${far}\n${many}`]) {
    expect(run(`x;n\n${rows}`, "", formatted(format))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`"${cell}" can be read in two ways`),
    });
  }
});

test("what an early row shows of the decimal mark holds far down", () => {
  const { stdout } = run(`x;n\n1,234.5;a\n${"1,500;some text\n".repeat(40_000)}`, "", formatted({}));
  expect(stdout === `prediction\n${"high\n".repeat(40_001)}`).toBe(true);
});

test.each([
  [{}, "1.500"],
  [{ grouped: true }, "1.500 1,500"],
  [{ decimal: "," }, "1,500"],
  [{ decimal: ",", grouped: true }, "1,500"],
])("after training on %j, no cell has one answer here and another in a text module", async (format, settled) => {
  const [model, home] = [formatted(format), scratch()];
  await writeOutputs(model, join(home, "m.mjs"), { input: "text" });
  const module = await import(pathToFileURL(join(home, "m.mjs")).href);
  const orRefusal = (answer) => {
    try {
      return answer();
    } catch (error) {
      expect(error.message).toMatch(/two ways|both decimal points/);
    }
  };
  const cells = ["7", "1.500", "1,500", "2.5", "2,5", "1.500,5", "1,500.5", "−1.500"];
  for (const x of cells) {
    for (const [below, beside] of [...cells.map((cell) => [cell, "1"]), ["7", "2,5"], ["7", "2.5"]]) {
      const table = await readTable(join(scratch({ t: `x;n\n${x};1\n${below};${beside}\n` }), "t"));
      const [here, there] = [() => predict(model, table).predictions[0], () => module.predict({ x })].map(orRefusal);
      if (below === "7" && beside === "1" && settled.includes(x)) expect(here).toBeDefined();
      if (here && there) expect([x, below, beside, here]).toEqual([x, below, beside, there]);
    }
  }
});

test("evaluate and diff read a file by the model's format too", () => {
  const cwd = folder(formatted({ decimal: ",", grouped: true }));
  const input = "x;y\n1.500;high\n2,5;low\n";
  expect(JSON.parse(espalier(cwd, "evaluate m.json - --json", { input }).stdout).accuracy).toBe(1);
  expect(espalier(cwd, "diff m.json m.json --data -", { input })).toMatchObject({ status: 0, stderr: "" });
});
