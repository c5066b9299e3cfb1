import { describe, expect, test } from "vitest";
import { describeExplanation } from "../../../src/cli/explanation.ts";
import { describeSummary } from "../../../src/cli/summary.ts";
import { evaluate, explain, formatModel, parseModel, summarise, tableFromColumns, train } from "../../../src/index.ts";
import { predictChunks } from "../../../src/workflow/predict.ts";

const TEXTBOOK = { target: "y", effort: 0, prune: "none", test: "none" };
const column = (make) => Array.from({ length: 40 }, (_, row) => make(row));
const columns = {
  size: column((row) => row % 10),
  colour: column((row) => (row < 20 ? "red" : "blue")),
  y: column((row) => (row < 20 && row % 10 > 4 ? "yes" : "no")),
};
const table = tableFromColumns(columns);
const model = await train(table, TEXTBOOK);
const changed = (name, cell) => tableFromColumns({ ...columns, [name]: columns[name].with(0, cell) });
const text = (...given) => describeExplanation(explain(...given), "text");

describe("missing and unseen values", () => {
  test("are not named where the data has none", () => {
    for (const each of [text(model), text(model, table), text(model, changed("size", null), { row: 2 })])
      expect(each).not.toMatch(/missing|unseen/);
  });

  test("are named for the columns that have some", () => {
    const gaps = text(model, changed("size", null));
    expect(gaps).toMatch(/size [<>=]+ [\d.]+ or missing/);
    expect(gaps).toContain("(size may be missing)");
    expect(gaps).not.toMatch(/" or missing|unseen/);
    expect(text(model, changed("colour", "green"))).toMatch(/colour is "\w+" or unseen/);
    expect(text(model, changed("size", null), { row: 1 })).toContain("or missing");
  });

  test("are those of the training rows when there is no table", async () => {
    const saved = parseModel(formatModel(await train(changed("size", null), TEXTBOOK)));
    expect(explain(saved).unusual).toEqual({ missing: ["size"], unseen: [] });
    expect(text({ ...model, training: undefined })).toContain("or missing");
  });
});

test("figures are given in plain words", async () => {
  expect(text(model, table)).toContain("10 rows (25.0% of all), 100% right");
  expect(text(model, table)).not.toMatch(/support|confidence/);
  const ofValue = await train(table, { target: "size", task: "regression", threads: 1 });
  expect(describeSummary(summarise(ofValue), true)).toContain("R² is the share of the variation");
});

describe("--row COL=VALUE", () => {
  const withIds = tableFromColumns({ ...columns, "a=b": column((row) => ["007", "7.0", "k=v"][row] ?? `n${row}`) });

  test.each([
    ["a=b=007", 1],
    ["a=b=7", 2],
    ["A=B=k=v", 3],
  ])("%s is row %i", (row, number) => {
    expect(explain(model, withIds, { row })).toEqual(explain(model, withIds, { row: number }));
  });

  test.each([
    ["size=3", '4 rows have "3": rows 4, 14, 24, 34.'],
    ["colour=rad", 'no row has "rad".\nDid you mean "red"?'],
    ["color=red", 'there is no column "color" for --row'],
    ["red", "--row takes N|COL=VALUE"],
  ])("%s is refused", (row, message) => {
    expect(() => explain(model, withIds, { row })).toThrow(message);
  });
});

describe("spellings", () => {
  const respelled = { ...changed("colour", "Red"), notices: ["Left out a line."] };
  const NOTES = ["Left out a line.", 'In "colour", read "Red" as "red".'];

  test("every command says what reading did", async () => {
    const notices = [];
    for await (const _ of predictChunks(model, [respelled], {}, notices));
    const explained = [{}, { row: 1 }, { gains: true }].map((options) => explain(model, respelled, options).notices);
    for (const each of [notices, evaluate(model, respelled).notices, ...explained])
      expect(each.slice(0, 2)).toEqual(NOTES.map((note) => expect.stringContaining(note)));
    expect(evaluate(model, changed("y", "No")).notices[0]).toBe('In "y", read "No" as "no".');
  });

  test("--gains joins them unless training kept them apart", async () => {
    const gains = (of, data) => explain(of, data, { gains: true, categories: "multiway" }).gains;
    expect(gains(model, respelled)).toEqual(gains(model, table));
    const apart = await train(table, { ...TEXTBOOK, categorical: ["colour"] });
    expect(gains(apart, respelled)).not.toEqual(gains(apart, table));
  });
});
