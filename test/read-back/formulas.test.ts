import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { predictProbabilities, predictRow } from "../../src/model/evaluate.ts";
import { featureFunction, isComputed, withInputs } from "../../src/model/features.ts";
import { readModule } from "../../src/read-back/read-module.ts";
import { emit } from "../emit/js/support.ts";
import { ROOT, scratch } from "../support/command.ts";
import { randomFormulaCase } from "../support/formulas.ts";
import { atMost, leaf, seeded, treeOf } from "../support/models.ts";

const FORMATS = ["ts", "mjs", "cjs", "es5"];

/** The answers of `read` to rows of the inputs of `model`. */
function answers(read, model, rows, answer = predictRow) {
  const places = read.inputs.map(({ name }) => model.inputs.findIndex((input) => input.name === name));
  const features = featureFunction(read);
  return rows.map((row) => answer(read, features(places.map((place) => row[place] ?? Number.NaN))));
}

/** A negated constant as a number, which is how `--derive` parses it too. */
function signed(formula) {
  if (!Array.isArray(formula)) return formula === 0 ? 0 : formula;
  const parts = formula.map(signed);
  return parts[0] === "negate" && typeof parts[1] === "number" ? 0 - parts[1] : parts;
}

function expectSame(read, model, rows) {
  expect(answers(read, model, rows)).toEqual(answers(model, model, rows));
  for (const { name, formula, precision } of read.features.filter(isComputed)) {
    const original = model.features.find((feature) => feature.name === name);
    expect(signed(formula)).toEqual(signed(original.formula));
    // A formula that neither adds nor reads a number is exact, and its code shows no precision.
    if (/"([-+*/ad]|b c|elapsed|negate|sqrt)"/.test(JSON.stringify(formula)))
      expect(precision).toBe(original.precision);
  }
}

test.for(FORMATS)("random formulas read back from %s", (format) => {
  for (let seed = 0; seed < 48; seed++) {
    const { model, rows } = randomFormulaCase(seed);
    const { code } = emit(format, model, { input: seed % 5 < 2 ? "array" : "object" });
    expectSame(readModule(code, "model"), model, rows);
  }
});

const schema = withInputs(
  [
    { kind: "number", name: "torque", precision: "f32" },
    { kind: "number", name: "speed", precision: "f32" },
    { kind: "timestamp", name: "at", missingCodes: ["0", "never"] },
  ],
  [
    { kind: "number", name: "power", precision: "f32", formula: ["*", ["*", "torque", "speed"], 0.5] },
    { kind: "number", name: "at_month", precision: "f32", formula: ["month", "at"] },
  ],
);
const machine = (root) => ({
  task: "classification",
  target: "y",
  ...schema,
  labels: ["ok", "hot"],
  trees: [treeOf(root)],
});
const mixed = (value, share) => ({ ...leaf(value), shares: [1 - share, share] });
const small = machine(atMost(3, 100, mixed(0, 0.25), atMost(4, 6.5, mixed(1, 0.75), mixed(0, 0.125))));
const search = (low, high, middle = (low + high) >> 1) =>
  high - low < 2 ? mixed(low % 2, low % 2 ? 0.75 : 0.25) : atMost(3, middle, search(low, middle), search(middle, high));
const cut = machine(atMost(4, 6.5, search(0, 300), search(0, 9)));
const rows = Array.from({ length: 300 }, (_, row) => [row, 1 + (row % 3), row % 7 ? row * 1e6 : 0]);

test.for(FORMATS)("a tree of one function or several reads back from %s with its probabilities", (format) => {
  for (const model of [small, cut]) {
    const { code } = emit(format, model, { probabilities: true });
    expect(code.includes("computeFeatures")).toBe(model === cut);
    const read = readModule(code, "model");
    expectSame(read, model, rows);
    expect(read.features.filter(isComputed)).toHaveLength(2);
    expect(read.inputs).toContainEqual(model.inputs[2]);
    expect(answers(read, model, rows, predictProbabilities)).toEqual(answers(model, model, rows, predictProbabilities));
  }
});

test("Biome's formatting and safe fixes change no formula", () => {
  const files = [1, 2, 4, 5].flatMap((seed) =>
    FORMATS.map((format) => ({ ...randomFormulaCase(seed), format, name: `m${seed}.${format.replace("es5", "js")}` })),
  );
  const folder = scratch({
    ...Object.fromEntries(files.map(({ name, format, model }) => [name, emit(format, model).code])),
    "biome.json": JSON.stringify({ formatter: { lineWidth: 40 } }),
  });
  spawnSync(join(ROOT, "node_modules/.bin/biome"), ["check", "--write"], { cwd: folder });
  for (const { name, model, rows } of files) {
    const read = readModule(readFileSync(join(folder, name), "utf8"), name);
    expect(answers(read, model, rows)).toEqual(answers(model, model, rows));
  }
});

