import { expect, test } from "vitest";
import {
  diff,
  evaluate,
  explain,
  formatModel,
  parseModel,
  predict,
  report,
  shapValues,
  summarise,
  tableFromColumns,
  train,
} from "../../src/index.ts";
import { predictRow } from "../../src/model/evaluate.ts";
import { inputsRead } from "../../src/model/features.ts";
import { incrementalPredictor } from "../../src/review/incremental.ts";
import { featureColumns } from "../../src/workflow/features.ts";
import { seeded } from "../support/models.ts";
import { drawColumns, TEXTBOOK } from "../support/tables.ts";

const pick = (random, items) => items[Math.floor(random() * items.length)];

function drawn(seed, rows = 240, rooms = ["hall", "lab", "shop"]) {
  return drawColumns(seed, rows, (random) => {
    const [a, b, c] = [11, 10, 10].map((size) => Math.floor(random() * size));
    const room = pick(random, rooms);
    const level = a + b + c + (room === "lab" ? 4 : 0) + random() * 3;
    return {
      a: random() < 0.1 ? null : a,
      b: b + 1,
      c,
      room: random() < 0.1 ? null : room,
      on: random() < 0.5,
      time: `2024-03-${10 + c} ${10 + Math.floor(random() * 14)}:30`,
      y: level > 17 ? "high" : "low",
      level,
    };
  });
}

const columns = drawn(1);
const table = tableFromColumns(columns);
const probes = drawn(2, 600, ["hall", "lab", "shop", "attic", "yard"]);
const probeTable = tableFromColumns(probes);
const recordsOf = (all) =>
  all.y.map((_, row) => Object.fromEntries(Object.entries(all).map(([name, cells]) => [name, cells[row]])));
const BASE = { target: "y", ignore: ["level"], threads: 1 };
const trainWith = (rule, options = {}) => train(table, { ...BASE, ...TEXTBOOK, maxDepth: 3, rule, ...options });
const answers = (model, on = probeTable) => [...predict(model, on).predictions];
const texts = (model) => summarise(model).rules?.map(({ text }) => text);

/** Each condition, and what it means in plain JavaScript. */
const CONDITIONS = [
  ["a >= 7", ({ a }) => a !== null && a >= 7],
  ["a < 3", ({ a }) => a !== null && a < 3],
  ["2 < b <= 5", ({ b }) => b > 2 && b <= 5],
  ["8 > c >= 4", ({ c }) => c < 8 && c >= 4],
  ["a != 4", ({ a }) => a !== null && a !== 4],
  ["c in {0, 3, 9}", ({ c }) => [0, 3, 9].includes(c)],
  ["(a is missing or b == 2)", ({ a, b }) => a === null || b === 2],
  ['room == "lab"', ({ room }) => room === "lab"],
  ["room not in {hall, 'attic'}", ({ room }) => ![null, "hall", "attic"].includes(room)],
  ["room is present", ({ room }) => room !== null],
  ["on is true", ({ on }) => on],
  ['"a / b" >= 0.7', ({ a, b }) => a !== null && 10 * a >= 7 * b],
  ["(c + 0) / b <= 0.1", ({ b, c }) => 10 * c <= b],
  ["hour(time) > 20", ({ time }) => Number(time.slice(11, 13)) > 20],
];

function drawRules(seed, values) {
  const random = seeded(seed);
  return values.map((answer, place) => {
    // The two conditions are about different columns, so some reading meets both.
    const first = CONDITIONS[(2 * seed + place) % CONDITIONS.length];
    const second = pick(random, first[0] === "on is true" ? CONDITIONS.slice(0, 4) : [CONDITIONS[10]]);
    return { text: `${first[0]} and ${second[0]} -> ${answer}`, holds: (r) => first[1](r) && second[1](r), answer };
  });
}

const LEARNERS = Object.entries({
  pruned: {},
  search: { maxLeaves: 5, effort: 0.02 },
  terms: { terms: 2, maxLeaves: 4, effort: 0.02 },
  "linear leaves": { target: "level", ignore: ["y"], terms: 2, maxLeaves: 3, effort: 0.02 },
  forest: { ensemble: "forest", trees: 4 },
  boost: { ensemble: "boost", trees: 4 },
  "boosted values": { target: "level", ignore: ["y"], ensemble: "boost", trees: 4 },
  "a grid of thresholds": { step: { a: 4, b: 4, c: 4 } },
  "a moved threshold": { threshold: { high: 0.1 } },
}).map(([name, options], seed) => [name, options, seed]);

