// Random formulas in every engine and on chips, against the reference.

import { describe, expect, test } from "vitest";
import { isTime } from "../../src/calendar.ts";
import { printHeader, unitFor } from "../../src/emit/c/header.ts";
import { typeName } from "../../src/emit/c/syntax.ts";
import { packTable } from "../../src/emit/c/table/pack.ts";
import { firmware } from "../../src/emit/firmware/json.ts";
import { reader } from "../../src/emit/firmware/reader.ts";
import { computeColumn } from "../../src/model/computed-columns.ts";
import { predictRow } from "../../src/model/evaluate.ts";
import { featureFunction, isComputed } from "../../src/model/features.ts";
import { formatModel, parseModel } from "../../src/model/file.ts";
import { simplify } from "../../src/model/simplify.ts";
import { BOARDS, buildFirmware } from "../support/chips.mjs";
import { need, scratch } from "../support/command.ts";
import { randomFormulaCase } from "../support/formulas.ts";
import { optionsFor, STRICT } from "../support/headers.ts";
import { floatsIn, outputOf, typeCheck } from "../support/programs.ts";
import { emit, expectExact, load } from "./js/support.ts";

const COUNT = Number(process.env.ESPALIER_FORMULA_CASES ?? 24);
const CASES = Array.from({ length: COUNT }, (_, seed) => randomFormulaCase(seed));

const wantedOf = ({ model, rows }) => rows.map(featureFunction(model)).map((row) => predictRow(model, row));

test("a model file holds its formulas", () => {
  for (const { model } of CASES) expect(parseModel(formatModel(model))).toEqual(model);
});

test("a column of a formula is what the reference gives row by row", () => {
  for (const { model, rows } of CASES) {
    const values = rows.map(featureFunction(model));
    const columnOf = (name) =>
      Float64Array.from(values, (row) => row[model.features.findIndex((each) => each.name === name)]);
    for (const feature of model.features.filter(isComputed)) {
      expect(computeColumn(feature, rows.length, columnOf)).toEqual(columnOf(feature.name));
    }
  }
});

describe("JavaScript", () => {
  const readingsOf = ({ model, rows }, time) =>
    rows.map((row) =>
      Object.fromEntries(
        model.inputs.map(({ name, kind }, at) => [name, kind === "timestamp" ? time(row[at]) : row[at]]),
      ),
    );
  const iso = (seconds) => (isTime(seconds) ? new Date(1000 * seconds).toISOString() : "");

  test.for([
    ["a Date", (seconds) => new Date(1000 * seconds + 999)],
    ["text with a zone", (seconds) => iso(seconds).replace("T", " ").replace(".000Z", "+05:30")],
  ])("takes a timestamp as %s", ([, time]) => {
    for (const each of CASES)
      expect(readingsOf(each, time).map(load("cjs", each.model).predict)).toEqual(wantedOf(each));
  });

  test("takes rows of text", () => {
    for (const each of CASES) {
      const rows = readingsOf(each, iso).map((row) =>
        Object.fromEntries(
          Object.entries(row).map(([name, value]) => [name, String(value).replace(/^(-?\d+\.\d{3})$/, "$10")]),
        ),
      );
      expect(rows.map(load("cjs", each.model, { input: "text" }).predict)).toEqual(wantedOf(each));
    }
  });

  test.for([
    ["Duktape", "duk", "speed"],
    ["MuJS", "mujs", "size"],
    ["QuickJS", undefined, "size"],
  ])("is exact in %s", async ([engine, program, optimize], context) => {
    if (program) need(context, program);
    for (const [at, { model, rows }] of CASES.entries()) {
      await expectExact(engine, "es5", model, { optimize, input: at % 5 ? "object" : "array" }, rows);
    }
  });

  test("is exact in a tree that is cut into functions", () => {
    const cases = [4, 5, 12, 13, 20, 21].map((seed) => randomFormulaCase(seed, { cuts: 400 }));
    const cut = cases.filter(({ model }) => emit("cjs", model).code.includes("computeFeatures(input);"));
    expect(cut.length).toBeGreaterThan(0);
    for (const each of cut) expect(readingsOf(each, iso).map(load("cjs", each.model).predict)).toEqual(wantedOf(each));
  });

  test("passes the strictest type check", () => {
    const modules = CASES.slice(0, 12).map(({ model }, at) => [
      `m${at}.ts`,
      emit("ts", model, { input: ["object", "array", "text", "object"][(at + (at >> 2)) % 4] }).code,
    ]);
    expect(typeCheck(modules)).toEqual(["", 0]);
  });
});

