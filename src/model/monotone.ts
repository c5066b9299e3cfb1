// Monotone constraints: which of a tree's leaves must be in order, and the proof that they are.

import { flatten } from "./flat.ts";
import { type Formula, foldFormula, type Operator } from "./formula.ts";
import type { Feature, Leaf, Model, Tree } from "./model.ts";
import { visitNeighbours } from "./neighbours.ts";
import { type Range, wholeRange } from "./region.ts";
import { leafProbabilities } from "./tree.ts";

/** Plain data, by feature, so that it can go to a worker thread. */
export interface Constraints {
  /** 1 if the value, or the second label's probability, may only rise with the feature; -1 if only fall; else 0. */
  readonly directions: readonly number[];
  readonly ranges: readonly Range[];
}

export function createConstraints(features: readonly Feature[], directions: readonly number[]): Constraints {
  return { directions, ranges: features.map(wholeRange) };
}

/** How a part of a formula moves as one feature rises: 1, -1, 0, or NaN for either way. `sign` is NaN unless known. */
interface Slope {
  readonly direction: number;
  readonly sign: number;
}

const together = (a: number, b: number): number => (a === 0 ? b : b === 0 || a === b ? a : Number.NaN);
const scaled = (direction: number, sign: number): number => (direction === 0 ? 0 : direction * sign);

/** A `sign` of 1 is "never negative", and of -1 "never positive". */
const SLOPES: Readonly<Record<Operator, (a: Slope, b: Slope) => Slope>> = {
  "+": (a, b) => ({ direction: together(a.direction, b.direction), sign: together(a.sign, b.sign) }),
  "-": (a, b) => SLOPES["+"](a, SLOPES.negate(b, b)),
  "*": (a, b) => ({
    direction: together(scaled(a.direction, b.sign), scaled(b.direction, a.sign)),
    sign: a.sign * b.sign,
  }),
  "/": (a, b) => SLOPES["*"](a, { direction: scaled(b.direction, -Math.abs(b.sign)), sign: b.sign }),
  min: (a, b) => ({
    direction: together(a.direction, b.direction),
    sign: a.sign === -1 || b.sign === -1 ? -1 : together(a.sign, b.sign),
  }),
  max: (a, b) => ({
    direction: together(a.direction, b.direction),
    sign: a.sign === 1 || b.sign === 1 ? 1 : together(a.sign, b.sign),
  }),
  negate: (a) => ({ direction: scaled(a.direction, -1), sign: -a.sign }),
  abs: (a) => ({ direction: scaled(a.direction, a.sign), sign: 1 }),
  sqrt: (a) => ({ direction: a.direction, sign: 1 }),
};

/** By feature, how it moves as the feature `moved` rises, over all readings: 1, -1, 0, or NaN for either way. */
export function featureSlopes(features: readonly Feature[], moved: number): number[] {
  const slopes = new Map<string, Slope>();
  const named = (name: string): Slope => slopes.get(name) as Slope;
  const slopeOf = (formula: Formula): Slope =>
    foldFormula<Slope>(formula, {
      constant: (value) => ({ direction: 0, sign: value < 0 ? -1 : 1 }),
      feature: named,
      time: (part, [a, b]) =>
        part === "elapsed"
          ? SLOPES["-"](named(a), named(b))
          : { direction: scaled(named(a).direction, part === "year" ? 1 : Number.NaN), sign: Number.NaN },
      operation: (operator, [a, b]) => SLOPES[operator](a, b),
    });
  return features.map((feature, index) => {
    const formula = feature.kind === "number" ? feature.formula : undefined;
    const slope = formula === undefined ? { direction: 0, sign: Number.NaN } : slopeOf(formula);
    slopes.set(feature.name, index === moved ? { ...slope, direction: 1 } : slope);
    return named(feature.name).direction;
  });
}

/** Whether `amountOf` a reading's leaf never moves against a constrained feature's direction. */
export function isMonotone(tree: Tree, { ranges, directions }: Constraints, amountOf: (leaf: Leaf) => number): boolean {
  const { nodes } = tree;
  const least = new Float64Array(nodes.length);
  const most = new Float64Array(nodes.length);
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index];
    least[index] = node.kind === "leaf" ? amountOf(node) : Math.min(least[node.left], least[node.right]);
    most[index] = node.kind === "leaf" ? least[index] : Math.max(most[node.left], most[node.right]);
  }
  let breaks = 0;
  visitNeighbours(flatten(tree), ranges, directions, {
    skips: (lower, upper) => most[lower] <= least[upper],
    visit: () => breaks++,
  });
  return breaks === 0;
}

/** The numbers of a leaf with which the model's answer, and its second label's probability, can only rise. */
export function leafAmounts(model: Model): ((leaf: Leaf) => number)[] {
  const combine = model.ensemble?.combine;
  const hasShares = combine ? combine === "shares" : model.labels.length > 0;
  const amounts: ((leaf: Leaf) => number)[] = combine === "shares" ? [] : [({ value }) => value];
  // Shares that add up to the same total in every leaf need only one of them proved.
  if (hasShares) amounts.push((leaf) => leafProbabilities(model, leaf)[1]);
  return amounts;
}

/**
 * Whether the trees' answers and probabilities obey `directions`, for every reading in which the feature that moves is
 * not missing. Each tree is proved alone, since sums, rounding and links keep order. The leaves must be constant.
 */
export function obeysDirections(model: Model, directions: readonly number[]): boolean {
  const constraints = createConstraints(model.features, directions);
  const amounts = leafAmounts(model);
  return model.trees.every((tree) => amounts.every((amountOf) => isMonotone(tree, constraints, amountOf)));
}
