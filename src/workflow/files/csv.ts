// Writes CSV whose cells a spreadsheet shows as text, and never runs as formulas.

import { EspalierError } from "../../error.ts";
import type { Label } from "../../model/model.ts";
import { NUMERAL } from "../../spelling.ts";
import type { Predictions } from "../predict.ts";

const SIGNED_AMOUNT = /^ *[+-]\p{Sc}?\d[\d.,]* ?[%\p{Sc}]? *$/u;

/** Whether a spreadsheet would run the cell: true of `=A1` and `-2+3`, but not of `-3`, `-$1,200.50` or `+`. */
export function readsAsFormula(value: Label): boolean {
  return (
    typeof value === "string" &&
    /^\s*[=+\-@＝＋－＠]./s.test(value) &&
    !NUMERAL.test(value) &&
    !SIGNED_AMOUNT.test(value)
  );
}

/** A cell's text, quoted where CSV needs quotes, and after a `'` where a spreadsheet would run a formula. */
export function csvCell(value: Label): string {
  if (typeof value !== "string") return String(value);
  const text = readsAsFormula(value) ? `'${value}` : value;
  return /[",;\t\r\n]|^$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function headerOf({ rows, copied = [], labels = [] }: Predictions): string {
  const [before, after] = [rows ? ["row"] : [], ["prediction", ...labels.map((label) => `probability_${label}`)]];
  const names = copied.map(({ name }) => name);
  const column = names.find((name) => before.includes(name) || after.includes(name));
  if (column === undefined) return `${[...before, ...names, ...after].map(csvCell)}\n`;
  const remedy = "Rename it in the table, or list only other columns in --copy.";
  throw new EspalierError("the predictions have a column of this name too.", { column, remedy });
}

/** Predictions as CSV text, with the header before the first chunk. */
export async function* predictionsAsCsv(chunks: AsyncIterable<Predictions>): AsyncIterable<string> {
  let header = true;
  for await (const chunk of chunks) {
    const { rows, copied = [], predictions, probabilities } = chunk;
    const lines = predictions.map((each, row) => {
      let line = rows ? `${rows[row]},` : "";
      for (const { cells } of copied) line += cells[row] === "" ? "," : `${csvCell(cells[row])},`;
      return `${line}${csvCell(each)}${probabilities ? `,${probabilities[row]}` : ""}\n`;
    });
    if (header) yield headerOf(chunk);
    header = false;
    yield lines.join("");
  }
}
