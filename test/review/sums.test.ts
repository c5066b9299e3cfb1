import { expect, test } from "vitest";
import { describeExplanation } from "../../src/cli/explanation.ts";
import { leafIndex, predictRow } from "../../src/model/evaluate.ts";
import { featureFunction, withInputs } from "../../src/model/features.ts";
import { isSum, sumFeature } from "../../src/model/sums.ts";
import { termsOf } from "../../src/report/phrases.ts";
import { compare } from "../../src/review/diff/compare.ts";
import { incrementalPredictor } from "../../src/review/incremental.ts";
import { columnsRead } from "../../src/review/sums.ts";
import { diff, differenceMarkdown, differenceText } from "../../src/workflow/diff.ts";
import { explain } from "../../src/workflow/explain/explain.ts";
import { shapValues } from "../../src/workflow/explain/row.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { summarise } from "../../src/workflow/train/summary.ts";
import { atMost, leaf, numberFeature, treeOf } from "../support/models.ts";
import { randomSumCase } from "../support/sums.ts";

const SEEDS = [...Array(16).keys()];
const answer = (model, reading) => predictRow(model, featureFunction(model)(reading));
const finite = (rows) => rows.map((row) => row.map((cell) => (Math.abs(cell) < 1e38 ? cell : NaN)));
const tableOf = ({ inputs }, rows, more = {}) => {
  const cells = ({ categories }, at) =>
    rows.map((row) => (Number.isNaN(row[at]) ? null : (categories?.[row[at]] ?? row[at])));
  return tableFromColumns({
    ...Object.fromEntries(inputs.map((input, at) => [input.name, cells(input, at)])),
    ...more,
  });
};
const readingOf = ({ inputs }, cells) =>
  inputs.map(({ name, categories }) => (categories ? categories.indexOf(cells[name]) : (cells[name] ?? NaN)));

const INPUTS = [numberFeature("torque"), numberFeature("air speed")];
const terms = (weight = 2, centre = 0) => [
  { name: "torque", weight: 4, shift: 4, centre },
  { name: "air speed", weight, shift: 4, centre: 0 },
];
const linear = (intercept, value = 0, own = terms(2048).slice(1)) => ({
  ...leaf(value),
  linear: { intercept, terms: own, low: 0, high: 1600, shift: 4 },
});
function small({ sum = terms(), threshold = 50, right = leaf(2), inputs = INPUTS } = {}) {
  const split = { ...atMost(2, threshold, leaf(1), right), statistics: { weight: 1, gain: 1 } };
  const schema = withInputs(inputs, [sumFeature(sum, () => false)]);
  return { task: "regression", target: "y", ...schema, labels: [], trees: [treeOf(split)] };
}
const SUM = 'torque + 0.5 * "air speed"';
const ROWS = tableFromColumns({ torque: [10, 60], "air speed": [4, 8], y: [1, 20] });

test("a sum reads as its text, and importance goes to its columns", () => {
  const explanation = explain(small());
  const text = describeExplanation(explanation, "text");
  expect(text).toContain(`1. ${SUM} <= 50 -> 1\n`);
  expect(text).not.toContain("missing");
  expect(explanation.importances).toMatchObject([
    { column: "torque", impurity: 2 / 3 },
    { column: "air speed", impurity: 1 / 3 },
  ]);
  const names = ["torque", "air speed"];
  expect(summarise(small())).toMatchObject({ features: names, reads: names, sums: 1 });
  expect(describeExplanation(explain(small(), ROWS, { gains: true }), "text")).toContain(` ${SUM} `);
  expect(termsOf('-3 + 2 * "a - \\" + b" - c')).toEqual(["-3", '+ 2 * "a - \\" + b"', "- c"]);
});

test("a row shows its sum and its leaf's formula, and linear leaves have no SHAP values", () => {
  const model = small({ right: linear(16) });
  const row = explain(model, ROWS, { row: 2 });
  expect(row).toMatchObject({ prediction: 17, path: [{ column: SUM, value: 64 }], shap: undefined });
  expect(row.operands).toEqual({ torque: 60, "air speed": 8 });
  expect(describeExplanation(row, "text")).toContain('Leaf: 1 + 2 * "air speed", kept within 0 to 100');
  expect(() => shapValues(model, ROWS)).toThrow("linear leaves");
  expect(explain(model, ROWS).rules.map(({ error }) => error)).toEqual([0, 3]);
});

test.for(SEEDS)("replacing a column computes sums and leaves again (%i)", (seed) => {
  const { model, rows } = randomSumCase(seed);
  const values = rows.map(featureFunction(model));
  const plain = model.features.filter((each) => !isSum(each)).map(({ name }) => numberFeature(name));
  const withSums = featureFunction(withInputs(plain, model.features.filter(isSum)));
  const column = (feature) => Float64Array.from(values, (row) => row[feature]);
  const { baseline, predictWith } = incrementalPredictor(model, column, rows.length, false);
  for (const feature of columnsRead(model)) {
    const others = column(feature).reverse();
    const expected = values.map((row, at) => predictRow(model, withSums(row.with(feature, others[at]))));
    expect([...predictWith(feature, others).values]).toEqual(expected);
  }
  expect([...baseline.values]).toEqual(rows.map((row) => answer(model, row)));
});

