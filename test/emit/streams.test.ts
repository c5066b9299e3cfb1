// Random streams in every engine and on chips, over whole recordings, against `predict`.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { printHeader, unitFor } from "../../src/emit/c/header.ts";
import { packTable } from "../../src/emit/c/table/pack.ts";
import { firmware } from "../../src/emit/firmware/json.ts";
import { reader } from "../../src/emit/firmware/reader.ts";
import { numberLiteral } from "../../src/emit/js/literals.ts";
import { withInputs } from "../../src/model/features.ts";
import { formatModel, parseModel } from "../../src/model/file.ts";
import { simplify } from "../../src/model/simplify.ts";
import { predict } from "../../src/workflow/predict.ts";
import { summarise } from "../../src/workflow/train/summary.ts";
import { BOARDS, buildFirmware } from "../support/chips.mjs";
import { need, scratch } from "../support/command.ts";
import { optionsFor, STRICT } from "../support/headers.ts";
import { atMost, leaf, modelOf, numberFeature, treeOf } from "../support/models.ts";
import { floatsIn, outputOf, typeCheck } from "../support/programs.ts";
import { randomStreamCase } from "../support/streams.ts";
import { emit, load } from "./js/support.ts";

const CASES = Array.from({ length: Number(process.env.ESPALIER_STREAM_CASES ?? 24) }, (_, seed) =>
  randomStreamCase(seed),
);

/** Per sample, the answer, or -1. */
function wantedOf({ model, table }) {
  const { rows, predictions } = predict(model, table);
  const wanted = Array(table.rows).fill(-1);
  for (const [at, row] of rows.entries()) wanted[row - 1] = predictions[at];
  return wanted;
}

test("a model file holds its stream", () => {
  for (const { model } of CASES) expect(parseModel(formatModel(model))).toEqual(model);
});

test("a module answers as predict does, from objects and from arrays", () => {
  for (const each of CASES) {
    const names = each.model.stream.inputs.map(({ name }) => name);
    const asObject = (sample) => Object.fromEntries(names.map((name, at) => [name, sample[at]]));
    for (const [input, convert] of [
      ["object", asObject],
      ["array", (sample) => sample],
    ]) {
      const { createStream } = load("cjs", each.model, { input });
      const answers = each.recordings.flatMap((samples) => {
        const stream = createStream();
        return samples.map((sample) => stream.push(convert(sample)) ?? -1);
      });
      expect(answers).toEqual(wantedOf(each));
    }
  }
});

test.for([
  ["duk", "speed"],
  ["mujs", "size"],
])("a script is exact in %s", ([engine, optimize], context) => {
  need(context, engine);
  for (const each of CASES.slice(0, 10)) {
    const literal = (value) => (Number.isNaN(value) ? "null" : numberLiteral(value, "es5"));
    const recordings = each.recordings.map(
      (samples) => `[${samples.map((sample) => `[${sample.map(literal)}]`).join(",\n")}]`,
    );
    const script = `${emit("es5", each.model, { input: "array", optimize }).code}
      ${recordings.map((samples) => `(function () { var stream = createStream(); ${samples}.forEach(function (sample) { var answer = stream.push(sample); print(answer === undefined ? -1 : answer); }); })();`).join("\n")}`;
    const printed = execFileSync(engine, [join(scratch({ "s.js": script }), "s.js")], { encoding: "utf8" });
    expect(printed.trim().split("\n").map(Number)).toEqual(wantedOf(each));
  }
});

test("a module passes the strictest type check", () => {
  const classes = { task: "classification", labels: ["a", "b"], ensemble: undefined };
  const models = [
    ...CASES.slice(0, 4).map(({ model }) => model),
    { ...CASES[0].model, ...classes, trees: [treeOf(leaf(0))] },
    { ...CASES[1].model, ...classes, trees: [treeOf(atMost(0, 1, leaf(0), leaf(1)))] },
  ];
  const modules = models.map((model, at) => [
    `m${at}.ts`,
    emit("ts", model, { input: at % 3 ? "array" : "object" }).code,
  ]);
  expect(typeCheck(modules)).toEqual(["", 0]);
});

const ARRAYS = { f32: Float32Array, u8: Uint8Array, i16: Int16Array, u16: Uint16Array, i32: Int32Array };

