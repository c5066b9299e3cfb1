import { expect, test } from "vitest";
import { predictRow } from "../../src/model/evaluate.ts";
import { featureFunction } from "../../src/model/features.ts";
import { readModule } from "../../src/read-back/read-module.ts";
import { emit } from "../emit/js/support.ts";
import { typeCheck } from "../support/programs.ts";
import { randomSumCase } from "../support/sums.ts";

const CASES = [0, 5, 7, 8, 11, 15].map((seed) => randomSumCase(seed));

function answersOf(model, source, rows) {
  const readingOf = (row) =>
    model.inputs.map(({ name, categories }) => {
      const at = source.inputs.findIndex((input) => input.name === name);
      return categories ? categories.indexOf(source.inputs[at].categories[row[at]]) : row[at];
    });
  return rows
    .map(readingOf)
    .map(featureFunction(model))
    .map((row) => predictRow(model, row));
}

test.for(["ts", "es5"])("sums and linear leaves read back from %s with the same answers", (format) => {
  for (const { model, rows } of CASES) {
    const read = readModule(emit(format, model, { optimize: "speed" }).code, format === "ts" ? "m.ts" : "m.js");
    expect(answersOf(read, model, rows)).toEqual(answersOf(model, model, rows));
  }
});

test("an edited quantiser is refused", () => {
  const { code } = emit("ts", CASES[0].model);
  expect(() => readModule(code.replace("Math.floor(", "Math.round("), "m.ts")).toThrow("as it was generated");
});

test("the modules pass the strictest type check", () => {
  expect(typeCheck(CASES.map(({ model }, at) => [`m${at}.ts`, emit("ts", model).code]))).toEqual(["", 0]);
});
