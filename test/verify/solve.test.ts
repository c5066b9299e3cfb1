import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { secondsAt } from "../../src/calendar.ts";
import { stepFloat } from "../../src/maths.ts";
import { leafIndex } from "../../src/model/evaluate.ts";
import { featureFunction, withInputs } from "../../src/model/features.ts";
import { runCases } from "../../src/verify/check.ts";
import { probeRows } from "../../src/verify/probes.ts";
import { subjectOf } from "../../src/verify/subject.ts";
import { verify } from "../../src/workflow/verify.ts";
import { need, scratch } from "../support/command.ts";
import { randomFormulaCase } from "../support/formulas.ts";
import { headerFor, STRICT } from "../support/headers.ts";
import { atMost, leaf, treeOf } from "../support/models.ts";
import { casesFor, emitted, LAYOUTS } from "./mutation.ts";

function modelOver(inputs, formulas, root) {
  const computed = formulas.map((formula, at) => ({ kind: "number", name: `f${at}`, precision: "f32", formula }));
  return { task: "regression", target: "y", ...withInputs(inputs, computed), labels: [], trees: [treeOf(root)] };
}

const NUMBERS = ["a", "b"].map((name) => ({ kind: "number", name, precision: "f32" }));
const ratio = modelOver(NUMBERS, [["/", "a", "b"]], atMost(2, 1234.5, leaf(0), leaf(1)));

/** Its deepest leaf is for the last hour of a Sunday in February 2024. */
const calendar = (() => {
  const between = (feature, value, inner, first) =>
    atMost(
      feature,
      value - 0.5,
      leaf(first),
      feature < 3 ? inner : atMost(feature, value + 0.5, inner, leaf(first + 1)),
    );
  const parts = ["hour", "weekday", "month", "year"].map((part) => [part, "at"]);
  const root = between(1, 23, between(2, 7, between(3, 2, between(4, 2024, leaf(9), 7), 5), 3), 1);
  return modelOver([{ kind: "timestamp", name: "at" }], parts, root);
})();

const featuresIn = (model, domains?) => [...probeRows(model, domains)].map(featureFunction(model));

test("probes reach every leaf that seeded readings reach", () => {
  for (let seed = 0; seed < 12; seed++) {
    const { model, declared, rows } = randomFormulaCase(seed, { ensemble: true, cuts: 3 });
    const probes = featuresIn(model, headerFor(model, { declared, rows: [] }).domains);
    const readings = rows.map(featureFunction(model));
    const leaves = (of) => new Set(model.trees.flatMap((tree, at) => of.map((row) => `${at}:${leafIndex(tree, row)}`)));
    const reached = leaves(probes);
    expect([seed, [...leaves(readings)].filter((each) => !reached.has(each))]).toEqual([seed, []]);
  }
});

test.for(["f32", "f64"])("over %s inputs, probes sit on a formula's threshold and on the next float", (domain) => {
  const values = featuresIn(ratio, [domain, domain]).map((row) => row[2]);
  expect(values).toEqual(expect.arrayContaining([1234.5, stepFloat(1234.5, 1)]));
});

test("probes have a missing operand, a division by zero and an overflow", () => {
  const gaps = featuresIn(ratio, ["f32", "f32"]).filter((row) => Number.isNaN(row[2]));
  expect(gaps.some(([a, b]) => Number.isNaN(a) && b > 0)).toBe(true);
  expect(gaps.some(([a, b]) => Math.abs(a) > 0 && b === 0)).toBe(true);
  expect(gaps.some(([a, b]) => Number.isFinite(a / b))).toBe(true);
});

test("probes meet all the parts of a date at once, and sit on the calendar's edges", () => {
  const rows = featuresIn(calendar);
  expect(rows.map((row) => row.slice(1))).toContainEqual([23, 7, 2, 2024]);
  const edges = [secondsAt(2024, 2, 29, 23, 59, 59), secondsAt(2024, 3, 1), secondsAt(1969, 12, 31, 23, 59, 59)];
  expect(rows.map(([seconds]) => seconds)).toEqual(expect.arrayContaining(edges));
  expect(rows.map(([seconds]) => seconds % 86_400)).toEqual(expect.arrayContaining([23 * 3600 - 1, 23 * 3600]));
});

test.for([
  ["TypeScript", "seconds / 3600", "(seconds + 1) / 3600"],
  ["TypeScript", "719162", "719163"],
  ["TypeScript", "719468", "719469"],
  ["TypeScript", "getTime() / 1000", "getTime() / 1000 + 3600"],
  ["C ifs", "719468", "719467"],
  ["C ifs", "<= 253402300799", "<= 253402300800"],
])("in %s, a calendar with %s changed to %s fails", async ([layout, right, wrong], context) => {
  if (layout === "C ifs") need(context, "gcc");
  const { format, text } = await LAYOUTS[layout](calendar);
  const subject = subjectOf(calendar, { format, text: text.replace(right, wrong) });
  const runner = { ...subject.runner, engines: subject.runner.engines.slice(0, 1) };
  expect((await runCases(calendar, runner, casesFor(calendar, subject))).runs[0].status).toBe("differs");
});

test.for([{}, { sentinel: 0 }, { type: "u32", sentinel: 0 }])(
  "a header with a timestamp of %o passes, and so does its self-test",
  async (declared, context) => {
    need(context, "gcc");
    const { text } = headerFor(calendar, { name: "m", declared, rows: [] });
    const main = '#include "m.h"\n#include "v.h"\nint main(void) { return m_self_test() != 0; }\n';
    const cwd = scratch({ "m.h": text, "main.c": main });
    const { passed } = await verify(calendar, join(cwd, "m.h"), { vectors: join(cwd, "v.h") });
    expect(passed).toBe(true);
    execFileSync("gcc", ["-std=c99", ...STRICT, "main.c", "-o", "main"], { cwd, stdio: "pipe" });
    execFileSync(join(cwd, "main"));
  },
);

test.for([{ sentinel: 0 }, { type: "u32" }, { type: "i32", sentinel: -1 }])(
  "firmware JSON and its reader each pass alone, with a timestamp of %o",
  async (declared, context) => {
    need(context, "gcc");
    const model = { ...calendar, inputs: [{ ...calendar.inputs[0], missingCodes: ["-999"] }] };
    for (const format of ["firmware", "reader"]) {
      const subject = subjectOf(model, await emitted(format)(model, declared));
      const { runs } = await runCases(model, { ...subject.runner, engines: ["gcc"] }, casesFor(model, subject));
      expect(runs).toMatchObject([{ status: "same" }]);
    }
  },
);
