import { expect, test } from "vitest";
import { exp, floatReading, floatThreshold, log, nextUp, stepFloat } from "../../src/maths.ts";
import { predictProbabilities, predictRow } from "../../src/model/evaluate.ts";
import { simplify } from "../../src/model/simplify.ts";
import { probeRows } from "../../src/verify/probes.ts";
import { atMost, leaf, modelOf, numberFeature, randomModel, seeded } from "../support/models.ts";

const x = [numberFeature("x")];
const plain = { arithmetic: "fixed", base: [0, 0], multiplier: 1, link: "identity" };

test("shares are averaged, not counted as votes", () => {
  const trees = [leaf(0, [6, 4]), leaf(0, [6, 4]), leaf(1, [0, 10])];
  const model = modelOf(x, ["a", "b"], trees, { ...plain, combine: "shares", divisor: 30 });
  expect([predictRow(model, [0]), predictProbabilities(model, [0])]).toEqual([1, [0.4, 0.6]]);
});

test("a tied vote goes to the first label", () => {
  const trees = Array.from({ length: 10 }, (_, index) => leaf(1 - (index % 2)));
  expect(predictRow(modelOf(x, ["a", "b"], trees, { ...plain, combine: "vote", divisor: 10 }), [0])).toBe(0);
});

test("simplifying changes no answer and no probability", () => {
  for (let seed = 0; seed < 40; seed++) {
    const model = randomModel(seed, { trees: 2 });
    const rows = [...probeRows(model)];
    const ask = (question, asked) => rows.map((row) => question(asked, row));
    expect(ask(predictRow, simplify(model, false))).toEqual(ask(predictRow, model));
    expect(ask(predictProbabilities, simplify(model, true))).toEqual(ask(predictProbabilities, model));
  }
});

test("simplifying drops unreachable branches and splits whose sides are alike", () => {
  const side = atMost(0, 9, leaf(0, [0.6, 0.4]), leaf(1));
  const model = modelOf(x, ["a", "b"], [atMost(0, 5, side, leaf(0, [0.9, 0.1]))]);
  expect(simplify(model, false).trees[0].nodes).toEqual([leaf(0)]);
  expect(simplify(model, true).trees[0].nodes).toHaveLength(3);
});

test("exp and log agree with the engine's to rounding", () => {
  const random = seeded(1);
  for (let run = 0; run < 2000; run++) {
    const power = (random() - 0.5) * (run % 2 ? 1400 : 4);
    expect(Math.abs(exp(power) / Math.exp(power) - 1)).toBeLessThan(1e-15);
    expect(Math.abs(log(Math.exp(power)) / Math.log(Math.exp(power)) - 1)).toBeLessThan(1e-15);
  }
});

test("a float threshold parts the floats as their shortest decimals are parted", () => {
  for (const threshold of [2.45, -2.45, 0, -1e-60, 0.1, nextUp(0.1), 16777216.5, 1e39, -1e39]) {
    const float = floatThreshold(threshold);
    expect(floatReading(float)).toBeLessThanOrEqual(threshold);
    expect(floatReading(stepFloat(float, 1))).toBeGreaterThan(threshold);
  }
});
