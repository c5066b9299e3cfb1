import { expect, test } from "vitest";
import { diff, EspalierError, evaluate, explain, predict, report, shapValues, train } from "../../../src/index.ts";
import { randomModel } from "../../support/models.ts";

const model = randomModel(1, { kind: "classifier" });
const CALLS = {
  train: (data) => train(data, { target: "y" }),
  predict: (data) => predict(model, data),
  evaluate: (data) => evaluate(model, data),
  explain: (data) => explain(model, data),
  "explain a row": (data) => explain(model, data, { row: 1 }),
  shapValues: (data) => shapValues(model, data),
  report: (data) => report(model, data),
  diff: (data) => diff(model, model, { data }),
};

test.for(Object.keys(CALLS))("%s says how to make a table of a path, records or a promise", async (name) => {
  for (const data of ["rows.csv", [{ x: 1, y: 2 }], Promise.resolve()]) {
    const error = await (async () => CALLS[name](data))().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(EspalierError);
    expect(error.message).toContain("await readTable(path)");
  }
});
