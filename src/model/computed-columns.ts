// Computed features a column at a time, for training and for `predict`. features.ts has the reference, for one reading.

import { ARITHMETIC, foldFormula, ROUNDING, TIME_FUNCTIONS } from "./formula.ts";
import type { ComputedFeature, Term } from "./model.ts";
import { quantiser, sumUnits } from "./sums.ts";

type Operation = (a: number, b: number) => number;

/** `columnOf` gives the values of an earlier feature. Timestamps outside their range must be NaN there. */
export function computeColumn(
  { formula, precision }: Pick<ComputedFeature, "formula" | "precision">,
  rows: number,
  columnOf: (name: string) => Float64Array,
): Float64Array {
  const round = ROUNDING[precision];
  const apply = (
    operation: Operation,
    [a, b = a]: readonly Float64Array[],
    into = new Float64Array(rows),
  ): Float64Array => {
    for (let row = 0; row < rows; row++) into[row] = round(operation(a[row], b[row]));
    return into;
  };
  return foldFormula<Float64Array>(formula, {
    constant: (value) => new Float64Array(rows).fill(round(value)),
    feature: (name) => apply((value) => value, [columnOf(name)]),
    time: (name, timestamps) => apply(TIME_FUNCTIONS[name], timestamps.map(columnOf)),
    // Each operand is an array of its own, so the first can take the result.
    operation: (operator, operands) => apply(ARITHMETIC[operator], operands, operands[0] as Float64Array<ArrayBuffer>),
  });
}

export function computeSum(
  terms: readonly Term[],
  rows: number,
  columnOf: (name: string) => Float64Array,
): Float64Array {
  const totals = new Float64Array(rows);
  for (const term of terms) {
    const [values, quantise] = [columnOf(term.name), quantiser(term)];
    for (let row = 0; row < rows; row++) totals[row] += term.weight * quantise(values[row]);
  }
  return totals.map(sumUnits(terms));
}
