// Random sums and linear leaves in every engine and on chips, against the reference.

import { expect, test } from "vitest";
import { printHeader, unitFor } from "../../src/emit/c/header.ts";
import { typeName } from "../../src/emit/c/syntax.ts";
import { packTable } from "../../src/emit/c/table/pack.ts";
import { predictRow } from "../../src/model/evaluate.ts";
import { featureFunction } from "../../src/model/features.ts";
import { simplify } from "../../src/model/simplify.ts";
import { BOARDS, buildFirmware } from "../support/chips.mjs";
import { need, scratch } from "../support/command.ts";
import { optionsFor, STRICT } from "../support/headers.ts";
import { floatsIn, outputOf } from "../support/programs.ts";
import { randomSumCase } from "../support/sums.ts";
import { expectExact, load } from "./js/support.ts";

const CASES = Array.from({ length: 16 }, (_, seed) => randomSumCase(seed));
const wantedOf = ({ model, rows }) => rows.map(featureFunction(model)).map((row) => predictRow(model, row));
const SETTERS = { f: "Float", i: "Int", u: "Uint" };

function bytesOf(value, { name, bytes }) {
  const view = new DataView(new ArrayBuffer(bytes));
  view[`set${SETTERS[name[0]]}${8 * bytes}`](0, value, true);
  return Buffer.from(view.buffer);
}

function partOf({ model, declared, rows }, at, layout) {
  const unit = unitFor(simplify(model, false), optionsFor(model, { name: `m${at}`, declared }));
  const { prefix, fields } = unit.caller;
  return {
    text: printHeader(unit, layout === "table" ? packTable(unit) : undefined),
    statements: `for (int row = 0; row < ${rows.length}; row++) { ${prefix}_input input;
      ${fields.map(({ name, type }) => `get(&input.${name}, sizeof(${typeName(type)}));`).join(" ")}
      const float answer = (float)${prefix}_predict(&input); put(&answer, 4); }`,
    bytes: rows.flatMap((row) => fields.map(({ type }, input) => bytesOf(row[input], type))),
  };
}

/** Trees that repeat their tests, over a power of two. */
function repeated(each) {
  const { trees, ensemble } = each.model;
  const model = { ...each.model, trees: [...trees, ...trees], ensemble: { ...ensemble, base: [-200], divisor: 64 } };
  return { ...each, model };
}

/** Trees that each add a byte to several labels. */
function withShares(each) {
  const { model } = repeated(each);
  const shared = (node) => ({ ...node, value: 0, shares: [0, (node.value * 37) % 256, (node.value * 91) % 256] });
  const trees = model.trees.map((tree) => ({
    ...tree,
    nodes: tree.nodes.map((node) => (node.kind === "leaf" ? shared(node) : node)),
  }));
  const ensemble = { ...model.ensemble, combine: "shares", link: "softmax", base: [800, 0, 0] };
  return { ...each, model: { ...model, task: "classification", labels: ["a", "b", "c"], trees, ensemble } };
}

const ALL = [...CASES, repeated(CASES[12]), withShares(CASES[12])];

test("repeated tests are held once, and small shares take a byte", () => {
  const { model } = ALL.at(-1);
  const { arrays } = packTable(unitFor(model, optionsFor(model)));
  expect(arrays.thresholds.items.length).toBeLessThan(arrays.splits.items.length / 2);
  expect(arrays.shares.type.bytes).toBe(1);
});

test("a module takes rows of text", () => {
  for (const each of CASES.filter((_, seed) => seed % 4 === 2)) {
    const rows = each.rows.map((row) =>
      Object.fromEntries(each.model.inputs.map(({ name }, at) => [name, String(row[at])])),
    );
    const { labels } = each.model;
    expect(rows.map(load("cjs", each.model, { input: "text" }).predict)).toEqual(
      wantedOf(each).map((value) => labels[value] ?? value),
    );
  }
});

test.for([
  ["Duktape", "duk", "speed"],
  ["MuJS", "mujs", "size"],
])("a script is exact in %s", async ([engine, program, optimize], context) => {
  need(context, program);
  for (const [at, { model, rows }] of ALL.entries()) {
    await expectExact(engine, "es5", model, { optimize, input: at % 5 ? "object" : "array" }, rows);
  }
});

const ofKinds = (...kinds) => ALL.filter((_, seed) => seed >= 16 || kinds.includes(seed % 4));

test.for([
  ["gcc", "ifs", [0, 1, 2], [...STRICT, "-std=c99", "-O1", "-ffast-math"]],
  [
    "clang",
    "table",
    [0, 1, 2, 3],
    [...STRICT, "-Wno-unused-function", "-fsanitize=undefined", "-fno-sanitize-recover=all"],
  ],
  ["cortex-m0", "table", [0, 1, 2, 3], STRICT],
  ["atmega2560", "table", [0, 2], STRICT],
  ["atmega2560", "ifs", [2, 3], STRICT],
])("C is exact under %s, as %s", ([where, layout, kinds, flags], context) => {
  need(context, BOARDS[where] ? `${BOARDS[where].tools}gcc` : where);
  const cases = ofKinds(...kinds);
  const parts = cases.map((each, at) => partOf(each, at, layout));
  expect(floatsIn(outputOf(where, parts, flags))).toEqual(cases.flatMap(wantedOf));
});

test("no float routine is linked", (context) => {
  need(context, "arm-none-eabi-gcc");
  for (const each of [CASES[1], CASES[8], ALL[16]]) {
    const main = `${partOf(each, 0, "table").text}\nm0_input input;\nvolatile __typeof__(m0_predict(&input)) answer;\nint main(void) { answer = m0_predict(&input); }`;
    const { symbols } = buildFirmware("cortex-m0", scratch(), main);
    expect([...symbols.keys()].filter((name) => /^__(aeabi_[fd]|\w+[sd]f\d?$)/.test(name))).toEqual([]);
  }
});
