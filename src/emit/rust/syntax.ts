// Rust's spelling of types, numbers, strings and blocks: the only way that a model's numbers and text reach a module.

import { type Code, code, indent, lines, trusted } from "../code.ts";
import { floatDecimal, holds, type Scalar, TYPES } from "../program/scalars.ts";
import { atom, type CodeTerm } from "../terms.ts";

export type Line = Code | false | undefined;

export function typeName({ name }: Scalar): Code {
  return code`${name === "int" ? "i32" : name}`;
}

/** A finite number as a constant of `type`, which the code around it has to imply. */
export function literal(value: number, type: Scalar): Code {
  if (type === TYPES.bool) return code`${value ? "true" : "false"}`;
  if (type.range) return code`${BigInt(value)}`;
  const decimal = code`${type === TYPES.f32 ? floatDecimal(Math.fround(value)) : value}`;
  return code`${decimal}${!/[.e]/.test(decimal) && ".0"}`;
}

/** Users' text on one line, with nothing that is invisible or reorders the line. So a `//` comment may hold it too. */
export function stringLiteral(text: string): Code {
  const escaped = text
    .replace(/["\\]/g, "\\$&")
    .replace(/\p{Cs}/gu, "\ufffd")
    .replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
  return trusted(`"${escaped}"`);
}

/** A head and its body in braces, indented as rustfmt does. */
export function braced(head: Code, body: readonly Line[]): Code {
  const inside = lines(body);
  return inside ? code`${head} {\n${indent(inside, 4)}\n}` : code`${head} {}`;
}

/** A value as another type: by `from` where no value is lost, and otherwise by `as`. */
export function converted(term: CodeTerm, from: Scalar, to: Scalar): CodeTerm {
  const name = typeName(to);
  if (typeName(from) === name) return term;
  if (from === TYPES.bool && !to.range) return converted(converted(term, from, TYPES.u8), TYPES.u8, to);
  const wider = (from === TYPES.int ? TYPES.i32 : from).bytes < to.bytes;
  const lossless = from === TYPES.bool || (wider && (from.range?.every((end) => holds(to, end)) ?? !to.range));
  if (lossless) return atom(code`${name}::from(${term.text})`);
  // A minus binds tighter than `as`, so a cast may not stand where an atom does.
  return { text: code`${term.binding < 2 ? code`(${term.text})` : term.text} as ${name}`, binding: 1 };
}

/** `converted`, for a value that needs no brackets. */
export function cast(value: Code, from: Scalar, to: Scalar): Code {
  return converted(atom(value), from, to).text;
}
