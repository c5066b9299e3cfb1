// The small functions that generated JavaScript may call.

import { type Code, code } from "../code.ts";
import { type Dialect, numberLiteral } from "./literals.ts";
import { bodyOf, type FunctionDeclaration } from "./scope.ts";

/** The function that gives a category one spelling, and null when it is missing. */
export function categoryReader(name: Code, whole: boolean): FunctionDeclaration {
  const missing = code`if (value === null || value === undefined || value !== value) return null;`;
  // Not `+value`, which in MuJS is NaN for a negative number's text.
  const spelled = whole
    ? code`return typeof value === "string" && String(parseInt(value, 10)) === value ? parseInt(value, 10) : value;`
    : code`return String(value);`;
  return {
    name,
    doc: code`A category as ${whole ? "a number, if it spells one" : "text"}, or null when it is missing.`,
    parameter: { name: code`value`, type: code`unknown` },
    returns: whole ? code`unknown` : code`string | null`,
    body: bodyOf([missing, spelled]),
  };
}

/** What ES5 has in place of `new Set`. A key is text, so each item is kept under its own, to tell 7 from "7". */
export function setMaker(name: Code): FunctionDeclaration {
  return {
    name,
    doc: code`A set of categories, which is searched in one step.`,
    parameter: { name: code`items` },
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
    parameter: { name: code`x` },
    body: bodyOf([
      code`if (Math.abs(x) < ${leastNormal}) return x + ${subnormalShift} - ${subnormalShift};`,
      code`if (Math.abs(x) >= ${overflow}) return x * Infinity;`,
      code`return x * 536870913 - (x * 536870913 - x);`,
    ]),
  };
}
