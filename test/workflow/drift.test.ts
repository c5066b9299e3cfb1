import { expect, test } from "vitest";
import { formatModel, parseModel } from "../../src/model/file.ts";
import { seededRandom } from "../../src/random.ts";
import { addNumbers, emptyTally } from "../../src/review/drift/tally.ts";
import { evaluate } from "../../src/workflow/evaluate.ts";
import { tableFromRecords } from "../../src/workflow/files/table.ts";
import { predict } from "../../src/workflow/predict.ts";
import { train } from "../../src/workflow/train/train.ts";
import { espalier, scratch } from "../support/command.ts";

function draw(count, seed) {
  const random = seededRandom(seed);
  return Array.from({ length: count }, () => {
    const months = 1 + Math.floor(random() * 72);
    const refund = random() < 0.05 ? 10 + 90 * random() : 0;
    const plan = ["basic", "family", "plus"][Math.floor(random() * 3)];
    const leaves = refund > 0 || (months <= 18 && plan !== "plus");
    return { months, refund, plan, unread: random(), churn: leaves ? "yes" : "no" };
  });
}

const trainOn = async (rows, options = {}) =>
  parseModel(formatModel(await train(tableFromRecords(rows), { target: "churn", test: "none", ...options })));
const MODEL = await trainOn(draw(2000, 1));
const LATER = draw(1000, 2);
const changed = (name, change, rows = LATER) => rows.map((row) => ({ ...row, [name]: change(row[name]) }));
const noticesOf = (rows, model = MODEL) => predict(model, tableFromRecords(rows)).notices ?? [];
const IN_DAYS = changed("months", (months) => 30 * months);

test("counts as a plain filter does", () => {
  const random = seededRandom(3);
  const level = () => Math.floor(random() * 9) - 4;
  for (let round = 0; round < 100; round++) {
    const values = Array.from({ length: 40 }, () => (random() < 0.2 ? NaN : level()));
    const [least, low, median, high, most] = Array.from({ length: 5 }, level).sort((a, b) => a - b);
    const tally = emptyTally();
    addNumbers(tally, Float64Array.from(values), [least, most], [low, median, high]);
    const nonzero = (holds) => values.filter((value) => value !== 0 && holds(value)).length;
    expect(tally).toEqual({
      missing: nonzero(Number.isNaN),
      unseen: 0,
      zeros: values.filter((value) => value === 0).length,
      outside: nonzero((value) => value < least || value > most),
      belowLow: nonzero((value) => value < low),
      aboveMedian: nonzero((value) => value > median),
      aboveHigh: nonzero((value) => value > high),
    });
  }
});

test("new rows of the same kind get no notice, in a batch of any size or order", () => {
  for (let size = 1; size <= 100; size++) expect(noticesOf(draw(size, 10 + size))).toEqual([]);
  const sorted = LATER.toSorted((a, b) => a.months - b.months);
  expect(noticesOf(sorted)).toEqual([]);
  expect(noticesOf(sorted.slice(0, 20))).toEqual([]);
  expect(noticesOf(changed("unread", (value) => 10 * value))).toEqual([]);
});

test.each([
  ["months", (value) => value * 10, /(8|9)\d% of values are outside 1 to 72, against 0% in/],
  ["months", (value) => 1 + value / 10, /of values are (below|above)/],
  ["months", (value) => value * 1.8 + 32, /of values are outside 1 to 72/],
  ["months", () => null, /100% of cells are missing, against 0% in/],
  ["refund", (value) => value * 10, /100% of nonzero values are outside 0 to/],
  ["refund", (value) => value / 10, /100% of nonzero values are below/],
  ["refund", (value) => value + 50, /: 0% of values are 0, against 9\d% in|outside/],
  ["plan", (value) => `${value} 2`, /: 0% of values are categories that the model knows, against 100% in/],
])("names %s alone, after %s", (name, change, words) => {
  const columns = noticesOf(changed(name, change)).filter((notice) => !notice.startsWith("The predictions"));
  expect(columns).toEqual([expect.stringMatching(words)]);
  expect(columns[0]).toContain(`"${name}" has drifted`);
});

