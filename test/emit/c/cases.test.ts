import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { header } from "../../../src/emit/c/header.ts";
import { UNSEEN } from "../../../src/model/model.ts";
import { buildTree } from "../../../src/model/tree.ts";
import { need, scratch } from "../../support/command.ts";
import { answersOn, bothLayouts, differencesOn, headerFor, optionsFor, STRICT } from "../../support/headers.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature, oneOf, randomModel } from "../../support/models.ts";

const x = [numberFeature("x")];
const [a, b] = [leaf(0), leaf(1)];
const twoWays = (root, features = x) => modelOf(features, ["a", "b"], [root]);
const emit = (model, options = {}) => header.emit(model, optionsFor(model, options)).code;
const fixed = { arithmetic: "fixed", multiplier: 1, divisor: 1, link: "identity" };
const forty = [categoryFeature("c", [...Array(40).keys()].map(String))];

/** A tree over `leaves` whole readings of one feature, whose labels alternate. */
function alternating(leaves, splitAt, feature = 0) {
  return buildTree([0, leaves], ([from, to]) => {
    const at = splitAt(from, to);
    return to - from === 1 ? leaf(from % 2) : atMost(feature, at - 0.5, [from, at], [at, to]);
  });
}

// Each is a model, its options, some readings of its one input, and the answers that they must get.
const CASES = {
  "whole readings beside 6.5": [twoWays(atMost(0, 6.5, a, b)), { declared: { type: "i16" } }, [6, 7], [0, 1]],
  "whole readings beside -6.5": [twoWays(atMost(0, -6.5, a, b)), { declared: { type: "i8" } }, [-7, -6], [0, 1]],
  "a 0/1 column": [twoWays(atMost(0, 0.5, a, b)), { declared: { type: "u8" } }, [0, 1, 255], [0, 1, 1]],
  "the top of u32": [twoWays(atMost(0, 4294967294.5, a, b)), { declared: { type: "u32" } }, [0, 4294967295], [0, 1]],
  "the bottom of i32": [twoWays(atMost(0, -2147483648, a, b)), { declared: { type: "i32" } }, [-2147483648, 0], [0, 1]],
  "a float as its shortest decimal": [twoWays(atMost(0, 2.45, a, b)), {}, [2.45, 2.4500003], [0, 1]],
  "a decimal halfway between floats": [
    twoWays(atMost(0, 7.038531e-26, a, b)),
    {},
    [7.038531e-26, 7.038532e-26],
    [0, 1],
  ],
  zeros: [twoWays(atMost(0, -0, a, b)), {}, [-0, 0, 1e-45, -1e-45, NaN], [0, 0, 1, 0, 1]],
  "just under zero": [twoWays(atMost(0, -1e-300, a, b, "left")), {}, [-0, 0, -1e-45, NaN], [1, 1, 0, 0]],
  "a test for missing": [twoWays(atMost(0, Infinity, a, b)), {}, [1, Infinity, -Infinity, NaN], [0, 0, 0, 1]],
  "a huge threshold": [twoWays(atMost(0, 1e300, a, b, "left")), {}, [3.4028235e38, Infinity, NaN], [0, 1, 0]],
  "a test for a sentinel": [
    twoWays(atMost(0, Infinity, a, b)),
    { declared: { type: "u8", sentinel: 9 } },
    [255, NaN],
    [0, 1],
  ],
  "a test for a gap that cannot occur": [twoWays(atMost(0, Infinity, a, b)), { declared: { type: "u8" } }, [255], [0]],
  "an unseen category": [
    twoWays(oneOf(0, [0], a, b, "right", "left"), [categoryFeature("c", ["blue", "red"])]),
    { input: "array" },
    [0, 1, UNSEEN, NaN, 77, 0.5, 1e30, -3],
    [0, 1, 0, 1, 0, 0, 0, 0],
  ],
  "three of 40 categories": [
    twoWays(oneOf(0, [1, 31, 33], a, b), forty),
    {},
    [...Array(40).keys(), 200],
    [...Array(41).keys()].map((code) => ([1, 31, 33].includes(code) ? 0 : 1)),
  ],
  "averaged shares": [
    modelOf(
      x,
      ["a", "b"],
      [
        [6, 4],
        [6, 4],
        [0, 10],
      ].map((shares) => atMost(0, 1, leaf(0, shares), leaf(0, [10, 0]))),
      {
        ...fixed,
        combine: "shares",
        base: [0, 0],
        divisor: 30,
      },
    ),
    { probabilities: true },
    [0, 2],
    [1, 0],
  ],
  "a tied vote": [
    modelOf(
      x,
      ["a", "b"],
      [...Array(10).keys()].map((at) => (at < 5 ? atMost(0, 1, b, a) : atMost(0, 1, a, b))),
      {
        ...fixed,
        combine: "vote",
        base: [0, 0],
      },
    ),
    {},
    [0, 2],
    [0, 0],
  ],
  "floats added in order": [
    modelOf(
      x,
      [],
      [16777216, 1, 1, -16777216].map((value) => atMost(0, 1, leaf(value), leaf(0.5))),
      {
        ...fixed,
        arithmetic: "f32",
        combine: "sum",
        base: [0],
      },
    ),
    {},
    [0, 2],
    [0, 2],
  ],
  "labels past 16 bits": [
    modelOf(x, [-70000, 7, 5e9], [atMost(0, 1, a, atMost(0, 2, b, leaf(2)))]),
    {},
    [1, 2, 3],
    [0, 1, 2],
  ],
  "one label": [modelOf(x, ["only"], [a]), { probabilities: true }, [1], [0]],
  "one value": [modelOf(x, [], [leaf(2.5)]), {}, [1], [2.5]],
  "a tree 599 deep": [
    { ...twoWays(a), trees: [alternating(600, (from) => from + 1)] },
    { declared: { type: "i16" } },
    [0, 1, 24, 25, 598, 599],
    [0, 1, 0, 1, 0, 1],
  ],
};

