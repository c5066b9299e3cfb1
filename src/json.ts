// Parses Python's loose JSON, and lays out JSON one member to a line.

const STRING_OR_NOT_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"|Infinity|NaN/g;

function standard(token: string): string {
  return token === "NaN" ? "null" : token === "Infinity" ? "1e999" : token;
}

/** `JSON.parse`, taking the bare `Infinity` and `NaN` that Python and XGBoost write. The second becomes null. */
export function parseLooseJson(text: string): unknown {
  return JSON.parse(/Infinity|NaN/.test(text) ? text.replace(STRING_OR_NOT_FINITE, standard) : text);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The members of an array or object, one to a line. `indent` is that of the line on which it opens. */
export function jsonBlock(open: string, lines: readonly string[], close: string, indent: string): string {
  return lines.length === 0 ? open + close : `${open}\n${indent}  ${lines.join(`,\n${indent}  `)}\n${indent}${close}`;
}
