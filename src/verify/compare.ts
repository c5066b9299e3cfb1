import { type Answers, answerColumns } from "../model/evaluate.ts";
import type { Model, Row } from "../model/model.ts";

/** How far a target's probability may be from the model's. */
const PROBABILITY_TOLERANCE = 1e-6;

/** The relative error allowed of a value: none, unless the model's link takes an exponential. */
export function valueTolerance({ task, ensemble }: Model): number {
  if (task === "classification" || !ensemble || ensemble.link === "identity" || ensemble.link === "square") return 0;
  return ensemble.arithmetic === "f32" ? 1e-6 : 1e-12;
}

/** The indices of the rows where `actual` is not `expected`. Probabilities count when both have them. */
export function differingRows(model: Model, expected: Answers, actual: Answers): number[] {
  const tolerance = valueTolerance(model);
  const classes = model.labels.length;
  const agrees = (row: number): boolean => {
    const [wanted, got] = [expected.values[row], actual.values[row]];
    if (got !== wanted && !(Math.abs(got - wanted) <= tolerance * Math.abs(wanted))) return false;
    if (!expected.probabilities || !actual.probabilities) return true;
    for (let at = row * classes; at < (row + 1) * classes; at++) {
      if (!(Math.abs(actual.probabilities[at] - expected.probabilities[at]) <= PROBABILITY_TOLERANCE)) return false;
    }
    return true;
  };
  return [...expected.values.keys()].filter((row) => !agrees(row));
}

/** What the model itself answers, with probabilities if it has labels. */
export function modelAnswers(model: Model, rows: readonly Row[]): Answers {
  const columns = model.features.map((_, feature) => ({ values: Float64Array.from(rows, (row) => row[feature]) }));
  return answerColumns(model, columns, rows.length, true);
}
