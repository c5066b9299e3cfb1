// The small functions that generated C may call: comparing floats by their bits, the links, and labels by place.

import { block, type Code, code, lines } from "../code.ts";
import { narrowest, TYPES } from "../program/scalars.ts";
import { linkSeries } from "../program/totals.ts";
import { scatteredLabels } from "./api.ts";
import { type SumHelper, sumHelpers } from "./sums.ts";
import { hexLiteral, literal, typeName } from "./syntax.ts";
import type { Unit } from "./unit.ts";

export type Float = "float" | "double";
type FloatHelper = "bits" | "is_nan" | "at_most" | "above" | "equals" | "key" | "to_code";
type LinkHelper = "exp" | "sigmoid" | "softplus" | "square";

export type Helper = `${Float}_${FloatHelper}` | LinkHelper | SumHelper | "label_at";

type Context = Omit<Unit, "helpers">;
type Definitions<Name extends Helper> = Record<Name, () => Code>;

function floatHelpers<Type extends Float>(context: Context, type: Type): Definitions<`${Type}_${FloatHelper}`> {
  const { api, macros } = context;
  const float: Float = type;
  const name = code`${api.prefix}_${float}`;
  const use = (helper: FloatHelper): Code => context.helper(`${float}_${helper}`);
  const inline = (): Code => code`${macros.use("ESPALIER_INLINE")}`;
  const [width, fraction, bias] = float === "float" ? [32, 23, 127] : [64, 52, 1023];
  const [unsigned, signed] = [code`uint${width}_t`, code`int${width}_t`];
  const hex = (bits: bigint): Code => code`${hexLiteral(bits)}u`;
  const sign = 1n << BigInt(width - 1);
  const one = 1n << BigInt(fraction);
  const infinity = sign - one;
  // By pointer, because -ffast-math lets a compiler assume that no argument is NaN.
  const x = code`const ${float} *x`;
  const comparison = (relation: "at_most" | "above", ifPositive: "<=" | ">", ifNegative: ">=" | "<"): Code =>
    code`${inline()} int ${name}_${relation}(${x}, ${float} threshold) {
  const ${unsigned} bits = ${use("bits")}(x), limit = ${use("bits")}(&threshold);
  if (limit >= ${hex(sign)}) return bits ${ifNegative} limit && !${use("is_nan")}(x);
  return (${signed})bits ${ifPositive} (${signed})limit && !${use("is_nan")}(x);
}`;
  const definitions: Record<FloatHelper, () => Code> = {
    bits: () => code`/* A ${float} is compared by its bits, which links no floating point and survives -ffast-math.
   As with <= and >, NaN of either sign is neither at most nor above a threshold. */
${inline()} ${unsigned} ${name}_bits(${x}) {
  union { ${float} value; ${unsigned} bits; } both;
  both.value = *x;
  return both.bits;
}`,
    is_nan: () => code`${inline()} int ${name}_is_nan(${x}) {
  return ${use("bits")}(x) << 1 > ${hex(infinity << 1n)};
}`,
    at_most: () => comparison("at_most", "<=", ">="),
    above: () => comparison("above", ">", "<"),
    equals: () => code`${inline()} int ${name}_equals(${x}, ${float} value) {
  const ${unsigned} bits = ${use("bits")}(x), wanted = ${use("bits")}(&value);
  return wanted == 0 ? bits << 1 == 0 : bits == wanted;
}`,
    key: () => code`/* A whole number that orders as x does, but shifted so that NaN of both signs wraps to one end. */
${inline()} ${signed} ${name}_key(${x}, int nan_is_least) {
  ${unsigned} key = ${use("bits")}(x);
  if (key >= ${hex(sign)}) key ^= ${hex(sign - 1n)};
  key -= ${hex(one - 1n)};
  if (nan_is_least) key += ${hex(2n * (one - 1n))};
  return (${signed})key;
}`,
    to_code: () => code`/* A category's code as a whole number, or -1 if x is not one. */
${macros.use("ESPALIER_APART")} long ${name}_to_code(${x}, long missing) {
  const ${unsigned} bits = ${use("bits")}(x);
  const unsigned exponent = (unsigned)(bits >> ${fraction}) - ${bias}u;
  if (${use("is_nan")}(x)) return missing;
  if (bits << 1 == 0) return 0;
  if (exponent > 22 || bits << (exponent + ${width - fraction}) != 0) return -1;
  return (long)(((bits & ${hex(one - 1n)}) | ${hex(one)}) >> (${fraction} - exponent));
}`,
  };
  const named = Object.entries(definitions).map(([helper, define]) => [`${type}_${helper}`, define]);
  return Object.fromEntries(named);
}

/** The links, by the series of src/maths.ts, so that no header needs libm. */
function linkHelpers({ api, program, helper }: Context): Definitions<LinkHelper> {
  const real = typeName(program.real);
  const wide = program.real === TYPES.f64;
  const number = (value: number): Code => literal(value, program.real);
  const { high, low, limit, terms, lastOdd } = linkSeries(program.real);
  const define = (name: LinkHelper, body: Code): Code =>
    block(code`static inline ${real} ${api.prefix}_${name}(${real} x)`, [body]);
  return {
    exp: () =>
      define(
        "exp",
        code`if (x > ${limit}) x = ${limit};
if (x < -${limit}) x = -${limit};
int twos = (int)(x * ${number(Math.LOG2E)} + ${number(2048.5)}) - 2048;
const volatile ${real} rough = x - (${real})twos * ${number(high)};
const ${real} rest = rough - (${real})twos * ${number(low)};
${real} sum = 1;
for (int term = ${terms}; term > 0; term--) sum = 1 + sum * rest / (${real})term;
for (; twos > 0; twos--) sum *= 2;
for (; twos < 0; twos++) sum /= 2;
return sum;`,
      ),
    sigmoid: () => define("sigmoid", code`return x < -80 ? 0 : 1 / (1 + ${helper("exp")}(-x));`),
    softplus: () =>
      define(
        "softplus",
        lines([
          code`const ${real} power = ${helper("exp")}(x < 0 ? x : -x);`,
          wide && "const volatile double rounded = 1 + power;",
          code`const ${real} ratio = ${wide ? "(rounded - 1) / (rounded + 1)" : "power / (power + 2)"};`,
          code`${real} sum = 0;`,
          code`for (int odd = ${lastOdd}; odd > 0; odd -= 2) sum = 1 / (${real})odd + sum * ratio * ratio;`,
          "return (x > 0 ? x : 0) + 2 * ratio * sum;",
        ]),
      ),
    square: () => define("square", code`return x < 0 ? -x * x : x * x;`),
  };
}

function labelAt({ api, macros }: Context): Code {
  const { prefix, labels, labelType } = api;
  const values = scatteredLabels(api);
  const type = narrowest(values ?? []);
  const items = values?.map((value) => literal(value, type));
  const run = labels[0].value === 0 ? "place" : code`((${typeName(labelType)})place + ${labels[0].name})`;
  return lines([
    items && code`${macros.flashArray(code`${prefix}_labels`, type, items)}\n`,
    "/* The label at a place in the order of their declaration. */",
    block(code`static inline ${prefix}_label ${prefix}_label_at(unsigned place)`, [
      code`return (${prefix}_label)${items ? macros.flashRead(code`${prefix}_labels`, code`place`, type) : run};`,
    ]),
  ]);
}

export function helperDefinitions(context: Context): Definitions<Helper> {
  return {
    ...floatHelpers(context, "float"),
    ...floatHelpers(context, "double"),
    ...linkHelpers(context),
    ...sumHelpers(context),
    label_at: () => labelAt(context),
  };
}
