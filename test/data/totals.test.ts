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
  ["of a label, with a note below", [sheet(FLAGS, ";;15\nChecked;;\n")]],
  ["of a few large values", [sheet([300, 10, ...Array(28).fill(0)], "Grand total;435;310\n")]],
  ["that is rounded, in the first of two files", [sheet(SALES, "Summe;;450,1\n"), sheet(SALES)]],
])("a row of totals %s is refused with its line", async (_name, texts) => {
  await expect(trained(...texts)).rejects.toThrow(/line 32, column "y": .* is the sum of the cells above it/);
});

test("it is not scored on either", async () => {
  const [model, table] = [await trained(sheet(SALES)), await read(sheet(SALES, "Total;435;450\n"))];
  expect(() => evaluate(model, table)).toThrow("is the sum of the cells above it");
});

test.each([
  ["is only large", sheet(SALES, "a;30;460\n"), 31],
  ["is the sum by chance", sheet([1, 0, 1, 1, 0, 1, 1], "c;7;5\n"), 8],
  ["has a gap, as others do", sheet([1, 0, 1, 1, 0, 1, 1], "a;;1\nb;;6\n"), 9],
  ["doubles the one before it", sheet([1, 1, 2, 4, 8, 16, 32, 64]), 8],
])("a last row that %s is data", async (_name, text, rows) => {
  expect((await trained(text)).training.rows).toBe(rows);
});
