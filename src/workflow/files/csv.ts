// Writes CSV whose cells a spreadsheet shows as text, and never runs as formulas.

import type { Label } from "../../model/model.ts";
import { NUMERAL } from "../../spelling.ts";
import type { Predictions } from "../predict.ts";

/** Whether a spreadsheet would run the cell: true of `=A1` and `-2+3`, but not of `-3` or `+`. */
export function readsAsFormula(value: Label): boolean {
  return typeof value === "string" && /^\s*[=+\-@＝＋－＠]./s.test(value) && !NUMERAL.test(value);
}

/** A cell's text, quoted where CSV needs quotes, and after a `'` where a spreadsheet would run a formula. */
export function csvCell(value: Label): string {
  if (typeof value !== "string") return String(value);
  const text = readsAsFormula(value) ? `'${value}` : value;
  return /[",;\t\r\n]|^$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Predictions as CSV text, with the header before the first chunk. */
export async function* predictionsAsCsv(chunks: AsyncIterable<Predictions>): AsyncIterable<string> {
  let header = true;
  for await (const { rows, predictions, labels = [], probabilities } of chunks) {
    const lines = predictions.map(
      (each, row) => `${rows ? `${rows[row]},` : ""}${csvCell(each)}${probabilities ? `,${probabilities[row]}` : ""}\n`,
    );
    if (header)
      yield `${[...(rows ? ["row"] : []), "prediction", ...labels.map((label) => csvCell(`probability_${label}`))]}\n`;
    header = false;
    yield lines.join("");
  }
}
