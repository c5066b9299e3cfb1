import fc from "fast-check";
import { expect, test } from "vitest";
import { decimalExponent, thresholdBetween } from "../../../src/train/columns/rounding.ts";

test.each([
  [1.9, 3, 2.5],
  [0, 1, 0.5],
  [6, 7, 6.5],
  [-7, -6, -6.5],
  [-1, 2, 0],
  [360, 371, 366],
  [90, 130, 100],
  [1e-30, 3e-30, 2e-30],
])("the threshold between %d and %d is %d", (low, high, threshold) => {
  expect(thresholdBetween(low, high)).toBe(threshold);
});

test("a threshold separates any two doubles", () => {
  const finite = fc.double({ noNaN: true, noDefaultInfinity: true });
  fc.assert(
    fc.property(finite, finite, (a, b) => {
      fc.pre(a !== b);
      const threshold = thresholdBetween(Math.min(a, b), Math.max(a, b));
      return Math.min(a, b) <= threshold && threshold < Math.max(a, b);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test("a number's exponent is that of its decimal", () => {
  for (let exponent = -323; exponent <= 307; exponent++) {
    const sizes = ["1", "1.5", "2", "5", "9"].map((digits) => Number(`${digits}e${exponent}`));
    expect(sizes.map(decimalExponent)).toEqual(sizes.map(() => exponent));
  }
});