describe("C", () => {
  const SETTERS = {
    f32: "setFloat32",
    f64: "setFloat64",
    i8: "setInt8",
    u8: "setUint8",
    i16: "setInt16",
    u16: "setUint16",
    i32: "setInt32",
    u32: "setUint32",
  };

  function bytesOf(value, { name, bytes }) {
    const view = new DataView(new ArrayBuffer(bytes));
    if (name === "i64") view.setBigInt64(0, Number.isNaN(value) ? -(2n ** 63n) : BigInt(value), true);
    else view[SETTERS[name]](0, value, true);
    return Buffer.from(view.buffer);
  }

  /** A case as C: its header, the statements that answer its rows, and those rows as bytes. */
  function partOf({ model, declared, rows }, at, layout) {
    const options = optionsFor(model, { name: `m${at}`, declared });
    const simple = simplify(model, false);
    const unit = unitFor(simple, options);
    const { prefix, fields } = unit.caller;
    const update =
      layout === "firmware" && JSON.stringify(firmware.emit(simple, { ...options, optimize: "size" }).code);
    const text = update
      ? reader.emit(simple, options).code
      : printHeader(unit, layout === "table" ? packTable(unit) : undefined);
    const loading = `static int32_t words[4000]; espalier_model model;
      if (${prefix}_load(&model, ${update}, sizeof ${update} - 1, words, 4000) != ESPALIER_OK) return 1;`;
    const statements = `{ ${update ? loading : ""} for (int row = 0; row < ${rows.length}; row++) { ${prefix}_input input;
      ${fields.map(({ name, type }) => `get(&input.${name}, sizeof(${typeName(type)}));`).join(" ")}
      const float answer = (float)${prefix}_predict(${update ? "&model, " : ""}&input); put(&answer, 4); } }`;
    return {
      text,
      statements,
      bytes: rows.flatMap((row) => fields.map(({ type }, input) => bytesOf(row[input], type))),
    };
  }

  const answersOf = (where, cases, layout, flags = []) =>
    floatsIn(
      outputOf(
        where,
        cases.map((each, at) => partOf(each, at, layout)),
        flags,
      ),
    );

  const ofKinds = (...kinds) => CASES.filter((_, seed) => kinds.includes(seed % 4));
  const [FLOAT, DOUBLE, WHOLE, MIXED] = [0, 1, 2, 3];

  test.for([
    ["gcc", "ifs", [...STRICT, "-std=c99", "-O2", "-march=native", "-ffp-contract=fast"]],
    ["g++", "table", [...STRICT, "-x", "c++", "-std=c++11"]],
    ["clang", "table", ["-O1", "-fsanitize=undefined", "-fno-sanitize-recover=all"]],
    ["gcc", "firmware", []],
  ])("is exact under %s, as %s", ([compiler, layout, flags], context) => {
    need(context, compiler);
    expect(answersOf(compiler, CASES, layout, flags)).toEqual(CASES.flatMap(wantedOf));
  });

  test.for([
    ["cortex-m0", [FLOAT, DOUBLE, WHOLE, MIXED]],
    ["atmega2560", [FLOAT, WHOLE, MIXED]],
  ])("is exact on a %s", ([chip, kinds], context) => {
    need(context, `${BOARDS[chip].tools}gcc`);
    const cases = ofKinds(...kinds);
    expect(answersOf(chip, cases, "table", STRICT)).toEqual(cases.flatMap(wantedOf));
  });

  test("under -ffast-math, whole numbers are exact and fractions do not compile", (context) => {
    need(context, "gcc");
    const flags = ["-O2", "-ffast-math"];
    expect(answersOf("gcc", ofKinds(WHOLE), "ifs", flags)).toEqual(ofKinds(WHOLE).flatMap(wantedOf));
    expect(() => answersOf("gcc", [CASES[0]], "ifs", flags)).toThrow("would round differently");
  });

  test.for(["cortex-m0", "atmega328p"])("whole-number formulas link no float routine on a %s", (chip, context) => {
    need(context, `${BOARDS[chip].tools}gcc`);
    for (const each of ofKinds(WHOLE).slice(0, 4)) {
      const labels = {
        task: "classification",
        labels: Array.from({ length: 200 }, (_, at) => at),
        ensemble: undefined,
      };
      const { text } = partOf(
        { ...each, model: { ...each.model, ...labels, trees: each.model.trees.slice(-1) } },
        0,
        "ifs",
      );
      const main = `${text}\nm0_input input;\nint main(void) { return m0_predict(&input); }`;
      const { symbols } = buildFirmware(chip, scratch(), main);
      expect([...symbols.keys()].filter((name) => /^__(aeabi_[fd]|fp_|\w+[sd]f\d?$)/.test(name))).toEqual([]);
    }
  });
});
