// Seeded random readings, drawn once for all of a diff's boxes. Sums cut a box along many slants at once, which a search
// that moves one input at a time is slow to satisfy, and a box of any size holds one of these readings.

import { seededRandom } from "../../random.ts";
import { codeNumbers } from "../../spelling.ts";
import type { Constraint } from "./bounds.ts";
import { type Expression, stepsOf, stepValue } from "./expressions.ts";
import { holds } from "./spans.ts";

const READINGS = 2048;

/** A column, and its value at a share of the way through its usual range. */
export interface Drawable {
  readonly name: string;
  readonly at: (share: number) => number;
}

export class Draws {
  readonly #random = seededRandom(0);
  readonly #all = [...Array(READINGS).keys()];
  readonly #columns = new Map<string, Float64Array>();
  readonly #values = new WeakMap<Expression, Float64Array>();

  #column(name: string): Float64Array {
    return this.#columns.get(name) as Float64Array;
  }

  #valuesOf(expression: Expression): Float64Array {
    for (const step of this.#values.has(expression) ? [] : stepsOf([expression])) {
      if (this.#values.has(step)) continue;
      const operands = step.operands.map((operand) => this.#values.get(operand) as Float64Array);
      const valueAt = (row: number): number =>
        stepValue(
          step,
          operands.map((values) => values[row]),
          (name) => this.#column(name)[row],
        );
      this.#values.set(step, Float64Array.from(this.#all, valueAt));
    }
    return this.#values.get(expression) as Float64Array;
  }

  /** The `columns` of the first reading that meets all the `constraints`, which are on numbers. */
  find(columns: readonly Drawable[], constraints: readonly Constraint[]): Map<string, number> | undefined {
    for (const { name, at } of columns) {
      if (!this.#columns.has(name))
        this.#columns.set(
          name,
          Float64Array.from(this.#all, () => at(this.#random())),
        );
    }
    let rows = this.#all;
    for (const { feature, span } of constraints) {
      const values = feature.expression ? this.#valuesOf(feature.expression) : this.#column(feature.name);
      const codes = codeNumbers(feature.missingCodes);
      rows = rows.filter((row) => holds(feature, span, codes.includes(values[row]) ? Number.NaN : values[row]));
      if (rows.length === 0) return undefined;
    }
    return new Map(columns.map(({ name }) => [name, this.#column(name)[rows[0]]]));
  }
}
