// The usual way to learn: grow a tree greedily, and prune it as far as validation allows.

import { METRICS } from "../../metrics/metric.ts";
import type { SizeScore, Tree } from "../../model/model.ts";
import { growPacked, growTree } from "../cart/builder.ts";
import { refitTree } from "../cart/refit.ts";
import { exponentOf, roundTo } from "../columns/rounding.ts";
import { orderedRows, sampleOf } from "../columns/sample.ts";
import type { TrainingData } from "../columns/training-data.ts";
import { createCriterion } from "../criteria/create.ts";
import { countClasses } from "../criteria/criterion.ts";
import { type Fitted, growingWork, type Plan, type TrainingContext } from "../plan.ts";
import { leafImpurity } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { inFull, unpack } from "../tree/unpack.ts";
import { crossFolds, type Fold, holdoutFolds } from "../validation/folds.ts";
import { meanAndSpread, simplestOf } from "../validation/scoring.ts";
import {
  decisiveStrengths,
  leavesAt,
  prunedAt,
  pruningPath,
  splitStrengths,
  withoutIdleSplits,
} from "./cost-complexity.ts";
import { keepingLabels, tellableLabels } from "./rare-labels.ts";
import { type Trial, UNPRUNED } from "./score-path.ts";

/** With fewer rows than this, validation is noise, and it would prune every tree to a single leaf. */
export const FEWEST_TO_VALIDATE = 20;

export const HOLDOUT_SHARE = 0.25;

/** Past this many rows, alpha stays above this share of the impurity. The finer splits would be most of the memory. */
const VAST_ROWS = 250_000;
const FINEST_ALPHA = 1e-5;

/** The alphas that `plan` chooses among, descending. They are the same in every fold, so no fold waits for another. */
export function candidateAlphas(data: TrainingData, rows: Int32Array, { prune, params: growth }: Plan): number[] {
  if (prune !== "cv") return [typeof prune === "number" && prune > 0 ? prune : UNPRUNED];
  const criterion = createCriterion(growth.criterion, sampleOf(data, rows, { ...growth, missing: "learn" }));
  const { impurity } = criterion.summarise(orderedRows(data, rows, growth), 0, rows.length);
  const alphas: number[] = [];
  const vast = rows.length > VAST_ROWS && impurity > 0;
  for (let alpha = 2 * impurity; alpha > impurity * (vast ? FINEST_ALPHA : 0.001 / rows.length); alpha *= 0.8) {
    alphas.push(roundTo(alpha, exponentOf(alpha) - 2));
  }
  return vast ? alphas : [...alphas, 0];
}

/** Per depth, then per alpha, a trial per fold. */
export async function validateGrowth(
  session: TrainingContext,
  folds: readonly Fold[],
  plan: Plan,
  depths: readonly number[],
  alphas: readonly number[],
): Promise<Trial[][][]> {
  const { data, pool: crew } = session;
  const growth = { ...plan.params, maxDepth: Math.max(...depths) };
  const byFold = await Promise.all(
    folds.map((fold) => {
      const task = { data, fold, growth, depths, alphas, scoring: plan.tuning };
      return crew.run("scoreFold", task, growingWork(data, fold.train, growth));
    }),
  );
  return depths.map((_depth, depth) => alphas.map((_alpha, alpha) => byFold.map((trials) => trials[depth][alpha])));
}

interface PruneTask {
  readonly data: TrainingData;
  readonly rows: Int32Array;
  readonly growth: TreeParams;
  readonly alphas: readonly number[];
  readonly chosen: number;
  /** Labels that pruning must not take out of the tree. */
  readonly labels: readonly number[];
  /** Whether only answers matter, so that splits which change only probabilities go too. */
  readonly answersOnly: boolean;
}

