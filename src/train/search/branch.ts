import type { Summary } from "../criteria/criterion.ts";
import { type DecisionThreshold, labelOf } from "../tree/leaves.ts";

/** A test on ranks. */
export interface Rule {
  readonly feature: number;
  /** For a number: the last rank that goes left, and the side of missing values. */
  readonly low: number;
  readonly missingLeft: boolean;
  /** For a category: by rank, that of missing values included, 1 for left and 0 for right. */
  readonly set: Uint8Array | undefined;
}

/** The tests of a subtree, without its rows. */
export interface Shape {
  readonly fork: { readonly rule: Rule; readonly left: Shape; readonly right: Shape } | undefined;
}

/** A node's rows taken as one leaf. */
export interface Stub {
  readonly summary: Summary;
  readonly loss: number;
  /** For classes, the loss of a unit of weight of each label. */
  readonly terms: readonly number[] | undefined;
}

/** A subtree under search. It never changes, so keeping the best tree is keeping a pointer. */
export interface Branch {
  readonly stub: Stub;
  readonly fork: Fork | undefined;
  /** Summed over its leaves. */
  readonly loss: number;
  readonly leaves: number;
}

export interface Fork {
  readonly rule: Rule;
  readonly left: Branch;
  readonly right: Branch;
}

/**
 * The loss that the search makes least is, for a value, the criterion's own. For classes it is errors, blended with a
 * share `softness` of Gini impurity: errors alone are flat almost everywhere, and give a search no slope to follow.
 */
export function stubOf(summary: Summary, softness: number, decision?: DecisionThreshold): Stub {
  const { counts, weight, impurity } = summary;
  if (!counts) return { summary, loss: weight * impurity, terms: undefined };
  const answer = labelOf(counts, weight, decision);
  let squares = 0;
  for (const count of counts) squares += (count / weight) * (count / weight);
  const terms: number[] = [];
  let loss = 0;
  for (let label = 0; label < counts.length; label++) {
    const miss = decision ? 2 * (label === decision.label ? 1 - decision.share : decision.share) : 1;
    // A row's Brier score. Over a leaf's own rows, these add up to its weight times its Gini impurity.
    const brier = 1 - (2 * counts[label]) / weight + squares;
    terms.push(softness * brier + (label === answer ? 0 : (1 - softness) * miss));
    loss += counts[label] * terms[label];
  }
  return { summary, loss, terms };
}

export function leafOf(stub: Stub): Branch {
  return { stub, fork: undefined, loss: stub.loss, leaves: 1 };
}

export function forked(stub: Stub, rule: Rule, left: Branch, right: Branch): Branch {
  return { stub, fork: { rule, left, right }, loss: left.loss + right.loss, leaves: left.leaves + right.leaves };
}

/** The least rise in loss from making one leaf of two. */
function weakestTwig({ stub, fork, loss, leaves }: Branch): number {
  if (!fork) return Infinity;
  return leaves === 2 ? stub.loss - loss : Math.min(weakestTwig(fork.left), weakestTwig(fork.right));
}

/** The branch with one leaf fewer. */
export function snipped({ stub, fork, leaves }: Branch): Branch {
  if (!fork || leaves === 2) return leafOf(stub);
  const { rule, left, right } = fork;
  return weakestTwig(left) <= weakestTwig(right)
    ? forked(stub, rule, snipped(left), right)
    : forked(stub, rule, left, snipped(right));
}
