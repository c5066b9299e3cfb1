// What a forest answers for the rows that its trees checked, at any strength of pruning and any number of trees.

import { labelOf } from "../tree/leaves.ts";
import { CENTRE, FIGURES, type PackedTree } from "../tree/packed.ts";
import { type Graded, shareError } from "../validation/choose-size.ts";
import type { ForestGrowth, ForestTree } from "./bagging.ts";

/** A tree's answers to some rows: their places, and the node at which each one stops. */
export interface Ballot {
  readonly tree: PackedTree;
  readonly places: Int32Array;
  readonly stops: Int32Array;
}

/** Per node, the leaf that takes its rows once the tree is pruned at `alpha`. */
export function standIns({ tree: { rights }, strengths }: ForestTree, alpha: number): Int32Array {
  const stops = new Int32Array(rights.length);
  for (let index = 0; index < rights.length; ) {
    const leaf = index;
    // A subtree ends with the leaf that its right children lead to.
    if (strengths[leaf] <= alpha) while (rights[index] > index) index = rights[index];
    for (let below = leaf; below <= index; below++) stops[below] = leaf;
    index++;
  }
  return stops;
}

/** The tree's ballot on the rows that it checked, once it is pruned at `alpha` if that is given. */
export function ballotOf(grown: ForestTree, alpha?: number): Ballot {
  const { tree, places, reached } = grown;
  if (alpha === undefined) return { tree, places, stops: reached };
  const leaves = standIns(grown, alpha);
  const stops = new Int32Array(reached.length);
  for (let at = 0; at < stops.length; at++) stops[at] = leaves[reached[at]];
  return { tree, places, stops };
}

/** Counts ballots on rows whose `truths` are known. */
export class Poll {
  private readonly truths: Float64Array;
  private readonly classes: number;
  private readonly forest: ForestGrowth;
  private readonly withProbabilities: boolean;
  /** Per row, its totals over the trees that have answered it so far, and their number. */
  private readonly totals: Float64Array;
  private readonly voters: Int32Array;
  private readonly counts: number[];

  constructor(truths: Float64Array, classes: number, forest: ForestGrowth, withProbabilities: boolean) {
    this.truths = truths;
    this.classes = classes;
    this.forest = forest;
    this.withProbabilities = withProbabilities;
    this.totals = new Float64Array(truths.length * Math.max(classes, 1));
    this.voters = new Int32Array(truths.length);
    this.counts = Array.from({ length: classes }, () => Number.NaN);
  }

  private add({ tree: { figures, starts, counts }, places, stops }: Ballot): void {
    const { totals, classes } = this;
    if (classes === 0) {
      for (let at = 0; at < places.length; at++) totals[places[at]] += figures[stops[at] * FIGURES + CENTRE];
      return;
    }
    for (let at = 0; at < places.length; at++) {
      const first = places[at] * classes;
      const end = starts[stops[at] + 1];
      for (let pair = starts[stops[at]]; pair < end; pair += 2) totals[first + (counts[pair] | 0)] += counts[pair + 1];
    }
  }

  private declare(row: number, { values, errors, probabilities }: Graded): void {
    const { totals, voters, classes, counts, truths } = this;
    const { scale, whole, growth } = this.forest;
    if (classes === 0) {
      values[row] = (totals[row] / voters[row] + scale.centre) * scale.unit;
      errors[row] = (values[row] - truths[row]) * (values[row] - truths[row]);
      return;
    }
    const sum = whole * voters[row];
    for (let label = 0; label < classes; label++) counts[label] = totals[row * classes + label];
    values[row] = labelOf(counts, sum, growth.decision);
    errors[row] = shareError(counts, sum, truths[row]);
    for (let label = 0; probabilities && label < classes; label++)
      probabilities[row * classes + label] = counts[label] / sum;
  }

  /**
   * Per count, each row's answer from the first so many `ballots` that have it, or from all if fewer do. Counting by
   * row, and not by tree, makes an out-of-bag score that of a forest of just so many trees.
   */
  answers(ballots: readonly Ballot[], counts: readonly number[]): Graded[] {
    const { voters, classes } = this;
    const rows = voters.length;
    const stages = counts.map(() => ({
      values: new Float64Array(rows),
      errors: new Float64Array(rows),
      probabilities: this.withProbabilities ? new Float64Array(rows * classes) : undefined,
    }));
    const stageAt = new Int32Array(ballots.length + 1).fill(-1);
    for (const [stage, count] of counts.entries()) if (count <= ballots.length) stageAt[count] = stage;
    this.totals.fill(0);
    voters.fill(0);
    for (const ballot of ballots) {
      this.add(ballot);
      this.declareDue(ballot.places, stageAt, stages);
    }
    counts.forEach((count, stage) => {
      for (let row = 0; row < rows; row++) if (voters[row] > 0 && voters[row] < count) this.declare(row, stages[stage]);
    });
    return stages;
  }

  private declareDue(places: Int32Array, stageAt: Int32Array, stages: readonly Graded[]): void {
    for (let at = 0, { voters } = this; at < places.length; at++) {
      const stage = stageAt[++voters[places[at]]];
      if (stage >= 0) this.declare(places[at], stages[stage]);
    }
  }
}

/** Of so many `rows`, the places of those that some ballot has. */
export function answeredPlaces(ballots: readonly Pick<Ballot, "places">[], rows: number): Int32Array {
  const answered = new Int32Array(rows).fill(-1);
  for (const { places } of ballots) for (let at = 0; at < places.length; at++) answered[places[at]] = places[at];
  return answered.filter((place) => place >= 0);
}
