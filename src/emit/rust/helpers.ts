// The small functions that generated Rust may call. `core` has no `sqrt`, `exp` or `floor`, nor in Rust 1.63 a float's `abs`.

import { DAY, TIME_RANGE } from "../../calendar.ts";
import { SHORT } from "../../model/stream/statistics.ts";
import { LEAF_FRACTION_BITS, TERM_RANGE } from "../../model/sums.ts";
import { type Code, code } from "../code.ts";
import type { Program } from "../program/program.ts";
import { TYPES } from "../program/scalars.ts";
import { SHORT_SHIFT } from "../program/sums.ts";
import { linkSeries } from "../program/totals.ts";
import { literal, typeName } from "./syntax.ts";

export type Float = "f32" | "f64";
type FloatHelper = "finite" | "abs" | "min" | "max" | "sqrt";
type LinkHelper = "score" | "exp" | "sigmoid" | "softplus" | "square";
type TimeHelper = "is_time" | "days" | "months" | "hour" | "weekday" | "month" | "year";
type WholeHelper =
  `${"scale" | "quantise"}${"" | "_short"}` | "clamped_linear" | "clamp_term" | "clamp" | "quantise_sample";

export type Helper = `${FloatHelper}_${Float}` | LinkHelper | TimeHelper | WholeHelper;

/** A helper's name. The module then defines it. */
export type Call = (name: Helper) => Code;
type Definitions<Name extends Helper> = Record<Name, () => Code>;

function floatHelpers<Type extends Float>(type: Type): Definitions<`${FloatHelper}_${Type}`> {
  const float: Float = type;
  const [width, fraction, bias] = float === "f32" ? [32, 23, 127] : [64, 52, 1023];
  const pick = (name: "min" | "max"): Code => code`fn ${name}_${float}(a: ${float}, b: ${float}) -> ${float} {
    if a ${name === "min" ? "<" : ">"} b || a.is_nan() { a } else { b }
}`;
  const definitions: Record<FloatHelper, () => Code> = {
    finite: () => code`/// One step of a formula: missing unless it is finite.
fn finite_${float}(x: ${float}) -> ${float} {
    if x.is_finite() { x } else { ${float}::NAN }
}`,
    abs: () => code`fn abs_${float}(x: ${float}) -> ${float} {
    ${float}::from_bits(x.to_bits() & (u${width}::MAX >> 1))
}`,
    min: () => pick("min"),
    max: () => pick("max"),
    sqrt: () => code`/// The square root, a bit at a time, rounded to nearest.
fn sqrt_${float}(x: ${float}) -> ${float} {
    const ONE: u${width} = 1 << ${fraction};
    if x <= 0.0 || x.is_nan() {
        return if x == 0.0 { x } else { ${float}::NAN };
    }
    let (stored, digits) = (x.to_bits() >> ${fraction}, x.to_bits() & (ONE - 1));
    let (exponent, mut rest) = if stored > 0 {
        (stored + ${bias}, digits | ONE)
    } else {
        let shift = ${width === 32 ? code`digits.leading_zeros()` : code`u64::from(digits.leading_zeros())`} - ${width - fraction - 1};
        (${bias + 1} - shift, digits << shift)
    };
    rest <<= 1 + exponent % 2;
    let (mut root, mut bit) = (0, 2 * ONE);
    while bit > 0 {
        if 2 * root + bit <= rest {
            rest -= 2 * root + bit;
            root += bit;
        }
        bit >>= 1;
        rest <<= 1;
    }
    ${float}::from_bits(((root + 1) >> 1) + ((exponent / 2 - 1) << ${fraction}))
}`,
  };
  return Object.fromEntries(
    Object.entries(definitions).map(([name, define]) => [`${name}_${type}`, define]),
  ) as Definitions<`${FloatHelper}_${Type}`>;
}

/** The links, by the series of src/maths.ts. */
function linkHelpers({ real: type, body }: Program, call: Call): Definitions<LinkHelper> {
  const real = typeName(type);
  const number = (value: number): Code => literal(value, type);
  const { high, low, limit, terms, lastOdd } = linkSeries(type);
  const { multiplier = 1, divisor = 1 } = body.kind === "ensemble" ? body.totals : {};
  return {
    score: () => code`fn score(total: ${real}) -> ${real} {
    ${multiplier === -1 && "-"}total${Math.abs(multiplier) !== 1 && code` * ${number(multiplier)}`}${divisor !== 1 && code` / ${number(divisor)}`}
}`,
    exp: () => code`fn exp(x: ${real}) -> ${real} {
    let x = x.clamp(${number(-limit)}, ${number(limit)});
    let twos = (x * core::${real}::consts::LOG2_E + 2048.5) as i16 - 2048;
    let rest = x - ${real}::from(twos) * ${number(high)} - ${real}::from(twos) * ${number(low)};
    let sum = (1..${terms + 1}_u8).rfold(1.0, |sum, term| 1.0 + sum * rest / ${real}::from(term));
    let power = |twos: i16| ${real}::from_bits(${type === TYPES.f32 ? "((twos + 127) as u32) << 23" : "((twos + 1023) as u64) << 52"});
    sum * power(twos / 2) * power(twos - twos / 2)
}`,
    sigmoid: () => code`fn sigmoid(x: ${real}) -> ${real} {
    1.0 / (1.0 + ${call("exp")}(-x))
}`,
    softplus: () => code`fn softplus(x: ${real}) -> ${real} {
    let power = ${call("exp")}(x.min(-x));
    let ratio = ${type === TYPES.f64 ? "((1.0 + power) - 1.0) / ((1.0 + power) + 1.0)" : "power / (power + 2.0)"};
    let sum = (0..${(lastOdd + 1) / 2}_u8).rfold(0.0, |sum, term| 1.0 / ${real}::from(2 * term + 1) + sum * ratio * ratio);
    x.max(0.0) + 2.0 * ratio * sum
}`,
    square: () => code`fn square(x: ${real}) -> ${real} {
    x * x.max(-x)
}`,
  };
}

