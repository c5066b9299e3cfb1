import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { predictProbabilities, predictRow } from "../../src/model/evaluate.ts";
import { readModule } from "../../src/read-back/read-module.ts";
import { probeRows } from "../../src/verify/probes.ts";
import { awkwardModel, chain, emit, setModels, variants } from "../emit/js/support.ts";
import { ROOT, scratch } from "../support/command.ts";
import {
  atMost,
  categoryFeature,
  leaf,
  MODEL_KINDS,
  modelOf,
  numberFeature,
  oneOf,
  randomModel,
} from "../support/models.ts";

/** A row of `from` in the columns and codes of `to`. */
function translate(row, from, to) {
  return to.features.map(({ name, categories }) => {
    const at = from.features.findIndex((feature) => feature.name === name);
    if (at < 0 || Number.isNaN(row[at])) return Number.NaN;
    return categories ? categories.indexOf(from.features[at].categories?.[row[at]]) : row[at];
  });
}

function expectEquivalent(read, model, probabilities = false) {
  const outcome = (each, row) => {
    const answer = predictRow(each, row);
    return `${each.labels[answer] ?? answer} ${probabilities && each.labels.length ? predictProbabilities(each, row) : ""}`;
  };
  for (const [from, to] of [
    [model, read],
    [read, model],
  ]) {
    const wrong = [...probeRows(from)].find((row) => outcome(from, row) !== outcome(to, translate(row, from, to)));
    expect(wrong).toBeUndefined();
  }
  expect([read.task, read.target, read.labels]).toEqual([model.task, model.target, model.labels]);
}

const FORMATS = ["ts", "mjs", "cjs", "es5"];

test.for(MODEL_KINDS)("a random %s reads back with the same answers", (kind) => {
  for (let seed = 0; seed < 24; seed++) {
    const model = randomModel(seed, {
      kind,
      trees: 2,
      leaves: 1 + (seed % 11),
      arithmetic: ["fixed", "f32", "f64"][seed % 3],
    });
    const options = { probabilities: seed >= 12, input: seed % 5 < 2 ? "array" : "object" };
    for (const each of [model, ...variants(model)]) {
      const read = readModule(emit(FORMATS[seed % 4], each, options).code, "model");
      expectEquivalent(read, each, options.probabilities);
    }
  }
});

const SUM = { combine: "sum", arithmetic: "f64", base: [0], multiplier: 1, divisor: 1, link: "identity" };
const X = [numberFeature("x")];
const zones = modelOf([categoryFeature("zone", ["1", "2", "3"])], [], [oneOf(0, [0, 2], leaf(1), leaf(2), "left")]);

test.for(FORMATS)("deep trees, many trees, awkward names and numbered categories read back from %s", (format) => {
  const stumps = Array.from({ length: 501 }, (_, tree) =>
    tree % 100 ? leaf(tree) : atMost(0, tree, leaf(1), leaf(2)),
  );
  for (const model of [
    chain(599, "left"),
    modelOf(X, [], stumps, SUM),
    awkwardModel("number"),
    awkwardModel("category"),
    zones,
    ...setModels(),
  ]) {
    expectEquivalent(readModule(emit(format, model).code, "model"), model);
  }
});

test("a forest whose shares ES5 builds in pieces reads back", () => {
  const model = randomModel(1, { kind: "shares", arithmetic: "f32", leaves: 1, trees: 300 });
  model.trees.forEach(({ nodes: [only] }, tree) => {
    only.shares = only.shares.map((share) => Math.fround(share + tree / 7));
  });
  const { code } = emit("es5", model, { probabilities: true });
  expect(code).toContain("[].concat(");
  expectEquivalent(readModule(code, "forest.es5.js"), model, true);
});

test("TypeScript keeps the columns that no test reads, in order and with their kinds", () => {
  const model = modelOf([categoryFeature("c", ["a"]), ...X, numberFeature("z")], [], [atMost(1, 0, leaf(1), leaf(2))]);
  for (const input of ["object", "array"]) {
    const { features } = readModule(emit("ts", model, { input }).code, "model.ts");
    expect(features.map(({ name, kind }) => `${name} ${kind}`)).toEqual(["c category", "x number", "z number"]);
  }
});

test("Biome's formatting and safe fixes change nothing", () => {
  const models = [
    ...MODEL_KINDS.map((kind, seed) => randomModel(seed, { kind, trees: 2, arithmetic: "f32" })),
    awkwardModel("category"),
    zones,
    ...setModels(),
  ];
  const files = models.flatMap((model, index) =>
    FORMATS.map((format) => ({
      model,
      name: `m${index}.${format.replace("es5", "js")}`,
      ...emit(format, model, { probabilities: true }),
    })),
  );
  const formatter = { quoteStyle: "single", semicolons: "asNeeded", arrowParentheses: "asNeeded" };
  const folder = scratch({
    ...Object.fromEntries(files.map(({ name, code }) => [name, code])),
    "biome.json": JSON.stringify({ formatter: { lineWidth: 40, lineEnding: "crlf" }, javascript: { formatter } }),
  });
  spawnSync(join(ROOT, "node_modules/.bin/biome"), ["check", "--write"], { cwd: folder });
  for (const { model, name, code } of files) {
    const text = readFileSync(join(folder, name), "utf8");
    expect(text).not.toBe(code);
    expectEquivalent(readModule(text, name), model, true);
  }
});

const features = [numberFeature("light"), categoryFeature("room", ["hall", "lab"])];
const rooms = (threshold = 365, labels = ["empty", "occupied"], last = 1, room = 0) =>
  modelOf(features, labels, [atMost(0, threshold, leaf(0), oneOf(1, [room], leaf(0), leaf(last)), "left")]);