test.for([4, 7, 12, 15])("SHAP values over sums add up to the prediction (%i)", (seed) => {
  const { model, rows } = randomSumCase(seed);
  const { shap, prediction } = explain(model, tableOf(model, finite(rows)), { row: 3 });
  expect(prediction).toBe(answer(model, finite(rows)[2]));
  expect(Object.values(shap.values).reduce((a, b) => a + b, shap.base)).toBeCloseTo(prediction, 9);
});

test("a moved threshold is one rule, and none if it parts the same totals", () => {
  const { changes, ...rest } = compare(small(), small({ threshold: 52 }), {});
  expect(rest).toMatchObject({ equivalent: false, interface: [] });
  expect(changes).toMatchObject([{ rule: `50 < ${SUM} <= 52`, from: 2, to: 1 }]);
  expect(compare(small(), small({ threshold: 50.001 }), {}).equivalent).toBe(true);
});

test("other weights are two rules, each with a reading", () => {
  const { changes, interface: changed, formulas } = compare(small(), small({ sum: terms(3) }), {});
  expect([changed, formulas]).toEqual([[], undefined]);
  expect(changes.map(({ rule, reading }) => [rule, Boolean(reading)])).toEqual([
    [`${SUM} <= 50 and torque + 0.75 * "air speed" > 50`, true],
    [`${SUM} > 50 and torque + 0.75 * "air speed" <= 50`, true],
  ]);
});

test("sums and leaves that read the same differ by a centre or a missing-value code", () => {
  const centred = compare(small(), small({ sum: terms(2, 1024) }), {});
  expect(centred.equivalent).toBe(false);
  expect(centred.changes[0].rule).toMatch(/\(old\) .* \(new\) /);
  const inputs = INPUTS.with(1, { ...INPUTS[1], missingCodes: ["30"] });
  const [was, now] = [INPUTS, inputs].map((each) => ({ ...small({ inputs: each }), trees: [treeOf(linear(16))] }));
  const coded = compare(was, now, {});
  expect(coded).toMatchObject({ equivalent: false, changes: [{ reading: { "air speed": 30 } }] });
  expect(differenceText(coded)).toContain("(computed differently)");
});

test("linear leaves are compared by their formulas, not their typical values", () => {
  const was = small({ right: linear(16, 5) });
  expect(compare(was, small({ right: linear(16, 9) }), {}).equivalent).toBe(true);
  const now = small({ right: linear(32, 5) });
  const result = compare(was, now, {});
  expect(differenceText(result)).toMatch(/was: 1 \+ 2 \* "air speed", kept within 0 to 100\n +now: 2 \+ 2 \* /);
  expect(differenceMarkdown(result)).toContain('2 + 2 * "air speed"');
  expect(compare(was, now, { tolerance: 2 }).equivalent).toBe(null);
  expect(compare(was, now, { tolerance: 100 }).equivalent).toBe(true);
});

/** The same model with other weights in half of its sums, and other intercepts in half of its linear leaves. */
function retrained(model) {
  const sums = [];
  for (const [at, sum] of model.features.filter(isSum).entries()) {
    const own = sum.terms.map((term, place) =>
      at % 2 === 0 && place === 1 ? { ...term, weight: -term.weight } : term,
    );
    sums.push(sumFeature(own, (name) => sums.some((each) => each.name === name)));
  }
  const changed = (node, at) =>
    node.linear && at % 2 ? { ...node, linear: { ...node.linear, intercept: node.linear.intercept + 7 } } : node;
  const trees = model.trees.map((tree) => ({ ...tree, nodes: tree.nodes.map(changed) }));
  return { ...model, features: [...model.features.filter((each) => !isSum(each)), ...sums], trees };
}

test.for(SEEDS)("a diff's rules hold every row that changes, and its examples change (%i)", async (seed) => {
  const { model: was, rows: drawn } = randomSumCase(seed, { leaves: 6 });
  const [now, rows] = [retrained(was), finite(drawn)];
  const changed = rows.filter((row) => answer(was, row) !== answer(now, row));
  const result = await diff(was, now, { data: tableOf(was, rows), maxRules: "all" });
  expect(result.changedRows).toBe(changed.length);
  expect(result.changes.reduce((sum, change) => sum + change.rows, 0)).toBe(changed.length);
  expect(compare(was, structuredClone(was), {}).equivalent).toBe(true);
  for (const { reading, row, from, fromLinear } of result.changes) {
    if (!reading && !row) continue;
    const cells = row ? rows[row - 1] : readingOf(was, reading);
    expect(answer(now, cells)).not.toBe(answer(was, cells));
    const reached = was.trees[0].nodes[leafIndex(was.trees[0], featureFunction(was)(cells))];
    expect(Boolean(fromLinear)).toBe(Boolean(reached.linear));
    if (!fromLinear) expect(from).toBe(was.labels[reached.value] ?? reached.value);
  }
});
