import { spawn } from "node:child_process";
import { once } from "node:events";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { formatModel } from "../../src/model/file.ts";
import { tableFromRecords } from "../../src/workflow/files/table.ts";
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
    "--probabilities is for classes",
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
