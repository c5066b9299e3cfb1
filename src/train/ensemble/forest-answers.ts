// What a forest answers for the rows that its trees checked, at any strength of pruning and any number of trees.

import type { Answers } from "../../model/answers.ts";
import { labelOf } from "../leaves.ts";
import type { ForestGrowth, ForestTree } from "./forest-trees.ts";

/** Per node, the leaf that takes its rows once the tree is pruned at `alpha`; and the number of such leaves. */
export function prunedLeaves({ rights, strengths }: ForestTree, alpha: number): { stops: Int32Array; leaves: number } {
  const stops = new Int32Array(rights.length).fill(-1);
  let leaves = 1;
  for (let index = 0; index < rights.length; index++) {
    const right = rights[index];
    if (stops[index] < 0 && right > 0 && strengths[index] > alpha) leaves++;
    else {
      if (stops[index] < 0) stops[index] = index;
      if (right > 0) stops[index + 1] = stops[right] = stops[index];
    }
  }
  return { stops, leaves };
}

/** Each checked row's totals over the trees that have answered it so far. */
export class Ballots {
  /** Per row, the number of those trees. */
  readonly voters: Int32Array;
  private readonly totals: Float64Array;
  private readonly classes: number;
  private readonly forest: ForestGrowth;

  constructor(rows: number, classes: number, forest: ForestGrowth) {
    this.voters = new Int32Array(rows);
    this.totals = new Float64Array(rows * Math.max(classes, 1));
    this.classes = classes;
    this.forest = forest;
  }

  add(row: number, { values, mixes, shares }: ForestTree, leaf: number): void {
    const { totals, classes } = this;
    const mix = mixes[leaf];
    this.voters[row]++;
    if (classes === 0) totals[row] += values[leaf];
    else if (mix < 0) totals[row * classes + (values[leaf] | 0)] += this.forest.whole;
    else for (let label = 0; label < classes; label++) totals[row * classes + label] += shares[mix + label];
  }

  /** Takes a row's totals from `other`. */
  copy(row: number, other: Ballots): void {
    const width = Math.max(this.classes, 1);
    this.voters[row] = other.voters[row];
    for (let cell = row * width; cell < (row + 1) * width; cell++) this.totals[cell] = other.totals[cell];
  }

  /** The answers to the rows at `places`, each of which some tree has answered. */
  answers(places: Int32Array): Answers {
    const { totals, voters, classes } = this;
    const { scale, whole, growth } = this.forest;
    const values = new Float64Array(places.length);
    const probabilities = classes > 0 ? new Float64Array(places.length * classes) : undefined;
    const counts = Array.from({ length: classes }, () => 0);
    for (let at = 0; at < places.length; at++) {
      const row = places[at];
      if (!probabilities) {
        values[at] = (totals[row] / voters[row] + scale.centre) * scale.unit;
        continue;
      }
      const sum = whole * voters[row];
      for (let label = 0; label < classes; label++) {
        counts[label] = totals[row * classes + label];
        probabilities[at * classes + label] = counts[label] / sum;
      }
      values[at] = labelOf(counts, sum, growth.decision);
    }
    return { values, probabilities };
  }
}

/**
 * Per count, each row's ballots from the first so many trees that checked it, or from all if fewer did. Counting
 * by row, and not by tree, makes an out-of-bag score that of a forest of just so many trees.
 */
export function countBallots(
  trees: readonly ForestTree[],
  stops: readonly Int32Array[] | undefined,
  counts: readonly number[],
  classes: number,
  forest: ForestGrowth,
): Ballots[] {
  const rows = trees[0].reached.length;
  const staged = counts.map(() => new Ballots(rows, classes, forest));
  const running = new Ballots(rows, classes, forest);
  const stageAt = new Int32Array(trees.length + 1).fill(-1);
  for (const [stage, count] of counts.entries()) if (count <= trees.length) stageAt[count] = stage;
  trees.forEach((tree, number) => {
    const { reached } = tree;
    const stop = stops?.[number];
    for (let row = 0; row < rows; row++) {
      if (reached[row] < 0) continue;
      running.add(row, tree, stop ? stop[reached[row]] : reached[row]);
      const stage = stageAt[running.voters[row]];
      if (stage >= 0) staged[stage].copy(row, running);
    }
  });
  for (const ballots of staged) {
    for (let row = 0; row < rows; row++) if (ballots.voters[row] === 0) ballots.copy(row, running);
  }
  return staged;
}
