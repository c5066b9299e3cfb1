// The small functions that formulas in C may call: rounding, square roots, and the calendar. None needs libm.

import { DAY, TIME_RANGE } from "../../calendar.ts";
import { type Code, code } from "../code.ts";
import { Helpers } from "../helpers.ts";
import { TYPES } from "../program/scalars.ts";
import { hexLiteral, typeName } from "./syntax.ts";

const NUMBERS = ["f32", "f64", "i16", "i32", "i64"] as const;
export type NumberType = (typeof NUMBERS)[number];

export type FormulaHelper =
  | `${"f32" | "f64"}${"" | "_nan" | "_sqrt"}`
  | `${NumberType}_${"abs" | "min" | "max"}`
  | "is_time"
  | "days"
  | "hour"
  | "months";

export interface FormulaHelpers {
  /** A helper's name. The file then defines it. */
  call(name: FormulaHelper): Code;
  used(): Code[];
}

type Call = FormulaHelpers["call"];
type Definition = [FormulaHelper, (name: Code) => Code];

function floatHelpers(type: "f32" | "f64", call: Call): Definition[] {
  const float = typeName(TYPES[type]);
  const [width, fraction, bias] = type === "f32" ? [32, 23, 127] : [64, 52, 1023];
  const unsigned = code`uint${width}_t`;
  const union = code`union { ${float} value; ${unsigned} bits; } both;`;
  const one = 1n << BigInt(fraction);
  const infinity = (1n << BigInt(width - 1)) - one;
  const hex = (bits: bigint): Code => code`${hexLiteral(bits)}u`;
  return [
    [
      `${type}_nan`,
      (name) => code`static inline ${float} ${name}(void) {
  ${union}
  both.bits = ${hex(infinity + (one >> 1n))};
  return both.value;
}`,
    ],
    [
      type,
      (
        name,
      ) => code`/* One step of a formula: missing unless it is finite. Volatile keeps it from being fused with the next. */
static inline ${float} ${name}(${float} x) {
  const volatile ${float} rounded = x;
  ${union}
  both.value = rounded;
  return both.bits << 1 < ${hex(infinity << 1n)} ? both.value : ${call(`${type}_nan`)}();
}`,
    ],
    [
      `${type}_sqrt`,
      (name) => code`/* The square root, a bit at a time, rounded to nearest. */
static inline ${float} ${name}(${float} x) {
  ${union}
  if (!(x > 0)) return x < 0 ? ${call(`${type}_nan`)}() : x;
  both.value = x;
  int exponent = (int)(both.bits >> ${fraction});
  ${unsigned} rest = both.bits & ${hex(one - 1n)}, root = 0;
  if (exponent > 0) rest |= ${hex(one)};
  else for (exponent = 1; rest < ${hex(one)}; exponent--) rest <<= 1;
  exponent += ${bias};
  rest <<= 1 + exponent % 2;
  for (${unsigned} bit = ${hex(2n * one)}; bit > 0; bit >>= 1, rest <<= 1) {
    if (2 * root + bit > rest) continue;
    rest -= 2 * root + bit;
    root += bit;
  }
  both.bits = (root + 1) / 2 + ((${unsigned})(exponent / 2 - 1) << ${fraction});
  return both.value;
}`,
    ],
  ];
}

function orderHelpers(type: NumberType, call: Call): Definition[] {
  const number = typeName(TYPES[type]);
  const pick = (name: Code, operator: "<" | ">"): Code =>
    code`static inline ${number} ${name}(${number} a, ${number} b) {
  return a ${operator} b ? a : ${type === "f32" || type === "f64" ? code`b ${operator}= a ? b : ${call(`${type}_nan`)}()` : "b"};
}`;
  return [
    [
      `${type}_abs`,
      (name) => code`static inline ${number} ${name}(${number} x) {\n  return x < 0 ? (${number})-x : x;\n}`,
    ],
    [`${type}_min`, (name) => pick(name, "<")],
    [`${type}_max`, (name) => pick(name, ">")],
  ];
}

const [FIRST, LAST] = TIME_RANGE;

const CALENDAR: readonly Definition[] = [
  [
    "is_time",
    (name) => code`/* A timestamp outside the years 1000 to 9999 is missing. */
static inline int ${name}(int64_t seconds) {
  return seconds >= ${FIRST} && seconds <= ${LAST};
}`,
  ],
  [
    "days",
    (name) => code`static inline int32_t ${name}(int64_t seconds) {
  return (int32_t)((uint64_t)(seconds + ${-FIRST}) / ${DAY}) - ${-FIRST / DAY};
}`,
  ],
  [
    "hour",
    (name) => code`static inline int32_t ${name}(int64_t seconds) {
  return (int32_t)((uint64_t)(seconds + ${-FIRST}) / 3600) % 24;
}`,
  ],
  [
    "months",
    (name) => code`/* The months from January of the year 0 to a day, which is counted from 1970. */
static inline int32_t ${name}(int32_t day) {
  const int32_t days = day + 719468, centuries = (4 * days + 3) / 146097;
  const int32_t in_century = days - 146097 * centuries / 4, years = (4 * in_century + 3) / 1461;
  const int32_t in_year = in_century - 1461 * years / 4;
  return 12 * (100 * centuries + years) + (5 * in_year + 2) / 153 + 2;
}`,
  ],
];

export function formulaHelpers(prefix: Code): FormulaHelpers {
  const call: Call = (name) => {
    helpers.use(name);
    return code`${prefix}_${name}`;
  };
  const listed = [
    ...floatHelpers("f32", call),
    ...floatHelpers("f64", call),
    ...NUMBERS.flatMap((type) => orderHelpers(type, call)),
    ...CALENDAR,
  ];
  const definitions = listed.map(([name, define]) => [name, () => define(code`${prefix}_${name}`)]);
  const helpers = new Helpers<FormulaHelper>(Object.fromEntries(definitions));
  return { call, used: () => helpers.used() };
}

/** For a caller that has the parts of a date, as from a real-time clock. */
export function secondsFunction(prefix: Code): Code {
  return code`/* A date and a time of day as a timestamp. January is 1. */
static inline int64_t ${prefix}_seconds(int year, int month, int day, int hour, int minute, int second) {
  const int32_t years = month > 2 ? year : year - 1;
  const int32_t days = 365 * years + years / 4 - years / 100 + years / 400 + (153 * ((month + 9) % 12) + 2) / 5 + day - 719469;
  return (((int64_t)days * 24 + hour) * 60 + minute) * 60 + second;
}`;
}
