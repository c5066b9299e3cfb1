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
