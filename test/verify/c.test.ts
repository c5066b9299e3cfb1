import { basename } from "node:path";
import { describe, expect, test } from "vitest";
import { withInputs } from "../../src/model/features.ts";
import { serveFunction } from "../../src/verify/c/driver.ts";
import { readHeader } from "../../src/verify/c/header.ts";
import { measureHeader } from "../../src/verify/c/measure.ts";
import { selfTest } from "../../src/verify/c/self-test.ts";
import { differingRows, referencePredictions } from "../../src/verify/compare.ts";
import { RunFailure } from "../../src/verify/programs.ts";
import { encodeRows } from "../../src/verify/wire.ts";
import { BOARDS, buildFirmware, runFirmware } from "../support/chips.mjs";
import { need, scratch } from "../support/command.ts";
import { bothLayouts, headerFor, STRICT } from "../support/headers.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature, oneOf, randomModel } from "../support/models.ts";
import { runHeader } from "../support/runs.ts";

const features = [numberFeature("light"), numberFeature("co2"), categoryFeature("door", ["open", "shut"])];
const model = modelOf(
  features,
  ["no", "yes"],
  [atMost(0, 2.5, leaf(0), atMost(1, 460, leaf(1), oneOf(2, [0], leaf(1), leaf(0))))],
);
const room = headerFor(model, { name: "room", declared: [{}, { type: "i32", sentinel: -2147483648 }, {}] });

async function wrongRows(context, text) {
  const answers = await runHeader(readHeader(text, model), room.rows, basename(need(context, "gcc")));
  return differingRows(model, referencePredictions(model, room.rows), answers).map((row) => room.rows[row]);
}

test("a header tells its types and sentinels, even after a formatter has been over it", () => {
  const header = readHeader(room.text.replaceAll("  ", "\t").replaceAll(" {", "\n{").replaceAll("\n", "\r\n"), model);
  const whole = { least: -2147483648, most: 2147483647, missing: true, sentinel: -2147483648 };
  expect([header.api.prefix, header.probabilities, ...header.domains.slice(0, 2)]).toEqual([
    "room",
    false,
    "f32",
    whole,
  ]);
});

test.for([
  ["labels", { labels: ["no", "perhaps"] }],
  ["task", { task: "regression", labels: [] }],
  ["columns", { ...withInputs(features.with(0, numberFeature("sound"))) }],
  ["categories", { ...withInputs(features.with(2, categoryFeature("door", ["shut", "open"]))) }],
])("a header from a model with other %s is refused", ([_, changes]) => {
  expect(() => readHeader(room.text, { ...model, ...changes })).toThrow(/not generated from this model/);
});

test("the real file runs, so that an edit of one float's last bit is caught", async (context) => {
  expect(await wrongRows(context, room.text)).toEqual([]);
  const wrong = await wrongRows(context, room.text.replace("2.5f", "2.5000002f"));
  expect(new Set(wrong.map(([light]) => light))).toEqual(new Set([2.5000002]));
});

test("a header that misroutes only a negative NaN is caught", async (context) => {
  const wrong = await wrongRows(context, room.text.replace("<< 1 > 0xff000000u", "- 0x7f800001u < 0x7fffffu"));
  expect(new Set(wrong.map(([light]) => light))).toEqual(new Set([NaN]));
});

test("a header that does not compile fails, and a compiler that is absent runs nothing", async (context) => {
  await expect(wrongRows(context, `${room.text}oops`)).rejects.toThrow(RunFailure);
  expect(await runHeader(room, room.rows, "no-such-compiler")).toBeUndefined();
});

describe.for(["atmega328p", "cortex-m0"])("on the %s", (chip) => {
  const { ports, tools, double } = BOARDS[chip];

  test("the stack figure covers what a run takes, soft-float included", async (context) => {
    need(context, `${tools}gcc`);
    const arithmetic = double === 8 ? "f64" : "f32";
    for (const header of bothLayouts(randomModel(3, { kind: "softmax", arithmetic, trees: 2 }), {
      probabilities: true,
    })) {
      const { prefix, inputType } = header.api;
      const { count, bytes } = encodeRows(header, header.rows.slice(0, 10), double);
      const source = `${ports}#include "model.h"
        __attribute__((noinline, noclone)) void watched(const ${inputType} *in, float *out) { ${prefix}_probabilities(in, out); }
        #define ${prefix}_probabilities watched\n${serveFunction(header)}
        int main(void) { for (int row = 0; row < ${count}; row++) ${prefix}_serve(); stop(); }`;
      const { calls } = runFirmware(buildFirmware(chip, scratch({ "model.h": header.text }), source), bytes, "watched");
      const taken = Math.max(...calls.map(({ stack }) => stack));
      const { stack } = await measureHeader(header, chip);
      expect(stack).toBeGreaterThanOrEqual(taken);
      expect(stack).toBeLessThan(1.5 * taken);
    }
  });

  test("the stack does not grow with the number of trees", async (context) => {
    need(context, `${tools}gcc`);
    for (const header of bothLayouts(randomModel(3, { kind: "margin", leaves: 2, trees: 200 }), { rows: [] })) {
      expect((await measureHeader(header, chip)).stack).toBeLessThan(64);
    }
  });

  test("classifying with whole-number sums links no floating point", (context) => {
    need(context, `${tools}gcc`);
    const all = ["classifier", "vote", "shares", "margin", "softmax"].flatMap((kind) =>
      bothLayouts(randomModel(4, { kind, leaves: 5, trees: 2 }), { input: "array", rows: [] }),
    );
    const calls = all.map(({ api }) => `answer = ${api.prefix}_predict(x); put(&answer, 1);`).join("\n");
    const source = `${ports}${all.map(({ text }) => text).join("")}int main(void) { float x[4]; int answer; get(x, 16); ${calls} }`;
    const { symbols } = buildFirmware(chip, scratch(), source);
    expect([...symbols.keys()].filter((name) => /[sd]f\d|aeabi_[fd]|__fp_|mem(set|cpy)/.test(name))).toEqual([]);
  });

  test("the self-test passes, and names the first row that an edited header gets wrong", (context) => {
    need(context, `${tools}gcc`);
    const values = headerFor(randomModel(5, { kind: "sum", leaves: 3, trees: 2 }), { input: "array" });
    const edited = headerFor(model, {
      rows: [
        [0, 0, 0],
        [3, 460, 1],
        [3, 460, 1],
      ],
    });
    const all = [room, values, { ...edited, text: edited.text.replace("460.0f", "459.0f") }];
    const calls = all.map(({ api }) => `row = ${api.prefix}_self_test(); put(&row, 1);`).join("\n");
    const source = `${ports}${all.map((each) => each.text + selfTest(each, each.rows)).join("")}
      int main(void) { uint32_t row; ${calls} stop(); }`;
    expect([...runFirmware(buildFirmware(chip, scratch(), source, { flags: STRICT })).output]).toEqual([0, 0, 2]);
  });
});
