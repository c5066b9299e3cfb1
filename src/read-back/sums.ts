// Quantised columns, and the sums and linear leaves over them. Until the module is read, a term names its column by index.

import type { ts as Syntax } from "ts-morph";
import { code, trusted } from "../emit/code.ts";
import { quantiserFunction } from "../emit/js/sums.ts";
import type { Channel, Leaf, Term, Test } from "../model/model.ts";
import {
  LEAF_FRACTION_BITS,
  linearPrediction,
  MAX_LEAF_UNITS,
  MAX_LEAF_WEIGHT,
  MAX_SUM_WEIGHT,
  MAX_TERMS,
  sumUnits,
} from "../model/sums.ts";
import { sumColumn } from "./columns.ts";
import { type Module, type Place, readingOf } from "./conditions.ts";
import { requireGenerated, rounderName } from "./readers.ts";
import { bare, binary, misread, nameOf, numberIn, tokensOf, ts } from "./syntax.ts";

function wholeIn(node: Syntax.Node, most: number): number {
  const value = numberIn(node) ?? Number.NaN;
  if (!Number.isInteger(value) || Math.abs(value) > most) throw misread(node, `a whole number of at most ${most}`);
  return value;
}

function shiftIn(node: Syntax.Node): number {
  const scale = numberIn(node) ?? Number.NaN;
  const shift = Math.round(Math.log2(scale));
  if (!Number.isFinite(shift) || 2 ** shift !== scale) throw misread(node, "a power of two");
  return shift;
}

/** The column that `node` quantises, if that is what it does. */
export function channelIn(module: Module, place: Place, node: Syntax.Node): Channel | undefined {
  const { outline } = module;
  const routine = ts.isCallExpression(node) && outline.quantisers.get(nameOf(node.expression) ?? "");
  if (!routine || node.arguments.length !== 3) return undefined;
  if (!module.checked.has(routine)) {
    requireGenerated(routine, quantiserFunction(code`quantise`, outline.dialect, trusted(rounderName(outline))));
    module.checked.add(routine);
  }
  const [reading, scale, centre] = node.arguments.map(bare);
  const { column, form } = readingOf(module, place, reading);
  // Only ES5's quantiser takes null for missing.
  if (form !== "number" && (form !== "nullable" || outline.dialect === "module")) {
    throw misread(reading, "a number that is NaN when it is missing");
  }
  return { name: String(column.index), shift: shiftIn(scale), centre: wholeIn(centre, 2 ** 29) };
}

function termsIn(place: Place, outer: Syntax.Node, heaviest: number, factor = 1): Term[] {
  const node = bare(outer);
  const channel = place.quantised?.get(nameOf(node));
  if (channel && factor !== 0 && Math.abs(factor) <= heaviest) return [{ ...channel, weight: factor }];
  if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.MinusToken) {
    return termsIn(place, node.operand, heaviest, -factor);
  }
  const parts = binary(node);
  if (parts?.operator === "*") return termsIn(place, parts.right, heaviest, factor * wholeIn(parts.left, heaviest));
  if (parts?.operator === "+" || parts?.operator === "-") {
    const sign = parts.operator === "+" ? 1 : -1;
    const terms = [
      ...termsIn(place, parts.left, heaviest, factor),
      ...termsIn(place, parts.right, heaviest, sign * factor),
    ];
    if (terms.length <= MAX_TERMS) return terms;
  }
  throw misread(node, `at most ${MAX_TERMS} quantised columns, each with a whole weight of 1 to ${heaviest}`);
}

/** The test of a sum, if `node` names a quantised column. The readings that pass go left. */
export function sumTestIn(module: Module, place: Place, node: Syntax.Node): Test | undefined {
  const { quantised } = place;
  if (!quantised?.size || !tokensOf([node]).some((token) => quantised.has(nameOf(token.node)))) return undefined;
  const parts = binary(node);
  if (parts?.operator !== "<=") throw misread(node, "a sum to be at most a whole number");
  const terms = termsIn(place, parts.left, MAX_SUM_WEIGHT);
  if (terms.length < 2 || terms[0].weight < 0)
    throw misread(parts.left, "two or more terms, of which the first is positive");
  const threshold = sumUnits(terms)(wholeIn(parts.right, 2 ** 31));
  return { kind: "number", feature: sumColumn(module.columns, terms).index, threshold, missing: "right" };
}

function argumentsOf(node: Syntax.Node | undefined, name: string): Syntax.Node[] {
  const fits = node && ts.isCallExpression(node) && nameOf(node.expression) === name && node.arguments.length === 2;
  return fits ? node.arguments.map(bare) : [];
}

/** `Math.max(low, Math.min(high, intercept + (total >> 10))) / scale`. */
export function linearLeafIn(place: Place, node: Syntax.Node): Leaf | undefined {
  const scaled = binary(node);
  const [low, inner] = argumentsOf(scaled && bare(scaled.left), "Math.max");
  const [high, units] = argumentsOf(inner, "Math.min");
  const added = units && binary(units);
  const shifted = added?.operator === "+" ? binary(added.right) : undefined;
  if (
    scaled?.operator !== "/" ||
    !added ||
    shifted?.operator !== ">>" ||
    numberIn(shifted.right) !== LEAF_FRACTION_BITS
  ) {
    return undefined;
  }
  const linear = {
    intercept: wholeIn(added.left, 2 ** 30),
    terms: termsIn(place, shifted.left, MAX_LEAF_WEIGHT),
    low: wholeIn(low, MAX_LEAF_UNITS),
    high: wholeIn(high, MAX_LEAF_UNITS),
    shift: shiftIn(scaled.right),
  };
  return { kind: "leaf", value: linearPrediction(linear, 0), linear };
}
