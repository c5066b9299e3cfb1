import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { firmware } from "../../../src/emit/firmware/json.ts";
import { reader } from "../../../src/emit/firmware/reader.ts";
import { withInputs } from "../../../src/model/features.ts";
import { ROOT } from "../../support/command.ts";
import { withJson } from "../../support/firmware.ts";
import { differencesOn, optionsFor } from "../../support/headers.ts";
import {
  atMost,
  categoryFeature,
  leaf,
  MODEL_KINDS,
  modelOf,
  numberFeature,
  oneOf,
  randomModel,
} from "../../support/models.ts";
import { randomSumCase } from "../../support/sums.ts";

const INPUTS = [
  {},
  { input: "array" },
  { declared: { type: "i16" }, optimize: "size" },
  { declared: { type: "i8", sentinel: -128 }, input: "array" },
  { declared: [{ type: "i32", sentinel: 5 }, { type: "f32" }, { type: "i8", sentinel: 127 }, {}] },
  { declared: { type: "f64" } },
  { declared: { type: "f64" }, input: "array" },
  { declared: { type: "i32", sentinel: -2147483648 } },
];

const assortment = (seed, rows?) =>
  ["fixed", "f32", "f64"].flatMap((arithmetic) =>
    MODEL_KINDS.map((kind) => {
      const model = randomModel(++seed, { kind, arithmetic, leaves: 8, trees: 3 });
      return withJson(model, { ...INPUTS[seed % INPUTS.length], probabilities: seed % 3 > 0, rows });
    }),
  );

describe("random models load, without a compiler's warning, and answer as the model does", () => {
  test("under the sanitizers", (context) => {
    const flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover"];
    expect(differencesOn(context, "gcc", assortment(0), flags)).toEqual([]);
  });

  test("as C++ with -ffast-math", (context) => {
    expect(differencesOn(context, "clang++", assortment(100), ["-O1", "-ffast-math"])).toEqual([]);
  });

  test("on a Cortex-M0+", (context) => {
    expect(differencesOn(context, "cortex-m0", assortment(200, 8))).toEqual([]);
  });

  test.for(["classifier", "vote", "shares", "margin", "softmax"])("on an ATmega328P: %s", (kind, context) => {
    const model = randomModel(kind.length, { kind, leaves: 3, trees: 2, categories: false });
    expect(differencesOn(context, "atmega328p", [withJson(model, { optimize: "size", rows: 20 })])).toEqual([]);
  });
});

describe("sums and linear leaves are exact", () => {
  const sums = (seeds, count?) =>
    seeds.map((seed) => {
      const { model, declared, rows } = randomSumCase(seed, { leaves: 6 });
      return withJson(model, { declared, optimize: "size", readings: rows.slice(0, count) });
    });

  test("under the sanitizers, after a reader that has no terms", (context) => {
    const all = [withJson(randomModel(1, { kind: "classifier" })), ...sums([0, 1, 2, 3, 5, 8, 9, 10, 11, 15])];
    expect(differencesOn(context, "gcc", all, ["-fsanitize=address,undefined", "-fno-sanitize-recover"])).toEqual([]);
  });

  test("as C++ with -ffast-math", (context) => {
    expect(differencesOn(context, "clang++", sums([1, 8]), ["-O1", "-ffast-math"])).toEqual([]);
  });

  test.for([0, 2])("on an AVR: seed %i", (seed, context) => {
    expect(differencesOn(context, "atmega2560", sums([seed], 30))).toEqual([]);
  });
});

test("awkward models answer as the model does", (context) => {
  const x = [numberFeature("x")];
  const stump = (threshold, labels = ["a", "b"]) => modelOf(x, labels, [atMost(0, threshold, leaf(0), leaf(1))]);
  const values = (low, high) => modelOf(x, [], [atMost(0, 1, leaf(low), leaf(high))]);
  const categories = (length) => [
    categoryFeature(
      "c",
      Array.from({ length }, (_, code) => `c${code}`),
    ),
  ];
  const changed = (model, change) => ({ ...model, ensemble: { ...model.ensemble, ...change } });
  const names = ['"', "\n", "*/", "1st", "class", "__proto__", "a-b", "a_b", "} \\", "é😀"];
  const all = [
    ...[6.5, -6.5].map((threshold) => withJson(stump(threshold), { declared: { type: "i8" } })),
    ...[0.5, 3e9, Infinity].map((threshold) => withJson(stump(threshold), { declared: { type: "u32", sentinel: 9 } })),
    withJson({ ...stump(16777216.5), ...withInputs([numberFeature("x", "f64")]) }),
    withJson(stump(1, [-3, 7])),
    withJson(stump(1, names), { name: "espalier" }),
    withJson(
      modelOf(
        names.map((name) => numberFeature(name)),
        ["a", "b"],
        [atMost(5, 1, leaf(0), leaf(1))],
      ),
    ),
    withJson(modelOf([], ["only"], [leaf(0)]), { probabilities: true }),
    ...[values(0.1, -12.34), values(1e-9, 1e9), values(1 / 3, 1e300)].map((model) => withJson(model)),
    ...[31, 32, 40].map((length) =>
      withJson(modelOf(categories(length), ["a", "b"], [oneOf(0, [1, length - 1], leaf(0), leaf(1), "right", "left")])),
    ),
    ...["fixed", "f32", "f64"].flatMap((arithmetic) => {
      const threshold = { label: 0, above: arithmetic === "fixed" ? 1999.5 : 2 };
      return [
        withJson(changed(randomModel(1, { kind: "shares", arithmetic }), { threshold })),
        withJson(changed(randomModel(2, { kind: "sum", arithmetic }), { link: "square", multiplier: 0.3 })),
      ];
    }),
    withJson(randomModel(3, { kind: "vote", trees: 10 })),
  ];
  expect(differencesOn(context, "gcc", all)).toEqual([]);
});

test("a link that cannot be exact is refused by name", () => {
  const model = randomModel(1, { kind: "sum" });
  const poisson = { ...model, ensemble: { ...model.ensemble, link: "exp" } };
  expect(() => firmware.emit(poisson, optionsFor(model))).toThrow(/"exp".*\n.*C header/);
  expect(() => reader.emit(poisson, optionsFor(model))).toThrow(/"exp".*\n.*C header/);
});

test("a type that cannot hold a threshold is refused by the column's name", () => {
  const model = modelOf([numberFeature("rpm")], ["a", "b"], [atMost(0, 40_000, leaf(0), leaf(1))]);
  expect(() => firmware.emit(model, optionsFor(model, { declared: { type: "i16" } }))).toThrow(/column "rpm"/);
});

test("the cost is the file's bytes, and both layouts hold the same JSON", () => {
  const model = { ...randomModel(1, { kind: "classifier" }), labels: ["é", "😀", "c", "d"] };
  const [speed, size] = ["speed", "size"].map((optimize) => optionsFor(model, { optimize }));
  const { code } = firmware.emit(model, speed);
  expect(firmware.bytes(model, speed)).toBe(new TextEncoder().encode(code).length);
  expect(firmware.emit(model, size).code).toBe(`${JSON.stringify(JSON.parse(code))}\n`);
});

test("the specification's example is what is written", () => {
  const model = modelOf([numberFeature("light")], ["empty", "occupied"], [atMost(0, 365.5, leaf(0), leaf(1), "left")]);
  const { code } = firmware.emit(model, optionsFor(model, { declared: { type: "i16", sentinel: -1 } }));
  expect(readFileSync(join(ROOT, "docs/firmware-json.md"), "utf8")).toContain(code);
});