test.for([
  ["a threshold", "365", "400.5", rooms(400.5)],
  ["a strict comparison", "> 365", ">= 365", rooms(364.99999999999994)],
  ["a category", '=== "hall"', '=== "lab"', rooms(365, undefined, 1, 1)],
  ["a label", 'return "occupied"', 'return "empty"', rooms(365, undefined, 0)],
  ["a new label", 'return "occupied"', 'return "busy"', rooms(365, ["empty", "occupied", "busy"], 2)],
  ["an else", '}\n    return "occupied";', '} else { return "occupied"; }', rooms()],
])("an edit of %s is understood, with or without probabilities", ([, before, after, expected]) => {
  for (const probabilities of [false, true]) {
    const { code } = emit("ts", rooms(), { probabilities });
    expect(code).toContain(before);
    expectEquivalent(readModule(code.replace(before, after), "rooms.ts"), expected);
  }
});

const boosted = modelOf(X, ["a", "b"], [atMost(0, 1, leaf(2), leaf(-3))], {
  ...SUM,
  link: "sigmoid",
  threshold: { label: 1, above: 0 },
});

test.for([
  ["ts", rooms(), "light > 365", "light * 2 > 365"],
  ["ts", rooms(), "light > 365", "light > 365 && Math.random() > 0.5"],
  ["ts", rooms(), "light > 365", "room > 365"],
  ["ts", rooms(), "input.light ?? NaN", "input.light ?? 0"],
  ["ts", rooms(), 'room === "hall"', 'room !== "hall"'],
  ["ts", rooms(), 'room === "hall"', 'room === "hall" || light === 3'],
  ["ts", rooms(), 'return "occupied"', "return 3"],
  ["ts", rooms(), 'return "occupied"', "return predict(input)"],
  ["ts", rooms(), 'return "occupied"', 'process.exit(); return "occupied"'],
  ["ts", rooms(), 'return "occupied"', 'return "occupied" +'],
  ["ts", rooms(), "String(value)", "String(value).trim()"],
  ["ts", rooms(), "export type", "const NaN = [0]; export type"],
  ["ts", rooms(), "export type", 'import "./patch.js"; export type'],
  ["ts", rooms(), "export function", "export async function"],
  ["cjs", rooms(), "{ predict,", "{ predict: category,"],
  ["es5", rooms(), "light > 365", "light > -365"],
  ["es5", rooms(), ") {\n  exports.predict = predict", ") {\n  predict = null"],
  ["es5", setModels()[0], "held[value] === value", "held[value] !== value"],
  ["ts", boosted, "totals[0] = 0;", "totals[0] += 0;"],
  ["ts", boosted, "+= tree1(input)", "+= 2 * tree1(input)"],
  ["ts", boosted, "totals[0] > 0", "totals[0] < 0"],
  ["ts", boosted, 'return "a"', 'return "b"'],
])("in %s, edit %$ is refused with its line", ([format, model, before, after]) => {
  const { code } = emit(format, model);
  const line = code.slice(0, code.indexOf(before)).split("\n").length;
  expect(() => readModule(code.replace(before, after), "edited")).toThrow(new RegExp(`^edited, line ${line}: `));
});

test("a branch that lost its return is refused", () => {
  const code = emit("ts", rooms()).code.replace('return "occupied";', "");
  expect(() => readModule(code, "rooms.ts")).toThrow(/line 18: .*end with a return/);
});

test("an edit of an ensemble's leaf or decision threshold is understood", () => {
  const code = emit("ts", boosted).code.replace("totals[0] > 0", "totals[0] > 2.5").replace("return -3", "return 3");
  const read = readModule(code, "boosted.ts");
  expect([[0], [5]].map((row) => predictRow(read, row))).toEqual([0, 1]);
});

test("what cannot be read at all says why", () => {
  expect(() => readModule("export const list = [];", "a.ts")).toThrow("no `predict` function");
  expect(() => readModule(emit("es5", rooms(), { optimize: "size" }).code, "a.es5.js")).toThrow("--optimize size");
  expect(() => readModule("[".repeat(100_000), "a.ts")).toThrow("nests too deeply");
});

test.for([false, true])("an ES5 script of over 1,000 functions reads back, with probabilities %s", (probabilities) => {
  const model = randomModel(3, { kind: "margin", trees: 1001, leaves: 2 });
  const { code } = emit("es5", model, { probabilities });
  expect(code).toContain("var predict=(function(){");
  const read = readModule(code, "model.es5.js");
  expect(read.trees).toHaveLength(1001);
  expectEquivalent(read, model, probabilities);
  expect(() => readModule(code.replace("predict[0]", "predict[1]"), "model.es5.js")).toThrow("the enclosing function");
});

test.for(["ts", "es5.js"])("an ensemble's .%s from version 0.1.0 reads back", (ending) => {
  const released = (name) => readFileSync(join(ROOT, `test/read-back/fixtures/released-boosted.${name}.txt`), "utf8");
  const script = new Function(`${released("es5.js")}; return { predict, probabilities };`)();
  const read = readModule(released(ending), `boosted.${ending}`);
  for (const x of [0, 3, 5]) {
    expect(read.labels[predictRow(read, [x])]).toBe(script.predict({ x }));
    const shares = script.probabilities({ x }).map((share) => expect.closeTo(share, 12));
    expect([...predictProbabilities(read, [x])]).toEqual(shares);
  }
});
