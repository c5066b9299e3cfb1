import { expect, test } from "vitest";
import { formatModel } from "../../../src/model/file.ts";
import { espalier, scratch } from "../../support/command.ts";
import { atMost, leaf, modelOf, numberFeature, oneOf } from "../../support/models.ts";

const inputs = [
  { kind: "boolean", name: "open", spellings: ["False", "True"] },
  { ...numberFeature("temp"), missingCodes: ["-999"] },
];
const files = {
  "m.json": formatModel(modelOf(inputs, [false, true], [oneOf(0, [0], atMost(1, 5, leaf(1), leaf(0)), leaf(1))])),
  "rows.csv": "open,temp,y\nFALSE,-999,False\nFALSE,1,True\nTRUE,9,False\n",
};

test("explain shows booleans as booleans, and says which codes are missing", () => {
  const folder = scratch(files);
  const { stdout } = espalier(folder, "explain m.json");
  expect(stdout).toContain("open is false and temp <= 5 -> true");
  expect(stdout).toContain('These values count as missing: "-999".');
  const row = JSON.parse(espalier(folder, "explain m.json --data rows.csv --row 1 --label True --json").stdout);
  expect(row).toMatchObject({ prediction: false, input: { open: false, temp: null }, shap: { label: true } });
});

test("evaluate scores boolean labels in any spelling", () => {
  const folder = scratch(files);
  expect(espalier(folder, "evaluate m.json rows.csv").stdout).toMatch(
    /actual \\ predicted +false +true\nfalse +1 +1\n/,
  );
  const scores = JSON.parse(espalier(folder, "evaluate m.json rows.csv --positive FALSE --json").stdout);
  expect(scores).toMatchObject({ positive: false, accuracy: 2 / 3 });
});
