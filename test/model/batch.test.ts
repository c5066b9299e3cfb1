import { expect, test } from "vitest";
import { predictColumns } from "../../src/model/batch.ts";
import { compileModel } from "../../src/model/batch-compile.ts";
import { predictProbabilities, predictRow } from "../../src/model/evaluate.ts";
import { UNSEEN } from "../../src/model/model.ts";
import { allTests } from "../../src/model/tree.ts";
import { probeRows } from "../../src/verify/probes.ts";
import {
  atMost,
  categoryFeature,
  leaf,
  MODEL_KINDS,
  modelOf,
  numberFeature,
  oneOf,
  randomModel,
  seeded,
} from "../support/models.ts";

const ARITHMETICS = ["fixed", "f32", "f64"];
const SUM = { combine: "sum", arithmetic: "f64", base: [0.5], multiplier: 1, divisor: 1, link: "identity" };

function expectSameAnswers(model, rows) {
  const columns = model.features.map((_, at) => ({ values: Float64Array.from(rows, (row) => row[at]) }));
  const { values, probabilities } = predictColumns(model, columns, rows.length, true);
  const labels = model.labels.length;
  const differs = (row, at) =>
    !Object.is(values[at], predictRow(model, row)) ||
    (labels > 0 &&
      predictProbabilities(model, row).some((share, label) => share !== probabilities[at * labels + label]));
  expect(values.length).toBe(rows.length);
  expect(rows.find(differs)).toBeUndefined();
}

/** Rows on and beside the model's thresholds, with every category, and with odd readings if there are `gaps`. */
function randomRows(model, count, seed, gaps = true) {
  const random = seeded(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const tests = allTests(model);
  const readings = model.features.map((feature, at) =>
    feature.kind === "category"
      ? [UNSEEN, ...feature.categories.keys()]
      : tests
          .flatMap((test) => (test.feature === at ? [test.threshold, test.threshold + 1e-9] : []))
          .concat(-Infinity, Infinity, -0),
  );
  return Array.from({ length: count }, () => readings.map((own) => (gaps && random() < 0.1 ? Number.NaN : pick(own))));
}

test.each(MODEL_KINDS)("a table gets the answers that its rows get one by one: %s", (kind) => {
  for (const [seed, count] of [0, 1, 7, 9, 100, 511, 513, 1025, 4700].entries()) {
    const leaves = [12, 1, 2, 70][seed % 4];
    const model = randomModel(seed, { kind, leaves: seed === 8 ? 40 : leaves, arithmetic: ARITHMETICS[seed % 3] });
    expectSameAnswers(model, [...probeRows(model)]);
    expectSameAnswers(model, randomRows(model, count, seed, seed !== 6));
  }
});

test.each([
  [256, true],
  [257, false],
])(
  "boosted trees of %i leaves, with hundreds of thresholds to a feature, get the same answers",
  (leaves, inBitsets) => {
    for (const [seed, arithmetic] of ARITHMETICS.entries()) {
      const model = randomModel(seed, { kind: "sum", leaves, trees: 12, arithmetic });
      expect(Boolean(compileModel(model).bits())).toBe(inBitsets);
      expectSameAnswers(model, randomRows(model, 2050, seed));
    }
  },
);

test("more rows than the largest block holds get the same answers from a deep tree", () => {
  const model = randomModel(1, { kind: "regressor", leaves: 2000 });
  expectSameAnswers(model, randomRows(model, 33_000, 1));
});

test.each([300, 20_000])("a feature of %i categories gets the same answers", (count) => {
  const names = Array.from({ length: count }, (_, code) => `c${code}`);
  const every = (step) => [...names.keys()].filter((code) => code % step === 1);
  const roots = [
    oneOf(0, every(2), leaf(1), oneOf(0, [], leaf(2), leaf(4), "left")),
    oneOf(0, every(7), atMost(1, 0, leaf(8), leaf(16), "left"), leaf(32), "right", "left"),
  ];
  const model = modelOf([categoryFeature("name", names), numberFeature("x")], [], roots, SUM);
  expectSameAnswers(model, randomRows(model, 1500, count));
});

test.each(["shares", "margin"])("the first rule that holds answers in place of the trees: %s", (kind) => {
  const trees = randomModel(5, { kind });
  const [one, two, three] = allTests(trees);
  const rules = [
    { conditions: [one, two].map((test) => ({ test, side: "left" })), value: 1 },
    { conditions: [{ test: three, side: "right" }], value: 0 },
  ];
  expectSameAnswers({ ...trees, rules }, randomRows(trees, 4200, 5));
});
