// What the solver knows of a sum beyond bisection: its total is linear in the quanta of its operands.

import type { Model, Row, Term } from "../model/model.ts";
import { isSum, MAX_SUM_WEIGHT, quantiser, TERM_RANGE } from "../model/sums.ts";
import type { Operand } from "./operands.ts";

/** A term over an input, which a row can set. One over a formula is left to bisection. */
export interface InputTerm extends Term {
  readonly input: number;
}

export function inputTerms({ inputs }: Model, terms: readonly Term[]): InputTerm[] {
  return terms
    .map((term) => ({ ...term, input: inputs.findIndex(({ name }) => name === term.name) }))
    .filter(({ input }) => input >= 0);
}

/** The least value that a term quantises to `quantum`, before the clamp. */
function edgeOf({ shift, centre }: Term, quantum: number): number {
  return (centre + quantum) * 2 ** -shift;
}

/** Per name, two standard deviations each way, as a term over it implies. */
export function termSpans({ features }: Model): Map<string, number[]> {
  const terms = features.filter(isSum).flatMap((sum) => sum.terms);
  return new Map(terms.reverse().map((term) => [term.name, TERM_RANGE.map((end) => edgeOf(term, end / 4))]));
}

/** The values in the first quantum that is clamped, at each end. */
export function clampedValues(term: Term): number[] {
  return [edgeOf(term, TERM_RANGE[0] - 1), edgeOf(term, TERM_RANGE[1] + 1)];
}

/**
 * Rows whose totals are more than the row's by about `change`. One operand moves the total in steps of its weight, so
 * `nudged` takes each of its nearby quanta, and `solved` makes up the rest. Each sits on a quantum's edge.
 */
export function* rowsNearTotal(
  row: Row,
  change: number,
  [nudged, solved]: readonly InputTerm[],
  operands: readonly Operand[],
): Generator<number[]> {
  const [first, second] = [nudged, solved].map(quantiser);
  const [from, start] = [first(row[nudged.input]), second(row[solved.input])];
  const held = (term: InputTerm, quantum: number): number =>
    operands[term.input].reading(operands[term.input].nearest(edgeOf(term, quantum)));
  // An integer input may skip quanta.
  const strideOf = ({ input, shift }: InputTerm): number =>
    operands[input].nearest(0.5) === 0.5 ? 1 : Math.max(1, 2 ** shift);
  const [stride, solvedStride] = [nudged, solved].map(strideOf);
  for (let step = 0; step <= 2 * MAX_SUM_WEIGHT; step++) {
    const value = held(nudged, from + stride * (step % 2 ? (step + 1) / 2 : -step / 2));
    const rest = (change - nudged.weight * (first(value) - from)) / solved.weight / solvedStride;
    for (const strides of new Set([Math.floor(rest), Math.ceil(rest)])) {
      const next = Array.from(row);
      next[nudged.input] = value;
      next[solved.input] = held(solved, start + strides * solvedStride);
      yield next;
    }
  }
}
