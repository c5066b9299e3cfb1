import { describe, expect, test } from "vitest";
import { classFigures, confusionMatrix, weightedAverage } from "../../src/metrics/classes.ts";
import { thresholdCurve } from "../../src/metrics/curves.ts";
import { METRIC_NAMES, METRICS } from "../../src/metrics/metric.ts";
import recorded from "./fixtures/scores.json" with { type: "json" };

const near = (value) => (Array.isArray(value) ? value.map(near) : expect.closeTo(value, 11));

const outcomesOf = (lists) =>
  Object.fromEntries(
    Object.entries(lists).map(([name, list]) => [
      name === "answers" ? "predictions" : name,
      Array.isArray(list) ? Float64Array.from(list) : (list ?? undefined),
    ]),
  );

describe.each(recorded)("$name", (expected) => {
  const outcomes = outcomesOf(expected.outcomes);

  test.each(Object.entries(expected.scores))("%s equals scikit-learn's", (name, value) => {
    expect(METRICS[name].score(outcomes)).toEqual(near(value));
  });
});

describe.each(recorded.filter((each) => each.confusion))("$name", (expected) => {
  const outcomes = outcomesOf(expected.outcomes);

  test("the confusion matrix and each label's figures equal scikit-learn's", () => {
    const figures = classFigures(outcomes);
    const names = ["precision", "recall", "f1"];
    expect(confusionMatrix(outcomes)).toEqual(near(expected.confusion));
    expect([...names, "support"].map((name) => figures.map((each) => each[name]))).toEqual(near(expected.figures));
    expect(names.map((name) => weightedAverage(figures, name))).toEqual(near(expected.weighted));
  });

  test("the ROC and precision curves equal scikit-learn's", () => {
    const curve = thresholdCurve(outcomes, outcomes.positive);
    const along = (name) => curve.map((point) => point[name]);
    expect(["falsePositiveRate", "recall", "threshold"].map(along)).toEqual(near(expected.roc));
    expect(along("precision")).toEqual(near(expected.precisions));
  });
});

test("every metric has a recorded score", () => {
  expect(new Set(recorded.flatMap((each) => Object.keys(each.scores)))).toEqual(new Set(METRIC_NAMES));
});

test("AUC leaves out a label that no row has, and is NaN when all rows have one label", () => {
  const probabilities = [0.6, 0.2, 0.2, 0.3, 0.5, 0.2];
  const area = (truths) => METRICS.auc.score(outcomesOf({ truths, answers: [0, 1], classes: 3, probabilities }));
  expect(area([0, 1])).toBe(1);
  expect(area([1, 1])).toBeNaN();
});

test("R² of a constant that sums inexactly is still 0", () => {
  expect(METRICS.r2.score(outcomesOf({ truths: [0.1, 0.1, 0.1], answers: [0.1, 0.2, 0.1], classes: 0 }))).toBe(0);
});
