import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { formatModel } from "../../../src/model/file.ts";
import { conditionsText } from "../../../src/review/conditions.ts";
import { explain } from "../../../src/workflow/explain/explain.ts";
import { shapValues } from "../../../src/workflow/explain/row.ts";
import { tableFromColumns, tableFromRecords } from "../../../src/workflow/files/table.ts";
import { importModel } from "../../../src/workflow/import.ts";
import { train } from "../../../src/workflow/train/train.ts";
import contributions from "../../review/fixtures/contributions.json" with { type: "json" };
import { espalier, scratch } from "../../support/command.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature, oneOf, seeded } from "../../support/models.ts";

// Quinlan's fourteen days.
const TENNIS = `outlook,temperature,humidity,windy,play
sunny,hot,high,calm,no
sunny,hot,high,gusty,no
overcast,hot,high,calm,yes
rain,mild,high,calm,yes
rain,cool,normal,calm,yes
rain,cool,normal,gusty,no
overcast,cool,normal,gusty,yes
sunny,mild,high,calm,no
sunny,cool,normal,calm,yes
rain,mild,normal,calm,yes
sunny,mild,normal,gusty,yes
overcast,mild,high,gusty,yes
overcast,hot,normal,calm,yes
rain,mild,high,gusty,no
`;
const [names, ...days] = TENNIS.trim()
  .split("\n")
  .map((line) => line.split(","));
const tennis = tableFromColumns(Object.fromEntries(names.map((name, at) => [name, days.map((day) => day[at])])));
const ID3 = { target: "play", criterion: "entropy", categories: "multiway", effort: 0, prune: "none", test: "none" };
const id3 = await train(tennis, ID3);
const run = (words, model = id3) =>
  espalier(scratch({ "m.json": formatModel(model), "t.csv": TENNIS }), `explain m.json ${words}`.trim());

const ages = modelOf(
  [numberFeature("age"), numberFeature("noise")],
  ["no", "yes"],
  [atMost(0, 35, atMost(0, 18, leaf(0), leaf(1)), leaf(0))],
);
const people = tableFromColumns({
  age: [10, 20, 25, 30, 35, 40, 50],
  y: ["no", "yes", "yes", "no", "yes", "no", "no"],
});

