// Parses a flag's text by its option's schema.

import { isRecord } from "../../json.ts";

/** As much of a valibot schema as says how to read a flag's text. */
interface SchemaShape {
  readonly type: string;
  readonly item?: SchemaShape;
  readonly value?: SchemaShape;
  readonly options?: readonly unknown[];
}

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** Whether `text` is written the way that one branch of a union would be. */
function looksLike(shape: SchemaShape, text: string): boolean {
  if (shape.type === "number") return DECIMAL.test(text);
  if (shape.type === "picklist") return shape.options?.includes(text) ?? false;
  return shape.type !== "record" || text.includes("=");
}

/** `a=1,b=2` is two pairs, and `a=1,2` is one whose value holds a comma. */
function readPairs(shape: SchemaShape, text: string): [string, unknown][] {
  return text.split(/(?<==[^=]*),(?=[^,=]+=)/).map((pair) => {
    const at = pair.lastIndexOf("=");
    return [pair.slice(0, at).trim(), readValue(shape, pair.slice(at + 1).trim())];
  });
}

/** Turns a flag's text into its option's value. Text that does not fit stays text, for the library to refuse. */
export function readValue(shape: SchemaShape, text: string, earlier?: unknown): unknown {
  if (shape.type === "union") {
    const branch = (shape.options as SchemaShape[]).find((each) => looksLike(each, text));
    return branch ? readValue(branch, text, earlier) : text;
  }
  if (!looksLike(shape, text)) return text;
  if (shape.type === "number") return Number(text);
  const { item, value } = shape;
  if (item)
    return [...(Array.isArray(earlier) ? earlier : []), ...text.split(",").map((each) => readValue(item, each.trim()))];
  if (value) return { ...(isRecord(earlier) ? earlier : {}), ...Object.fromEntries(readPairs(value, text)) };
  return text;
}
