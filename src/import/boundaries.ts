// Other libraries round before they compare. Rounding never reverses an order, so each of their tests is still one
// comparison of the unrounded number with a boundary, which these functions find.

import { nextDown, stepFloat } from "../maths.ts";

/** Where the float after the greatest would be. Rounding overflows half way to it. */
const BEYOND_FLOATS = 3.402823669209385e38;

/** The greatest double that rounds to `float`. */
function lastRoundingTo(float: number): number {
  if (float === Infinity) return float;
  const middle = (Math.max(float, -BEYOND_FLOATS) + Math.min(stepFloat(float, 1), BEYOND_FLOATS)) / 2;
  return Math.fround(middle) === float ? middle : nextDown(middle);
}

/** The `t` for which `x <= t` exactly when `float32(x) <= limit`. */
export function floatAtMost(limit: number): number {
  const nearest = Math.fround(limit);
  return lastRoundingTo(nearest <= limit ? nearest : stepFloat(nearest, -1));
}

/** The `t` for which `x <= t` exactly when `float32(x) < float32(limit)`. The limit is above `-Infinity`. */
export function floatBelow(limit: number): number {
  return lastRoundingTo(stepFloat(Math.fround(limit), -1));
}

/** The greatest double from `low` to `high` that fails `passes`, which turns true once between them and stays so. */
export function lastFailing(passes: (x: number) => boolean, low: number, high: number): number {
  let [fails, passed] = [low, high];
  for (let middle = (low + high) / 2; middle > fails && middle < passed; middle = (fails + passed) / 2) {
    if (passes(middle)) passed = middle;
    else fails = middle;
  }
  return fails;
}

/**
 * Whether thresholds that lie half way between a column's values show that those were floats. The midpoint of two floats
 * of like size has many decimal digits, and yet its last 16 bits are 0.
 */
export function areBetweenFloats(middles: readonly number[]): boolean {
  const long = middles.filter(
    (middle) => Math.abs(middle) > 1e-30 && !Number.isInteger(middle) && Number(middle.toPrecision(12)) !== middle,
  );
  const bits = new BigUint64Array(Float64Array.from(long).buffer);
  return 2 * bits.filter((each) => (each & 0xffffn) === 0n).length > long.length;
}
