import { join } from "node:path";
import { expect, test } from "vitest";
import { evaluate, readTable, train } from "../../src/index.ts";
import { scratch } from "../support/command.ts";
import { TEXTBOOK } from "../support/tables.ts";

const sheet = (values, end = "") =>
  `shop;size;y\n${values.map((y, row) => `${"ab"[row % 2]};${row};${y}\n`).join("")}${end}`;
const SALES = Array.from({ length: 30 }, (_, row) => `${row},5`);
const FLAGS = Array.from({ length: 30 }, (_, row) => row % 2);

function read(...texts) {
  const folder = scratch(Object.fromEntries(texts.entries()));
  return readTable(texts.map((_, at) => join(folder, String(at))));
}
const trained = async (...texts) => train(await read(...texts), { target: "y", ...TEXTBOOK });

test.each([
  ["of a value", [sheet(SALES, "Total;435;450\n")]],
  ["with its word among numbers, under a gap and over a note", [sheet(SALES, ";;\n;Total;450\nChecked;;\n")]],
  ["of a few large values", [sheet([300, 10, ...Array(28).fill(0)], "Grand total;435;310\n")]],
  ["that is rounded, in the first of two files", [sheet(SALES, "Summe;;450,1\n"), sheet(SALES)]],
  ["of amounts", [sheet(Array(30).fill("$1,200.50"), "Total;;$36,015.00\n")]],
])("a row of totals %s is left out with a note", async (_name, texts) => {
  const table = await read(...texts);
  expect(table.rows).toBe(30 * texts.length);
  expect(table.columns[1].words).toEqual([]);
  expect(table.notices).toEqual([expect.stringMatching(/^Left out the totals on line 3[23] of "0"/)]);
});

test("totals are found at the end of many blocks", async () => {
  expect((await read(sheet(Array(60_000).fill(2), "Total;;120000\n"))).rows).toBe(60_000);
});

test("totals with no word are refused, in training and in scoring", async () => {
  const text = sheet(FLAGS, ";;15\nChecked;;\n");
  await expect(trained(text)).rejects.toThrow(/line 32, column "y": .* is the sum of the cells above it/);
  const [model, table] = [await trained(sheet(FLAGS)), await read(text)];
  expect(() => evaluate(model, table)).toThrow("is the sum of the cells above it");
});

test("training and scoring carry the note", async () => {
  const table = await read(sheet(SALES, "Total;435;450\n"));
  const model = await train(table, { target: "y", ...TEXTBOOK });
  for (const { notices } of [model.training, evaluate(model, table)]) expect(notices).toContain(table.notices[0]);
});

test.each([
  ["is named Total, and is no sum", sheet(SALES, "Total;30;7\n"), 31],
  ["is only large", sheet(SALES, "a;30;460\n"), 31],
  ["is the sum by chance", sheet([1, 0, 1, 1, 0, 1, 1], "c;7;5\n"), 8],
  ["has a gap, as others do", sheet([1, 0, 1, 1, 0, 1, 1], "a;;1\nb;;6\n"), 9],
  ["doubles the one before it", sheet([1, 1, 2, 4, 8, 16, 32, 64]), 8],
])("a last row that %s is data", async (_name, text, rows) => {
  expect((await trained(text)).training.rows).toBe(rows);
});