test.for([["gcc", "-O2", "-ffast-math"], ["clang++"], ["cortex-m0"], ["atmega328p"]])(
  "awkward models get the right answers in both layouts: %s",
  ([where, ...flags], context) => {
    const cases = Object.entries(CASES).flatMap(([name, [model, options, readings, answers]]) =>
      bothLayouts(model, { ...options, rows: readings.map((reading) => [reading]) }).map((each) => ({
        ...each,
        name,
        answers,
      })),
    );
    const got = answersOn(context, where, cases, flags).map(({ values }, at) => [cases[at].name, ...values]);
    expect(got).toEqual(cases.map(({ name, answers }) => [name, ...answers]));
  },
);

/** What a program of these files prints. */
function output(context, compiler, files) {
  const cwd = scratch(files);
  const sources = Object.keys(files).filter((name) => name.endsWith(".c"));
  const language = compiler === "g++" ? ["-x", "c++", "-std=gnu++11"] : ["-std=gnu99"];
  execFileSync(need(context, compiler), [...language, ...STRICT, "-trigraphs", ...sources, "-o", "main"], { cwd });
  return execFileSync(join(cwd, "main"), { encoding: "utf8" });
}

describe("names", () => {
  const columns = [
    'say "hi"',
    "two\nlines",
    "*/ x /*",
    "1st",
    "class",
    "__proto__",
    "a-b",
    "a_b",
    "errno",
    "EOF",
    "unix",
  ].concat("温度", "湿度", "", "what??/", "input", "label", "int16_t", "PC1", "\u202e");
  const texts = ['"', "\\", "??/", "*/", "<=50K", ">50K", "好", "坏", "count", "A", "a", "", "unknown", "line\nbreak"];
  const features = columns.map((name, at) => (at % 3 ? numberFeature(name) : categoryFeature(name, texts)));
  const root = features.reduce(
    (rest, { kind }, at) =>
      kind === "number" ? atMost(at, 1, leaf(at % 14), rest) : oneOf(at, [2, 12], leaf(at % 14), rest),
    a,
  );
  const model = { ...modelOf(features, texts, [root]), target: "*/ y ??/\n" };

  test("stay data, and every column stays distinct", (context) => {
    const all = [
      ...bothLayouts(model),
      ...bothLayouts(model, { input: "array", declared: { type: "i16", sentinel: -1 } }),
    ];
    expect(differencesOn(context, "g++", all)).toEqual([]);
    expect(differencesOn(context, "atmega328p", all.slice(0, 2), ["-include", "avr/io.h"])).toEqual([]);
  });

  test.for(["gcc", "g++"])(
    "of labels come back as they were spelled, beside common headers in %s",
    (compiler, context) => {
      const main = `#include <errno.h>\n#include <math.h>\n#include <stdio.h>\n#include "m.h"
      int main(void) { for (int at = 0; at < MODEL_9_LABEL_COUNT; at++) printf("%s|", model_9_label_name((model_9_label)at)); }`;
      expect(output(context, compiler, { "m.h": emit(model, { name: "9" }), "main.c": main })).toBe(
        `${texts.join("|")}|`,
      );
    },
  );

  test("say which of two like labels they are", () => {
    expect(emit(model)).toMatch(/MODEL_LABEL_LE_50K = 4,.*\n.*MODEL_LABEL_GT_50K = 5,.*\n.*MODEL_LABEL_U597D = 6,/);
  });
});