test("a few rows are enough where training had no such values", () => {
  const rows = changed("months", (months) => months + 100, LATER.slice(0, 3));
  expect(noticesOf(rows)).toEqual([
    '"months" has drifted: 100% of values are outside 1 to 72, against 0% in training.',
  ]);
});

test("predict and evaluate tell of a shift in the labels, or in the values", async () => {
  const notices = noticesOf(IN_DAYS);
  expect(notices[1]).toMatch(/^The predictions have drifted: \d% of them are "yes", against 2\d% in training\.$/);
  expect(evaluate(MODEL, tableFromRecords(IN_DAYS)).notices).toEqual(expect.arrayContaining(notices));
  const model = await trainOn(
    draw(500, 1).map((row) => ({ ...row, churn: 1.5 * row.months })),
    { maxDepth: 4 },
  );
  expect(noticesOf(LATER, model)).toEqual([]);
  expect(noticesOf(IN_DAYS, model)[1]).toMatch(/^The predictions have drifted: 9\d% of values are above/);
});

test("a forest that learnt noise by heart does not take new rows for drift", async () => {
  const random = seededRandom(4);
  const noise = (count) =>
    Array.from({ length: count }, () => ({
      a: random(),
      b: random(),
      c: random(),
      churn: random() < 0.1 ? "yes" : "no",
    }));
  const model = await trainOn(noise(1000), { ensemble: "forest", trees: 25, prune: "none" });
  expect(noticesOf(noise(2000), model)).toEqual([]);
});

test("categories that training saw and the model does not list are no drift", async () => {
  const towns = (rows) => rows.map((_, at) => ({ town: `t${at % 300}`, churn: at % 300 < 20 ? "yes" : "no" }));
  const model = await trainOn(towns(draw(3000, 1)));
  expect(model.inputs[0].partial).toBe(true);
  expect(noticesOf(towns(LATER), model)).toEqual([]);
  expect(
    noticesOf(
      changed("town", (town) => `${town}x`, towns(LATER)),
      model,
    )[0],
  ).toContain('"town" has drifted');
});

test("the command adds up its blocks, so a long sorted file has not drifted", () => {
  const rows = draw(100_000, 5).sort((a, b) => a.months - b.months);
  const csv = (some) => [Object.keys(some[0]), ...some.map(Object.values)].join("\n");
  const folder = scratch({ "m.json": formatModel(MODEL), "sorted.csv": csv(rows), "days.csv": csv(IN_DAYS) });
  expect(espalier(folder, "predict m.json sorted.csv --out answers.csv").stderr).toBe("");
  expect(espalier(folder, "predict m.json days.csv").stderr).toMatch(
    /^note: "months" has drifted.*\nnote: The predictions/,
  );
});

test("without a profile a model has its ranges, and without training nothing", () => {
  const old = { ...MODEL, training: { ...MODEL.training, profile: undefined } };
  expect(noticesOf(LATER, old)).toEqual([]);
  expect(noticesOf(IN_DAYS, old)).toEqual([expect.stringContaining("outside 1 to 72")]);
  expect(noticesOf(IN_DAYS, { ...MODEL, training: undefined })).toEqual([]);
});

test("a profile for other labels is refused", () => {
  expect(() => parseModel(formatModel(MODEL).replace('"labels":[', '"labels":[1,'))).toThrow("a count per label");
});

test("a target that import named by default gets the remedy", () => {
  const table = tableFromRecords(LATER);
  const imported = { ...MODEL, target: "target", training: undefined };
  const remedy = (model) => {
    try {
      evaluate(model, table);
    } catch (error) {
      return error.where.remedy;
    }
  };
  expect(remedy(imported)).toContain("import --target");
  expect(remedy({ ...imported, training: MODEL.training })).not.toContain("import");
});
