// The small functions and macros that generated code may call. A header gets only those that it does call.

import type { Job } from "./job.ts";
import { block, flashArray, flashRead, lines, literal } from "./syntax.ts";
import { type CType, narrowest, TYPES } from "./types.ts";

/** A definition, under the text that shows it is used. Each may use those before it. */
type Support = readonly [use: string, definition: string];

function floatSupport(prefix: string, type: CType): Support[] {
  const name = `${prefix}_${type.name}`;
  const [width, fraction, bias] = type === TYPES.f32 ? [32, 23, 127] : [64, 52, 1023];
  const [unsigned, signed] = [`uint${width}_t`, `int${width}_t`];
  const hex = (bits: bigint): string => `0x${bits.toString(16)}u`;
  const sign = 1n << BigInt(width - 1);
  const one = 1n << BigInt(fraction);
  const infinity = sign - one;
  // By pointer, because -ffast-math lets a compiler assume that no argument is NaN.
  const x = `const ${type.name} *x`;
  const comparison = (relation: string, ifPositive: string, ifNegative: string): Support => [
    `${name}_${relation}(`,
    `ESPALIER_INLINE int ${name}_${relation}(${x}, ${type.name} threshold) {
  const ${unsigned} bits = ${name}_bits(x), limit = ${name}_bits(&threshold);
  if (limit >= ${hex(sign)}) return bits ${ifNegative} limit && !${name}_is_nan(x);
  return (${signed})bits ${ifPositive} (${signed})limit && !${name}_is_nan(x);
}`,
  ];
  return [
    [
      `${name}_bits(`,
      `/* A ${type.name} is compared by its bits, which links no floating point and survives -ffast-math.
   As with <= and >, NaN of either sign is neither at most nor above a threshold. */
ESPALIER_INLINE ${unsigned} ${name}_bits(${x}) {
  union { ${type.name} value; ${unsigned} bits; } both;
  both.value = *x;
  return both.bits;
}`,
    ],
    [
      `${name}_is_nan(`,
      `ESPALIER_INLINE int ${name}_is_nan(${x}) {
  return ${name}_bits(x) << 1 > ${hex(infinity << 1n)};
}`,
    ],
    comparison("at_most", "<=", ">="),
    comparison("above", ">", "<"),
    [
      `${name}_key(`,
      `/* A whole number that orders as x does, but shifted so that NaN of both signs wraps to one end. */
ESPALIER_INLINE ${signed} ${name}_key(${x}, int nan_is_least) {
  ${unsigned} key = ${name}_bits(x);
  if (key >= ${hex(sign)}) key ^= ${hex(sign - 1n)};
  key -= ${hex(one - 1n)};
  if (nan_is_least) key += ${hex(2n * (one - 1n))};
  return (${signed})key;
}`,
    ],
    [
      `${name}_to_code(`,
      `/* A category's code as a whole number, or -1 if x is not one. */
ESPALIER_APART long ${name}_to_code(${x}, long missing) {
  const ${unsigned} bits = ${name}_bits(x);
  const unsigned exponent = (unsigned)(bits >> ${fraction}) - ${bias}u;
  if (${name}_is_nan(x)) return missing;
  if (bits << 1 == 0) return 0;
  if (exponent > 22 || bits << (exponent + ${width - fraction}) != 0) return -1;
  return (long)(((bits & ${hex(one - 1n)}) | ${hex(one)}) >> (${fraction} - exponent));
}`,
    ],
  ];
}

