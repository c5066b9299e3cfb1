import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { describe, expect, test } from "vitest";
import { binaryUpdate, packUpdate, unpackUpdate } from "../../../src/emit/firmware/binary.ts";
import { binaryReader } from "../../../src/emit/firmware/binary-reader.ts";
import { need, ROOT, scratch } from "../../support/command.ts";
import { withUpdate } from "../../support/firmware.ts";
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

const SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover"];

const INPUTS = [
  {},
  { input: "array" },
  { declared: { type: "i16" } },
  { declared: { type: "i8", sentinel: -128 }, input: "array" },
  { declared: [{ type: "i32", sentinel: 5 }, { type: "f32" }, { type: "i8", sentinel: 127 }, {}] },
  { declared: { type: "f64" } },
  { declared: { type: "i32", sentinel: -2147483648 } },
  { declared: { type: "i16", sentinel: -1 } },
];

const assortment = (seed, arithmetics, rows?) =>
  arithmetics.flatMap((arithmetic) =>
    MODEL_KINDS.map((kind) => {
      const model = randomModel(++seed, { kind, arithmetic, leaves: 8, trees: 3 });
      return withUpdate(model, { ...INPUTS[seed % INPUTS.length], probabilities: seed % 3 > 0, rows });
    }),
  );

const sums = (seeds, most?) =>
  seeds.map((seed) => {
    const { model, declared, rows } = randomSumCase(seed, { leaves: 6 });
    return withUpdate(model, { declared, readings: rows.slice(0, most) });
  });

const x = [numberFeature("x")];
const stump = (threshold, labels = ["a", "b"]) => modelOf(x, labels, [atMost(0, threshold, leaf(0), leaf(1))]);

describe("updates load, without a compiler's warning, and answer as the model does", () => {
  test("under the sanitizers", (context) => {
    const all = [...assortment(0, ["fixed", "f32", "f64"]), ...sums([0, 1, 2, 3, 5, 8])];
    expect(differencesOn(context, "gcc", all, SANITIZERS)).toEqual([]);
  });

  test("awkward models, as C++ with -ffast-math", (context) => {
    const categories = (length) => [
      categoryFeature(
        "c",
        Array.from({ length }, (_, code) => `c${code}`),
      ),
    ];
    const changed = (model, change) => ({ ...model, ensemble: { ...model.ensemble, ...change } });
    const forest = randomModel(3, { kind: "vote", trees: 4 });
    const all = [
      ...[0.5, 3e9].map((threshold) => withUpdate(stump(threshold), { declared: { type: "u32", sentinel: 9 } })),
      withUpdate(stump(-2147483648), { declared: { type: "i32" } }),
      ...[
        [-3, 7],
        [5, 6],
        [false, true],
      ].map((labels) => withUpdate(stump(1, labels))),
      withUpdate(stump(1, ["*/", "NAME_"]), { name: "espalier" }),
      withUpdate(modelOf([], ["only"], [leaf(0)]), { probabilities: true }),
      withUpdate(modelOf(x, [], [atMost(0, 1, leaf(1 / 3), leaf(1e300))])),
      ...[31, 32, 40].map((length) =>
        withUpdate(
          modelOf(categories(length), ["a", "b"], [oneOf(0, [1, length - 1], leaf(0), leaf(1), "right", "left")]),
        ),
      ),
      ...["fixed", "f32"].flatMap((arithmetic) => [
        withUpdate(
          changed(randomModel(1, { kind: "shares", arithmetic }), {
            threshold: { label: 0, above: arithmetic === "fixed" ? 1999.5 : 2 },
          }),
        ),
        withUpdate(changed(randomModel(2, { kind: "sum", arithmetic }), { link: "square", multiplier: 0.3 })),
      ]),
      withUpdate({ ...forest, ensemble: undefined, trees: forest.trees.slice(0, 1) }, { image: forest }),
      withUpdate(randomModel(4, { kind: "classifier", leaves: 400 }), { rows: 300 }),
    ];
    expect(differencesOn(context, "clang++", all, ["-O1", "-ffast-math"])).toEqual([]);
  });

  test("on a Cortex-M0+", (context) => {
    expect(differencesOn(context, "cortex-m0", assortment(200, ["fixed"], 6))).toEqual([]);
  });

  test.for([false, true])("on an ATmega328P, from flash: %s", (flash, context) => {
    const all = (flash ? ["classifier", "vote", "softmax"] : ["classifier", "margin"]).map((kind) =>
      withUpdate(randomModel(kind.length, { kind, leaves: 8, trees: 2 }), { flash, rows: 12 }),
    );
    expect(differencesOn(context, "atmega328p", flash ? all : [...all, ...sums([0], 10)])).toEqual([]);
  });

  test("on an ESP8266", (context) => {
    expect(
      differencesOn(context, "esp8266", [
        withUpdate(randomModel(1, { kind: "classifier" }), { flash: true, rows: 20 }),
      ]),
    ).toEqual([]);
  });
});

