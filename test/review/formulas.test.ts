import { expect, test } from "vitest";
import { describeExplanation } from "../../src/cli/explanation.ts";
import { datesPhrase } from "../../src/report/phrases.ts";
import { evaluate } from "../../src/workflow/evaluate.ts";
import { explain } from "../../src/workflow/explain/explain.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { train } from "../../src/workflow/train/train.ts";
import { shifts } from "../support/shifts.ts";

const { model, table } = shifts;
const formulas = [
  { name: "ts_weekday", formula: "weekday(ts)", note: "Monday is 1" },
  { name: "power", formula: "torque * speed" },
];

test("explain and evaluate define the computed features that are read, once", () => {
  expect(evaluate(model, table)).toMatchObject({ formulas, accuracy: 1 });
  for (const explanation of [explain(model), explain(model, table), explain(model, table, { row: 1 })]) {
    expect(explanation.formulas).toEqual(formulas);
    expect(describeExplanation(explanation, "text").split("power = torque * speed")).toHaveLength(2);
  }
});

test("a row shows its operands, and a timestamp as a date", () => {
  const { input, operands, shap } = explain(model, table, { row: 1 });
  expect(input).toEqual({ ts_weekday: 5, power: 6 });
  expect(operands).toEqual({ ts: "2024-03-08T09:30:00", torque: 2, speed: 3 });
  expect(shap.values).not.toHaveProperty("ts");
});

test("gains leave out a formula that only a rule spells out, but not a part of a kept date", async () => {
  const days = Array.from({ length: 28 }, (_, at) => at + 1);
  const rows = tableFromColumns({
    ts: days.map((day) => `2024-02-${String(day).padStart(2, "0")}`),
    a: days.map((day) => day % 5),
    b: days.map((day) => day % 3),
    y: days.map((day) => (day % 5 > 2 ? "high" : "low")),
  });
  const listed = async (options) => {
    const rule = ["a * b > 6 -> high", "weekday(ts) > 6 -> low"];
    const ruled = await train(rows, { target: "y", rule, threads: 1, test: "none", ...options });
    return explain(ruled, rows, { gains: true }).gains.map(({ name }) => name);
  };
  expect((await listed({})).sort()).toEqual(["a", "b"]);
  expect(await listed({ keep: ["ts"] })).toContain("ts_weekday");
});

test("gains are of the computed features, and never of a timestamp", () => {
  const names = explain(model, table, { gains: true }).gains.map(({ name }) => name);
  expect(names.sort()).toEqual(["power", "speed", "torque", "ts_hour", "ts_weekday"]);
});

test.for([
  ["weekday", 6, Infinity, "Saturday or Sunday"],
  ["month", -Infinity, 3, "January to March"],
  ["month", 7, 7, "July"],
  ["hour", 7, 21, "7:00 to 21:59"],
  ["hour", -Infinity, 5, "before 6:00"],
  ["year", -Infinity, 2012, "2012 or earlier"],
  ["year", 2012, 2014, "2012 to 2014"],
])("the %s from %d to %d reads as %s", ([part, least, greatest, text]) => {
  expect(datesPhrase(part, least, greatest)).toBe(text);
});