/** The links, by the series of src/maths.ts, so that no header needs libm. */
function linkSupport(prefix: string, type: CType): Support[] {
  const real = type.name;
  const wide = type === TYPES.f64;
  const number = (value: number): string => literal(value, type);
  const [high, low] = wide ? [0.6931471803691238, 1.9082149292705877e-10] : [0.693145751953125, 1.4286068e-6];
  const define = (name: string, body: string): Support => [
    `${prefix}_${name}(`,
    block(`static inline ${real} ${prefix}_${name}(${real} x)`, [body]),
  ];
  const limit = wide ? 746 : 104;
  return [
    define(
      "exp",
      `if (x > ${limit}) x = ${limit};
if (x < -${limit}) x = -${limit};
int twos = (int)(x * ${number(Math.LOG2E)} + ${number(2048.5)}) - 2048;
const volatile ${real} rough = x - (${real})twos * ${number(high)};
const ${real} rest = rough - (${real})twos * ${number(low)};
${real} sum = 1;
for (int term = ${wide ? 13 : 7}; term > 0; term--) sum = 1 + sum * rest / (${real})term;
for (; twos > 0; twos--) sum *= 2;
for (; twos < 0; twos++) sum /= 2;
return sum;`,
    ),
    define("sigmoid", `return x < -80 ? 0 : 1 / (1 + ${prefix}_exp(-x));`),
    define(
      "softplus",
      lines([
        `const ${real} power = ${prefix}_exp(x < 0 ? x : -x);`,
        wide && "const volatile double rounded = 1 + power;",
        `const ${real} ratio = ${wide ? "(rounded - 1) / (rounded + 1)" : "power / (power + 2)"};`,
        `${real} sum = 0;`,
        `for (int odd = ${wide ? 35 : 15}; odd > 0; odd -= 2) sum = 1 / (${real})odd + sum * ratio * ratio;`,
        "return (x > 0 ? x : 0) + 2 * ratio * sum;",
      ]),
    ),
    define("square", "return x < 0 ? -x * x : x * x;"),
  ];
}

/** The labels' values, when they are not a run that one addition reaches from a label's place. */
export function scatteredLabels({ api }: Job): number[] | undefined {
  const values = api.labels.map(({ value }) => value);
  return values.every((value, place) => value === values[0] + place) ? undefined : values;
}

function labelSupport(job: Job): Support[] {
  const { prefix, labels, labelType } = job.api;
  if (labels.length === 0) return [];
  const values = scatteredLabels(job);
  const type = narrowest(values ?? []);
  const run = labels[0].value === 0 ? "place" : `((${labelType.name})place + ${labels[0].name})`;
  const definition = lines([
    values &&
      `${flashArray(
        `${prefix}_labels`,
        type,
        values.map((value) => literal(value, type)),
      )}\n`,
    "/* The label at a place in the order of their declaration. */",
    block(`static inline ${prefix}_label ${prefix}_label_at(unsigned place)`, [
      `return (${prefix}_label)${values ? flashRead(`${prefix}_labels[place]`, type) : run};`,
    ]),
  ]);
  return [[`${prefix}_label_at(`, definition]];
}

/** Each macro's definition where a condition holds, and elsewhere. */
const MACROS: Readonly<Record<string, Readonly<Record<string, readonly [string, string]>>>> = {
  __AVR__: {
    ESPALIER_FLASH: [" PROGMEM", ""],
    ESPALIER_READ: ["(unit, item) pgm_read_##unit(&(item))", "(unit, item) (item)"],
    ESPALIER_COPY: [
      "(type, item) __extension__({ type copy; memcpy_P(&copy, &(item), sizeof copy); copy; })",
      "(type, item) (item)",
    ],
  },
  // Forced into an unoptimised build, thousands of copies would triple the time to compile and gain nothing.
  __OPTIMIZE__: { ESPALIER_INLINE: [" static inline __attribute__((always_inline))", " static inline"] },
  __GNUC__: { ESPALIER_APART: [" static __attribute__((noinline, unused))", " static"] },
};

/** `code` between the definitions of the macros that it uses and their removal. */
export function withMacros(code: string): string[] {
  const removals: string[] = [];
  const definitions = Object.entries(MACROS).flatMap(([condition, macros]) => {
    const used = Object.keys(macros).filter((name) => code.includes(name));
    removals.push(...used.map((name) => `#undef ${name}`));
    const defined = (side: number): string[] => used.map((name) => `#define ${name}${macros[name][side]}`);
    const include = condition === "__AVR__" && "#include <avr/pgmspace.h>";
    return used.length > 0
      ? [lines([`#ifdef ${condition}`, include, ...defined(0), "#else", ...defined(1), "#endif"])]
      : [];
  });
  return [...definitions, code, lines(removals)].filter(Boolean);
}

/** `code` after the functions that it calls. */
export function withSupport(job: Job, code: string): string {
  const { prefix } = job.api;
  const all = [
    ...floatSupport(prefix, TYPES.f32),
    ...floatSupport(prefix, TYPES.f64),
    ...linkSupport(prefix, job.real),
    ...labelSupport(job),
  ];
  return all.reduceRight((text, [use, definition]) => (text.includes(use) ? `${definition}\n\n${text}` : text), code);
}