/** Loads each file's bytes from a block with none to spare, and prints the status. A refusal must change nothing. */
const SENDER = `#include <stdio.h>
#include <stdlib.h>
#include "tree.h"
#include "forest.h"
int main(void) {
  static espalier_model model, before;
  uint16_t head[2];
  while (fread(head, sizeof head, 1, stdin)) {
    uint8_t *bytes = malloc(head[1]);
    if (fread(bytes, 1, head[1], stdin) != head[1]) return 1;
    memcpy(&before, &model, sizeof model);
    const espalier_status status = (head[0] ? forest_load : tree_load)(&model, bytes, head[1]);
    if (status != ESPALIER_OK && memcmp(&before, &model, sizeof model) != 0) return 2;
    if (status == ESPALIER_OK && memcmp(bytes + 16, &(uint32_t){espalier_model_id(&model)}, 4) != 0) return 3;
    puts(espalier_status_name(status));
    free(bytes);
  }
}`;

test("every flipped bit, every cut and each kind of fault is refused", (context) => {
  const inputs = [numberFeature("x"), categoryFeature("c", ["p", "q"])];
  const tree = modelOf(inputs, ["a", "b"], [atMost(0, 1, leaf(0), oneOf(1, [0], leaf(1), leaf(0)))]);
  const ensemble = { combine: "vote", arithmetic: "fixed", link: "identity", multiplier: 1, divisor: 1, base: [0, 0] };
  const forest = { ...tree, ensemble, trees: [tree.trees[0], tree.trees[0]] };
  const good = [tree, forest].map((model) => binaryUpdate(model, optionsFor(model)));
  const changed = (image, change) => {
    const { digest, arrays } = unpackUpdate(good[image]);
    return packUpdate({ digest, arrays: { ...arrays, ...change } });
  };
  const mended = (at, byte) => {
    const bytes = Buffer.from(good[0].with(at, byte));
    bytes.writeUInt32LE(crc32(bytes.subarray(0, -4)), bytes.length - 4);
    return bytes;
  };
  const outOfRange = [
    ...[
      { tests: [0, 4] },
      { tests: [-1, 2] },
      { tests: [0] },
      { operands: [0, 1] },
      { operands: [0, -1] },
      { pool: [] },
    ],
    ...[{ children: [-1, 2, -1, -2] }, { children: [-3, 1, -1, -2] }, { leaves: [0, 2] }, { leaves: [] }],
  ];
  const badTotals = [
    ...[{ rule: [0, 0, 0] }, { rule: [4, 0, 0] }, { rule: [1, 0, 4] }, { scale: [] }, { base: [0] }, { trees: [] }],
    ...[{ trees: [4, 0] }, { trees: [0, 1] }, { trees: [0] }, { threshold: [2, 0, 0] }, { threshold: [0] }],
  ];
  const cases = [
    [0, good[0], "ok"],
    [1, good[0], "ok"],
    [1, good[1], "ok"],
    [0, good[1], "needs ensembles"],
    [0, changed(0, { codes: [], terms: [0, 0, 0, 1], linear: [] }), "needs terms"],
    [1, changed(1, { rule: [1, 1, 0] }), "needs floats"],
    [0, binaryUpdate(tree, optionsFor(tree, { declared: { type: "i16" } })), "wrong interface"],
    [0, mended(4, 2), "wrong version"],
    [0, mended(5, 4), "wrong version"],
    [0, mended(0, 1), "malformed"],
    [0, Buffer.concat([good[0], Buffer.alloc(1)]), "malformed"],
    [0, changed(0, { children: [-1, 1, 1, -2] }), "cyclic"],
    [0, changed(0, { children: [-1, 1, -1, 0] }), "cyclic"],
    ...[mended(20, 0), mended(20, 5), mended(23, 0x80)].map((bytes) => [0, bytes, "out of range"]),
    ...outOfRange.map((change) => [0, changed(0, change), "out of range"]),
    ...badTotals.map((change) => [1, changed(1, change), "out of range"]),
    ...good.flatMap((bytes, image) => [
      ...Array.from(bytes, (_, length) => [image, bytes.subarray(0, length), "truncated"]),
      ...Array.from({ length: 8 * bytes.length }, (_, bit) => [
        image,
        bytes.with(bit >> 3, bytes[bit >> 3] ^ (1 << (bit & 7))),
        bit < 96 ? expect.stringMatching(/malformed|wrong version|truncated|damaged/) : "damaged",
      ]),
    ]),
  ];
  const readers = Object.entries({ tree, forest }).map(([name, model]) => [
    `${name}.h`,
    binaryReader.emit(model, optionsFor(model, { name })).code,
  ]);
  const cwd = scratch({ ...Object.fromEntries(readers), "main.c": SENDER });
  execFileSync(need(context, "gcc"), [...SANITIZERS, "main.c", "-o", "main"], { cwd });
  const input = Buffer.concat(
    cases.flatMap(([image, bytes]) => [Buffer.from(Uint16Array.of(image, bytes.length).buffer), bytes]),
  );
  const statuses = execFileSync(join(cwd, "main"), { input, encoding: "utf8" }).trim().split("\n");
  expect(statuses).toEqual(cases.map(([, , status]) => status));
});

