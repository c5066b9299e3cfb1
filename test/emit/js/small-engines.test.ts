// What an ES5 script does for small engines' stacks and heaps.

import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { readModule } from "../../../src/read-back/read-module.ts";
import { differingRows, referencePredictions } from "../../../src/verify/compare.ts";
import { isSplit } from "../../../src/verify/outline/outline.ts";
import { subjectOf } from "../../../src/verify/subject.ts";
import { need, scratch } from "../../support/command.ts";
import { atMost, leaf, modelOf, numberFeature } from "../../support/models.ts";
import { chain, emit, expectExact } from "./support.ts";

const SUM = { combine: "sum", arithmetic: "fixed", base: [0], multiplier: 1, divisor: 1, link: "identity" };

/** A full tree in which each split tests a column of its own. */
function wide(splits) {
  const grow = (at) => (at < splits ? atMost(at, 0.5, grow(2 * at + 1), grow(2 * at + 2), "right") : leaf(at));
  return modelOf(
    Array.from({ length: splits }, (_, at) => numberFeature(`x${at}`)),
    [],
    [grow(0)],
  );
}

function forest(shareAt) {
  const grow = (from, to, middle = (from + to) >> 1) =>
    from === to
      ? leaf(0, [shareAt(from), shareAt(63 - from)])
      : atMost(0, middle, grow(from, middle), grow(middle + 1, to));
  const arithmetic = Number.isInteger(shareAt(1)) ? "fixed" : "f64";
  return modelOf([numberFeature("x")], ["a", "b"], [grow(0, 63)], {
    ...SUM,
    combine: "shares",
    arithmetic,
    base: [0, 0],
  });
}

function splitsIn(model, text) {
  const { outlines } = subjectOf(model, { format: "es5", text }).contents();
  const nodes = [outlines[0]];
  for (const node of nodes) if (isSplit(node)) nodes.push(node.left, node.right);
  return nodes.filter(isSplit).length;
}

test.for(["speed", "size"])("very deep and very wide trees run in MuJS, for %s", async (optimize, context) => {
  need(context, "mujs");
  const rows = [0, 31, 32, 33, 2500, 4999, 5000, Number.NaN].map((x) => [x]);
  const deep = chain(5000, "right");
  await expectExact("MuJS", "es5", deep, { optimize, probabilities: true }, rows);
  await expectExact("MuJS", "es5", { ...deep, task: "regression", labels: [], ensemble: SUM }, { optimize }, rows);
  const model = wide(1023);
  await expectExact(
    "MuJS",
    "es5",
    model,
    { optimize },
    [0, 1, Number.NaN].map((x) => model.inputs.map(() => x)),
  );
});

test.for(["speed", "size"])("verify follows a trampoline, for %s", (optimize) => {
  const model = chain(1200, "right");
  const { code } = emit("es5", model, { optimize });
  expect(code).toContain("next(input)");
  expect(splitsIn(model, code)).toBe(1200);
});

test("a script with a trampoline reads back, unless a part is returned to none", () => {
  const { code } = emit("es5", chain(1200, "right"));
  expect(emit("es5", readModule(code, "m.es5.js")).code).toBe(code);
  expect(() => readModule(code.replace(/model_trampoline\((\w+), input\);/, "$1(input);"), "m.es5.js")).toThrow(
    "a label",
  );
});

test.for([
  ["Uint8Array", (at) => 4 * at],
  ["Uint16Array", (at) => 1000 * at],
  ["Int32Array", (at) => 100_000 * at],
  ["Float32Array", (at) => at / 64],
  ["Float64Array", (at) => at / 63],
])("a forest's shares are a %s, or a plain list in MuJS", async ([type, shareAt], context) => {
  const model = forest(shareAt);
  const { code } = emit("es5", model);
  const cwd = scratch({ "m.js": `${code}print(Object.prototype.toString.call(model_shares));` });
  const kinds = ["duk", "mujs"].map((program) =>
    execFileSync(need(context, program), ["m.js"], { cwd, encoding: "utf8" }),
  );
  expect(kinds).toEqual([`[object ${type}]\n`, "[object Array]\n"]);
  for (const engine of ["Duktape", "MuJS"])
    await expectExact(engine, "es5", model, { optimize: "size", probabilities: true });
  const rows = Array.from({ length: 64 }, (_, x) => [x]);
  const read = referencePredictions(readModule(code, "m.es5.js"), rows);
  expect(differingRows(model, referencePredictions(model, rows), read)).toEqual([]);
});

test("a share that is edited past its array's type is not read back", () => {
  const { code } = emit(
    "es5",
    forest((at) => 4 * at),
  );
  expect(() => readModule(code.replace("0, 252", "0, 256"), "m.es5.js")).toThrow("numbers that a Uint8Array holds");
});
