// Matches a new model's features to an old one's: a column by its name, and a formula or a sum by what it computes.

import { foldFormula } from "../../model/formula.ts";
import type { NumberFeature } from "../../model/model.ts";

type Named = Pick<NumberFeature, "name" | "formula" | "terms">;

/** These give the same value with their operands in either order. */
const COMMUTATIVE = ["+", "*", "min", "max"];

/** Per feature, a number that equal expressions share, whatever their parts are named. Others are columns. */
function expressionIds(features: readonly Named[], ids: Map<string, number>): number[] {
  const idOf = (...parts: readonly (string | number)[]): number => {
    const key = JSON.stringify(parts);
    if (!ids.has(key)) ids.set(key, ids.size);
    return ids.get(key) as number;
  };
  const earlier = new Map<string, number>();
  const named = (operand: string): number => earlier.get(operand) ?? idOf("column", operand);
  return features.map(({ name, formula = name, terms }) => {
    if (terms) return idOf("sum", ...terms.flatMap((term) => [named(term.name), term.weight, term.shift, term.centre]));
    const id = foldFormula<number>(formula, {
      constant: (value) => idOf("constant", value),
      feature: named,
      time: (part, timestamps) => idOf(part, ...timestamps),
      operation: (operator, operands) =>
        idOf(operator, ...(COMMUTATIVE.includes(operator) ? operands.toSorted((a, b) => a - b) : operands)),
    });
    earlier.set(name, id);
    return id;
  });
}

/** For each of `features`, the index of its like among `others`, or -1. Of several, the one of its name is taken. */
export function matchFeatures(features: readonly Named[], others: readonly Named[]): number[] {
  const ids = new Map<string, number>();
  const [own, theirs] = [features, others].map((list) => expressionIds(list, ids));
  const places = new Map(others.map(({ name }, index) => [name, index]));
  return features.map(({ name }, index) => {
    const namesake = places.get(name) ?? -1;
    return theirs[namesake] === own[index] ? namesake : theirs.indexOf(own[index]);
  });
}
