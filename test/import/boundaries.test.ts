import fc from "fast-check";
import { expect, test } from "vitest";
import { floatAtMost, floatBelow, lastFailing } from "../../src/import/boundaries.ts";
import { nextUp } from "../../src/maths.ts";

const RUNS = { seed: 1, numRuns: 3000 };
const GREATEST_FLOAT = 3.4028234663852886e38;
const examples = [0, -0, 1, -1, 1e-45, -1e-45, GREATEST_FLOAT, -GREATEST_FLOAT].map((limit) => [limit]);

test("floatAtMost is the last double whose float is at most the limit", () => {
  const property = fc.property(fc.double({ min: -1e39, max: 1e39, noNaN: true }), (limit) => {
    const last = floatAtMost(limit);
    return Math.fround(last) <= limit && Math.fround(nextUp(last)) > limit;
  });
  fc.assert(property, { ...RUNS, examples });
  expect(floatAtMost(Infinity)).toBe(Infinity);
});

test("floatBelow is the last double whose float is under the limit", () => {
  const property = fc.property(fc.float({ min: -GREATEST_FLOAT, noNaN: true }), (limit) => {
    const last = floatBelow(limit);
    return Math.fround(last) < Math.fround(limit) && Math.fround(nextUp(last)) >= Math.fround(limit);
  });
  fc.assert(property, { ...RUNS, examples });
});

test("a scikit-learn tree fitted on 0.1 and 0.2 sends 0.15 right", () => {
  expect(floatAtMost((Math.fround(0.1) + Math.fround(0.2)) / 2)).toBeLessThan(0.15);
});

test("lastFailing finds the very last double", () => {
  const property = fc.property(fc.double({ min: -9, max: 9, noNaN: true }), (last) => {
    return lastFailing((x) => x > last, -10, 10) === last;
  });
  fc.assert(property, { ...RUNS, numRuns: 300 });
});
