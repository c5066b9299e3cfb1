// C's spelling of types, numbers, strings and comments: the only way that a model's numbers and text reach a header.

import { type Code, code, trusted } from "../code.ts";
import { floatDecimal, type Scalar, TYPES } from "../program/scalars.ts";

const TYPE_NAMES = {
  f32: "float",
  f64: "double",
  i8: "int8_t",
  i16: "int16_t",
  i32: "int32_t",
  i64: "int64_t",
  u8: "uint8_t",
  u16: "uint16_t",
  u32: "uint32_t",
  int: "int",
  bool: "bool",
} as const;

export function typeName({ name }: Scalar): (typeof TYPE_NAMES)[Scalar["name"]] {
  return TYPE_NAMES[name];
}

/** A finite number as a constant of `type`. */
export function literal(value: number | bigint, type: Scalar): Code {
  if (type.range) {
    if (Number(value) === -0x80000000) return code`(-2147483647 - 1)`;
    if (value === -(2 ** 63)) return code`(-9223372036854775807 - 1)`;
    return code`${type === TYPES.i64 ? BigInt(value) : value}${type === TYPES.u32 && value > 0x7fffffff && "u"}`;
  }
  const decimal = code`${type === TYPES.f32 ? floatDecimal(Math.fround(Number(value))) : value}`;
  return code`${decimal}${!/[.e]/.test(decimal) && ".0"}${type === TYPES.f32 && "f"}`;
}

export function hexLiteral(bits: number | bigint): Code {
  return trusted(`0x${bits.toString(16)}`);
}

/** UTF-8 in octal, which unlike hex cannot swallow the next character. An escaped `?` starts no trigraph. */
export function stringLiteral(text: string): Code {
  const escaped = Array.from(new TextEncoder().encode(text), (byte) => {
    if (byte < 32 || byte > 126) return `\\${byte.toString(8).padStart(3, "0")}`;
    return String.fromCharCode(byte).replace(/["?\\]/, "\\$&");
  });
  return trusted(`"${escaped.join("")}"`);
}

/** Users' text for a comment: as JSON, on one line, and unable to end the comment, nest one or reorder the line. */
export function mention(text: string | object): Code {
  return trusted(
    JSON.stringify(text).replace(
      /(?<=\*)\/|\/(?=\*)|(?<=\?)\?|[\p{C}\p{Zl}\p{Zp}]/gu,
      (character) => `\\u${character.codePointAt(0)?.toString(16).padStart(4, "0")}`,
    ),
  );
}