describe("a model", () => {
  test("rules merge their conditions and are ranked by rows, with support and confidence", () => {
    const { rules } = explain(ages, people);
    expect(rules.map((rule) => [conditionsText(rule.conditions), rule.answer, rule.support, rule.confidence])).toEqual([
      ["18 < age <= 35", "yes", 4 / 7, 0.75],
      ["age > 35 (age may be missing)", "no", 2 / 7, 1],
      ["age <= 18", "no", 1 / 7, 1],
    ]);
    expect(explain(ages, people, { rules: 1 }).rules).toHaveLength(1);
  });

  test("a regression rule has its mean error, by weight", () => {
    const model = modelOf([numberFeature("x")], [], [leaf(10)]);
    const table = tableFromColumns({ x: [1, 2], y: [8, 16], w: [3, 1] });
    expect(explain(model, table, { weight: "w" }).rules).toMatchObject([{ answer: 10, error: 3, rows: 2 }]);
  });

  test("a table without the target still gives support", () => {
    const { rules, metric, notices } = explain(ages, tableFromColumns({ age: [20, 21, 90] }));
    expect(rules[0]).toMatchObject({ answer: "yes", rows: 2 });
    expect([rules[0].confidence, metric]).toEqual([undefined, undefined]);
    expect(notices[0]).toContain('no column "y"');
  });

  test("a multiway split prints as one fork", () => {
    const lines = run("").stdout.split("\n\n")[1];
    expect(lines.split("\n").map((line) => line.slice(2))).toEqual([
      "all  [14 rows]",
      '├─ outlook is "overcast" -> yes  [4 rows, 100% right]',
      '├─ outlook is "rain"  [5 rows]',
      '│  ├─ windy is "calm" -> yes  [3 rows, 100% right]',
      '│  └─ windy is "gusty" -> no  [2 rows, 100% right]',
      '└─ outlook is "sunny"  [5 rows]',
      '   ├─ humidity is "high" -> no  [3 rows, 100% right]',
      '   └─ humidity is "normal" -> yes  [2 rows, 100% right]',
    ]);
  });

  test("impurity importance is each column's share of the entropy removed", () => {
    const shares = Object.fromEntries(explain(id3).importances.map(({ column, impurity }) => [column, impurity]));
    const lower = expect.closeTo(((5 / 14) * 0.971) / 0.9403, 3);
    expect(shares).toEqual({ outlook: expect.closeTo(0.2467 / 0.9403, 3), humidity: lower, windy: lower });
  });

  test("shuffling the one column that decides a fair coin loses half the accuracy", () => {
    const random = seeded(1);
    const [a, b] = [0, 1].map(() => Array.from({ length: 2000 }, random));
    const tree = atMost(1, 0.5, atMost(0, 0.5, leaf(0), leaf(0)), leaf(1));
    const model = modelOf([numberFeature("a"), numberFeature("b")], [0, 1], [tree]);
    const { importances } = explain(model, tableFromColumns({ a, b, y: b.map(Math.round) }));
    expect(importances.map(({ column, permutation }) => [column, permutation.loss])).toEqual([
      ["b", expect.closeTo(0.5, 1)],
      ["a", 0],
    ]);
  });

  test("a table that would take too long to shuffle is sampled, and a notice says so", () => {
    const labels = Array.from({ length: 2000 }, (_, label) => label);
    const model = modelOf([numberFeature("a")], labels, [atMost(0, 0.5, leaf(0), leaf(1))]);
    const a = Array.from({ length: 1500 }, (_, row) => row % 2);
    const table = tableFromColumns({ a, y: a });
    expect(explain(model, table).notices).toEqual([]);
    const { notices, importances } = explain(model, table, { metric: "log-loss" });
    expect(notices).toEqual(["Columns were shuffled in a sample of 1,000 of the 1,500 rows."]);
    expect(importances[0].permutation.rows).toBe(1000);
  });

  test("names stay text in a terminal and in markdown", () => {
    const model = modelOf(
      [categoryFeature("a\u001b[2J|\n```", ["<b>", "z"])],
      ["@all", "`x`"],
      [oneOf(0, [0], leaf(0), leaf(1))],
    );
    expect(run("", model).stdout).not.toContain("\u001b");
    const markdown = run("--format markdown", model).stdout;
    expect(markdown.match(/^```/gm)).toHaveLength(2);
    const prose = markdown.replace(/^```text$.*^```$/ms, "").replace(/(`+).*\1/g, "");
    expect(prose).toContain("### Rules");
    expect(prose).not.toMatch(/<b>|@all|`/);
  });
});

describe("gains", () => {
  test("play-tennis has the textbook's, by the model's own settings", () => {
    const { impurity, gains } = JSON.parse(run("--data t.csv --gains --json").stdout);
    expect(impurity).toBeCloseTo(0.9403, 4);
    expect(gains.map(({ name, gain }) => `${name} ${gain.toFixed(4)}`)).toEqual([
      "outlook 0.2467",
      "humidity 0.1518",
      "windy 0.0481",
      "temperature 0.0292",
    ]);
    expect(gains[0].ratio).toBeCloseTo(0.1564, 4);
  });

  test("flags override those settings", () => {
    const { impurity, gains } = explain(id3, tennis, { gains: true, criterion: "gini", categories: "sets" });
    expect([impurity, gains[0].gain]).toEqual([expect.closeTo(90 / 196, 10), expect.closeTo(90 / 196 - 5 / 14, 10)]);
  });
});

describe("one row", () => {
  test("the command gives its path, and SHAP values that sum to its probability", () => {
    const { prediction, path, shap } = JSON.parse(run("--data t.csv --row 1 --json").stdout);
    expect(prediction).toBe("no");
    expect(path.map(({ column, value }) => `${column}=${value}`)).toEqual(["outlook=sunny", "humidity=high"]);
    expect(shap.base).toBeCloseTo(5 / 14, 10);
    expect(shap.values.temperature).toBe(0);
    expect(Object.values(shap.values).reduce((a, b) => a + b, shap.base)).toBeCloseTo(1, 10);
    expect(run("--data t.csv --row 1").stdout).toMatch(/\(total\) +1\n/);
  });

  test("rows count from the table's first, with or without a target, and keep their spelling", () => {
    const table = tableFromRecords([
      { outlook: "hail", humidity: null, windy: "calm", play: null },
      { outlook: "rain", humidity: "high", windy: "calm", play: "no" },
    ]);
    expect(explain(id3, table, { row: 1 }).input).toEqual({ outlook: "hail", humidity: null, windy: "calm" });
  });

  test.each(contributions)("SHAP values equal XGBoost's pred_contribs under $objective", async (recorded) => {
    const model = await importModel(join(scratch({ "m.json": JSON.stringify(recorded.model) }), "m.json"));
    const table = tableFromRecords(recorded.rows);
    const labels = model.labels.slice(-recorded.contributions.length);
    recorded.contributions.forEach((rows, output) => {
      const { bases, values } = shapValues(model, table, { label: labels[output] });
      const found = rows.map((_, row) => [...values.subarray(4 * row, 4 * row + 4), bases[row]]);
      expect(found).toEqual(rows.map((row) => row.map((value) => expect.closeTo(value, 5))));
    });
  });

  test("a long table gives each row the values that it gets alone", () => {
    const random = seeded(2);
    const age = Array.from({ length: 40_000 }, () => 50 * random());
    const table = tableFromColumns({ age });
    const { bases, values } = shapValues(ages, table);
    for (const row of [0, 20_000, 39_999]) {
      const { shap } = explain(ages, table, { row: row + 1 });
      expect([bases[row], values[2 * row]]).toEqual([shap.base, shap.values.age]);
    }
  });
});

test.each([
  [undefined, { row: 1 }, "--row needs --data"],
  [undefined, { gains: true }, "--gains needs --data"],
  [tennis, { row: 15 }, "the table has 14 rows"],
  [tennis, { tree: 2 }, "the model has 1 tree"],
  [tennis, { label: "no" }, "--label needs --row"],
  [tennis, { row: 1, label: "nu" }, 'Did you mean "no"'],
  [tennis, { row: 1, rules: 2 }, "--rules does not apply with --row"],
  [tennis, { criterion: "gini" }, "--criterion needs --gains"],
  [tennis, { gains: true, criterion: "mse" }, "--criterion mse is for regression"],
  [tennis, { metric: "r2" }, "--metric r2 is for regression"],
])("an option that cannot be heeded is refused (%#)", (table, options, message) => {
  expect(() => explain(id3, table, options)).toThrow(message);
});
