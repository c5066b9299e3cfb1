// Random rules ahead of every kind of model, in the real engines and compilers. Python's are in python.test.ts.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { header } from "../../src/emit/c/header.ts";
import { firmware } from "../../src/emit/firmware/json.ts";
import { python } from "../../src/emit/python/module.ts";
import { CHIPS } from "../../src/emit/target.ts";
import { tableFromColumns, train } from "../../src/index.ts";
import { nextDown } from "../../src/maths.ts";
import { predictRow, ruleFor } from "../../src/model/evaluate.ts";
import { featureFunction } from "../../src/model/features.ts";
import { simplify } from "../../src/model/simplify.ts";
import { readModule } from "../../src/read-back/read-module.ts";
import { readHeader } from "../../src/verify/c/header.ts";
import { measureHeader, TOOLCHAINS } from "../../src/verify/c/measure.ts";
import { differingRows, referencePredictions } from "../../src/verify/compare.ts";
import { overlaps } from "../../src/verify/overlay.ts";
import { probeRows } from "../../src/verify/probes.ts";
import { readerOf } from "../../src/verify/readings.ts";
import { subjectOf } from "../../src/verify/subject.ts";
import { need, ROOT, scratch } from "../support/command.ts";
import { withJson, withUpdate } from "../support/firmware.ts";
import { randomFormulaCase } from "../support/formulas.ts";
import { differencesOn, headerFor, optionsFor } from "../support/headers.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature, randomModel } from "../support/models.ts";
import { ruledModel, withRandomRules } from "../support/rules.ts";
import { differencesInRust, lintRust, rustFor, rustText } from "../support/rust.ts";
import { randomSumCase } from "../support/sums.ts";
import { anyOf, casesFor, LAYOUTS } from "../verify/mutation.ts";
import { variedCase } from "./c/varied.ts";
import { emit, expectExact, load } from "./js/support.ts";

/** A longer run takes more seeds. */
const TIMES = Number(process.env.ESPALIER_RULE_ROUNDS ?? 1);
const times = (count, make) => Array.from({ length: count * TIMES }, (_, seed) => make(seed));

const INPUTS = [{}, { input: "array" }, { declared: { type: "i16" } }, { declared: { type: "f64" } }];
const ruled = ({ model, declared }, seed) => ({ model: withRandomRules(model, seed), given: { declared } });
const PLAIN = times(14, (seed) => ({
  model: ruledModel(seed),
  given: { ...INPUTS[seed % 4], probabilities: seed % 5 > 0 },
}));
const CASES = [
  ...PLAIN,
  ...times(3, (seed) => ruled(randomFormulaCase(3 * seed, { cuts: 4 }), seed)),
  ...times(3, (seed) => ruled(randomSumCase(4 + 4 * seed + (seed % 4)), seed)),
];

const condition = (test, side) => ({ test: { missing: side === "left" ? "right" : "left", ...test }, side });
const above = (feature, threshold) => condition({ kind: "number", feature, threshold }, "right");
const under = (feature, bound) => condition({ kind: "number", feature, threshold: nextDown(bound) }, "left");
const inLab = condition({ kind: "category", feature: 1, categories: [1], unseen: "right" }, "left");
const ALARM = {
  ...modelOf(
    [numberFeature("temp"), categoryFeature("room", ["hall", "lab"]), numberFeature("load")],
    ["alarm", "fine", "warm"],
    [atMost(0, 30.5, leaf(1), leaf(2))],
  ),
  rules: [
    { conditions: [above(0, 90), inLab], value: 0 },
    { conditions: [under(2, 5)], value: 2 },
  ],
};

test("rules read as they were written", () => {
  const whole = optionsFor(ALARM, { declared: { type: "i16" } });
  expect(emit("ts", ALARM).code).toContain(`  /* Rule 1 */
  if (temp > 90 && room === "lab") return "alarm";
  /* Rule 2 */
  if (load < 5) return "warm";
  if (temp <= 30.5) {`);
  expect(python.emit(ALARM, optionsFor(ALARM)).code).toMatch(/> 90.0 and room == "lab":[\s\S]*"load"\] < 5.0:/);
  expect(rustText(ALARM)).toContain("if input.load < 5.0 {");
  expect(header.emit(ALARM, whole).code).toMatch(
    /if \(input->temp > 90 && input->room == \w+\)[\s\S]*load < 5\) return/,
  );
});

test("the probes reach both the rules and the trees", () => {
  const taken = PLAIN.flatMap(({ model }) =>
    [...probeRows(model, [], 200)].map(featureFunction(model)).map((row) => !!ruleFor(model, row)),
  );
  expect(taken.filter(Boolean).length / taken.length).toSatisfy((share) => share > 0.2 && share < 0.8);
});

