import { expect, test } from "vitest";
import { predictProbabilities, predictRow } from "../../../src/model/evaluate.ts";
import { drawColumns, trainOn } from "../../support/tables.ts";
import { mixed, UNPRUNED } from "../ensemble/tables.ts";

const ensemble = "boost";

test.each([
  [{ learningRate: 1, l2: 0 }, 10],
  [{ learningRate: 0.5, l2: 0 }, 7.5],
  [{ learningRate: 1, l2: 4 }, 7.5],
  [{ learningRate: 1, l2: 0, l1: 8 }, 8],
])("a leaf under %j is the penalised Newton step", async (options, value) => {
  const columns = { x: [0, 0, 0, 0, 1, 1, 1, 1], y: [0, 0, 0, 0, 10, 10, 10, 10] };
  const model = await trainOn(columns, { ensemble, ...UNPRUNED, task: "regression", trees: 1, ...options });
  expect([0, 1].map((x) => predictRow(model, [x]))).toEqual([10 - value, value]);
});

test("probabilities converge to the class frequencies", async () => {
  const model = await trainOn(
    drawColumns(1, 2000, (_, row) => ({ x: row % 2, y: (row % 2 ? "aaaaaaabbc" : "abbbbbcccc")[(row >> 1) % 10] })),
    { ensemble, ...UNPRUNED },
  );
  // A step of 0.3 * error / hessian rounds to nothing under half a unit of 0.01, and the hessian is at most 0.5.
  const bound = (0.005 * 0.5) / 0.3;
  const errors = predictProbabilities(model, [1]).map((probability, label) => probability - [0.7, 0.2, 0.1][label]);
  expect(Math.max(...errors.map(Math.abs))).toBeLessThan(bound);
});

test("a threshold among three classes is refused", async () => {
  await expect(trainOn(mixed("three"), { ensemble, threshold: { low: 0.2 } })).rejects.toThrow(/--threshold/);
});