test.for([
  ["i8", -120],
  ["u8", 7],
])("a classifier of 32 leaves over %s inputs is under 250 bytes", ([type, least]) => {
  const inputs = ["p", "q", "r", "s", "t"].map((name) => numberFeature(name));
  let next = 0;
  const grow = (depth) =>
    depth === 5 ? leaf(next++ % 8) : atMost(depth, least + 7 * next, grow(depth + 1), grow(depth + 1));
  const model = modelOf(inputs, [..."abcdefgh"], [grow(0)]);
  const bytes = binaryUpdate(model, optionsFor(model, { declared: { type } }));
  expect(unpackUpdate(bytes).arrays.tests).toHaveLength(31);
  expect(bytes.length).toBe(type === "i8" ? 176 : 207);
});

test("a link that cannot be exact is refused by name", () => {
  const model = randomModel(1, { kind: "sum" });
  const poisson = { ...model, ensemble: { ...model.ensemble, link: "exp" } };
  for (const emit of [binaryUpdate, binaryReader.emit]) expect(() => emit(poisson, optionsFor(model))).toThrow(/"exp"/);
});

test("the specification's example is what is written", () => {
  const model = modelOf([numberFeature("light")], ["empty", "occupied"], [atMost(0, 365.5, leaf(0), leaf(1), "left")]);
  const bytes = binaryUpdate(model, optionsFor(model, { declared: { type: "i16", sentinel: -1 } }));
  const page = readFileSync(join(ROOT, "docs/firmware-binary.md"), "utf8");
  expect(
    page
      .match(/^(?:[\da-f]{2} )+/gm)
      .join("")
      .replaceAll(" ", ""),
  ).toBe(bytes.toString("hex"));
});
