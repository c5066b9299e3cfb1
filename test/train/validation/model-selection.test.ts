import { expect, test } from "vitest";
import { chooseCandidate, listSizes } from "../../../src/train/validation/model-selection.ts";

const ACCURACY = { metric: "accuracy" };

// `noisy` trails `best` by 0.01 with a standard error of 0.03. `steady` trails by 0.0005 in both folds.
const baseline = { scores: [0.5, 0.5] };
const noisy = { scores: [0.92, 0.76] };
const steady = { scores: [0.8995, 0.7995] };
const best = { scores: [0.9, 0.8] };

test("the best candidate is the first with the best mean, in the metric's direction", () => {
  const candidates = [{ scores: [Number.NaN, Number.NaN] }, noisy, best, { ...best }, baseline];
  expect(chooseCandidate(candidates, ACCURACY, "best")).toBe(best);
  expect(chooseCandidate(candidates, { metric: "rmse" }, "best")).toBe(baseline);
});

test("the one-standard-error rule takes the first candidate that the folds cannot tell from the best", () => {
  expect(chooseCandidate([baseline, steady, noisy, best], ACCURACY, "one-standard-error")).toBe(noisy);
  expect(chooseCandidate([baseline, steady, best, noisy], ACCURACY, "one-standard-error")).toBe(best);
});

test("beside a baseline, a gain that is sure but negligible is forgone", () => {
  expect(chooseCandidate([baseline, steady, best], ACCURACY, "one-standard-error", baseline)).toBe(steady);
  expect(chooseCandidate([baseline, steady, best], ACCURACY, "best", baseline)).toBe(best);
});

test("each size is listed once, as the chosen candidate or else the first", () => {
  expect(listSizes([steady, best, baseline, noisy], best, [5, 5, 2, 2], [4, 3, 2, 1])).toEqual([
    { leaves: 2, score: 0.5, alpha: 2, chosen: false },
    { leaves: 5, score: expect.closeTo(0.85, 12), alpha: 3, chosen: true },
  ]);
});
