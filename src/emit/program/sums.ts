// Lowering sums and linear leaves to whole-number arithmetic on quantised columns.

import { operandsOfFeature } from "../../model/features.ts";
import type { Feature, LinearLeaf, Model, NumberTest, SumFeature, Term } from "../../model/model.ts";
import { isSum, linearText, totalAtMost } from "../../model/sums.ts";
import { featuresRead } from "../../model/tree.ts";
import { type Code, code, join } from "../code.ts";
import type { LinearValue, Quantised, SumComparison, WholeTerm } from "./program.ts";
import { type Scalar, TYPES } from "./scalars.ts";

/** A 16-bit reading times 2 to this power is under 2^29. */
export const SHORT_SHIFT = 13;

/** How readings of a type are quantised: as they are, or as the bits of their nearest float. */
export type Route = "short" | "float" | "double" | "long" | "huge";

export function routeOf(type: Scalar, greatestShift: number): Route {
  if (!type.range) return type === TYPES.f32 ? "float" : "double";
  return type.bytes <= 2 && greatestShift <= SHORT_SHIFT ? "short" : type.bytes <= 4 ? "long" : "huge";
}

/** The features that the rules and trees read, ascending, with each sum's operands in place of the sum. */
export function columnsRead(model: Pick<Model, "features" | "rules" | "trees">): number[] {
  const { features } = model;
  const read = new Set(featuresRead(model));
  const operands = new Set(features.filter((each, at) => isSum(each) && read.has(at)).flatMap(operandsOfFeature));
  return features.flatMap((each, at) => (!isSum(each) && (read.has(at) || operands.has(each.name)) ? at : []));
}

/** The same, less those that only a rule reads. */
export function columnsInTrees({ features, trees }: Pick<Model, "features" | "trees">): number[] {
  return columnsRead({ features, trees });
}

export function wholeTerms(features: readonly Feature[], terms: readonly Term[]): WholeTerm[] {
  return terms.map(({ name, shift, centre, weight }) => {
    const feature = features.findIndex((each) => each.name === name);
    return { weight, column: { feature, shift, centre, key: `${feature} ${shift} ${centre}` } };
  });
}

export function lowerSum(features: readonly Feature[], { feature, threshold }: NumberTest): SumComparison {
  const { name, terms } = features[feature] as SumFeature;
  const rule = `${name} <= ${Number(threshold.toPrecision(6))}`;
  return { kind: "sum", terms: wholeTerms(features, terms), limit: totalAtMost(terms, threshold), rule };
}

export function lowerLinear(features: readonly Feature[], leaf: LinearLeaf): LinearValue {
  const { formula, low, high } = linearText(leaf);
  return {
    ...leaf,
    kind: "linear",
    terms: wholeTerms(features, leaf.terms),
    rule: `${formula}, from ${low} to ${high}`,
  };
}

/** `31 * torque - speed`, which every language spells alike. */
export function totalCode(terms: readonly WholeTerm[], nameOf: (column: Quantised) => Code): Code {
  const products = terms.map(({ weight, column }, at) => {
    const sign = at === 0 ? weight < 0 && "-" : weight < 0 ? "- " : "+ ";
    return code`${sign}${Math.abs(weight) !== 1 && code`${Math.abs(weight)} * `}${nameOf(column)}`;
  });
  return join(products, " ");
}
