// Sums and linear leaves as C. Columns are quantised, and floats built, by shifting bits, so no float routine is linked.

import { LEAF_FRACTION_BITS, TERM_RANGE } from "../../model/sums.ts";
import { type Code, code, join } from "../code.ts";
import { type Route, SHORT_SHIFT } from "../program/sums.ts";
import type { Field } from "./api.ts";
import { holdsMissing, type Lvalue } from "./conditions.ts";
import type { Unit } from "./unit.ts";

export type SumHelper = "shifted" | "quantise" | "round_double" | `round_${32 | 64}` | "linear" | "to_float";

export function sumHelpers({ api: { prefix }, macros, helper }: Omit<Unit, "helpers">): Record<SumHelper, () => Code> {
  const rounder = (width: 32 | 64): Code => code`/* The bits of the float nearest to a whole number. */
static inline uint32_t ${prefix}_round_${width}(uint${width}_t size, int negative) {
  uint32_t head = negative ? ${256 + 125 + width} : ${125 + width};
  if (negative) size = 0 - size;
  if (size == 0) return 0;
  for (; size >> ${width - 1} == 0; size <<= 1) head--;
  const uint32_t kept = (uint32_t)(size >> ${width - 24});
  return (head << 23) + kept + (((size << 24) | (kept & 1)) > (uint${width}_t)1 << ${width - 1});
}`;
  return {
    shifted: () => code`/* floor(x / 2^right) - centre, clamped. */
${macros.use("ESPALIER_INLINE")} int32_t ${prefix}_shifted(int32_t x, int right, int32_t centre) {
  x = (x >> (right > 31 ? 31 : right)) - centre;
  const int32_t sign = x >> 31;
  return (x ^ sign) >> ${Math.log2(-TERM_RANGE[0])} ? sign ^ ${TERM_RANGE[1]} : x;
}`,
    quantise:
      () => code`/* floor(x * 2^shift) - centre, clamped, from the bits of the float x. It is 0 when x is missing. */
static inline int32_t ${prefix}_quantise(uint32_t bits, int shift, int32_t centre) {
  const int exponent = (int)(bits << 1 >> 24);
  if (exponent == 0xff) return 0;
  /* The top bit goes to 29. Zero and subnormals are shifted out whole, so only being below zero counts. */
  int32_t size = (int32_t)(((bits << 8) | 0x80000000u) >> 2);
  int right = 156 - exponent - shift;
  if (right < 0) {
    size = 0x40000000;
    right = 0;
  }
  return ${helper("shifted")}(bits > 0x80000000u ? -size : size, right, centre);
}`,
    round_double: () => code`/* The bits of the float nearest to a double. */
static inline uint32_t ${prefix}_round_double(uint64_t bits) {
  const int exponent = (int)(bits << 1 >> 53) - 897, dropped = exponent < 0 ? 7 - exponent : 7;
  if (exponent > 253) return 0x7f800000;
  if (dropped > 31) return 0;
  uint32_t size = (uint32_t)(bits << 12 >> 34) | 0x40000000 | (uint32_t)(bits << 42 != 0);
  size = (size + ((uint32_t)1 << (dropped - 1)) - 1 + ((size >> dropped) & 1)) >> dropped;
  return ((uint32_t)(bits >> 63) << 31) + (exponent < 0 ? 0 : (uint32_t)exponent << 23) + size;
}`,
    round_32: () => rounder(32),
    round_64: () => rounder(64),
    linear: () => code`/* A linear leaf's prediction, as a whole number. */
static inline int32_t ${prefix}_linear(int32_t intercept, int32_t total, int32_t low, int32_t high) {
  int32_t units = intercept + (total >> ${LEAF_FRACTION_BITS});
  if (units > high) units = high;
  return units < low ? low : units;
}`,
    to_float: () => code`/* units / 2^shift, built from bits. It is exact, since units is at most 2^24 in size. */
static inline float ${prefix}_to_float(int32_t units, int shift) {
  union { uint32_t bits; float value; } both;
  uint32_t size = (uint32_t)units, head = (uint32_t)(149 - shift);
  if (units < 0) {
    size = 0 - size;
    head += 256;
  }
  if (size != 0) {
    for (; size >> 23 == 0; size <<= 1) head--;
    size += head << 23;
  }
  both.bits = size;
  return both.value;
}`,
  };
}

/** An expression for a reading as a whole number. */
export function quantisedCode(
  unit: Unit,
  field: Field,
  route: Route,
  x: Lvalue,
  shift: Code | number,
  centre: Code | number,
): Code {
  const { helper } = unit;
  const bits = (): Code => {
    if (route === "float") return code`${helper("float_bits")}(${x.address})`;
    if (route === "double") return code`${helper("round_double")}(${helper("double_bits")}(${x.address}))`;
    const width = route === "long" ? 32 : 64;
    return code`${helper(`round_${width}`)}((uint${width}_t)${x.value}, ${field.type.range?.[0] ? code`${x.value} < 0` : 0})`;
  };
  const right = typeof shift === "number" ? SHORT_SHIFT - shift : code`${SHORT_SHIFT} - ${shift}`;
  const value =
    route === "short"
      ? code`${helper("shifted")}((int32_t)${x.value} * ${2 ** SHORT_SHIFT}, ${right}, ${centre})`
      : code`${helper("quantise")}(${bits()}, ${shift}, ${centre})`;
  const tests = field.missing.map((each) => holdsMissing(unit, field, each, x));
  return tests.length > 0 ? code`${join(tests, " || ")} ? 0 : ${value}` : value;
}