/** A job: the tree pruned at the chosen alpha, and the number of leaves that each alpha would leave. */
export function growPruned({ data, rows, growth, alphas, chosen, labels, answersOnly }: PruneTask): {
  tree: Tree;
  leaves: number[];
} {
  const grown = growPacked(data, rows, { ...growth, leastAlpha: alphas.at(-1) });
  const plain = splitStrengths(grown);
  const lean = (strengths: Float64Array): Float64Array =>
    answersOnly ? decisiveStrengths(grown, strengths) : strengths;
  const strengths = lean(plain);
  const raised = keepingLabels(grown, plain, alphas[chosen], labels);
  const kept = raised === plain ? strengths : lean(raised);
  const tree = unpack(grown, inFull(growth.decision), (index) => kept[index] > alphas[chosen]);
  return { tree, leaves: alphas.map((alpha, at) => leavesAt(at === chosen ? kept : strengths, alpha)) };
}

/** One point per number of leaves: the chosen one, or else the first. */
export function distinctSizes(points: readonly SizeScore[]): SizeScore[] {
  const bySize = new Map<number, SizeScore>();
  for (const point of points) {
    if (!Number.isNaN(point.score) && (point.chosen || !bySize.has(point.leaves))) bySize.set(point.leaves, point);
  }
  return [...bySize.values()].sort((a, b) => a.leaves - b.leaves);
}

async function crossValidated(
  session: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  folds: readonly Fold[],
): Promise<Fitted> {
  const { data, pool: crew } = session;
  const { params: growth, tuning } = plan;
  const alphas = candidateAlphas(data, rows, plan);
  const [trials] = await validateGrowth(session, folds, plan, [growth.maxDepth], alphas);
  const scores = trials.map((byFold) => byFold.map((trial) => trial.score));
  const chosen = simplestOf(scores, tuning);
  const counts = data.classes > 0 ? countClasses({ ...data, weights: undefined }, rows, 0, rows.length) : [];
  const labels = tellableLabels(
    trials,
    counts.map((count) => count / rows.length),
  );
  const task = { data, rows, growth, alphas, chosen, labels, answersOnly: !METRICS[tuning.metric].needsProbabilities };
  const { tree, leaves } = await crew.run("growPruned", task, growingWork(data, rows, growth));
  const points = alphas.map((alpha, at) => ({
    leaves: leaves[at],
    score: meanAndSpread(scores[at]).mean,
    alpha,
    chosen: at === chosen,
  }));
  return { trees: [tree], sizes: { metric: tuning.metric, points: distinctSizes(points) }, notices: [] };
}

/** The whole cost-complexity path of the greedy tree on `rows`, with each step's total impurity. */
export function wholePath(
  data: TrainingData,
  rows: Int32Array,
  growth: TreeParams,
): { alpha: number; leaves: number; impurity: number }[] {
  const tree = growPacked(data, rows, growth);
  let impurity = leafImpurity(tree);
  return pruningPath(tree).map(({ alpha, leaves }, step, path) => {
    if (step > 0) impurity += alpha * (path[step - 1].leaves - leaves);
    return { alpha, leaves, impurity };
  });
}

export async function learnGreedy(session: TrainingContext, rows: Int32Array, plan: Plan): Promise<Fitted> {
  const { data, splitting, pool: crew } = session;
  const { prune, params: growth, seed } = plan;
  if (prune === "none" || typeof prune === "number") {
    const tree = growTree(data, rows, growth);
    return { trees: [prune === "none" || prune === 0 ? tree : prunedAt(tree, prune, growth.decision)], notices: [] };
  }
  const folds =
    prune === "cv"
      ? crossFolds(data, rows, splitting, plan.folds, seed)
      : holdoutFolds(data, rows, splitting, HOLDOUT_SHARE, seed);
  if (rows.length < FEWEST_TO_VALIDATE || folds.length === 0) {
    const tree = withoutIdleSplits(growTree(data, rows, growth), growth.decision);
    return {
      trees: [tree],
      notices: [
        `There are too few ${folds.length > 0 || splitting.kind !== "groups" ? "rows" : "groups"} to validate on, so the tree is not pruned.`,
      ],
    };
  }
  if (prune === "cv") return crossValidated(session, rows, plan, folds);
  const task = { data, fold: folds[0], growth };
  const tree = await crew.run("pruneOnHoldout", task, growingWork(data, rows, growth));
  return { trees: [withoutIdleSplits(refitTree(tree, data, rows, growth), growth.decision)], notices: [] };
}
