import { describe, expect, test } from "vitest";
import { bothLayouts, differencesOn } from "../../support/headers.ts";
import { MODEL_KINDS, randomModel } from "../../support/models.ts";
import { variedCase } from "./varied.ts";

const INPUTS = [
  {},
  { input: "array" },
  { declared: { type: "i16" } },
  { declared: { type: "i8", sentinel: -128 }, input: "array" },
  { declared: [{ type: "i32", sentinel: 5 }, { type: "f32" }, { type: "i8", sentinel: 127 }, {}] },
  { declared: { type: "i32", sentinel: -2147483648 }, input: "array" },
];
const WIDE_INPUTS = [{ declared: { type: "f64" } }, { declared: { type: "f64" }, input: "array" }];

/** Every kind of model in each arithmetic and both layouts, taking the kinds of input in turn. */
function assortment(seed, arithmetics, inputs) {
  return arithmetics.flatMap((arithmetic) =>
    MODEL_KINDS.map((kind) => {
      seed++;
      const leaves = kind === "classifier" || kind === "regressor" ? 30 : 6;
      const model = randomModel(seed, { kind, arithmetic, leaves, trees: 3, categories: seed % 5 > 1 });
      return bothLayouts(model, { ...inputs[seed % inputs.length], probabilities: seed % 3 > 0 });
    }),
  );
}

/** Models with every link, scale, decision threshold and width of field, on a sample of their rows. */
function varied(seed, count, doubles = true) {
  return Array.from({ length: count }, (_, at) => {
    const { model, options } = variedCase(seed + at, { doubles, mostLeaves: 16 });
    return bothLayouts(model, options).map((each) => {
      const step = Math.ceil(each.rows.length / 100);
      return { ...each, rows: each.rows.filter((_, row) => row % step === 0) };
    });
  });
}

const everything = (seed) =>
  [...assortment(seed, ["fixed", "f32", "f64"], [...INPUTS, ...WIDE_INPUTS]), ...varied(seed, 12)].flat();

describe("random models compile without a warning and answer as the model does", () => {
  test.for(
    [
      ["gcc", "-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover"],
      ["gcc", "-O2", "-ffast-math"],
      ["g++", "-O1", "-std=c++20"],
      ["clang", "-O2", "-ffast-math"],
      ["clang++", "-O0"],
    ].map((words, at) => [words.join(" "), at]),
  )("in %s", ([command, at], context) => {
    const [compiler, ...flags] = command.split(" ");
    expect(differencesOn(context, compiler, everything(100 * at), flags)).toEqual([]);
  });

  test("on a Cortex-M0+", (context) => {
    expect(differencesOn(context, "cortex-m0", everything(500))).toEqual([]);
  });

  test.for(["c99", "c++"])("on an ATmega328P, as %s", (language, context) => {
    const pairs = assortment(language === "c99" ? 600 : 700, ["fixed", "f32"], INPUTS);
    // A few at a time, to fit in 32 KB.
    for (let at = 0; at < pairs.length; at += 4) {
      const flags = language === "c++" ? [language] : [];
      expect(differencesOn(context, "atmega328p", pairs.slice(at, at + 4).flat(), flags)).toEqual([]);
    }
  });
});
