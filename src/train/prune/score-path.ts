// One tree is grown per fold, and then scored at every strength of pruning and every depth that is asked about.

import { METRICS } from "../../metrics/metric.ts";
import { descend, featureAt } from "../../model/flat.ts";
import { growPacked } from "../cart/builder.ts";
import { allRows, fillReadings, readingsOf, type TrainingData } from "../columns/training-data.ts";
import type { Scoring } from "../plan.ts";
import { answerAt, countsAt, FIGURES, isSplit, type PackedTree, parentsOf, WEIGHT } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import type { Fold } from "../validation/folds.ts";
import { scoreAnswers, truthsOf } from "../validation/scoring.ts";
import { splitStrengths } from "./cost-complexity.ts";

/** Rows go down a tree this many cells at a time, so that scoring never holds a second copy of the table. */
const BATCH_CELLS = 1 << 17;

/** An alpha that prunes nothing, not even splits that gain nothing. */
export const UNPRUNED = -1;

/** How one fold's tree did at one alpha. */
export interface Trial {
  readonly score: number;
  /** Per label, the number of checked rows that were given it, and how many of those rightly. */
  readonly given: readonly number[];
  readonly right: readonly number[];
}

/** The leaf that each of `rows` reaches. */
export function reachedLeaves(tree: PackedTree, data: TrainingData, rows: Int32Array): Int32Array {
  const read = new Set<number>();
  for (let index = 0; index < tree.rights.length; index++) if (isSplit(tree, index)) read.add(featureAt(tree, index));
  const leaves = new Int32Array(rows.length);
  const batch = allRows(Math.min(rows.length, Math.ceil(BATCH_CELLS / (data.columns.length + 1))));
  const readings = readingsOf(data, batch, []);
  for (let from = 0; from < rows.length; from += batch.length) {
    const own = rows.subarray(from, from + batch.length);
    for (const feature of read) fillReadings(readings, feature, data.columns[feature], own);
    descend(tree, readings, batch.subarray(0, own.length), leaves.subarray(from));
  }
  return leaves;
}

/** Where each checked row stands in a tree that is pruned more and more, and what it is told there. */
class Climb {
  readonly values: Float64Array;
  readonly probabilities: Float64Array | undefined;
  /** As in a `Trial`. */
  readonly given: number[];
  readonly right: number[];
  private readonly truths: Float64Array;
  private readonly tree: PackedTree;
  private readonly strengths: Float64Array;
  private readonly parents: Int32Array;
  private readonly places: Int32Array;
  /** By row, the strength of the split above it. */
  private readonly due: Float64Array;

  constructor(
    tree: PackedTree,
    strengths: Float64Array,
    leaves: Int32Array,
    truths: Float64Array,
    withProbabilities: boolean,
  ) {
    this.values = new Float64Array(leaves.length).fill(Number.NaN);
    this.given = new Array(tree.classes).fill(0);
    this.right = new Array(tree.classes).fill(0);
    this.truths = truths;
    this.probabilities = withProbabilities ? new Float64Array(leaves.length * tree.classes) : undefined;
    this.tree = tree;
    this.strengths = strengths;
    this.parents = parentsOf(tree);
    this.places = leaves.slice();
    this.due = new Float64Array(leaves.length).fill(-Infinity);
  }

  private tell(at: number, answer: number): void {
    const before = this.values[at];
    this.values[at] = answer;
    if (this.tree.classes === 0) return;
    this.given[answer]++;
    this.right[answer] += Number(answer === this.truths[at]);
    if (Number.isNaN(before)) return;
    this.given[before]--;
    this.right[before] -= Number(before === this.truths[at]);
  }

  /** Moves rows up to the leaves that `alpha` leaves, and tells whether any is told something new. */
  pruneTo(alpha: number): boolean {
    const { tree, strengths, parents, places, due, probabilities } = this;
    let moved = false;
    for (let at = 0; at < places.length; at++) {
      if (due[at] > alpha) continue;
      let index = places[at];
      while (index > 0 && strengths[parents[index]] <= alpha) index = parents[index];
      places[at] = index;
      due[at] = index > 0 ? strengths[parents[index]] : Infinity;
      const answer = answerAt(tree, index);
      if (answer === this.values[at] && !probabilities) continue;
      this.tell(at, answer);
      const weight = tree.figures[index * FIGURES + WEIGHT];
      probabilities?.set(
        countsAt(tree, index).map((count) => count / weight),
        at * tree.classes,
      );
      moved = true;
    }
    return moved;
  }
}

/** Scores `tree` on `rows` at each of `alphas`, which descend. */
export function scorePruned(
  tree: PackedTree,
  data: TrainingData,
  rows: Int32Array,
  alphas: readonly number[],
  scoring: Scoring,
  strengths: Float64Array = splitStrengths(tree),
  leaves: Int32Array = reachedLeaves(tree, data, rows),
): Trial[] {
  const truths = truthsOf(data, rows, scoring);
  const climb = new Climb(tree, strengths, leaves, truths.truths, METRICS[scoring.metric].needsProbabilities);
  const trials: Trial[] = [];
  for (const alpha of alphas.toReversed()) {
    const same = !climb.pruneTo(alpha) && trials.at(-1);
    trials.push(
      same || { score: scoreAnswers(truths, climb, scoring), given: [...climb.given], right: [...climb.right] },
    );
  }
  return trials.reverse();
}

export interface SizesTask {
  readonly data: TrainingData;
  readonly fold: Fold;
  readonly growth: TreeParams;
  /** Depth limits to try. Without a limit on leaves, a shallower tree is the top of a deeper one. */
  readonly depths: readonly number[];
  readonly alphas: readonly number[];
  readonly scoring: Scoring;
}

/** A job: per depth, a trial per alpha. */
export function validateSizes({ data, fold, growth, depths, alphas, scoring }: SizesTask): Trial[][] {
  const maxDepth = Math.max(...depths);
  const tree = growPacked(data, fold.train, { ...growth, maxDepth, leastAlpha: alphas.at(-1) });
  const leaves = reachedLeaves(tree, data, fold.validation);
  const levels = new Int32Array(tree.rights.length);
  for (const [index, parent] of parentsOf(tree).entries()) if (parent >= 0) levels[index] = levels[parent] + 1;
  if (alphas[0] === UNPRUNED) {
    // With its depth negated for a strength, a split falls at each limit that it reaches, so one climb scores them all.
    const limits = depths.map((limit) => -limit).sort((a, b) => b - a);
    const strengths = Float64Array.from(levels).map((level) => -level);
    const trials = scorePruned(tree, data, fold.validation, limits, scoring, strengths, leaves);
    return depths.map((limit) => [trials[limits.indexOf(-limit)]]);
  }
  return depths.map((limit) => {
    const strengths = splitStrengths(tree, (index) => levels[index] < limit);
    return scorePruned(tree, data, fold.validation, alphas, scoring, strengths, leaves);
  });
}
