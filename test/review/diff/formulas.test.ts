import { expect, test } from "vitest";
import { predictRow } from "../../../src/model/evaluate.ts";
import { featureFunction, withInputs } from "../../../src/model/features.ts";
import { compare } from "../../../src/review/diff/compare.ts";
import { diff, differenceMarkdown, differenceText } from "../../../src/workflow/diff.ts";
import { tableFromColumns } from "../../../src/workflow/files/table.ts";
import { randomFormulaCase } from "../../support/formulas.ts";
import { atMost, leaf, numberFeature, treeOf } from "../../support/models.ts";

const INPUTS = [numberFeature("x"), numberFeature("y"), { kind: "timestamp", name: "ts" }];
const step = (feature, threshold = 10, missing = "right") => atMost(feature, threshold, leaf(0), leaf(1), missing);

/** The tree tests the last of `formulas`, unless it is given. */
function model(formulas, { root, inputs = INPUTS, precision = "f32" } = {}) {
  const computed = Object.entries(formulas).map(([name, formula]) => ({ kind: "number", name, precision, formula }));
  const schema = withInputs(inputs, computed);
  const trees = [treeOf(root ?? step(schema.features.length - 1))];
  return { task: "regression", target: "t", ...schema, labels: [], trees };
}

const answer = (of, row) => predictRow(of, featureFunction(of)(row));
const rowOf = ({ inputs }, reading) =>
  inputs.map(({ name }) =>
    typeof reading[name] === "string" ? Date.parse(`${reading[name]}Z`) / 1000 : (reading[name] ?? NaN),
  );
const power = model({ power: ["*", "x", "y"] });

test("a formula that is renamed, commuted or written in steps is no change", () => {
  const whole = model({ a: ["+", ["*", "x", "y"], 1] });
  const parts = model({ a: ["*", "y", "x"], b: ["+", 1, "a"] });
  expect(compare(whole, parts, {})).toMatchObject({ equivalent: true, changes: [] });
  expect(compare(power, model({ watts: ["*", "y", "x"] }), {})).toMatchObject({ equivalent: true, interface: [] });
});

test("a changed formula is said in words, with a reading for each rule", async () => {
  const result = await diff(power, model({ power: ["+", "x", "y"] }));
  expect(result).toMatchObject({ equivalent: false, failed: true, totalChanges: 2 });
  const text = differenceText(result);
  for (const line of ["power is now x + y, not x * y", "power (old)", "= x * y", "example: x is "])
    expect(text).toContain(line);
  expect(differenceMarkdown(result)).toContain("| Example");
});

test("precision and an operand's missing codes are part of a formula", () => {
  const wide = compare(power, model({ power: ["*", "x", "y"] }, { precision: "f64" }), {});
  expect(wide.equivalent).toBe(false);
  expect(wide.interface[0].text).toBe("power is now computed in 64-bit floats, not 32-bit");
  const coded = model({ power: ["*", "x", "y"] }, { inputs: INPUTS.with(0, { ...INPUTS[0], missingCodes: ["-999"] }) });
  const { equivalent, changes } = compare(power, coded, {});
  expect(equivalent).toBe(false);
  expect(changes[0]).toMatchObject({ from: 0, to: 1, reading: { x: -999 } });
});

test("a region that no reading can reach is left out", () => {
  const hours = (threshold) => model({ h: ["hour", "ts"] }, { root: step(3, threshold) });
  expect(compare(hours(6.2), hours(6.5), {}).equivalent).toBe(true);
  expect(compare(hours(6.5), hours(7.5), {}).changes).toMatchObject([{ reading: { ts: "2024-01-01T07:00:00" } }]);
  const guarded = atMost(0, Infinity, step(3), leaf(1));
  expect(compare(power, model({ power: ["*", "x", "y"] }, { root: guarded }), {}).equivalent).toBe(true);
});

test("a region with neither a reading nor a proof says so, and is not called equivalent", async () => {
  const result = await diff(model({ a: ["+", "x", "x"] }), model({ a: ["*", 2, "x"] }));
  expect(result).toMatchObject({ equivalent: null, failed: true, changes: [{ reading: null }, { reading: null }] });
  expect(differenceText(result)).toMatch(/not proved equivalent[\s\S]*none found/);
});

test("formulas that each double the last take no longer than their number", () => {
  const chain = (name) =>
    model(
      Object.fromEntries(
        Array.from({ length: 60 }, (_, at) => [name + at, ["max", ...Array(2).fill(at ? name + (at - 1) : "x")]]),
      ),
    );
  expect(compare(chain("a"), chain("b"), {}).equivalent).toBe(true);
});

test("each model computes its own features from the rows of the data", async () => {
  const data = tableFromColumns({ x: [1, 4, 20, null], y: [1, 4, 0, 1] });
  const { changedRows, changes } = await diff(power, model({ power: ["+", "x", "y"] }), { data });
  expect(changedRows).toBe(2);
  expect(changes.map(({ from, row }) => [from, row]).sort()).toEqual([
    [0, 3],
    [1, 2],
  ]);
});

test.for(Array.from({ length: 10 }, (_, seed) => seed))(
  "random formulas: readings reach their rules, and no change is lost (%i)",
  (seed) => {
    const options = { ensemble: false, dates: true, kind: seed % 2 ? "float" : "double", cuts: 2, formulas: 2 };
    const [old, fresh] = [seed, seed + 100].map((each) => randomFormulaCase(each, options));
    const models = [old.model, seed % 3 ? fresh.model : { ...old.model, trees: fresh.model.trees }];
    const { changes } = compare(...models, {});
    for (const { from, to, reading } of changes.filter((change) => change.reading)) {
      expect(models.map((each) => answer(each, rowOf(each, reading)))).toEqual([from, to]);
    }
    const listed = changes.map(({ from, to }) => `${from},${to}`);
    for (const row of [...old.rows, ...fresh.rows]) {
      const [from, to] = models.map((each) => answer(each, row));
      if (from !== to) expect(listed).toContain(`${from},${to}`);
    }
  },
);
