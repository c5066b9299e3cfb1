import { powerOfTen } from "../../maths.ts";

const LEAST_EXPONENT = -324;
const POWERS = Float64Array.from({ length: 634 }, (_, index) => powerOfTen(index + LEAST_EXPONENT));

const double = new DataView(new ArrayBuffer(8));

/** The greatest `e` for which ten to the `e` is at most `size`, which is positive and finite. */
export function exponentOf(size: number): number {
  // The power of two gives a guess that is never too low, and seldom too high; the table decides.
  double.setFloat64(0, size);
  let exponent = (((double.getUint16(0) >> 4) - 1022) * 78_914 + 1024) >> 18;
  while (POWERS[exponent - LEAST_EXPONENT] > size) exponent--;
  return exponent;
}

/** The multiple of ten to the `exponent` that is nearest to `value`, as the double that prints as that decimal. */
export function roundTo(value: number, exponent: number): number {
  const power = POWERS[Math.abs(exponent) - LEAST_EXPONENT];
  const units = Math.round(exponent < 0 ? value * power : value / power);
  if (!Number.isSafeInteger(units)) return value;
  // Up to 1e22 a power of ten is exact, so one operation rounds correctly. Adding 0 turns -0 into 0.
  if (Math.abs(exponent) <= 22) return (exponent < 0 ? units / power : units * power) + 0;
  return Number(`${units}e${exponent}`);
}

/** The shortest decimal in the middle half of the gap from `low` to `high`, and of those the nearest its middle. */
export function thresholdBetween(low: number, high: number): number {
  const middle = low / 2 + high / 2;
  const half = high / 2 - low / 2;
  if (!(half > 0)) return low;
  // The middle half holds at most one multiple of the coarser unit, and at least one of the finer.
  const exponent = exponentOf(half);
  const coarse = roundTo(middle, exponent + 1);
  const threshold = Math.abs(coarse - middle) <= half / 2 ? coarse : roundTo(middle, exponent);
  return threshold >= low && threshold < high ? threshold : low;
}

/** `count` times `step`, without the error that binary fractions bring: 3 times 0.1 is 0.3. */
export function multipleOf(step: number, count: number): number {
  const product = count * step;
  return product === 0 ? 0 : roundTo(product, exponentOf(Math.abs(product)) - 14);
}
