// One tree is grown per fold, and then scored at every strength of pruning and every depth that is asked about.

import { METRICS } from "../metrics/metric.ts";
import type { Tree } from "../model/model.ts";
import { nodeDepths } from "../model/tree.ts";
import { childOf, type TrainingData } from "./columns.ts";
import type { Fold } from "./folds.ts";
import { growTree } from "./grow.ts";
import { answerFor, type Decision } from "./leaves.ts";
import type { Scoring } from "./plan.ts";
import { cutBack, splitStrengths, statisticsOf } from "./prune.ts";
import { scoreAnswers, truthsOf } from "./scoring.ts";
import type { Growth } from "./settings.ts";

/** An alpha that prunes nothing, not even splits that gain nothing. */
export const UNPRUNED = -1;

/** How one fold's tree did at one alpha. */
export interface Trial {
  readonly score: number;
  /** Per label, the number of checked rows that were given it, and how many of those rightly. */
  readonly given: readonly number[];
  readonly right: readonly number[];
}

function tally(truths: Float64Array, answers: Float64Array, classes: number): Omit<Trial, "score"> {
  const given = new Int32Array(classes);
  const right = new Int32Array(classes);
  for (let at = 0; at < answers.length && classes > 0; at++) {
    given[answers[at] | 0]++;
    right[answers[at] | 0] += Number(answers[at] === truths[at]);
  }
  return { given: [...given], right: [...right] };
}

/** Scores `tree` on `rows` at each of `alphas`, which descend. As alpha falls, a row only ever moves further down. */
export function scorePruned(
  tree: Tree,
  data: TrainingData,
  rows: Int32Array,
  alphas: readonly number[],
  scoring: Scoring,
  decision?: Decision,
  ofSplits: Float64Array = splitStrengths(tree),
): Trial[] {
  const { nodes } = tree;
  const { classes, columns } = data;
  const strengths = ofSplits.map((strength, index) => (nodes[index].kind === "leaf" ? -Infinity : strength));
  const nodeAnswers = new Float64Array(nodes.length).fill(Number.NaN);
  const truths = truthsOf(data, rows, scoring);
  const places = new Int32Array(rows.length);
  const values = new Float64Array(rows.length);
  const probabilities = METRICS[scoring.metric].needsProbabilities
    ? new Float64Array(rows.length * classes)
    : undefined;
  let trial: Trial | undefined;
  return alphas.map((alpha) => {
    let moved = false;
    for (let at = 0; at < rows.length; at++) {
      let index = places[at];
      if (trial && strengths[index] <= alpha) continue;
      for (let node = nodes[index]; node.kind === "split" && strengths[index] > alpha; node = nodes[index]) {
        index = childOf(columns, node, rows[at]);
      }
      if (Number.isNaN(nodeAnswers[index])) nodeAnswers[index] = answerFor(statisticsOf(nodes[index]), decision);
      places[at] = index;
      values[at] = nodeAnswers[index];
      moved = true;
      if (!probabilities) continue;
      const { counts = [], weight } = statisticsOf(nodes[index]);
      for (let label = 0; label < classes; label++) probabilities[at * classes + label] = counts[label] / weight;
    }
    if (moved || !trial) {
      trial = {
        score: scoreAnswers(truths, { values, probabilities }, scoring),
        ...tally(truths.truths, values, classes),
      };
    }
    return trial;
  });
}

export interface SizesTask {
  readonly data: TrainingData;
  readonly fold: Fold;
  readonly growth: Growth;
  /** Depth limits to try. Without a limit on leaves, a shallower tree is the top of a deeper one. */
  readonly depths: readonly number[];
  readonly alphas: readonly number[];
  readonly scoring: Scoring;
}

/** A job: per depth, a trial per alpha. */
export function validateSizes({ data, fold, growth, depths, alphas, scoring }: SizesTask): Trial[][] {
  const maxDepth = Math.max(...depths);
  const tree = growTree(data, fold.fit, { ...growth, maxDepth, leastAlpha: alphas.at(-1) });
  const levels = nodeDepths(tree);
  if (alphas[0] === UNPRUNED) {
    // With its depth negated for a strength, a split falls at each limit that it reaches, so one descent scores them all.
    const limits = depths.map((limit) => -limit).sort((a, b) => b - a);
    const trials = scorePruned(
      tree,
      data,
      fold.check,
      limits,
      scoring,
      growth.decision,
      Float64Array.from(levels).map((level) => -level),
    );
    return depths.map((limit) => [trials[limits.indexOf(-limit)]]);
  }
  return depths.map((limit) => {
    const top = limit < maxDepth ? cutBack(tree, (index) => levels[index] < limit, growth.decision) : tree;
    return scorePruned(top, data, fold.check, alphas, scoring, growth.decision);
  });
}