test.for([
  ["cjs", { input: "object" }],
  ["cjs", { input: "text" }],
  ["es5", { input: "array" }],
  ["es5", { optimize: "size" }],
])("no reading breaks a rule in %s with %o", ([format, options]) => {
  for (const { model } of options.input === "text" ? PLAIN : CASES) {
    const { predict, probabilities } = load(format, model, { ...options, probabilities: true });
    const rows = [...probeRows(model, [], 300)].filter(
      (row) => options.input !== "text" || !row.some((x) => Math.abs(x) === Infinity),
    );
    const inputs = rows.map((row) => {
      const cells = model.inputs.map((input, at) => readerOf(input)(row[at]));
      if (options.input === "array") return cells;
      const given = options.input === "text" ? cells.map((cell) => String(cell ?? "")) : cells;
      return Object.fromEntries(model.inputs.map(({ name }, at) => [name, given[at]]));
    });
    const values = inputs.map((input) => (probabilities ? model.labels.indexOf(predict(input)) : predict(input)));
    const got = {
      values,
      probabilities: probabilities && Float64Array.from(inputs.flatMap((input) => probabilities(input))),
    };
    expect(differingRows(model, referencePredictions(model, rows), got).map((at) => rows[at])).toEqual([]);
  }
});

test("no reading breaks a rule in Duktape", async (context) => {
  need(context, "duk");
  for (const [at, { model }] of CASES.slice(0, 7).entries())
    await expectExact("Duktape", "es5", model, { optimize: at % 2 ? "size" : "speed", probabilities: true });
});

test("a small script with hundreds of rules stays within MuJS's nesting", async (context) => {
  need(context, "mujs");
  const rules = Array.from({ length: 300 }, (_, at) => ({ conditions: [under(0, at), inLab], value: at % 3 }));
  const rows = [0, 150, 298, 400].map((temp) => [temp, 1, 0]);
  await expectExact("MuJS", "es5", { ...ALARM, rules }, { optimize: "size" }, rows);
});

test("TypeScript with rules passes a strict check", () => {
  const files = CASES.map(({ model }, at) => [`m${at}.ts`, emit("ts", model, { probabilities: true }).code]);
  const compilerOptions = { strict: true, noEmit: true, noUnusedLocals: true, noUnusedParameters: true, types: [] };
  const cwd = scratch({ ...Object.fromEntries(files), "tsconfig.json": JSON.stringify({ compilerOptions }) });
  expect(spawnSync(join(ROOT, "node_modules/.bin/tsc"), [], { cwd, encoding: "utf8" }).stdout).toBe("");
});

const sampled = (each) => ({
  ...each,
  rows: each.rows.filter((_, at) => at % Math.ceil(each.rows.length / 150) === 0),
});

test("no reading breaks a rule in C, as ifs or as a table", (context) => {
  const all = CASES.map(({ model, given }, at) => headerFor(model, { ...given, table: at % 3 === 0 }));
  expect(differencesOn(context, "gcc", all.map(sampled))).toEqual([]);
});

test("no reading breaks a rule in Rust, which passes clippy", (context) => {
  const all = CASES.map(({ model, given }) => rustFor(model, given));
  expect(differencesInRust(context, all)).toEqual([]);
  lintRust(context, all);
});

const tenth = (model) => ({ ...model, rules: [{ conditions: [above(0, 3)], value: 0.1234567 }] });

test.for([
  ["firmware JSON", withJson],
  ["a binary update", withUpdate],
])("no reading breaks a rule in %s", ([, loaded], context) => {
  const widened = ["sum", "regressor"].map((kind) => ({ model: tenth(randomModel(1, { kind })) }));
  const all = [
    ...PLAIN.filter((_, at) => at % 14 < 7 === (loaded === withJson)),
    ...CASES.slice(-4 * TIMES, -TIMES),
    ...widened,
  ].map(({ model, given }) => loaded(model, given));
  expect(differencesOn(context, "gcc", all.map(sampled))).toEqual([]);
});

test("an update refuses an answer that it cannot hold exactly", () => {
  const floats = tenth(randomModel(1, { kind: "sum", arithmetic: "f32" }));
  const linear = tenth(randomSumCase(8).model);
  expect(() => firmware.emit(floats, optionsFor(floats))).toThrow(/answer of rule 1, since no totals/);
  expect(() => firmware.emit(linear, optionsFor(linear))).toThrow(/answer of rule 1, since its linear leaves/);
});

