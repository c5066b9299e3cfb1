import { expect, test } from "vitest";
import { findLeaks } from "../../src/data/leaks.ts";
import { selectDataset } from "../../src/data/select.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { seeded } from "../support/models.ts";
import { listOf } from "./tables.ts";

const random = seeded(3);
const fails = listOf(1000, () => Number(random() < 0.1));
const price = listOf(1000, () => 1 + random() * 100);
const leaksOf = (columns, y) =>
  findLeaks(selectDataset(tableFromColumns({ noise: y.map(random), ...columns, y }), { target: "y" }).dataset);

test.each([
  ["a score that parts the labels", fails.map((fail) => fail + random() / 2), fails],
  ["the labels under other names", fails.map((fail, row) => `${fail ? "bad" : "good"}${row % 3}`), fails],
  ["a cell filled for one label only", fails.map((fail) => (fail ? random() : null)), fails],
  ["the value on another scale", price.map((value) => -Math.log(value)), price],
])("names %s", (_kind, x, y) => {
  expect(leaksOf({ x }, y)).toEqual([
    'Likely leak: "x" alone gives "y" away. If it is known only after the outcome, give --ignore x.',
  ]);
});

test("names flags that together mark a rare label, and a rare flag next to them", () => {
  const cause = (which) => fails.map((fail, row) => Number(fail === 1 && row % 3 === which));
  const flags = {
    shift: fails.map((_, row) => row % 2),
    heat: cause(0),
    wear: cause(1),
    power: cause(2),
    other: fails.map((_, row) => Number(row < 5)),
  };
  expect(leaksOf(flags, fails)).toEqual([expect.stringMatching(/"y" is "1".*--ignore heat,wear,power,other\.$/)]);
});

test("a column that is merely good is no leak", () => {
  const x = fails.map((fail) => fail + random() * 1.1);
  const kind = fails.map((fail) => (random() < 0.97 ? `k${fail}` : "unsure"));
  const rare = fails.map((fail, row) => Number(fail === 1 && row % 4 === 0));
  expect(leaksOf({ x, kind, rare }, fails)).toEqual([]);
  expect(leaksOf({ x: price.map((value) => value + random() * 5) }, price)).toEqual([]);
});
