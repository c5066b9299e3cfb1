import { expect, test } from "vitest";
import { csvCell } from "../../../src/workflow/files/csv.ts";

test.each([
  ["=1+1", "'=1+1"],
  ["-2+3", "'-2+3"],
  ["@SUM(A1)", "'@SUM(A1)"],
  ["\t=A1", '"\'\t=A1"'],
  ['a,"b"', '"a,""b"""'],
  ["a;=A1", '"a;=A1"'],
  ["-3", "-3"],
  ["-$1,200.50", '"-$1,200.50"'],
  ["-5%", "-5%"],
  ["-5%+A1", "'-5%+A1"],
  [-3, "-3"],
  ["+", "+"],
])("the label %j is written as %j", (label, cell) => {
  expect(csvCell(label)).toBe(cell);
});