test.for([
  ["* 0.5", "* 0.25", ["*", ["*", "torque", "speed"], 0.25]],
  ["* 0.5", "/ f32(0.1)", ["/", ["*", "torque", "speed"], 0.1]],
  ["f32(torque) *", "Math.abs(f32(torque)) -", ["*", ["-", ["abs", "torque"], "speed"], 0.5]],
])("a formula with %s changed to %s is understood", ([before, after, formula]) => {
  const read = readModule(emit("ts", small).code.replace(before, after), "m.ts");
  expect(read.features.find(({ name }) => name === "power").formula).toEqual(formula);
});

test("a formula that is edited in `predict` alone leaves the probabilities as they were", () => {
  const read = readModule(emit("ts", small, { probabilities: true }).code.replace("* 0.5", "* 2"), "m.ts");
  expect(answers(read, small, rows)).not.toEqual(answers(small, small, rows));
  expect(answers(read, small, rows, predictProbabilities)).toEqual(answers(small, small, rows, predictProbabilities));
});

test.for([
  [small, "* 0.5", "* 0.1"],
  [small, "* 0.5", "* 1e39"],
  [small, "f32(torque)", "torque"],
  [small, "f32(speed)", "f32(input.speed)"],
  [small, "f32(speed)", "f32(at)"],
  [small, "monthOf(at)", "monthOf(speed)"],
  [small, "numberOrNaN(secondsOf(input.at))", "secondsOf(input.at)"],
  [small, "at_month <= 6.5", "at <= 6.5"],
  [small, "% 12", "% 6"],
  [small, "719468", "719469"],
  [small, "- 528", "- 527"],
  [small, "Z|UTC", "Z"],
  [small, "< Infinity", "< 1000"],
  [small, "export type Label", "const Date = [0]; export type Label"],
  [cut, "computed.power = power", "computed.power = power + 1"],
  [cut, "computed.power = power", "computed.power += power"],
])("an edit that a model cannot hold is refused with its line: %#", ([model, before, after]) => {
  const { code } = emit("ts", model);
  expect(code).toContain(before);
  const line = code.slice(0, code.indexOf(before)).split("\n").length;
  expect(() => readModule(code.replace(before, after), "m.ts")).toThrow(new RegExp(`\\b${line}\\b.*read back`));
});

const EDITS = [
  [/ [-+*/] /g, [" + ", " - ", " * ", " / ", " % "]],
  [/\b\d+(\.\d+)?\b/g, ["0", "3", "0.1", "(1 / 3)", "1 / 0", "16777217"]],
  [/\b(model_)?(f32|finite|hourOf|yearOf)\b|Math\.\w+/g, ["", "-", "Math.abs", "Math.sqrt", "Math.min"]],
  [/\b(f\d|a|d|to|from)\b/g, ["f0", "f1", "a", "to"]],
  [/ \?\? NaN|\w*computeFeatures\(input\);/g, [""]],
];

test("after a random edit, a module is refused or is read as it runs", () => {
  const random = seeded(1);
  const pick = (items) => items[Math.floor(random() * items.length)];
  let understood = 0;
  for (let seed = 0; seed < 400; seed++) {
    const { model, rows } = randomFormulaCase(seed % 40, { cuts: 4 });
    const { code } = emit(pick(["cjs", "es5"]), model);
    const [pattern, replacements] = pick(EDITS);
    const found = pick([...code.matchAll(pattern)]);
    if (!found) continue;
    const edited = code.slice(0, found.index) + pick(replacements) + code.slice(found.index + found[0].length);
    let read = model;
    try {
      read = readModule(edited, "model");
    } catch (error) {
      expect(error.message).toMatch(/^model, line \d+/);
      continue;
    }
    const module = { exports: {} };
    new Function("module", "exports", edited)(module, module.exports);
    const cell = (value, kind) => (Number.isNaN(value) ? null : kind === "timestamp" ? new Date(1000 * value) : value);
    const inputOf = (row) => Object.fromEntries(model.inputs.map(({ name, kind }, at) => [name, cell(row[at], kind)]));
    if (read.inputs.some(({ name, kind }) => model.inputs.find((each) => each.name === name)?.kind !== kind)) continue;
    expect(answers(read, model, rows), edited).toEqual(rows.map((row) => module.exports.predict(inputOf(row))));
    understood++;
  }
  expect(understood).toBeGreaterThan(50);
});
