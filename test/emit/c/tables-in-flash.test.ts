import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { selfTest } from "../../../src/verify/c/self-test.ts";
import { BOARDS, buildFirmware, runFirmware } from "../../support/chips.mjs";
import { need, scratch } from "../../support/command.ts";
import { differencesOn, headerFor, STRICT } from "../../support/headers.ts";
import { atMost, leaf, modelOf, numberFeature, randomModel } from "../../support/models.ts";

/** A table of about 11 bytes a leaf, with a row for one leaf in 37. */
function large(leaves) {
  const grow = (from, to, middle = (from + to) >> 1) =>
    from === to ? leaf(from + leaves) : atMost(0, middle, grow(from, middle), grow(middle + 1, to));
  const rows = Array.from({ length: Math.ceil(leaves / 37) }, (_, row) => [leaves - 1 - 37 * row]);
  return headerFor(modelOf([numberFeature("x")], [], [grow(0, leaves - 1)]), { table: true, rows });
}

/** Tables with items of every width and sign. None computes in floating point, which an ESP8266 has in its ROM. */
function assorted(types) {
  return ["classifier", "regressor", "vote", "shares", "margin", "softmax"].flatMap((kind, seed) =>
    types.map((type, at) => {
      const model = randomModel(7 * seed + at, { kind, leaves: 9, trees: 2 });
      return headerFor(model, { table: true, declared: { type }, probabilities: kind === "classifier" });
    }),
  );
}

/** What each header's self-test returns, and then that of a header with one wrong row. */
function selfTests(chip, all, flags = []) {
  const last = headerFor(all[0].model, { rows: all[0].rows.slice(0, 3) });
  const wrong = selfTest(last, last.rows).replace(/(\}, )[\d.]+f(\},\n\};)/, "$1-1.0f$2");
  const texts = [...all.map((each) => each.text + selfTest(each, each.rows)), last.text, wrong];
  const calls = [...all, last].map(({ api }) => `row = ${api.prefix}_self_test(); put(&row, 1);`);
  const source = `${BOARDS[chip].ports}${texts.join("")}int main(void) { uint32_t row; ${calls.join("\n")} stop(); }`;
  return [...runFirmware(buildFirmware(chip, scratch(), source, { flags: [...STRICT, ...flags] })).output];
}

describe("on an ATmega2560", () => {
  test.for([["-Os"], ["-O0"], ["c++", "-flto"]])(
    "tables past 64 KB and 128 KB answer exactly: %s",
    (flags, context) => {
      // Whichever way the linker orders them, some small tables come last.
      const all = [...assorted(["i8"]), large(4001), large(4002), large(7003), ...assorted(["f32", "i16"])];
      expect(differencesOn(context, "atmega2560", all, flags)).toEqual([]);
    },
  );

  test("a self-test reads its rows from past 64 KB", (context) => {
    need(context, "avr-gcc");
    expect(selfTests("atmega2560", [large(99), large(7001), large(7002)])).toEqual([0, 0, 0, 3]);
  });

  test("tables leave the program's own PROGMEM within reach", (context) => {
    need(context, "avr-gcc");
    const header = large(7001);
    const source = `${BOARDS.atmega2560.ports}#include <avr/pgmspace.h>
      static const char before[] PROGMEM = "ab";\n${header.text}\nstatic const char after[] PROGMEM = "cd";
      int main(void) {
        ${header.api.inputType} input; get(&input, sizeof input);
        const char seen[] = {pgm_read_byte(before), pgm_read_byte(after), ${header.api.prefix}_predict(&input) == 7001};
        put(seen, 3); stop();
      }`;
    const firmware = buildFirmware("atmega2560", scratch(), source);
    expect(firmware.image.length).toBeGreaterThan(0x10000);
    expect(String(runFirmware(firmware, [0, 0, 0, 0]).output)).toBe("ac\x01");
  });

  test("an array of over 32 KB stops the compile, with the remedy", (context) => {
    const words = ["-mmcu=atmega2560", "-fsyntax-only", "-xc", "-"];
    const { status, stderr } = spawnSync(need(context, "avr-gcc"), words, { input: large(8192).text });
    expect([status, String(stderr)]).toEqual([1, expect.stringMatching(/32 KB.*--max-bytes/)]);
  });
});

describe("on an ESP8266", () => {
  const { tools, emulator } = BOARDS.esp8266;

  test.for([["-Os"], ["c++", "-O2"]])("tables answer exactly: %s", (flags, context) => {
    const all = [...assorted(["i8", "i16", "f32", "f64"]), large(301)];
    expect(differencesOn(context, "esp8266", all, flags)).toEqual([]);
  });

  // QEMU allows the narrow loads that the chip faults on, so the instructions are read.
  test.for(["-O1", "-Os", "-O3"])("tables take no RAM, and no load is under 32 bits: %s", (level, context) => {
    need(context, `${tools}gcc`);
    const all = ["classifier", "regressor"].flatMap((kind, seed) =>
      ["f32", "f64"].map((type) =>
        headerFor(randomModel(seed, { kind, leaves: 300 }), { table: true, input: "array", declared: { type } }),
      ),
    );
    const callers = all.map(({ text, api: { prefix, inputType } }) => {
      return `${text}void ${prefix}(const ${inputType} *x, __typeof__(${prefix}_predict(x)) *y) { *y = ${prefix}_predict(x); }\n`;
    });
    const cwd = scratch({ "all.c": callers.join("") });
    execFileSync(`${tools}gcc`, ["-DESP8266", level, "-S", "all.c"], { cwd });
    const assembly = readFileSync(join(cwd, "all.s"), "utf8");
    expect(assembly).toContain(".irom.text");
    expect(assembly.match(/\.(rodata|data|bss|comm)\b|\bl(8ui|16[us]i)\b.*/g)).toBeNull();
  });

  test("a self-test reads its rows from flash", (context) => {
    need(context, `${tools}gcc`);
    need(context, emulator);
    const labelled = assorted(["i8", "f64"]).filter(({ real }) => !real);
    expect(selfTests("esp8266", [large(99), ...labelled])).toEqual([0, ...labelled.map(() => 0), 3]);
  });
});
