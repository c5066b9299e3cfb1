import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formatModel } from "../../src/model/file.ts";
import { byteCost, checkOutputs, generate, renderOutputs } from "../../src/workflow/generate.ts";
import { declareInputs, readDeclared } from "../../src/workflow/options/input-types.ts";
import { espalier, scratch } from "../support/command.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature } from "../support/models.ts";
import { trainOn } from "../support/tables.ts";

const features = [numberFeature("x"), numberFeature("a,b=c"), categoryFeature("colour", ["red"])];
const model = modelOf(features, ["low", "high"], [atMost(0, 300.5, leaf(0), leaf(1))]);
const declared = (options) => declareInputs(features, readDeclared(options));

test("an ending picks the format, and a module's types go beside it", async () => {
  const paths = ["a.ts", "b.js", "c.mjs", "d.cjs", "e.es5.js", "f.H", "g.firmware.json", "h.firmware.h", "i.json"];
  const files = Object.fromEntries((await renderOutputs(model, paths)).map(({ name, text }) => [name, text]));
  expect(Object.keys(files).filter((name) => !paths.includes(name))).toEqual(["b.d.ts", "c.d.mts", "d.d.cts"]);
  expect(files["e.es5.js"]).not.toMatch(/\bconst\b/);
  expect(files["f.H"]).toContain("f_predict(");
  expect(files["h.firmware.h"]).toContain("h_load(");
  expect(JSON.parse(files["g.firmware.json"]).format).toBe("espalier-firmware");
  expect(files["i.json"]).toBe(formatModel(model));
});

test("generate names its files after the format, which is TypeScript unless given", async () => {
  expect(await generate(model)).toMatchObject([{ name: "model.ts" }]);
  expect(await generate(model, { format: "cjs", name: "pump" })).toMatchObject([
    { name: "pump.cjs" },
    { name: "pump.d.cts" },
  ]);
  expect((await generate(model, { format: "c", name: "pump" }))[0].text).toContain("pump_predict(");
});

test("a column's own type and sentinel win over those for all, however they are given", () => {
  const wanted = [{ type: "i16", sentinel: -1 }, { type: "u8", sentinel: 255 }, { type: "i16" }];
  expect(declared({ type: ["a,b=c=u8", "i16"], sentinel: ["-1,a,b=c=255"] })).toEqual(wanted);
  expect(declared({ type: { x: "i16", "a,b=c": "u8", colour: "i16" }, sentinel: { x: -1, "a,b=c": 255 } })).toEqual(
    wanted,
  );
  expect(declared({ type: "x=i8", sentinel: 0 })).toEqual([{ type: "i8", sentinel: 0 }, {}, {}]);
});

test.each([
  [["a.txt"], {}, /a.txt: this file extension is not a known format/],
  [["a.ts", "a.json"], { type: "i16" }, /--type applies to none/],
  [["a.json"], { probabilities: true }, /--probabilities applies to none/],
  [["a.h"], { type: "int" }, /--type takes one of/],
  [["a.h"], { sentinel: "1.5" }, /--sentinel takes a whole number/],
  [["a.h"], { typ: "i16" }, /Did you mean "type"/],
  [["a.js", "a.d.ts"], {}, /two outputs/],
])("%j with %j is refused before there is a model", async (paths, options, message) => {
  await expect(checkOutputs(paths, options)).rejects.toThrow(message);
});

test.each([
  [{ type: "X=i16" }, /no input "X".\nDid you mean "x"/],
  [{ type: "u8", sentinel: -1 }, /column "x": the sentinel -1 does not fit u8/],
  [{ sentinel: "x=1" }, /column "x": --sentinel is for numbers of an integer type/],
  [{ sentinel: 1 }, /there are none/],
])("%j is refused for the model's inputs", (options, message) => {
  expect(() => declared(options)).toThrow(message);
});

test("a byte budget counts the dearest predictor, and needs one", async () => {
  const paths = ["a.es5.js", "a.firmware.json"];
  const sizes = (await renderOutputs(model, paths)).map(({ text }) => text.length);
  expect((await byteCost([...paths, "a.json", "a.firmware.h"]))(model)).toBe(Math.max(...sizes));
  const noPredictor = { maxBytes: 900, out: ["a.json", "a.firmware.h"] };
  await expect(trainOn({ x: [1, 2], y: ["a", "b"] }, noPredictor)).rejects.toThrow(/--max-bytes limits generated code/);
});

test("the command writes every output, then finds them unchanged", () => {
  const cwd = scratch({ "m.json": formatModel(model) });
  const words = "generate m.json --out src/m.h --out m.firmware.json --type i16 --type colour=u8 --sentinel x=-1";
  expect(espalier(cwd, words).stdout).toMatch(/^wrote src\/m.h .*\nwrote m.firmware.json/);
  expect(readFileSync(join(cwd, "src/m.h"), "utf8")).toContain("int16_t x;");
  expect(JSON.parse(espalier(cwd, `${words} --json`).stdout).files).toMatchObject([
    { changed: false },
    { changed: false },
  ]);
});

test.each([
  ["--out m.es5.js --out m.h --type u8", /column "x"/],
  ["--out m.es5.js --out mine.js", /mine.d.ts: this file exists/],
  ["--out m.json --format es5", /this file is an input too/],
  ["--json", /--out/],
])("generate m.json %s fails, and writes nothing", (flags, message) => {
  const cwd = scratch({ "m.json": formatModel(model), "mine.d.ts": "export {};" });
  const { status, stderr } = espalier(cwd, `generate m.json ${flags}`);
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(readdirSync(cwd).sort()).toEqual(["m.json", "mine.d.ts"]);
  expect(readFileSync(join(cwd, "m.json"), "utf8")).toBe(formatModel(model));
});

test("text input is refused for a header alone, which cannot take it", async () => {
  await expect(generate(model, { format: "c", input: "text" })).rejects.toThrow(/--input text applies to none/);
});
