// Where each option applies. combinations.test.ts does the same for every way of training, and for every format.

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { diff, explain, readTable, report, tableFromColumns, train, writeOutputs } from "../../../src/index.ts";
import { checkApplicable } from "../../../src/workflow/options/check.ts";
import { choice, withDefaults } from "../../../src/workflow/options/declare.ts";
import { byValue, notWith, onlyFor, onlyWith } from "../../../src/workflow/options/requirements.ts";
import { espalier, scratch } from "../../support/command.ts";
import { drawColumns, TEXTBOOK, trainOn } from "../../support/tables.ts";

const columns = drawColumns(1, 60, (random, x) => ({ x, w: 1 + (x % 3), y: x + 20 * random() > 40 ? "high" : "low" }));
const table = tableFromColumns(columns);
const model = await trainOn(columns, { ...TEXTBOOK, maxDepth: 2 });

describe("a declaration", () => {
  const declarations = {
    size: choice(["small", "large"], "how big", {
      default: "small",
      applies: [onlyWith("box"), byValue((size) => size === "large" && notWith("post")), onlyFor("regression")],
    }),
  };
  const check = (options, facts) => () => checkApplicable(declarations, options, facts);

  test("gives its default to the help and to the code, and a default is never refused", () => {
    expect(declarations.size.help).toBe("how big (default: small)");
    expect([{}, { size: "large" }].map((options) => withDefaults(declarations, options).size)).toEqual([
      "small",
      "large",
    ]);
    expect(check({}, { model })).not.toThrow();
  });

  test("counts a switch that is off as absent, and 0 as given", () => {
    expect(check({ size: "small", box: false })).toThrow("--size needs --box.");
    expect(check({ size: "large", box: 0, post: false })).not.toThrow();
  });

  test("names the value when only that value is refused", () => {
    expect(check({ size: "small", box: true, post: true })).not.toThrow();
    expect(check({ size: "large", box: true, post: true })).toThrow("--size large does not apply with --post.");
  });

  test("waits for a fact before judging by it", () => {
    expect(check({ size: "small", box: true })).not.toThrow();
    expect(check({ size: "small", box: true }, { model })).toThrow(
      '--size is for regression, and "y" is read as a classification target.',
    );
  });
});

/** The names of the `options` that `call` refuses when each is given alone. */
async function refusedBy(call, options) {
  const refused = [];
  for (const [name, value] of Object.entries(options)) {
    await (async () => call({ [name]: value }))().catch((error) => {
      expect(error.message).toMatch(new RegExp(`--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}\\b`));
      refused.push(name);
    });
  }
  return refused.join(" ");
}

test.each([
  ["no data", undefined, {}, "metric weight positive row label gains criterion categories"],
  ["data", table, {}, "positive label criterion categories"],
  ["--metric f1", table, { metric: "f1" }, "row label gains criterion categories"],
  [
    "no target",
    tableFromColumns({ x: columns.x, w: columns.w }),
    {},
    "metric weight positive label gains criterion categories",
  ],
  ["--row", table, { row: 1 }, "rules metric weight positive gains criterion categories"],
  ["--gains", table, { gains: true }, "tree rules metric positive row label"],
])("explain with %s refuses only: $3", async (_name, data, mode, refused) => {
  const scoring = { metric: "recall", weight: "w", positive: "low" };
  const gains = { gains: true, criterion: "entropy", categories: "multiway" };
  const options = { tree: 1, rules: 1, ...scoring, row: 2, label: "low", ...gains };
  expect(await refusedBy((option) => explain(model, data, { ...mode, ...option }), options)).toBe(refused);
});

test.each([
  [{ format: "html" }, ""],
  [{ format: "dot" }, "positive type optimize"],
  [{ picture: "tree" }, "positive type optimize"],
  [{ picture: "roc" }, "tree type optimize"],
  [{ picture: "threshold" }, "tree type optimize"],
  [{ picture: "confusion" }, "tree positive type optimize"],
])("report with %j refuses only: %s", async (mode, refused) => {
  const options = { tree: 1, weight: "w", positive: "low", type: "i16", optimize: "size" };
  expect(await refusedBy((option) => report(model, table, { ...mode, ...option }), options)).toBe(refused);
});

test.each([
  ["no data", undefined, "target weight tolerance failAbove"],
  ["data", table, "tolerance"],
])("diff of classifiers with %s refuses only: $2", async (_name, data, refused) => {
  const options = { target: "y", weight: "w", tolerance: 0, failAbove: 0, maxRules: 1 };
  expect(await refusedBy((option) => diff(model, model, { data, ...option }), options)).toBe(refused);
});

test.each([
  ["CSV", "a,b\nx,1\nz,2\n", ""],
  ["JSON", '{"a":1}\n', "delimiter header noHeader names skipLines unitsRow"],
])("reading %s refuses only: $2", async (_name, text, refused) => {
  const path = join(scratch({ table: text }), "table");
  const layout = { delimiter: ",", header: true, noHeader: true, names: ["c", "d"], skipLines: 0, unitsRow: true };
  const options = { ...layout, encoding: "latin1", decimal: ".", na: ["?"], threads: 1 };
  expect(await refusedBy((option) => readTable(path, option), options)).toBe(refused);
});

const THREE_LABELS = { x: [1, 2, 3], y: ["a", "b", "c"] };

test.each([
  ["--force needs --out.", () => writeOutputs(model, [], { force: true })],
  ["--format needs --out.", () => writeOutputs(model, [], { format: "c" })],
  ["--out needs --max-bytes", () => train(table, { target: "y", out: "model.h" })],
  ["--chip needs --max-bytes", () => train(table, { target: "y", chip: "cortex-m4" })],
  ["--effort 3 does nothing here", () => trainOn(columns, { maxColumns: 2, effort: 3 })],
  ["--split does not apply with --group", () => trainOn(columns, { group: "w", split: "random" })],
  ["--l1 needs --ensemble boost.", () => trainOn(columns, { grid: { l1: [0, 1] } })],
  ["--prune holdout does not apply", () => trainOn(columns, { ensemble: "boost", grid: { prune: ["cv", "holdout"] } })],
  ['--grid cannot vary "seed"', () => trainOn(columns, { grid: { seed: [1, 2] } })],
  ["--threshold low=f1 does not apply with --from", () => trainOn(columns, { from: model, threshold: { low: "f1" } })],
  ["--threshold a=0.2 does not apply to", () => trainOn(THREE_LABELS, { ensemble: "boost", threshold: { a: 0.2 } })],
  [
    "--class-weight is for classification",
    () => trainOn(columns, { target: "x", task: "regression", classWeight: {} }),
  ],
  [
    "--picture applies only to an .svg, .png or .pdf file.",
    () => report(model, table, { format: "dot", picture: "roc" }),
  ],
  ["--header does not apply with --no-header.", () => readTable("absent.csv", { header: true, noHeader: true })],
])("the library says: %s", async (message, call) => {
  await expect(call()).rejects.toThrow(message);
});

test.each([
  ["diff a b --git-driver --json", "--git-driver does not apply with --json."],
  ["diff a b --git-driver --fail-above 0", "--git-driver does not apply with --fail-above."],
  ["diff a b --git-driver --format text", "--format does not apply with --git-driver."],
  ["explain a --format text --json", "--format does not apply with --json."],
])("%s is refused", (words, message) => {
  expect(espalier(scratch(), words)).toMatchObject({ status: 2, stderr: `error: ${message}\n` });
});
