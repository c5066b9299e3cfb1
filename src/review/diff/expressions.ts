// Two models' formulas and sums as one graph of single operations, in which equal expressions are one node.

import { featuresNeeded, isComputed, missingNumbers } from "../../model/features.ts";
import {
  ARITHMETIC,
  type Formula,
  foldFormula,
  type Operator,
  ROUNDING,
  TIME_FUNCTIONS,
  type TimeFunction,
} from "../../model/formula.ts";
import type { ComputedFeature, Input, Model, NumberFeature, SumFeature, Term } from "../../model/model.ts";
import { isSum, quantiser, sumText, sumUnits } from "../../model/sums.ts";
import { featuresRead } from "../../model/tree.ts";
import { BLANKS, NO_VALUE } from "../../spelling.ts";
import { type Definition, definitionOf } from "../definitions.ts";

type Precision = NumberFeature["precision"];

/** Whole weights times quantised operands. It is never missing, and `valueAt` never falls as the total rises. */
export interface SumStep {
  readonly kind: "sum";
  readonly terms: readonly (Omit<Term, "name"> & { readonly quantise: (value: number) => number })[];
  readonly valueAt: (total: number) => number;
}

export function sumStep(terms: readonly Term[], valueAt: SumStep["valueAt"]): SumStep {
  const unnamed = terms.map(({ weight, shift, centre }) => ({ weight, shift, centre }));
  return { kind: "sum", terms: unnamed.map((term) => ({ ...term, quantise: quantiser(term) })), valueAt };
}

export type Step =
  | SumStep
  | { readonly kind: "input"; readonly name: string; readonly timestamp: boolean; readonly codes: readonly number[] }
  | { readonly kind: "constant"; readonly value: number }
  | { readonly kind: "round" }
  | { readonly kind: "time"; readonly name: TimeFunction }
  | { readonly kind: "operation"; readonly operator: Operator };

export type Expression = Step & {
  /** Greater than its operands'. */
  readonly id: number;
  readonly operands: readonly Expression[];
  /** What its value is rounded to. An input's is not. */
  readonly precision?: Precision;
};

/** The order of their operands changes no result. Regrouping them would. */
const COMMUTATIVE: readonly Operator[] = ["+", "*", "min", "max"];

export function codeList(codes: readonly number[]): number[] {
  return [...new Set(codes)].sort((a, b) => a - b);
}

/** For each model, by name: the expression of each feature that its trees need. */
export function expressionsOf(models: readonly Model[]): Map<string, Expression>[] {
  const made = new Map<string, Expression>();
  const node = (step: Step, operands: readonly Expression[], precision?: Precision, words?: string[]): Expression => {
    const key = JSON.stringify([step, operands.map(({ id }) => id), precision, words]);
    const expression = made.get(key) ?? { ...step, id: made.size, operands, precision };
    made.set(key, expression);
    return expression;
  };
  const ofInput = (input: Input): Expression => {
    const { name, kind, missingCodes = [] } = input;
    const timestamp = kind === "timestamp";
    // A timestamp's code may be a date.
    const words = timestamp ? missingCodes.filter((code) => !BLANKS.includes(code) && !NO_VALUE.test(code)) : [];
    return node(
      { kind: "input", name, timestamp, codes: codeList(missingNumbers(input)) },
      [],
      undefined,
      words.sort(),
    );
  };
  return models.map((model) => {
    const named = new Map<string, Expression>();
    const byName = (name: string): Expression => named.get(name) as Expression;
    const ofFormula = ({ formula, precision }: ComputedFeature): Expression =>
      foldFormula<Expression>(formula, {
        constant: (value) => node({ kind: "constant", value: ROUNDING[precision](value) }, [], precision),
        feature(name) {
          const operand = byName(name);
          const fits = operand.precision === precision || operand.precision === "f32";
          return fits ? operand : node({ kind: "round" }, [operand], precision);
        },
        // A part of a date is exact in either precision.
        time: (name, times) => node({ kind: "time", name }, times.map(byName), name === "elapsed" ? precision : "f32"),
        operation(operator, operands) {
          const ordered = COMMUTATIVE.includes(operator) ? operands.toSorted((a, b) => a.id - b.id) : operands;
          return node({ kind: "operation", operator }, ordered, precision);
        },
      });
    const ofSum = ({ terms }: SumFeature): Expression =>
      node(
        sumStep(terms, sumUnits(terms)),
        terms.map(({ name }) => byName(name)),
      );
    for (const index of featuresNeeded(model, featuresRead(model))) {
      const feature = model.features[index];
      if (isSum(feature)) named.set(feature.name, ofSum(feature));
      else named.set(feature.name, isComputed(feature) ? ofFormula(feature) : ofInput(model.inputs[index]));
    }
    return named;
  });
}

