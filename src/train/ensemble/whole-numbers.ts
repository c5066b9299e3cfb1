// Rounds an ensemble that adds floats to one that adds whole numbers, and bounds how far that moves its scores.

import { EspalierError } from "../../error.ts";
import type { Ensemble, Leaf, Model, Tree } from "../../model/model.ts";
import { totalsBound } from "../../model/totals.ts";
import { leafProbabilities, leavesOf } from "../../model/tree.ts";
import { WORD_RANGE } from "../boost/budget/quantise.ts";
import { powerOfTwoAbove } from "../boost/budget/residuals.ts";
import { decimalExponent } from "../columns/rounding.ts";
import { apportion } from "../tree/leaves.ts";
import { createScale } from "./fixed-point.ts";

export interface RoundedModel {
  readonly model: Model;
  /** On no row does a score, which is what the link takes, differ from the original's by more than this. */
  readonly bound: number;
}

/** Totals up to this are floats, so C can build a value from its bits. */
const MAX_TOTAL = 1 << 24;
/** C builds a float from bits only for a divisor up to 2^100. */
const MIN_UNIT = 1e-30;

/** A way to round: 1 in a whole total stands for `multiplier / divisor` of a score. */
interface Rounding extends Pick<Ensemble, "base" | "multiplier" | "divisor"> {
  roundLeaf(leaf: Leaf, tree: number): Leaf;
}

const sumOf = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0);
const maxOf = (values: readonly number[]): number => values.reduce((max, value) => Math.max(max, value), -Infinity);
const scoreOfOne = ({ multiplier, divisor }: Pick<Ensemble, "multiplier" | "divisor">): number => multiplier / divisor;

/** Shares in thousandths, or to four digits of the heaviest leaf. A forest's probabilities still add up to 1. */
function sharesRounding(model: Model, { base, multiplier, divisor }: Ensemble): Rounding {
  const weightOf = (leaf: Leaf): number => sumOf(leafProbabilities(model, leaf));
  const heaviest = model.trees.map((tree) => maxOf(leavesOf(tree).map(weightOf)));
  const reach = maxOf(base.map(Math.abs)) + sumOf(heaviest);
  // Shares that should add up to 1 may fall just short of it. The second term keeps totals under 10^9.
  const exponent = Math.max(decimalExponent(1.000001 * maxOf(heaviest) || 1) - 3, decimalExponent(reach || 1) - 8);
  const perUnit = createScale(-exponent).unit;
  return {
    base: base.map((start) => Math.round(start * perUnit) + 0),
    multiplier,
    divisor: divisor * perUnit,
    roundLeaf(leaf) {
      const weight = weightOf(leaf);
      return { ...leaf, shares: apportion(leafProbabilities(model, leaf), weight || 1, Math.round(weight * perUnit)) };
    },
  };
}

/** Leaves of 16 bits over a power of two. Each tree is centred on 0, and the base takes the difference. */
function sumRounding({ trees }: Model, ensemble: Ensemble): Rounding {
  const factor = scoreOfOne(ensemble);
  const base = ensemble.base.map((start) => start * factor);
  const spreads = base.map(() => 0);
  const spans = trees.map((tree) => {
    const scores = leavesOf(tree).map(({ value }) => value * factor);
    const [low, high] = [-maxOf(scores.map((score) => -score)), maxOf(scores)];
    base[tree.output] += (low + high) / 2;
    spreads[tree.output] += (high - low) / 2;
    return { middle: (low + high) / 2, range: high - low };
  });
  const reach = maxOf(base.map((start, output) => Math.abs(start) + spreads[output]));
  const widest = maxOf(spans.map(({ range }) => range));
  // Rounding adds less than 1 to a total for each tree, and for the base.
  const finest = Math.max(widest / WORD_RANGE, reach / (MAX_TOTAL - trees.length - 1), MIN_UNIT);
  if (!Number.isFinite(finest)) throw new EspalierError("the model's totals overflow, so they cannot be rounded.");
  const unit = powerOfTwoAbove(finest);
  return {
    base: base.map((start) => Math.round(start / unit) + 0),
    multiplier: 1,
    divisor: 1 / unit,
    roundLeaf: (leaf, tree) => ({ ...leaf, value: Math.round((leaf.value * factor - spans[tree].middle) / unit) + 0 }),
  };
}

/** The greatest change in a score, were every tree to give its worst leaf at once, plus the original's own rounding. */
function scoreBound(before: readonly Tree[], exact: Ensemble, after: readonly Tree[], whole: Ensemble): number {
  const [was, now] = [scoreOfOne(exact), scoreOfOne(whole)];
  const highs = exact.base.map((start, output) => whole.base[output] * now - start * was);
  const lows = [...highs];
  for (const [index, tree] of before.entries()) {
    const [originals, rounded] = [leavesOf(tree), leavesOf(after[index])];
    for (const output of exact.combine === "sum" ? [tree.output] : highs.keys()) {
      const amount = ({ value, shares }: Leaf): number => (exact.combine === "sum" ? value : (shares?.[output] ?? 0));
      const errors = originals.map((leaf, at) => amount(rounded[at]) * now - amount(leaf) * was);
      highs[output] += maxOf(errors);
      lows[output] -= maxOf(errors.map((error) => -error));
    }
  }
  // The original rounds at each tree, and twice to scale. For doubles, this also covers the arithmetic above.
  const epsilon = exact.arithmetic === "f32" ? 6e-8 : 1e-15;
  const steps = before.length / (exact.combine === "sum" ? exact.base.length : 1) + 2;
  const drift = ((steps * epsilon) / (1 - steps * epsilon)) * totalsBound(before, exact) * was;
  return maxOf([...highs, ...lows].map(Math.abs)) + drift;
}

/** The same trees with whole numbers in their leaves. A model that has those already, or no totals, is unchanged. */
export function withWholeNumbers(model: Model): RoundedModel {
  const { ensemble: exact } = model;
  if (!exact || exact.arithmetic === "fixed") return { model, bound: 0 };
  if (exact.combine === "vote") return { model: { ...model, ensemble: { ...exact, arithmetic: "fixed" } }, bound: 0 };
  const { roundLeaf, ...scale } = (exact.combine === "sum" ? sumRounding : sharesRounding)(model, exact);
  const trees = model.trees.map(({ nodes, output }, tree) => ({
    nodes: nodes.map((node) => (node.kind === "leaf" ? roundLeaf(node, tree) : node)),
    output,
  }));
  const threshold = exact.threshold && {
    label: exact.threshold.label,
    above: Math.floor(exact.threshold.above * (scoreOfOne(exact) / scoreOfOne(scale))) + 0,
  };
  const ensemble: Ensemble = { ...exact, ...scale, arithmetic: "fixed", ...(threshold && { threshold }) };
  return { model: { ...model, trees, ensemble }, bound: scoreBound(model.trees, exact, trees, ensemble) };
}
