// Portable floating-point functions. The language leaves Math.exp, Math.log and ** to the engine. These functions use
// only arithmetic that IEEE 754 fixes, so the results are the same on every machine.

const double = new DataView(new ArrayBuffer(8));

// ln 2 in two parts: the first has few enough bits that its product with any exponent is exact.
const LN2_HIGH = 0.6931471803691238;
const LN2_LOW = 1.9082149292705877e-10;

function powerOfTwo(exponent: number): number {
  double.setUint32(0, (exponent + 1023) << 20);
  double.setUint32(4, 0);
  return double.getFloat64(0);
}

/** e to the `x`, to a few units in the last place. */
export function exp(x: number): number {
  if (x > 710) return Infinity;
  if (x < -746) return 0;
  const twos = Math.round(x * Math.LOG2E);
  const rest = x - twos * LN2_HIGH - twos * LN2_LOW;
  let sum = 1;
  for (let term = 13; term > 0; term--) sum = 1 + (sum * rest) / term;
  return sum * powerOfTwo(twos >> 1) * powerOfTwo(twos - (twos >> 1));
}

/** The natural logarithm, to a few units in the last place. */
export function log(x: number): number {
  if (!(x > 0 && x < Infinity)) return x === 0 ? -Infinity : x > 0 ? x : Number.NaN;
  const lift = x < 1e-300 ? 100 : 0;
  double.setFloat64(0, lift ? x * powerOfTwo(lift) : x);
  const high = double.getUint32(0);
  double.setUint32(0, (high & 0xfffff) | 0x3ff00000);
  const halve = double.getFloat64(0) > Math.SQRT2;
  const fraction = halve ? double.getFloat64(0) / 2 : double.getFloat64(0);
  const twos = (high >>> 20) - 1023 - lift + (halve ? 1 : 0);
  const ratio = (fraction - 1) / (fraction + 1);
  let sum = 0;
  for (let odd = 21; odd > 0; odd -= 2) sum = 1 / odd + sum * ratio * ratio;
  return twos * LN2_HIGH + (twos * LN2_LOW + 2 * ratio * sum);
}

/** The double nearest to ten to the `exponent`. */
export function powerOfTen(exponent: number): number {
  return Number(`1e${exponent}`);
}

/** The least double above `x`. */
export function nextUp(x: number): number {
  if (!(x < Infinity)) return x;
  if (x === 0) return Number.MIN_VALUE;
  double.setFloat64(0, x);
  double.setBigInt64(0, double.getBigInt64(0) + (x > 0 ? 1n : -1n));
  return double.getFloat64(0);
}

/** The greatest double below `x`. */
export function nextDown(x: number): number {
  return -nextUp(-x);
}

/** The float after (`1`) or before (`-1`) the float `x`. */
export function stepFloat(x: number, direction: 1 | -1): number {
  if (x === direction * Infinity) return x;
  double.setFloat32(0, x === 0 ? direction * 0 : x);
  double.setInt32(0, double.getInt32(0) + (x * direction >= 0 ? 1 : -1));
  return double.getFloat32(0);
}

/** The reading that a C float stands for: the shortest decimal that prints it, so 2.45 for `2.45f`. */
export function floatReading(float: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const decimal = Number(float.toPrecision(digits));
    if (Math.fround(decimal) === float) return decimal;
  }
  return Number(float.toPrecision(9));
}

/** Whether `value` is a float that takes many more digits to write as a double. */
export function isLongFloat(value: number): boolean {
  return Math.fround(value) === value && Number(value.toPrecision(12)) !== value;
}

/** The greatest float whose reading is at most `threshold`: on floats, `x <= threshold` becomes `x <= this`. */
export function floatThreshold(threshold: number): number {
  const nearest = Math.fround(threshold);
  return floatReading(nearest) <= threshold ? nearest : stepFloat(nearest, -1);
}

/** The number of the ascending `values` that are less than `value`. */
export function countBelow(values: Float64Array, value: number): number {
  let below = 0;
  for (let step = 1 << (31 - Math.clz32(values.length)); step > 0; step >>= 1) {
    if (below + step <= values.length) below += step * Number(values[below + step - 1] < value);
  }
  return below;
}
