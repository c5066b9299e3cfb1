import { existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { caseNamed, savedModel } from "../../import/saved.ts";
import { espalier } from "../../support/command.ts";

test("an imported model predicts a table as its library did", () => {
  const { names, rows, answers } = caseNamed("xgboost-3.4/two.ubj");
  const folder = dirname(savedModel("xgboost-3.4/two.ubj"));
  writeFileSync(join(folder, "rows.csv"), [names, ...rows].join("\n"));
  const run = espalier(folder, "import two.ubj --labels no,yes --out model.json");
  expect(run.stdout).toMatch(
    /^XGBoost binary:logistic: 3 trees, \d+ leaves, predicting one of 2 classes from 5 columns/,
  );
  expect(run.stderr).toMatch(/^note: The file does not record XGBoost's missing value[^\n]*\n$/);
  const predicted = espalier(folder, "predict model.json rows.csv").stdout.trim().split("\n").slice(1);
  expect(predicted).toEqual(answers.map(([label]) => ["no", "yes"][label]));
});

test("--json prints one object, and notices go to standard error", () => {
  const run = espalier(dirname(savedModel("lightgbm-4.7/forest.txt")), "import forest.txt --out model.json --json");
  expect(JSON.parse(run.stdout)).toMatchObject({ source: "LightGBM binary", trees: 3, leaves: 15, labels: [0, 1] });
  expect(run.stderr).toMatch(/^note: .*--labels/);
});

test.each([
  ["import dart.json", /nothing to write/],
  ["import absent.json --out model.json", /absent.json: there is no such file/],
  ["import . --out model.json", /metadata/],
  ["import dart.json --out dart.json", /--force/],
  ["import dart.json --features a --out model.json", /--features/],
])("%s exits with 2 and writes nothing", (words, message) => {
  const folder = dirname(savedModel("xgboost-3.4/dart.json"));
  const run = espalier(folder, words);
  expect([run.status, run.stdout, existsSync(join(folder, "model.json"))]).toEqual([2, "", false]);
  expect(run.stderr).toMatch(message);
});
