// Parses Python's loose JSON, limits its depth, and lays out JSON one member to a line.

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/.source;
const STRING_OR_NOT_FINITE = new RegExp(`${STRING}|Infinity|NaN`, "g");
const STRING_OR_NUMBER = new RegExp(String.raw`${STRING}|-?\d[\d.eE+-]*`, "g");

/** `JSON.parse` takes any depth, but `JSON.stringify` and `String` recurse. */
const MOST_LEVELS = 100;
export const TOO_DEEP = `nested more than ${MOST_LEVELS} levels deep`;

function standard(token: string): string {
  return token === "NaN" ? "null" : token === "Infinity" ? "1e999" : token;
}

/** `JSON.parse`, taking the bare `Infinity` and `NaN` that Python and XGBoost write. The second becomes null. */
export function parseLooseJson(text: string): unknown {
  return JSON.parse(/Infinity|NaN/.test(text) ? text.replace(STRING_OR_NOT_FINITE, standard) : text);
}

/** JSON with each whole number over 2^53 as a string, since neighbours there parse to one double. */
export function quoteLongIntegers(text: string): string {
  if (!/[:,[]\s*-?\d{16}/.test(text)) return text;
  return text.replace(STRING_OR_NUMBER, (token) =>
    /^-?[1-9]\d{15,}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
  );
}

export function isTooDeep(value: unknown, levels = MOST_LEVELS): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((member) => isTooDeep(member, levels - 1));
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The members of an array or object, one to a line. `indent` is that of the line on which it opens. */
export function jsonBlock(open: string, lines: readonly string[], close: string, indent: string): string {
  return lines.length === 0 ? open + close : `${open}\n${indent}  ${lines.join(`,\n${indent}  `)}\n${indent}${close}`;
}
