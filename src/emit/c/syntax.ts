import { floatReading, nextDown, nextUp } from "../../maths.ts";
import { type CType, TYPES } from "./types.ts";

const WIDTH = 100;

/** A finite number as a constant of `type`. */
export function literal(value: number | bigint, type: CType): string {
  if (type.range) {
    if (Number(value) === -0x80000000) return "(-2147483647 - 1)";
    return type === TYPES.u32 && value > 0x7fffffff ? `${value}u` : String(value);
  }
  const decimal = String(type === TYPES.f32 ? floatDecimal(Math.fround(Number(value))) : value);
  return `${decimal}${/[.e]/.test(decimal) ? "" : ".0"}${type === TYPES.f32 ? "f" : ""}`;
}

/** A compiler rounds a decimal once, and JavaScript twice. Halfway between two floats, they need more digits to agree. */
function floatDecimal(float: number): number {
  const reading = floatReading(float);
  return Math.fround(nextUp(reading)) === Math.fround(nextDown(reading)) ? reading : Number(float.toPrecision(9));
}

/** UTF-8 in octal, which unlike hex cannot swallow the next character. An escaped `?` starts no trigraph. */
export function stringLiteral(text: string): string {
  const escaped = Array.from(new TextEncoder().encode(text), (byte) => {
    if (byte < 32 || byte > 126) return `\\${byte.toString(8).padStart(3, "0")}`;
    return String.fromCharCode(byte).replace(/["?\\]/, "\\$&");
  });
  return `"${escaped.join("")}"`;
}

/** Users' text for a comment: quoted, on one line, and unable to end the comment, nest one or reorder the line. */
export function mention(text: string): string {
  return JSON.stringify(text).replace(
    /(?<=\*)\/|\/(?=\*)|(?<=\?)\?|[\p{C}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${character.codePointAt(0)?.toString(16).padStart(4, "0")}`,
  );
}

/** Statements, each of one line or more. Those that are false or undefined are left out. */
export type Lines = readonly (string | false | undefined)[];

export function lines(parts: Lines): string {
  return parts.filter((part) => typeof part === "string").join("\n");
}

export function block(head: string, body: Lines, tail = ""): string {
  return `${head} {\n${lines(body).replace(/^(?=.)/gm, "  ")}\n}${tail}`;
}

/** `items` with `separator` after all but the last, on as few lines as fit. */
export function wrap(items: readonly string[], separator: string): string[] {
  const wrapped: string[] = [];
  let line = "";
  for (const item of items) {
    if (line && line.length + item.length > WIDTH) {
      wrapped.push(line + separator);
      line = item;
    } else line = line ? `${line}${separator} ${item}` : item;
  }
  return [...wrapped, line];
}

/** An array of constants that stays in flash. */
export function flashArray(name: string, type: CType, items: readonly string[]): string {
  return block(`static const ${type.name} ${name}[] ESPALIER_FLASH =`, wrap(items, ","), ";");
}

/** An item of a `flashArray`, as an expression of its type. */
export function flashRead(item: string, type: CType): string {
  if (type.bytes === 8) return `ESPALIER_COPY(${type.name}, ${item})`;
  const unit = type.range ? { 1: "byte", 2: "word", 4: "dword" }[type.bytes] : "float";
  return `${type.range?.[0] ? `(${type.name})` : ""}ESPALIER_READ(${unit}, ${item})`;
}
