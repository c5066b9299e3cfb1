// The only way that a model's numbers and text reach the output.

import type { Label } from "../../model/model.ts";
import { escapeUnits } from "../../text.ts";
import { type Code, code, join, trusted } from "../code.ts";

/** `es5-size` is ES5 in the fewest bytes. */
export type Dialect = "module" | "es5" | "es5-size";

/** What could end a line, a comment or an HTML script element, hide text from a reviewer, or pass for a placeholder. */
const UNSAFE = /[\u007f-\u009f\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]|<(?=[/!])|(?<=\*)\/|\$(?=\{)/g;

/** A string literal that is also safe inside a comment. In ES5 it is ASCII: small engines differ on encodings. */
export function textLiteral(text: string, dialect: Dialect): Code {
  const literal = JSON.stringify(text).replace(UNSAFE, escapeUnits);
  return trusted(dialect === "module" ? literal : literal.replace(/[^ -~]/g, escapeUnits));
}

/** Text for a comment, escaped as in a string. So is any space but the plain one. */
export function commentText(text: string, dialect: Dialect): Code {
  return trusted(
    textLiteral(text, dialect)
      .slice(1, -1)
      .replace(/[^\S ]|\u180e/g, escapeUnits),
  );
}

/** Numbers such as 0.707 and 3.142, whose plain numerals a linter takes for a mistyped constant of `Math`. */
const NEAR_CONSTANTS: ReadonlySet<number> = new Set(
  [Math.E, Math.LN10, Math.LN2, Math.LOG10E, Math.LOG2E, Math.PI, Math.SQRT1_2, Math.SQRT2].flatMap((constant) =>
    Array.from({ length: 14 }, (_, at) =>
      [String(constant).slice(0, at + 5), constant.toFixed(at + 3)].map(Number),
    ).flat(),
  ),
);

/** Numerals that come out exact even from a reader that scales up to 15 digits by a power of ten, as MuJS does. */
const SHORT = /^-?(\d{1,15}|(?=.*\.)[\d.]{3,16}|\d(\.\d{1,8})?e-(\d|1[0-4]))$/;

/** A whole number times or over powers of two. Every step is exact, whatever the value. */
function binaryProduct(value: number): string {
  let whole = Math.abs(value);
  let twos = 0;
  for (; !Number.isInteger(whole); twos--) whole *= 2;
  for (; whole % 2 === 0; twos++) whole /= 2;
  let product = `${value < 0 ? "-" : ""}0x${whole.toString(16)}`;
  for (let left = Math.abs(twos); left > 0; left -= 52) {
    product += ` ${twos < 0 ? "/" : "*"} 0x${(1n << BigInt(Math.min(left, 52))).toString(16)}`;
  }
  return `(${product})`;
}

/** What Espruino makes of `whole.fraction e-exponent`. It rounds after every digit, and every step of the exponent. */
function espruinoReading(whole: string, fraction: string, exponent: number): number {
  let [value, place] = [Number(whole), 0.1];
  for (const digit of fraction) {
    value += place * Number(digit);
    place /= 10;
  }
  for (let step = 0; step < exponent; step++) value /= 10;
  return value;
}

/** A `SHORT` number as its numeral, or where Espruino misreads that, as a quotient of two exact numbers. */
function shortNumber(value: number, dialect: Dialect): string {
  const numeral = String(value);
  const [mantissa, exponent = "0"] = String(Math.abs(value)).split("e-");
  const [whole, fraction = ""] = mantissa.split(".");
  const suspect = dialect === "es5" && NEAR_CONSTANTS.has(Math.abs(value));
  if (!suspect && espruinoReading(whole, fraction, Number(exponent)) === Math.abs(value)) {
    return dialect === "es5" ? numeral : numeral.replace(/\b0\./, ".");
  }
  const places = fraction.length + Number(exponent);
  return `(${Math.sign(value) * Number(whole + fraction)} / ${places < 3 ? "1".padEnd(places + 1, "0") : `1e${places}`})`;
}

/** The shortest numeral, respelled where a linter would take it for a mistake. Each spelling is the same double. */
function moduleNumber(value: number): string {
  if (NEAR_CONSTANTS.has(Math.abs(value))) return value.toExponential();
  const shortest = String(value);
  if (shortest.length < 16) return shortest;
  // A float such as 599.58331298828125 is halfway between two shortest numerals, and linters differ on which is right.
  const mantissa = value.toExponential();
  const digits = mantissa.replace(/e.*|\D/g, "").length;
  // Ties round to an even digit, but for 2^-24, whose even numeral is another double's.
  if (value.toExponential(digits - 1) === mantissa && Math.abs(value) !== 1 / 0x1000000) return shortest;
  // Biome takes no numeral of more than 17 digits.
  return digits < 17 ? value.toPrecision(digits + 1) : numberExpression(value, "es5");
}

function numberExpression(value: number, dialect: Dialect): string {
  if (Object.is(value, -0)) return "-0";
  if (dialect === "module") return moduleNumber(value);
  if (value === (value | 0) || !Number.isFinite(value)) return String(value);
  if (SHORT.test(String(value))) return shortNumber(value, dialect);
  const head = Number(value.toPrecision(9));
  const tail = Number((value - head).toPrecision(9));
  const parts = [head, Math.abs(tail)];
  if (head + tail !== value || !parts.every((part) => SHORT.test(String(part)))) return binaryProduct(value);
  return `(${parts.map((part) => shortNumber(part, dialect)).join(tail < 0 ? " - " : " + ")})`;
}

/** An expression for exactly `value`. In ES5, one that small engines would misread is built from short literals. */
export function numberLiteral(value: number, dialect: Dialect): Code {
  return trusted(numberExpression(value, dialect));
}

export function valueLiteral(value: Label, dialect: Dialect): Code {
  if (typeof value === "boolean") return code`${value ? "true" : "false"}`;
  return typeof value === "number" ? numberLiteral(value, dialect) : textLiteral(value, dialect);
}

/** An array of literals, one to a line if one line would be long. */
export function listLiteral(items: readonly Code[]): Code {
  const line = code`[${join(items, ", ")}]`;
  return line.length <= 72 ? line : code`[\n  ${join(items, ",\n  ")}\n]`;
}

/** A column's name, if it can follow a dot, or stand unquoted in a type. */
export function plainName(name: string): Code | undefined {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? trusted(name) : undefined;
}