test.each(LEARNERS)("no reading breaks a rule, in a saved model or a retrained one: %s", async (_, options, seed) => {
  const rules = drawRules(seed, options.target ? [-5, 99.5] : ["low", "high"]);
  const given = { ...BASE, test: "none", ...options };
  const model = parseModel(formatModel(await train(table, { ...given, rule: rules.map(({ text }) => text) })));
  const retrained = model.ensemble ? [] : [await train(tableFromColumns(drawn(3)), { ...given, from: model })];
  const records = recordsOf(probes);
  for (const each of [model, ...retrained]) {
    expect(texts(each)).toEqual(texts(model));
    const ofTrees = answers({ ...each, rules: undefined });
    const expected = records.map((record, row) => rules.find(({ holds }) => holds(record))?.answer ?? ofTrees[row]);
    expect(answers(each)).toEqual(expected);
  }
  const taken = recordsOf(columns).filter((record) => rules.some(({ holds }) => holds(record))).length;
  expect(model.training.rules.reduce((sum, { rows }) => sum + rows, 0)).toBe(taken);
  if (!model.ensemble) expect(model.trees[0].nodes[0].statistics.rows).toBe(240 - taken);
});

test("a rule is shown as it was written, and what is shown gives the same rule", async () => {
  const rule = [
    'a >= 9 and room is "lab" -> high',
    "1 <= c < 2 and on is false -> low",
    'b is 3 and room not in {"hall", "shop"} (room may be missing) -> low',
    "a / b <= 0.1 and time_hour >= 22 -> high",
    "a / b >= 7.7 -> high",
    "max(a, c) < 1 and b > 9 (max(a, c) may be missing) -> low",
    "a is missing and room is present -> low",
  ];
  const model = await trainWith(rule);
  expect(texts(model)).toEqual(rule);
  expect(formatModel(model)).toContain('"if": "a", "below": 9,');
  expect(parseModel(formatModel(model)).rules).toEqual(model.rules);
});

test.each([
  ["a > 5", /has no ->/],
  ["rom == lab -> low", /character 1: there is no column "rom"[\s\S]*Did you mean "room"/],
  ["a > 5 and y == low -> low", /character 11: "y" is the target/],
  ["a > 5 -> hihg", /no row has the label "hihg"[\s\S]*Did you mean "high"/],
  ["a > b -> low", /character 5: "a" holds numbers/],
  ["room > 3 -> low", /holds text/],
  ["room == lab AND on -> low", /character 13: "AND"/],
  ["on -> low", /compared with nothing/],
  ["on == maybe -> low", /true or false/],
  ["a > 5 and -> low", /character 11: a column is needed/],
  ["(a > 5 -> low", /"\)" is needed/],
  ['room == "lab -> low', /not closed/],
  ['room == "" -> low', /read as a missing value/],
  ["time > 5 -> low", /holds timestamps/],
  ["a > 5 and a < 5 -> low", /no input can meet/],
  ["a > 5 (b may be missing) -> low", /no condition is about "b"/],
  ["b > 0 -> low", /cover every row/],
])("%s is refused", async (rule, message) => {
  await expect(trainWith([rule])).rejects.toThrow(message);
});

test("a note names a rule that earlier ones cover between them, and a category that no row has", async () => {
  const rules = [
    "a > 8 and b > 5 -> low",
    "a > 8 and b <= 5 (b may be missing) -> high",
    "a > 9 -> low",
    "a > 7 and room == lob -> low",
  ];
  const notices = (await trainWith(rules)).training.notices;
  expect(notices.filter((notice) => notice.includes("never applies"))).toEqual([expect.stringContaining("a > 9")]);
  expect(notices.join()).toMatch(/No row has "lob" in "room".*Did you mean "lab"/);
});

test("the score is the whole model's, on held-out rows and on a test table", async () => {
  const rule = ["b >= 6 -> low"];
  const model = await trainWith(rule, { test: probeTable, step: { b: 4 } });
  const { rows, value } = model.training.score;
  expect(Math.abs(value - evaluate(model, probeTable).accuracy)).toBeLessThanOrEqual((600 - rows) / 600 + 1e-12);
  const wrong = recordsOf(columns).filter(({ b, y }) => b >= 6 && y !== "low").length;
  expect(summarise(model).rules[0].disagreeing).toBe(wrong);
  expect((await trainWith(rule, { test: undefined })).training.score.value).toBeLessThanOrEqual(1 - wrong / 240 + 0.01);
});

