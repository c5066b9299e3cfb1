// `import --whole-numbers`: rounds an imported ensemble, and says what that changed.

import type { Table } from "../data/table.ts";
import type { Link, Model } from "../model/model.ts";
import { validateModel } from "../model/validate.ts";
import { counted, figureText } from "../text.ts";
import { decimalExponent, decimalMultiple } from "../train/columns/rounding.ts";
import { createScale } from "../train/ensemble/fixed-point.ts";
import { withWholeNumbers } from "../train/ensemble/whole-numbers.ts";
import { predict } from "./predict.ts";
import { readingNotices } from "./reading-notices.ts";

/** What rounding changed on a table. */
interface RowChanges {
  readonly rows: number;
  /** The rows whose label or value differs at all. */
  readonly changed: number;
  /** The greatest change in a value, or in a probability. */
  readonly largest: number;
}

export interface WholeNumbersSummary {
  /** On no row does a score, which is what the link takes, move by more than this. */
  readonly bound: number;
  readonly data?: RowChanges;
}

function compareRows(exact: Model, whole: Model, table: Table): RowChanges {
  const options = exact.task === "classification" ? { probabilities: true } : {};
  const [before, after] = [exact, whole].map((model) => predict(model, table, options));
  const [was, now] = [before, after].map(({ predictions, probabilities }) => probabilities?.flat() ?? predictions);
  return {
    rows: before.predictions.length,
    changed: before.predictions.filter((answer, row) => answer !== after.predictions[row]).length,
    largest: was.reduce((most: number, each, at) => Math.max(most, Math.abs(Number(each) - Number(now[at]))), 0),
  };
}

/** Two digits, rounded up so that a bound stays one. */
function boundText(bound: number): string {
  if (bound === 0 || bound === Infinity) return String(bound);
  const { unit } = createScale(decimalExponent(bound) - 1);
  return figureText(decimalMultiple(unit, Math.ceil(bound / unit)));
}

/** For each link, what of a value moves no further than its score does. */
const VALUE_SCORES: Partial<Record<Link, string>> = {
  exp: "a prediction's logarithm",
  square: "a prediction's square root",
};
/** The most that a probability moves when no score moves by more than 1. */
const STEEPEST_SLOPES: Partial<Record<Link, number>> = { sigmoid: 1 / 4, softmax: 1 / 2 };

export function describeWholeNumbers({ task, ensemble }: Model, { bound, data }: WholeNumbersSummary): string {
  const link = ensemble?.link ?? "identity";
  const answer = task === "regression" ? "a prediction" : "a probability";
  const slope = STEEPEST_SLOPES[link];
  const moves = slope
    ? `a margin moves by at most ${boundText(bound)}, and ${answer} by at most ${boundText(slope * bound)}`
    : `${VALUE_SCORES[link] ?? answer} moves by at most ${boundText(bound)}`;
  const lines = [`In whole numbers, ${moves}.`];
  if (data) {
    const changed = counted(data.changed, task === "regression" ? "value" : "label");
    lines.push(
      `On ${counted(data.rows, "row")}, ${changed} changed, and ${answer} moved by at most ${boundText(data.largest)}.`,
    );
  }
  return lines.join("\n");
}

export function roundImported(
  exact: Model,
  table?: Table,
): { model: Model; wholeNumbers: WholeNumbersSummary; notices: string[] } {
  const { model, bound } = withWholeNumbers(exact);
  validateModel(model);
  const wholeNumbers = { bound, ...(table && { data: compareRows(exact, model, table) }) };
  const notices = table ? readingNotices(model, table) : [];
  const link = model.ensemble?.link;
  if (model.task === "regression" && link !== "identity") {
    notices.push(`The trees add whole numbers, but the model's ${link} link still needs float routines in C.`);
  }
  return { model, wholeNumbers, notices };
}
