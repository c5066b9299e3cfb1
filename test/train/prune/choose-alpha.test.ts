import { expect, test } from "vitest";
import { chooseAlpha, findBestAlpha } from "../../../src/train/prune/choose-alpha.ts";

/** Candidates from [leaves, mean score, how many alphas]. The two folds differ by `spread` past the first size. */
function curve(steps, spread = 0) {
  return steps.flatMap(([leaves, score, count = 5]) => {
    const scores = leaves > 1 ? [score - spread, score + spread] : [score, score];
    return Array.from({ length: count }, () => ({ scores, results: scores.map(() => ({ leaves })) }));
  });
}

const leavesBy = (rule, candidates, metric = "accuracy") => rule(candidates, { metric }).results[0].leaves;
const chosen = (steps, spread, metric) => leavesBy(chooseAlpha, curve(steps, spread), metric);
const ROOT = [1, 0.5];

test("a doubling of the leaves must pay its price, however the folds differ", () => {
  expect(chosen([ROOT, [8, 0.85], [32, 0.852]])).toBe(8);
  expect(chosen([ROOT, [8, 0.85], [32, 0.9]], 0.1)).toBe(32);
  expect(leavesBy(findBestAlpha, curve([ROOT, [8, 0.85], [32, 0.852]]))).toBe(32);
});

test("one lucky alpha is not chosen", () => {
  expect(chosen([ROOT, [8, 0.85], [20, 0.83], [24, 0.86, 1], [28, 0.83]])).toBe(8);
});

test("an exact tree is kept, however little it adds", () => {
  expect(chosen([ROOT, [8, 0.999], [32, 1]])).toBe(32);
  expect(
    chosen(
      [
        [1, 9],
        [8, 0.01],
        [32, 0],
      ],
      0,
      "rmse",
    ),
  ).toBe(32);
});

test("a tree that cannot be told from one leaf is one leaf", () => {
  expect(chosen([ROOT, [8, 0.53]], 0.05)).toBe(1);
  expect(
    chosen([
      [1, Number.NaN],
      [8, Number.NaN],
    ]),
  ).toBe(1);
});