test("two headers in one program, and one in two files, link, and whole-number labels keep their values", (context) => {
  const model = modelOf(x, [-3, 7], [atMost(0, 1, a, b)]);
  const files = {
    "one.h": emit(model, { name: "天", input: "array" }),
    "two.h": headerFor(model, { name: "地", input: "array", table: true }).text,
    "other.c": '#include "two.h"\nint other(const float *x) { return u5730_predict(x); }',
    "main.c": `#include <stdio.h>\n#include "one.h"\n#include "two.h"\n#include "two.h"\nint other(const float *x);
      int main(void) { float x[] = {0, 2}; printf("%d %d %d", u5929_predict(x), u5730_predict(x + 1), other(x)); }`,
  };
  expect(output(context, "gcc", files)).toBe("-3 7 -3");
});

describe("a type that cannot hold the model", () => {
  const wide = twoWays(atMost(0, 16777216.5, a, b), [numberFeature("ticks", "f64")]);

  test.for([
    ["i16", 40000],
    ["i16", 32767],
    ["u8", -0.5],
    ["f32", -1e39],
  ])("is an error that names the column: %s and %d", ([type, threshold]) => {
    expect(() => emit(twoWays(atMost(0, threshold, a, b)), { declared: { type } })).toThrow(
      /^column "x": .*\n.*--type/,
    );
  });

  test("is an error for too many categories, and for two types in one array", () => {
    const many = twoWays(a, [categoryFeature("c", [...Array(127).keys()].map(String))]);
    expect(() => emit(many, { input: "array", declared: { type: "i8" } })).toThrow(/^column "c"/);
    const two = twoWays(a, [...x, numberFeature("y")]);
    expect(() => emit(two, { input: "array", declared: [{}, { type: "u8" }] })).toThrow(/^column "y"/);
  });

  test("is never the default", (context) => {
    const all = bothLayouts(wide, { rows: [[16777216], [16777217]] });
    expect(answersOn(context, "gcc", all).flatMap(({ values }) => [...values])).toEqual([0, 1, 0, 1]);
    expect(() => emit(wide, { declared: { type: "f32" } })).toThrow(/^column "ticks"/);
  });

  test("fails the compile on AVR, whose double is a float, with the remedy", (context) => {
    const input = emit(wide);
    const { status, stderr } = spawnSync(need(context, "avr-gcc"), ["-mmcu=atmega328p", "-fsyntax-only", "-xc", "-"], {
      input,
    });
    expect([status, String(stderr)]).toEqual([1, expect.stringMatching(/ticks.*--type/)]);
    expect(() => header.bytes(wide, optionsFor(wide, { chip: "atmega328p" }))).toThrow(/^column "ticks"/);
  });
});

test("fields widen for 40,000 nodes and column 200, and 5,000 stumps compile", (context) => {
  const features = [...Array(201).keys()].map((at) => numberFeature(`x${at}`));
  const halves = { ...twoWays(a, features), trees: [alternating(20001, (from, to) => (from + to) >> 1, 200)] };
  const rows = [...Array(2001).keys()].map((at) => features.map(() => at * 10 - (at % 3)));
  const stumps = randomModel(1, { kind: "sum", leaves: 2, trees: 5000 });
  const some = [...Array(50).keys()].map((at) => [at - 25, at, -at, at % 3]);
  const all = [headerFor(halves, { table: true, rows }), headerFor(stumps, { table: true, rows: some })];
  expect(differencesOn(context, "gcc", all)).toEqual([]);
  expect(emit(halves)).toContain("model_walk(");
});

test("a small tree reads as a person would write it, and a moved threshold changes one line", () => {
  const features = [numberFeature("light"), numberFeature("CO2"), categoryFeature("door", ["open", "shut"])];
  const room = (level) =>
    modelOf(features, ["empty", "occupied"], [atMost(0, 365.5, a, atMost(1, level, oneOf(2, [0], b, a), b), "left")]);
  const options = { name: "room", declared: [{}, { type: "u16" }, {}] };
  expect(emit(room(460.5), options)).toContain(`
static inline room_label room_predict(const room_input *input) {
  if (room_float_above(&input->light, 365.5f)) {
    if (input->co2 <= 460) {
      if (input->door == ROOM_DOOR_OPEN) {
        return ROOM_LABEL_OCCUPIED;
      }
      return ROOM_LABEL_EMPTY;
    }
    return ROOM_LABEL_OCCUPIED;
  }
  return ROOM_LABEL_EMPTY;
}`);
  expect(emit(room(470.5), options)).toBe(emit(room(460.5), options).replace("460", "470"));
});

test.for(["gcc", "clang"])(
  "long lists of categories compile cleanly in %s, and answer exactly",
  (compiler, context) => {
    const feature = categoryFeature("c", [...Array(140).keys()].map(String));
    const all = [32, 33, 64, 66].flatMap((count) =>
      ["left", "right"].flatMap((unseen) => {
        const codes = Array.from({ length: count }, (_, at) => 2 * at);
        return bothLayouts(modelOf([feature], ["a", "b"], [oneOf(0, codes, leaf(0), leaf(1), "right", unseen)]));
      }),
    );
    expect(differencesOn(context, compiler, all)).toEqual([]);
  },
);
