// The search's tree: immutable nodes that test ranks and carry their loss.

import type { NodeStats } from "../criteria/criterion.ts";
import { chooseLabel, type DecisionThreshold } from "../tree/leaves.ts";

/** A quantised feature's part in a sum or a linear leaf. In a sum the weight is a whole number. */
export interface SearchTerm {
  readonly feature: number;
  readonly weight: number;
}

/** A leaf's prediction of `intercept` plus its terms, clamped. */
export interface LinearFit {
  readonly terms: readonly SearchTerm[];
  readonly intercept: number;
  readonly low: number;
  readonly high: number;
}

/** A test on ranks, or on a sum. */
export interface RankTest {
  readonly feature: number;
  /** For a number: the last rank that goes left, and the side of missing values. */
  readonly low: number;
  readonly missingLeft: boolean;
  /** For a category: by rank, the missing rank included, 1 for left and 0 for right. */
  readonly set: Uint8Array | undefined;
  /** For a sum, whose greatest total to go left is `low`. */
  readonly terms: readonly SearchTerm[] | undefined;
}

/** The tests of a subtree, without statistics. */
export interface SubtreeTests {
  readonly split: { readonly test: RankTest; readonly left: SubtreeTests; readonly right: SubtreeTests } | undefined;
}

/** The statistics and loss that a node would have as a leaf. */
export interface LeafStats {
  readonly stats: NodeStats;
  readonly loss: number;
  /** For classification, per label, the loss of a row of weight 1. */
  readonly labelLosses: readonly number[] | undefined;
  readonly linear: LinearFit | undefined;
}

/** A subtree never changes, so keeping the best tree is keeping a pointer. */
export interface Subtree {
  readonly asLeaf: LeafStats;
  readonly split: SubtreeSplit | undefined;
  /** `loss` and `leaves` are summed over the subtree's leaves. */
  readonly loss: number;
  readonly leaves: number;
  /** Those of its leaves, and those of its splits after the first of each. */
  readonly terms: number;
}

export interface SubtreeSplit {
  readonly test: RankTest;
  readonly left: Subtree;
  readonly right: Subtree;
}

/**
 * For regression, the search minimises the criterion's own loss. For classification it minimises errors blended with
 * the fraction `giniShare` of Gini impurity, since errors alone are flat almost everywhere and give no slope to follow.
 */
export function computeLeafStats(stats: NodeStats, giniShare: number, decision?: DecisionThreshold): LeafStats {
  const { counts, weight, impurity } = stats;
  if (!counts) return { stats, loss: weight * impurity, labelLosses: undefined, linear: undefined };
  const prediction = chooseLabel(counts, weight, decision);
  let squares = 0;
  for (const count of counts) squares += (count / weight) * (count / weight);
  const labelLosses: number[] = [];
  let loss = 0;
  for (let label = 0; label < counts.length; label++) {
    const errorCost = decision ? 2 * (label === decision.label ? 1 - decision.share : decision.share) : 1;
    // A row's Brier score. Over a leaf's own rows, Brier scores add up to the leaf's weight times its Gini impurity.
    const brier = 1 - (2 * counts[label]) / weight + squares;
    labelLosses.push(giniShare * brier + (label === prediction ? 0 : (1 - giniShare) * errorCost));
    loss += counts[label] * labelLosses[label];
  }
  return { stats, loss, labelLosses, linear: undefined };
}

/** The mean or median, or the second label's share. */
export function estimateOf({ stats: { counts, weight, mean, median = 0 } }: LeafStats): number {
  return counts ? counts[1] / weight : (mean ?? median);
}

export function leafNode(asLeaf: LeafStats): Subtree {
  return { asLeaf, split: undefined, loss: asLeaf.loss, leaves: 1, terms: asLeaf.linear?.terms.length ?? 0 };
}

export function extraTerms({ terms }: RankTest): number {
  return terms ? terms.length - 1 : 0;
}

/** In leaves, where a term counts as `termSize` of one. */
export function sizeOf({ leaves, terms }: Subtree, termSize: number): number {
  return leaves + termSize * terms;
}

export function splitNode(asLeaf: LeafStats, test: RankTest, left: Subtree, right: Subtree): Subtree {
  return {
    asLeaf,
    split: { test, left, right },
    loss: left.loss + right.loss,
    leaves: left.leaves + right.leaves,
    terms: left.terms + right.terms + extraTerms(test),
  };
}

/** The least increase in loss from merging two sibling leaves. */
function findMinPruningLoss({ asLeaf, split, loss, leaves }: Subtree): number {
  if (!split) return Infinity;
  return leaves === 2 ? asLeaf.loss - loss : Math.min(findMinPruningLoss(split.left), findMinPruningLoss(split.right));
}

/** The subtree with one leaf fewer, at the least increase in loss. */
function pruneOneLeaf({ asLeaf, split, leaves }: Subtree): Subtree {
  if (!split || leaves === 2) return leafNode(asLeaf);
  const { test, left, right } = split;
  return findMinPruningLoss(left) <= findMinPruningLoss(right)
    ? splitNode(asLeaf, test, pruneOneLeaf(left), right)
    : splitNode(asLeaf, test, left, pruneOneLeaf(right));
}

/** Prunes a leaf at a time, while the subtree is `tooLarge` and has a split. */
export function pruneWhile(root: Subtree, tooLarge: (subtree: Subtree) => boolean): Subtree {
  let subtree = root;
  while (subtree.split && tooLarge(subtree)) subtree = pruneOneLeaf(subtree);
  return subtree;
}
