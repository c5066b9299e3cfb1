// LightGBM's zero, which is a small interval, and which `zero_as_missing` sends where a missing value goes.

import { nextDown } from "../../maths.ts";
import type { NumberTest, Test, Tree } from "../../model/model.ts";
import { type Interval, routeIntervals } from "../intervals.ts";

/** LightGBM reads any magnitude up to this as 0. */
const LAST_ZERO = Math.fround(1e-35);
const LAST_NEGATIVE = nextDown(-LAST_ZERO);

/** A threshold that keeps the numbers which count as 0 together, on the side where 0 is. */
export function clearOfZero(threshold: number): number {
  if (Math.abs(threshold) > LAST_ZERO) return threshold;
  return threshold < 0 ? LAST_NEGATIVE : LAST_ZERO;
}

function intervalsOf({ threshold, missing }: NumberTest): Interval[] {
  return [...new Set([threshold, LAST_NEGATIVE, LAST_ZERO, Infinity])]
    .sort((a, b) => a - b)
    .map((end) => ({ end, side: Math.abs(end) <= LAST_ZERO ? missing : end <= threshold ? "left" : "right" }));
}

/** `trees`, with each test among `zeroIsMissing` sending zero where it sends a missing value. */
export function routeZeros(trees: readonly Tree[], zeroIsMissing: ReadonlySet<Test>): readonly Tree[] {
  const tests = [...zeroIsMissing].filter((test) => test.kind === "number");
  return routeIntervals(trees, new Map(tests.map((test) => [test, intervalsOf(test)])), {
    cause: "zero_as_missing",
    remedy: "Train it with NaN in place of the zeros that are missing, and without zero_as_missing.",
  });
}