/** A step's value, given its operands' values and the cells of a reading. */
export function stepValue(step: Expression, operands: readonly number[], cell: (name: string) => number): number {
  if (step.kind === "sum")
    return step.valueAt(
      step.terms.reduce((total, { weight, quantise }, at) => total + weight * quantise(operands[at]), 0),
    );
  const [a, b = a] = operands;
  if (step.kind === "constant") return step.value;
  if (step.kind === "input") {
    const value = cell(step.name);
    return step.codes.includes(value) ? Number.NaN : value;
  }
  const round = ROUNDING[step.precision ?? "f64"];
  if (step.kind === "round") return round(a);
  return round(step.kind === "time" ? TIME_FUNCTIONS[step.name](a, b) : ARITHMETIC[step.operator](a, b));
}

/** The `roots` and all that they are computed from, each once and after its operands. */
export function stepsOf(roots: readonly Expression[]): Expression[] {
  const steps = new Set(roots);
  for (const { operands } of steps) for (const operand of operands) steps.add(operand);
  return [...steps].sort((a, b) => a.id - b.id);
}

/**
 * One name and formula for each computed feature of either model: the newer model's, where both have it. A name that
 * would stand for two things is marked `(old)` or `(new)`. A sum is named by its text, over those names.
 */
export function sharedDefinitions(
  models: readonly Model[],
  expressions: readonly ReadonlyMap<string, Expression>[],
): Map<Expression, Definition> {
  const owners = new Map<Expression, { side: number; feature: ComputedFeature }>();
  const columns = new Set<string>();
  models.forEach(({ features }, side) => {
    for (const feature of features) {
      const expression = expressions[side].get(feature.name);
      if (!expression || isSum(feature)) continue;
      if (!isComputed(feature)) columns.add(feature.name);
      else if (owners.get(expression)?.side !== side) owners.set(expression, { side, feature });
    }
  });
  const plain = [...columns, ...[...owners.values()].map(({ feature }) => feature.name)];
  const names = new Map<Expression | undefined, string>();
  for (const [expression, { side, feature }] of owners) {
    let { name } = feature;
    if (plain.indexOf(name) !== plain.lastIndexOf(name)) {
      while (plain.includes(name)) name += side === 0 ? " (old)" : " (new)";
    }
    names.set(expression, name);
  }
  const renamed = (formula: Formula, side: number): Formula =>
    foldFormula<Formula>(formula, {
      constant: (value) => value,
      feature: (name) => names.get(expressions[side].get(name)) ?? name,
      time: (name, timestamps) => [name, ...timestamps],
      operation: (operator, operands) => [operator, ...operands],
    });
  const definitions = new Map(
    [...owners].map(([expression, { side, feature }]) => [
      expression,
      definitionOf(names.get(expression) as string, renamed(feature.formula, side)),
    ]),
  );

  const sums = new Map<Expression, { side: number; text: string }>();
  models.forEach(({ features }, side) => {
    for (const { name, terms } of features.filter(isSum)) {
      const expression = expressions[side].get(name);
      if (!expression) continue;
      const shared = terms.map((term) => ({ ...term, name: renamed(term.name, side) as string }));
      sums.set(expression, { side, text: sumText(shared) });
    }
  });
  const uses = new Map<string, number>();
  for (const { text } of sums.values()) uses.set(text, (uses.get(text) ?? 0) + 1);
  const taken = new Set([...columns, ...names.values()]);
  for (const [expression, { side, text }] of sums) {
    const mark = side === 0 ? " (old)" : " (new)";
    let name = uses.get(text) === 1 ? text : text + mark;
    while (taken.has(name)) name += mark;
    taken.add(name);
    definitions.set(expression, { name, formula: text });
  }
  return definitions;
}
