// Finds the pairs of leaves that a reading passes between as one feature crosses a threshold.

import { nextUp } from "../maths.ts";
import { BOTH, Box, LEFT, RIGHT } from "./box.ts";
import { type FlatTree, featureAt } from "./flat.ts";
import type { Range } from "./region.ts";

export interface PairVisitor {
  /** The readings pass across the threshold of `split`, with their other features in `box`. */
  visit(lower: number, upper: number, split: number, box: Box): void;
  /** Whether no pair of leaves under these two nodes need be visited. */
  skips?(lower: number, upper: number): boolean;
}

/** The first node from `start` down that is a leaf, or a split that divides the box. `feature` is held at `value`. */
function descendToFork(tree: FlatTree, box: Box, start: number, feature: number, value: number): number {
  const { rights, thresholds } = tree;
  let index = start;
  while (rights[index] > index) {
    const sides =
      featureAt(tree, index) === feature ? RIGHT - Number(value <= thresholds[index]) : box.sidesReached(index);
    if (sides === BOTH) break;
    index = sides === LEFT ? index + 1 : rights[index];
  }
  return index;
}

/** Walks both subtrees of `split` at once, on either side of its threshold, dividing the box by the tests of each. */
function visitAcross(tree: FlatTree, box: Box, split: number, rises: boolean, visitor: PairVisitor): void {
  const { rights, thresholds } = tree;
  const feature = featureAt(tree, split);
  const lowerValue = rises ? thresholds[split] : nextUp(thresholds[split]);
  const upperValue = rises ? nextUp(thresholds[split]) : thresholds[split];
  const before = box.changes;
  // Per right side still to come: the box's changes, the split, and the two nodes to go on from.
  const pending: number[] = [];
  let size = 0;
  let lower = rises ? split + 1 : rights[split];
  let upper = rises ? rights[split] : split + 1;
  for (;;) {
    lower = descendToFork(tree, box, lower, feature, lowerValue);
    upper = descendToFork(tree, box, upper, feature, upperValue);
    if (!visitor.skips?.(lower, upper)) {
      // The node with more under it is divided first, so the two stay about the same size.
      const fork = rights[lower] - lower > rights[upper] - upper ? lower : upper;
      if (rights[fork] > fork) {
        pending[size++] = box.changes;
        pending[size++] = fork;
        pending[size++] = fork === lower ? rights[fork] : lower;
        pending[size++] = fork === upper ? rights[fork] : upper;
        box.narrow(fork, LEFT);
        if (fork === lower) lower++;
        else upper++;
        continue;
      }
      visitor.visit(lower, upper, split, box);
    }
    if (size === 0) break;
    size -= 4;
    box.restore(pending[size]);
    box.narrow(pending[size + 1], RIGHT);
    lower = pending[size + 2];
    upper = pending[size + 3];
  }
  box.restore(before);
}

/**
 * Visits each pair of leaves where some reading within `ranges` passes from `lower` to `upper` as one feature moves in
 * its direction: 1 for up, -1 for down, or 0 if the feature is of no interest.
 */
export function visitNeighbours(
  tree: FlatTree,
  ranges: readonly Range[],
  directions: readonly number[],
  visitor: PairVisitor,
): void {
  const { rights } = tree;
  const box = new Box(tree, ranges);
  // Per right side still to come: the box's changes, then the split.
  const pending: number[] = [];
  for (let index = 0; ; ) {
    index = descendToFork(tree, box, index, -1, Number.NaN);
    if (rights[index] > index) {
      const direction = directions[featureAt(tree, index)];
      if (direction !== 0 && box.straddles(index)) visitAcross(tree, box, index, direction > 0, visitor);
      pending.push(box.changes, index);
      box.narrow(index++, LEFT);
      continue;
    }
    const fork = pending.pop();
    if (fork === undefined) return;
    box.restore(pending.pop() as number);
    box.narrow(fork, RIGHT);
    index = rights[fork];
  }
}
