import fc from "fast-check";
import { expect, test } from "vitest";
import { spelling } from "../../src/data/table.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";

const cellsFrom = (text) => tableFromColumns({ x: [text] }).columns[0];

test("a number's value is the one that Number gives", () => {
  const numeral = fc.stringMatching(/^[+-]?(\d{1,18}(\.\d{0,18})?|\.\d{1,18})(e-?\d\d?)?$/);
  fc.assert(
    fc.property(numeral, (text) => Object.is(cellsFrom(text).values[0], Number(text))),
    { seed: 2, numRuns: 5000 },
  );
});

test("whole numbers and short decimals keep their spelling", () => {
  const numeral = fc.stringMatching(/^[+-]?(\d{1,25}|\d{0,4}[.,]\d{1,5}|[1-9]\d{0,6}[.,]\d{0,8}|\d\dE\d)$/);
  fc.assert(
    fc.property(numeral, (text) => spelling(cellsFrom(text), 0) === text),
    { seed: 2, numRuns: 5000 },
  );
});

test.each(["0x10", "1_000", "1e", "-", ".", "1.2.3", "1e999"])("%s is no number", (text) => {
  expect(cellsFrom(text)).toMatchObject({ numbers: 0, words: [text] });
});