test("--max-columns counts the rules' columns", async () => {
  const rule = ["on is true and c > 7 -> low"];
  for (const options of [
    {},
    { ensemble: "forest", trees: 3, effort: undefined },
    { ensemble: "boost", trees: 3, effort: undefined },
  ])
    for (const maxColumns of [2, 3])
      expect(inputsRead(await trainWith(rule, { ...options, maxColumns }))).toHaveLength(maxColumns);
  await expect(trainWith(rule, { maxColumns: 1 })).rejects.toThrow(/--max-columns 2 or more/);
});

test("a rule reads an ignored column, which no tree does, even after a retrain", async () => {
  const model = await trainWith(["level > 28 -> low"]);
  const again = await trainWith(undefined, { from: model, ignore: undefined });
  for (const each of [model, again]) {
    expect(texts(each)).toEqual(["level > 28 -> low"]);
    expect(summarise({ ...each, rules: undefined }).reads).not.toContain("level");
  }
  expect((await trainWith(["none"], { from: model })).rules).toBeUndefined();
});

test("diff finds the rows that a changed rule changes, and proves only what is so", async () => {
  const rules = ["a >= 9 and on is true -> low", "a > 9 and on is true -> low", "on is true and 9 <= a -> low"];
  for (const options of [{}, { ensemble: "boost", trees: 3, effort: undefined }]) {
    const [first, ...others] = await Promise.all(rules.map((rule) => trainWith([rule], options)));
    const [edited, reworded] = others.map(({ rules }) => ({ ...first, rules }));
    const before = answers(first);
    const changed = answers(edited).filter((answer, row) => answer !== before[row]).length;
    const found = await diff(first, edited, { data: probeTable });
    expect(found).toMatchObject({ equivalent: false, changedRows: changed });
    expect(found.changes.reduce((sum, { rows }) => sum + rows, 0)).toBe(changed);
    expect(JSON.stringify([found.changes.map(({ rule }) => rule), found.interface])).toMatch(/a is 9|is added: a > 9/);
    expect((await diff(first, reworded)).equivalent).toBe(true);
  }
});

test("explain and the report show the rules, and SHAP is refused by name", async () => {
  const model = await trainWith(["b >= 9 -> low"]);
  const taken = columns.b.filter((b) => b >= 9).length;
  const { givenRules, outline } = explain(model, table);
  expect([givenRules[0].rows, outline[0].rows]).toEqual([taken, 240 - taken]);
  const row = explain(model, table, { row: columns.b.indexOf(9) + 1 });
  expect(row).toMatchObject({ prediction: "low", rule: { number: 1 }, path: [{ column: "b", value: 9 }] });
  expect(row.shap).toBeUndefined();
  expect(() => shapValues(model, table)).toThrow(/--rule/);
  expect(await report(model, table)).toMatch(/Rules that are tried first[\s\S]*at least 9/);
});

test("shuffling a column moves rows into rules and out of them", async () => {
  const model = await trainWith(["b >= 7 and a < 6 -> low"]);
  const data = featureColumns(model, table).map(({ values }) => values);
  const { predictWith } = incrementalPredictor(model, (feature) => data[feature], 240, true);
  for (const feature of inputsRead(model)) {
    const moved = data.with(feature, data[feature].toReversed());
    const expected = columns.y.map((_, row) =>
      predictRow(
        model,
        moved.map((values) => values[row]),
      ),
    );
    expect([...predictWith(feature, moved[feature]).values]).toEqual(expected);
  }
});

test("a threshold for a recall counts the rows that rules answer", async () => {
  const draw = (seed) =>
    drawColumns(seed, 1200, (random) => {
      const [x, z] = [random(), random()];
      return { x, z, y: random() < x ? "high" : "low" };
    });
  // The rule misses a fifth of the label, so the tree must find seven eighths of the rest.
  const options = { target: "y", rule: ["z > 0.8 -> low"], minLeaf: 30, prune: "none", test: "none", threads: 1 };
  const model = await train(tableFromColumns(draw(1)), { ...options, threshold: { high: "recall:0.7" } });
  const fresh = draw(2);
  const found = answers(model, tableFromColumns(fresh)).filter((_, row) => fresh.y[row] === "high");
  expect(Math.abs(found.filter((label) => label === "high").length / found.length - 0.7)).toBeLessThan(0.05);
  await expect(train(tableFromColumns(draw(1)), { ...options, threshold: { high: "recall:0.9" } })).rejects.toThrow(
    /cannot reach a recall of 0.9: the rules give another answer to/,
  );
});
