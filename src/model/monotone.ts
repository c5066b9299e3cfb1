// Monotone constraints: which of a tree's leaves must be in order, and the proof that they are.

import { nextDown, nextUp } from "../maths.ts";
import { goesLeft } from "./evaluate.ts";
import { type FlatTree, featureAt, flatten, sendsMissingLeft, testAt } from "./flat.ts";
import { type Formula, foldFormula, type Operator } from "./formula.ts";
import type { Feature, Leaf, Model, Tree } from "./model.ts";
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

const LEFT = 1;
const RIGHT = 2;
const BOTH = LEFT | RIGHT;

/** The sides of the split at `index` that some reading in `range` goes to. */
function sidesReached(tree: FlatTree, index: number, range: Range): number {
  const missing = range.missing ? (sendsMissingLeft(tree, index) ? LEFT : RIGHT) : 0;
  if (range.kind === "number") {
    const threshold = tree.thresholds[index];
    const sides = (range.above < threshold ? LEFT : 0) | (range.atMost > threshold ? RIGHT : 0);
    return range.above < range.atMost ? sides | missing : missing;
  }
  const test = testAt(tree, index);
  let sides = missing;
  for (let at = 0; at < range.codes.length && sides !== BOTH; at++)
    sides |= goesLeft(test, range.codes[at]) ? LEFT : RIGHT;
  return sides;
}

/** Sends a region down a tree. Walks that share `ranges` may nest, since each restores them. */
class RegionWalker {
  /** The first `depth` are the splits above whose sides are both reached. Once on its right side, one is `~index`. */
  private readonly forks: Int32Array;
  /** By fork, the range of its feature before it. */
  private readonly saved: Range[] = [];
  private readonly tree: FlatTree;
  private readonly ranges: Range[];
  private depth = 0;

  constructor(tree: FlatTree, ranges: Range[]) {
    this.tree = tree;
    this.ranges = ranges;
    this.forks = new Int32Array(tree.rights.length >> 1);
  }

  /** During a visit, the highest split above the leaf that parts its region from others at this `threshold`. */
  findFork(feature: number, threshold: number): number {
    const { tree, forks } = this;
    for (let at = 0; at < this.depth; at++) {
      const fork = forks[at] < 0 ? ~forks[at] : forks[at];
      if (tree.thresholds[fork] === threshold && featureAt(tree, fork) === feature) return fork;
    }
    return 0;
  }

  /**
   * Visits each leaf under `start` that some reading in `ranges` reaches, with `ranges` narrowed to those readings. A
   * subtree is skipped if its number in `floors` is at least `limit`.
   */
  walk(start: number, visit: (leaf: number) => void, floors?: Float64Array, limit = 0): void {
    const { tree, ranges, forks, saved } = this;
    for (let index = start; ; ) {
      const skips = floors !== undefined && floors[index] >= limit;
      if (!skips && tree.rights[index] > index) {
        const feature = featureAt(tree, index);
        const sides = sidesReached(tree, index, ranges[feature]);
        if (sides === BOTH) {
          forks[this.depth] = index;
          saved[this.depth++] = ranges[feature];
          ranges[feature] = narrowRange(ranges[feature], testAt(tree, index), "left");
        }
        index = sides === RIGHT ? tree.rights[index] : index + 1;
        continue;
      }
      if (!skips) visit(index);
      while (this.depth > 0 && forks[this.depth - 1] < 0)
        ranges[featureAt(tree, ~forks[--this.depth])] = saved[this.depth];
      if (this.depth === 0) return;
      const fork = forks[this.depth - 1];
      forks[this.depth - 1] = ~fork;
      ranges[featureAt(tree, fork)] = narrowRange(saved[this.depth - 1], testAt(tree, fork), "right");
      index = tree.rights[fork];
    }
  }
}

/**
 * Visits each pair of leaves where some reading passes from `lower` to `upper` as one constrained feature moves in its
 * direction: each leaf's region is moved just past its bound on that feature, and sent down the tree again. Given each
 * subtree's `least` amount, it visits only the pairs that are out of order. During a visit, `ranges` holds the readings
 * that have just arrived in `upper` as `feature` moved.
 */
export function visitNeighbours(
  tree: Tree,
  { directions, ranges: whole }: Constraints,
  visit: (lower: number, upper: number, feature: number, ranges: readonly Range[]) => void,
  least?: Float64Array,
): void {
  const flat = flatten(tree);
  const ranges = [...whole];
  const constrained = [...directions.keys()].filter((feature) => directions[feature] !== 0);
  const [regions, neighbours] = [new RegionWalker(flat, ranges), new RegionWalker(flat, ranges)];
  let lower = 0;
  let moved = 0;
  const visitUpper = (upper: number): void => visit(lower, upper, moved, ranges);
  regions.walk(0, (leaf) => {
    lower = leaf;
    for (const feature of constrained) {
      const range = ranges[feature] as NumberRange;
      const rises = directions[feature] > 0;
      const bound = rises ? range.atMost : range.above;
      if (!hasValues(range) || !Number.isFinite(bound)) continue;
      const above = rises ? bound : nextDown(bound);
      ranges[feature] = { kind: "number", above, atMost: rises ? nextUp(bound) : bound, missing: false };
      moved = feature;
      neighbours.walk(regions.findFork(feature, bound), visitUpper, least, least?.[lower]);
      ranges[feature] = range;
    }
  });
}

/** Whether `amountOf` a reading's leaf never moves against a constrained feature's direction. */
export function isMonotone(tree: Tree, constraints: Constraints, amountOf: (leaf: Leaf) => number): boolean {
  const { nodes } = tree;
  const least = new Float64Array(nodes.length);
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index];
    least[index] = node.kind === "leaf" ? amountOf(node) : Math.min(least[node.left], least[node.right]);
  }
  let breaks = 0;
  visitNeighbours(tree, constraints, () => breaks++, least);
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
