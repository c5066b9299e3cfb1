// Decimal rounding, for thresholds and leaf values that print with few digits.

import { powerOfTen } from "../../maths.ts";

const MIN_EXPONENT = -324;
const POWERS = Float64Array.from({ length: 634 }, (_, index) => powerOfTen(index + MIN_EXPONENT));

const double = new DataView(new ArrayBuffer(8));

/** floor(log10(magnitude)), exactly, for a positive finite `magnitude`. */
export function decimalExponent(magnitude: number): number {
  // The binary exponent times log10(2), which is 78,914 / 2^18, is never too low and seldom too high. The table of
  // powers corrects the estimate.
  double.setFloat64(0, magnitude);
  let exponent = (((double.getUint16(0) >> 4) - 1022) * 78_914 + 1024) >> 18;
  while (POWERS[exponent - MIN_EXPONENT] > magnitude) exponent--;
  return exponent;
}

/** The multiple of ten to the `exponent` that is nearest to `value`, as the double that prints as that decimal. */
export function roundTo(value: number, exponent: number): number {
  const power = POWERS[Math.abs(exponent) - MIN_EXPONENT];
  const units = Math.round(exponent < 0 ? value * power : value / power);
  if (!Number.isSafeInteger(units)) return value;
  // Up to 1e22 a power of ten is exact, so one operation rounds correctly. Adding 0 turns -0 into 0.
  if (Math.abs(exponent) <= 22) return (exponent < 0 ? units / power : units * power) + 0;
  return Number(`${units}e${exponent}`);
}

/** The shortest decimal in the middle half of the interval from `low` to `high`. Of several, the nearest the middle. */
export function thresholdBetween(low: number, high: number): number {
  const middle = low / 2 + high / 2;
  const half = high / 2 - low / 2;
  if (!(half > 0)) return low;
  // The middle half holds at most one multiple of the coarser unit, and at least one of the finer.
  const exponent = decimalExponent(half);
  const coarse = roundTo(middle, exponent + 1);
  const threshold = Math.abs(coarse - middle) <= half / 2 ? coarse : roundTo(middle, exponent);
  return threshold >= low && threshold < high ? threshold : low;
}

/** `count` times `step`, without binary rounding error: 3 times 0.1 is 0.3. */
export function decimalMultiple(step: number, count: number): number {
  const product = count * step;
  return product === 0 ? 0 : roundTo(product, decimalExponent(Math.abs(product)) - 14);
}
