import { damaged } from "./source.ts";

const STRING_OR_NON_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"|Infinity|NaN/g;

/** Reads JSON as Python and XGBoost write it, with bare `Infinity` and `NaN`. The second becomes null. */
export function parseJson(text: string): unknown {
  const finite = (token: string): string => (token === "NaN" ? "null" : token === "Infinity" ? "1e999" : token);
  try {
    return JSON.parse(/Infinity|NaN/.test(text) ? text.replace(STRING_OR_NON_FINITE, finite) : text);
  } catch {
    throw damaged("its JSON is cut short or not valid");
  }
}