test.for(CHIPS)("the bound on flash counts the rules on the %s", async (chip, context) => {
  need(context, `${TOOLCHAINS[chip].tools}gcc`);
  for (const seed of times(1, (at) => 3 * at + CHIPS.indexOf(chip))) {
    const plain = variedCase(seed, { doubles: chip !== "atmega328p", mostLeaves: 20 });
    const options = optionsFor(plain.model, { ...plain.options, chip, optimize: seed % 2 ? "size" : "speed" });
    const model = simplify(withRandomRules(plain.model, seed), options.probabilities);
    const { flash } = await measureHeader(readHeader(header.emit(model, options).code, model), chip);
    expect.soft(header.bytes(model, options), `seed ${seed}`).toBeGreaterThanOrEqual(flash);
  }
});

test.for(["ts", "es5"])("a module with rules reads back from %s", (format) => {
  for (const [at, { model }] of CASES.entries()) {
    const options = { probabilities: at % 3 > 0, input: "array" };
    const read = readModule(emit(format, model, options).code, "model.ts");
    const [before, after] = [model, read].map((each) => load("cjs", each, options).predict);
    const inputs = [...probeRows(model, [], 200)].map((row) =>
      model.inputs.map((input, place) => readerOf(input)(row[place])),
    );
    expect(inputs.map(after)).toEqual(inputs.map(before));
  }
  const { rules, trees } = readModule(emit(format, ALARM).code, "model.ts");
  expect([rules.map(({ conditions }) => conditions.length), trees[0].nodes.length]).toEqual([[2, 1], 3]);
});

test("a module whose two functions have different rules is refused", () => {
  const edited = emit("ts", ALARM, { probabilities: true }).code.replace("temp > 90", "temp > 80");
  expect(() => readModule(edited, "model.ts")).toThrow(/the rules that `predict` has/);
});

test("the regions that verify probes do not multiply with each rule", () => {
  const features = Array.from({ length: 24 }, (_, at) => numberFeature(`x${at}`));
  const rules = Array.from({ length: 12 }, (_, at) => ({
    conditions: [above(2 * at, 1), under(2 * at + 1, 9)],
    value: at,
  }));
  const model = { ...modelOf(features, [], [leaf(-1)]), rules };
  const { outlines } = subjectOf(model, { format: "mjs", text: emit("mjs", model).code }).contents();
  expect([...overlaps(model, outlines)]).toHaveLength(13);
});

test.for(Object.keys(LAYOUTS))("verify shows a file whose rules differ, in %s", async (layout) => {
  const [first, second] = ALARM.rules;
  const narrow = { conditions: [above(2, 61.25), under(2, 61.5), above(0, 12), under(0, 12.25), inLab], value: 0 };
  const changes = {
    none: undefined,
    dropped: [first],
    swapped: [second, first],
    moved: [{ ...first, conditions: [above(0, 90.01), inLab] }, second],
    inclusive: [first, { ...second, conditions: [condition({ kind: "number", feature: 2, threshold: 5 }, "left")] }],
    narrowed: [{ ...first, conditions: [...first.conditions, under(2, 7000)] }, second],
    added: [first, second, narrow],
  };
  const vote = { combine: "vote", arithmetic: "fixed", base: [0, 0, 0], multiplier: 1, divisor: 2, link: "identity" };
  for (const model of [ALARM, { ...ALARM, trees: [...ALARM.trees, ...ALARM.trees], ensemble: vote }]) {
    const featuresOf = featureFunction(model);
    for (const [name, rules] of Object.entries(changes)) {
      const mutant = { ...model, rules };
      const shows = ({ row }) => predictRow(model, featuresOf(row)) !== predictRow(mutant, featuresOf(row));
      const cases = casesFor(model, subjectOf(model, await LAYOUTS[layout](mutant)));
      expect.soft(anyOf(cases, shows), `${name}, of ${model.trees.length}`).toBe(true);
    }
  }
});

test("a rule on a formula in floats shows the number that was written, and is exact", async () => {
  const table = tableFromColumns({ x: [1.5, 2.5, 3.5, 4.5], y: ["a", "a", "b", "b"] });
  const rule = ["half >= 17.3 -> a", "half <= 0.1 -> b"];
  const model = await train(table, {
    target: "y",
    derive: ["half=x/2"],
    rule,
    prune: "none",
    test: "none",
    threads: 1,
  });
  const text = emit("mjs", model).code;
  expect(text).toMatch(/half >= Math.fround\(17.3\)[\s\S]*half <= Math.fround\(0.1\)/);
  expect(rustText(model)).toContain("input.half >= 17.3 {");
  const { predict } = load("cjs", model, {});
  expect([34.599995, 34.6, 0.2, 0.20000002].map((x) => predict({ x }))).toEqual(["b", "a", "b", "a"]);
  const thresholds = ({ rules }) => rules.map(({ conditions }) => conditions[0].test.threshold);
  expect(thresholds(readModule(text, "model.mjs"))).toEqual(thresholds(model));
  const [outline] = subjectOf(model, { format: "mjs", text }).contents().outlines;
  expect(outline.test.threshold).toBe(thresholds(model)[0]);
});
