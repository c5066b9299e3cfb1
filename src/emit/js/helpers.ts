// The small functions that generated JavaScript may call.

import type { Label } from "../../model/model.ts";
import { type Code, code, join } from "../code.ts";
import { type Dialect, numberLiteral, valueLiteral } from "./literals.ts";
import { bodyOf, type FunctionDeclaration, parameter, type Scope } from "./scope.ts";

const VALUE = [parameter(code`value`, code`unknown`)];

function isOneOf(values: readonly Label[], dialect: Dialect): Code[] {
  return values.map((value) => code`value === ${valueLiteral(value, dialect)}`);
}

export const ABSENT: readonly Code[] = [code`value === null`, code`value === undefined`];

/** Whether `value` is NaN. ES5 has no `Number.isNaN`, and its `isNaN` holds for text too. */
export const IS_NAN: Readonly<Record<Dialect, Code>> = {
  module: code`Number.isNaN(value)`,
  es5: code`(typeof value === "number" && !(value <= Infinity))`,
  "es5-size": code`value !== value`,
};

/** The function that turns each of the `missing` numbers into NaN. */
export function numberReader(name: Code, missing: readonly Label[], dialect: Dialect): FunctionDeclaration {
  return {
    name,
    doc: code`A number, or NaN when it is missing or is a code that means missing.`,
    parameters: [parameter(code`value`, code`number | null | undefined`)],
    returns: code`number`,
    body: bodyOf([
      code`if (${join([...ABSENT, ...isOneOf(missing, dialect)], " || ")}) return NaN;`,
      code`return value;`,
    ]),
  };
}

/** The function that gives a category one spelling, and null for each of the `missing` values. */
export function categoryReader(
  name: Code,
  whole: boolean,
  missing: readonly Label[],
  dialect: Dialect,
): FunctionDeclaration {
  const absent = join([...ABSENT, IS_NAN[dialect], ...isOneOf(missing, dialect)], " || ");
  // Not `+value`, which in MuJS is NaN for a negative number's text.
  const spelled = whole
    ? code`return typeof value === "string" && String(parseInt(value, 10)) === value ? parseInt(value, 10) : value;`
    : code`return String(value);`;
  return {
    name,
    doc: code`A category as ${whole ? "a number, if it spells one" : "text"}, or null when it is missing.`,
    parameters: VALUE,
    returns: whole ? code`unknown` : code`string | null`,
    body: bodyOf([code`if (${absent}) return null;`, spelled]),
  };
}

/** A caller with no type checker may pass a boolean as a number or as text, which must not be taken for missing. */
export function booleanReader(name: Code, dialect: Dialect): FunctionDeclaration {
  return {
    name,
    doc: code`True or false, or null when the value is missing.`,
    parameters: VALUE,
    returns: code`boolean | null`,
    body: bodyOf([
      code`if (value === true || value === false) return value;`,
      code`${dialect === "module" ? "const" : "var"} text = String(value).toLowerCase();`,
      code`if (text === "true" || text === "1") return true;`,
      code`return text === "false" || text === "0" ? false : null;`,
    ]),
  };
}

/** What ES5 has in place of `new Set`. A key is text, so each item is kept under its own, to tell 7 from "7". */
export function setMaker(name: Code): FunctionDeclaration {
  return {
    name,
    doc: code`A set of categories, which is searched in one step.`,
    parameters: [parameter(code`items`)],
    body: bodyOf([
      code`var held = Object.create(null);`,
      code`var missing = items.indexOf(null) >= 0;`,
      code`items.forEach(function (item) { if (item !== null) held[item] = item; });`,
      code`return { has: function (value) { return value === null ? missing : held[value] === value; } };`,
    ]),
  };
}

/** ES5 has no `Math.fround`. Veltkamp's splitting keeps 24 bits, with ties to even; the ends of the range differ. */
export function floatRounder(name: Code, dialect: Dialect): FunctionDeclaration {
  const [leastNormal, subnormalShift, overflow] = [
    1.1754943508222875e-38, 9.466330862652142e-30, 3.4028235677973366e38,
  ].map((value) => numberLiteral(value, dialect));
  return {
    name,
    doc: code`The nearest 32-bit float.`,
    parameters: [parameter(code`x`)],
    body: bodyOf([
      code`if (Math.abs(x) < ${leastNormal}) return x + ${subnormalShift} - ${subnormalShift};`,
      code`if (Math.abs(x) >= ${overflow}) return x * Infinity;`,
      code`return x * 536870913 - (x * 536870913 - x);`,
    ]),
  };
}

/** The name of the function that rounds to a 32-bit float. */
export function fround(scope: Scope): Code {
  if (scope.dialect === "module") return code`Math.fround`;
  return scope.once(code`fround`, (name) => floatRounder(name, scope.dialect));
}
