import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stepFloat } from "../../../src/maths.ts";
import { predictRow } from "../../../src/model/evaluate.ts";
import { readModule } from "../../../src/read-back/read-module.ts";
import { ROOT, scratch } from "../../support/command.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature, oneOf, randomModel } from "../../support/models.ts";
import { emit, load } from "./support.ts";

const INPUTS = [
  { ...numberFeature("temp"), missingCodes: ["-999"] },
  { kind: "boolean", name: "open", spellings: ["False", "True"] },
  categoryFeature("room", ["hall", "lab"]),
];
const alarm = modelOf(
  INPUTS,
  [false, true],
  [atMost(0, 30, oneOf(1, [1], oneOf(2, [1], leaf(1), leaf(0), "left"), leaf(0)), leaf(1), "right")],
);

test("a misspelled category, or text for a boolean, fails the type check", () => {
  const flags = ["strict", "noEmit", "noUnusedLocals", "noUncheckedIndexedAccess", "exactOptionalPropertyTypes"];
  const compilerOptions = { ...Object.fromEntries(flags.map((flag) => [flag, true])), module: "nodenext" };
  const floats = modelOf([numberFeature("x")], [], [atMost(0, 2.45, leaf(0), leaf(1))]);
  const folder = scratch({
    "alarm.ts": emit("ts", alarm).code,
    "text.ts": emit("ts", alarm, { input: "text" }).code,
    "floats.ts": emit("ts", floats, { input: "array" }).code,
    "use.ts": `
      import { predict, type Unchecked } from "./alarm.js";
      import * as text from "./text.js";
      declare const typed: string;
      declare const row: Record<string, string>;
      export const answers: boolean[] = [
        predict({ temp: 1, open: true, room: "lab" }),
        predict({ temp: 1, open: true, room: typed as Unchecked }),
        // @ts-expect-error
        predict({ temp: 1, open: true, room: "Lab" }),
        // @ts-expect-error
        predict({ temp: 1, open: "True", room: "lab" }),
        text.predict(row),
      ];`,
    "tsconfig.json": JSON.stringify({ compilerOptions }),
  });
  const { stdout, status } = spawnSync(join(ROOT, "node_modules/.bin/tsc"), [], { cwd: folder, encoding: "utf8" });
  expect([stdout, status]).toEqual(["", 0]);
});

test("a text module refuses a cell that predict refuses", () => {
  const { predict } = load("cjs", alarm, { input: "text" });
  expect(predict({ " TEMP": "1e1", open: "on", room: "lab " })).toBe(true);
  expect(() => predict({ temp: "warm" })).toThrow('"warm" in "temp" is not a number');
  expect(() => predict({ temp: "1,234" })).toThrow("can be read in two ways");
  expect(() => predict({ temp: "1", open: "ajar" })).toThrow("neither true nor false");
});

test("a text module asks for its model file in place of being read back", () => {
  expect(() => readModule(emit("ts", alarm, { input: "text" }).code, "alarm.ts")).toThrow("--input text");
});

test.for(["cjs", "es5"])("in %s, an item of a Float32Array stands for its shortest decimal", (format) => {
  const shortest = (float) =>
    [1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => Number(float.toPrecision(n))).find((each) => Math.fround(each) === float);
  for (const threshold of [2.45, -0.1, 1e-7, 0.3, 16777217.5, 1.1e20, 123.456, 7e-40]) {
    const model = modelOf([numberFeature("x")], [], [atMost(0, threshold, leaf(0), leaf(1))]);
    const { predict } = load(format, model, { input: "array" });
    const nearest = Math.fround(threshold);
    for (const float of [stepFloat(nearest, -1), nearest, stepFloat(nearest, 1)]) {
      expect(predict(Float32Array.of(float)), `${float}`).toBe(Number(shortest(float) > threshold));
      expect(predict([float])).toBe(Number(float > threshold));
    }
  }
});

test.for(["ts", "es5"])("a module in %s that converts a Float32Array reads back, unless that was edited", (format) => {
  for (const kind of ["classifier", "softmax"]) {
    const model = randomModel(3, { kind, categories: false });
    const { code } = emit(format, model, { input: "array", probabilities: true });
    expect(code).toContain("Float32Array");
    const back = readModule(code, "model");
    for (const row of [
      [1, 2, 3],
      [-50, 40, Number.NaN],
      [70, -70, 0],
    ])
      expect(predictRow(back, row)).toBe(predictRow(model, row));
    expect(() => readModule(code.replace("x < 0 ? -near", "x < 1 ? -near"), "model")).toThrow("as it was generated");
  }
});