function timeHelpers(call: Call): Definitions<TimeHelper> {
  const part = (name: TimeHelper, value: Code): Code => code`fn ${name}(seconds: i64) -> i32 {\n    ${value}\n}`;
  return {
    is_time: () => code`/// A timestamp outside the years 1000 to 9999 is missing.
fn is_time(seconds: i64) -> bool {
    (${TIME_RANGE[0]}..=${TIME_RANGE[1]}).contains(&seconds)
}`,
    days: () => part("days", code`seconds.div_euclid(${DAY}) as i32`),
    months: () => code`/// The months from January of the year 0.
fn months(seconds: i64) -> i32 {
    let day = ${call("days")}(seconds) + 719_468;
    let centuries = (4 * day + 3) / 146_097;
    let in_century = day - 146_097 * centuries / 4;
    let years = (4 * in_century + 3) / 1461;
    let in_year = in_century - 1461 * years / 4;
    12 * (100 * centuries + years) + (5 * in_year + 2) / 153 + 2
}`,
    hour: () => part("hour", code`seconds.rem_euclid(${DAY}) as i32 / 3600`),
    weekday: () => part("weekday", code`(${call("days")}(seconds) + 719_162) % 7 + 1`),
    month: () => part("month", code`${call("months")}(seconds) % 12 + 1`),
    year: () => part("year", code`${call("months")}(seconds) / 12`),
  };
}

function wholeHelpers(call: Call): Definitions<WholeHelper> {
  const term = (scale: Helper): Code => code`${call("clamp_term")}(${call(scale)}(x, shift) - centre)`;
  return {
    scale:
      () => code`/// \`floor(x * 2^shift)\`, clamped to 31 bits. It shifts the float's bits, so no float routine is linked.
#[inline]
fn scale(x: f32, shift: i32) -> i32 {
    let bits = x.to_bits();
    let right = 156 - ((bits >> 23) & 0xff) as i32 - shift;
    // The top bit goes to 29. Zero and subnormals are shifted out whole, so only being below zero counts.
    let digits = (((bits << 8) | 0x8000_0000) >> 2) as i32;
    let (size, right) = if right < 0 { (1 << 30, 0) } else { (digits, right.min(31)) };
    let signed = if bits > 0x8000_0000 { -size } else { size };
    signed >> right
}`,
    scale_short: () => code`/// \`floor(x * 2^shift)\`, for a reading of 16 bits and a shift of at most ${SHORT_SHIFT}.
#[inline]
fn scale_short(x: i32, shift: i32) -> i32 {
    (x << ${SHORT_SHIFT}) >> (${SHORT_SHIFT} - shift).min(31)
}`,
    clamp_term: () => code`/// \`x.clamp(${TERM_RANGE[0]}, ${TERM_RANGE[1]})\`, with one test.
#[inline]
fn clamp_term(x: i32) -> i32 {
    let sign = x >> 31;
    if (x ^ sign) >> ${Math.log2(-TERM_RANGE[0])} != 0 { sign ^ ${TERM_RANGE[1]} } else { x }
}`,
    quantise: () => code`/// A column of a sum as a whole number. It is 0 when the reading is missing.
#[inline]
fn quantise(x: f32, shift: i32, centre: i32) -> i32 {
    if x.is_finite() { ${term("scale")} } else { 0 }
}`,
    quantise_short: () => code`/// A column of a sum as a whole number.
#[inline]
fn quantise_short(x: i32, shift: i32, centre: i32) -> i32 {
    ${term("scale_short")}
}`,
    clamped_linear: () => code`/// A linear leaf's prediction, as a whole number.
#[inline]
fn clamped_linear(intercept: i32, total: i32, low: i32, high: i32) -> i32 {
    (intercept + (total >> ${LEAF_FRACTION_BITS})).min(high).max(low)
}`,
    clamp: () => code`fn clamp(x: i32) -> i16 {
    x.clamp(${SHORT[0]}, ${SHORT[1]}) as i16
}`,
    quantise_sample: () => code`/// A sample as a whole number. One that is missing repeats the last.
#[inline]
fn quantise_sample(x: f32, shift: i32, centre: i32, last: i16) -> i16 {
    if x.is_finite() { ${call("clamp")}(${call("scale")}(x, shift) - centre) } else { last }
}`,
  };
}

export function helperDefinitions(program: Program, call: Call): Definitions<Helper> {
  return {
    ...floatHelpers("f32"),
    ...floatHelpers("f64"),
    ...linkHelpers(program, call),
    ...timeHelpers(call),
    ...wholeHelpers(call),
  };
}
