// Monotone constraints: which of a tree's leaves must be in order, and the proof that they are.

import { nextUp } from "../maths.ts";
import { type Formula, foldFormula, type Operator } from "./formula.ts";
import type { Feature, Leaf, Model, NumberTest, Split, Tree } from "./model.ts";
import { hasValues, type NumberRange, narrowRange, type Range, wholeRange } from "./region.ts";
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

/** In place of a node: a step of the walk that only restores a range, and a step that is in one subtree alone. */
const NONE = -1;

/** Narrows `feature` to `range`, then goes on from the node `lower`, or from a pair of nodes either side of `border`. */
interface Step {
  readonly lower: number;
  readonly upper: number;
  readonly border: NumberTest | undefined;
  readonly feature: number;
  readonly range: Range;
}

/**
 * Visits each pair of leaves where some reading passes from `lower` to `upper` as one constrained feature moves in its
 * direction. Such readings part at a split on that feature, so both its subtrees are walked along the threshold. Pairs
 * under two nodes that are `inOrder` are skipped.
 */
export function visitNeighbours(
  { nodes }: Tree,
  { directions, ranges: whole }: Constraints,
  visit: (lower: number, upper: number) => void,
  inOrder?: (lower: number, upper: number) => boolean,
): void {
  const ranges = [...whole];
  const steps: Step[] = [{ lower: 0, upper: NONE, border: undefined, feature: 0, range: ranges[0] }];
  const branch = (split: Split, upper: number, lower: number, border: NumberTest | undefined): void => {
    const { feature } = split.test;
    const inLower = nodes[lower] === split;
    steps.push({ lower: NONE, upper: NONE, border, feature, range: ranges[feature] });
    for (const side of ["right", "left"] as const) {
      const range = narrowRange(ranges[feature], split.test, side);
      if (range.missing || hasValues(range))
        steps.push({
          lower: inLower ? split[side] : lower,
          upper: inLower ? upper : split[side],
          border,
          feature,
          range,
        });
    }
  };
  /** The first node from `index` down that does not test the border's feature, when that is `value`. */
  const skipTo = (index: number, feature: number, value: number): number => {
    let at = index;
    for (let node = nodes[at]; node.kind === "split" && node.test.feature === feature; node = nodes[at])
      at = value <= (node.test as NumberTest).threshold ? node.left : node.right;
    return at;
  };
  let [lowerValue, upperValue] = [0, 0];
  for (let step = steps.pop(); step; step = steps.pop()) {
    const { border, feature, range } = step;
    ranges[feature] = range;
    if (step.lower === NONE) continue;
    if (border) {
      const lower = skipTo(step.lower, border.feature, lowerValue);
      const upper = skipTo(step.upper, border.feature, upperValue);
      if (inOrder?.(lower, upper)) continue;
      const node = nodes[lower].kind === "split" ? nodes[lower] : nodes[upper];
      if (node.kind === "split") branch(node, upper, lower, border);
      else visit(lower, upper);
      continue;
    }
    const node = nodes[step.lower];
    if (node.kind === "leaf") continue;
    branch(node, NONE, step.lower, undefined);
    const { test, left, right } = node;
    if (test.kind !== "number" || directions[test.feature] === 0) continue;
    const here = ranges[test.feature] as NumberRange;
    if (test.threshold <= here.above || test.threshold >= here.atMost) continue;
    // This step is taken next, and all that it leads to are taken before any other border's.
    const rises = directions[test.feature] > 0;
    [lowerValue, upperValue] = rises
      ? [test.threshold, nextUp(test.threshold)]
      : [nextUp(test.threshold), test.threshold];
    steps.push({ lower: rises ? left : right, upper: rises ? right : left, border: test, feature, range });
  }
}

/** Whether `amountOf` a reading's leaf never moves against a constrained feature's direction. */
export function isMonotone(tree: Tree, constraints: Constraints, amountOf: (leaf: Leaf) => number): boolean {
  const { nodes } = tree;
  const [least, most] = [new Float64Array(nodes.length), new Float64Array(nodes.length)];
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index];
    least[index] = node.kind === "leaf" ? amountOf(node) : Math.min(least[node.left], least[node.right]);
    most[index] = node.kind === "leaf" ? least[index] : Math.max(most[node.left], most[node.right]);
  }
  let holds = true;
  const fail = (): void => {
    holds = false;
  };
  visitNeighbours(tree, constraints, fail, (lower, upper) => !holds || most[lower] <= least[upper]);
  return holds;
}

/**
 * Whether the trees' answers and probabilities obey `directions`, for every reading in which the feature that moves is
 * not missing. Each tree is proved alone, since sums, rounding and links keep order. The leaves must be constant.
 */
export function obeysDirections(model: Model, directions: readonly number[]): boolean {
  const constraints = createConstraints(model.features, directions);
  const combine = model.ensemble?.combine;
  const hasShares = combine ? combine === "shares" : model.labels.length > 0;
  const amounts: ((leaf: Leaf) => number)[] = combine === "shares" ? [] : [({ value }) => value];
  // Shares that add up to the same total in every leaf need only one of them proved.
  if (hasShares) amounts.push((leaf) => leafProbabilities(model, leaf)[1]);
  return model.trees.every((tree) => amounts.every((amountOf) => isMonotone(tree, constraints, amountOf)));
}
