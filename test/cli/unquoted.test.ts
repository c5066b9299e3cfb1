import { expect, test } from "vitest";
import { checkOutputs } from "../../src/workflow/generate.ts";
import { espalier, scratch } from "../support/command.ts";

const TABLE = "x,Monthly Charges\n1,2\n3,4\n";

test.each([
  ["train t.csv --target Monthly Charges --out m.json", "--target 'Monthly Charges'"],
  ["train --target=Monthly Charges t.csv", "--target 'Monthly Charges'"],
  ["explain m.json --data t.csv --row name=Ann Lee", "--row 'name=Ann Lee'"],
  ["train t.csv --target x --out my model.json", "--out 'my model.json'"],
  ["train my table.csv --target x", "'my table.csv'"],
  ["train t.csv --target x absent.csv", undefined],
  ["train --target x absent", undefined],
])("%s is told that it meant %s", (line, meant) => {
  const { status, stderr } = espalier(scratch({ "t.csv": TABLE, "my table.csv": TABLE }), line);
  expect([status, /needs quotes\. Did you mean (.*)\?/.exec(stderr)?.[1]]).toEqual([2, meant]);
});

test.each([
  ["report.html", "espalier report model.json DATA --out report.html"],
  ["answers.csv", "espalier predict model.json DATA --out answers.csv"],
])("--out %s names the command that writes it", async (path, command) => {
  await expect(checkOutputs([path])).rejects.toThrow(command);
});