/** A case as C: its header, the statements that answer its recordings, and those as bytes. */
function partOf({ model, declared, recordings }, at, layout) {
  const options = optionsFor(model, { name: `m${at}`, declared });
  const simple = simplify(model, false);
  const unit = unitFor(simple, options);
  const { prefix, fields } = unit.caller;
  const update = layout === "firmware" && JSON.stringify(firmware.emit(simple, { ...options, optimize: "size" }).code);
  const text = update
    ? reader.emit(simple, options).code
    : printHeader(unit, layout === "table" ? packTable(unit) : undefined);
  const loading = `static int32_t words[4000]; espalier_model model;
    if (${prefix}_load(&model, ${update}, sizeof ${update} - 1, words, 4000) != ESPALIER_OK) return 1;`;
  const statements = `{ ${update ? loading : ""} ${prefix}_state state;
    for (int recording = 0; recording < ${recordings.length}; recording++) {
      uint16_t count; get(&count, 2); ${prefix}_reset(&state);
      for (; count > 0; count--) {
        ${prefix}_input sample; ${update ? "double" : "float"} value = -1;
        ${fields.map(({ name }) => `get(&sample.${name}, sizeof sample.${name});`).join(" ")}
        const float answer = ${prefix}_push(${update ? "&model, " : ""}&state, &sample, &value) ? (float)value : -1.0f;
        put(&answer, 4);
      } } }`;
  const bytes = recordings.flatMap((samples) => [
    Uint16Array.of(samples.length),
    ...samples.flatMap((sample) => fields.map(({ type }, input) => ARRAYS[type.name].of(sample[input]))),
  ]);
  return { text, statements, bytes: bytes.map(({ buffer }) => Buffer.from(buffer)) };
}

test.for([
  ["gcc", "ifs", [...STRICT, "-std=c99", "-O2"]],
  ["g++", "table", [...STRICT, "-x", "c++", "-std=c++11"]],
  ["clang", "table", [...STRICT, "-fsanitize=undefined", "-fno-sanitize-recover=all"]],
  ["gcc", "firmware", []],
  ["cortex-m0", "table", STRICT],
  ["atmega2560", "table", STRICT],
])("C is exact under %s, as %s", ([where, layout, flags], context) => {
  need(context, BOARDS[where] ? `${BOARDS[where].tools}gcc` : where);
  const cases = BOARDS[where] ? CASES.slice(0, 12) : CASES;
  const output = outputOf(
    where,
    cases.map((each, at) => partOf(each, at, layout)),
    flags,
  );
  const answers = floatsIn(output);
  expect(answers).toEqual(cases.flatMap(wantedOf));
});

test("a classifier of whole numbers links no float routine, and its state is as large as the summary says", (context) => {
  need(context, "arm-none-eabi-gcc");
  for (const each of [CASES[0], CASES[2], CASES[4]]) {
    const labels = Array.from({ length: 1000 }, (_, at) => at);
    const model = {
      ...each.model,
      task: "classification",
      labels,
      ensemble: undefined,
      trees: each.model.trees.slice(0, 1),
    };
    const main = `${partOf({ ...each, model }, 0, "ifs").text}
      typedef char size_is_stated[sizeof(m0_state) == ${summarise(model).stateBytes} ? 1 : -1];
      m0_input sample; m0_state state; m0_label label;
      int main(void) { m0_reset(&state); return m0_push(&state, &sample, &label); }`;
    const { symbols } = buildFirmware("cortex-m0", scratch(), main);
    expect([...symbols.keys()].filter((name) => /^(__aeabi_[fd]|mem)/.test(name))).toEqual([]);
  }
});

test("an answer can be made to wait for several equal ones in a row", (context) => {
  need(context, "gcc");
  const statistics = [{ kind: "max", channel: "x", shift: 0 }];
  const stream = {
    length: 1,
    hop: 1,
    ...withInputs([numberFeature("x")]),
    breaks: { columns: [] },
    channels: [{ name: "x", shift: 0, centre: 0 }],
    statistics,
  };
  const model = { ...modelOf([numberFeature("max(x)")], [0, 1], [atMost(0, 0, leaf(0), leaf(1))]), stream };
  const [samples, settled] = ["1001000110111", "1111110000001"].map((digits) => Array.from(digits, Number));
  const { push } = load("cjs", model).createStream(3);
  expect(samples.map((x) => push({ x }))).toEqual(settled);
  const statements = `m0_debouncer debouncer = {0}; ${samples.map((x) => `{ const char answer = m0_debounce(&debouncer, ${x}, 3); put(&answer, 1); }`).join("")}`;
  const { text } = partOf({ model, declared: [{}], recordings: [] }, 0, "ifs");
  expect([...outputOf("gcc", [{ text, statements, bytes: [] }], [])]).toEqual(settled);
});
