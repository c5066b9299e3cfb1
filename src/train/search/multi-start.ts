// Multi-start search with successive halving: several local searches run, and the best trees go on to the next round.
// In the first round each start leaves out a fold, which also shows how large the tree should be, and whether it beats
// the greedy tree.

import { METRICS } from "../../metrics/metric.ts";
import type { Tree } from "../../model/model.ts";
import { estimateMaxLeaves, pruneToBytes } from "../budget/bytes.ts";
import { refitTree } from "../cart/refit.ts";
import { type Fitted, modelOf, type Plan, type TrainingContext } from "../plan.ts";
import { listCandidateAlphas } from "../prune/alphas.ts";
import { chooseAlpha, findBestAlpha, meanLeaves, medianShrinkage } from "../prune/choose-alpha.ts";
import { pruneAtAlpha, pruneRedundantSplits } from "../prune/cost-complexity.ts";
import { findPredictableLabels } from "../prune/rare-labels.ts";
import { type AlphaCandidate, toAlphaCandidates } from "../prune/score-path.ts";
import { listShrinkages, shrinkLeaves } from "../prune/shrinkage.ts";
import { countLeaves } from "../tree/subtrees.ts";
import type { Fold } from "../validation/folds.ts";
import { createValidationFolds } from "../validation/folds.ts";
import { type Candidate, chooseCandidate, listSizes } from "../validation/model-selection.ts";
import { scoreRows } from "../validation/scoring.ts";
import type { FoldSearchResult } from "./fold-search.ts";
import type { SearchTask } from "./local-search.ts";
import { restoreLabels } from "./rare-labels.ts";

const STARTS = 4;

/**
 * The share of the steps that each round takes. The second round continues the best two trees, and the last round one.
 */
const ROUND_SHARES = [0.44, 0.3, 0.26];

/** From this many rows up, one hold-out is as good as folds. */
const MIN_ROWS_FOR_HOLDOUT = 50_000;

const GINI_SHARE = 0.25;

/** The search steps that take as long as one unit of the worker pool's work. */
export const STEPS_PER_WORK = 20;

/** One search's place among the rounds, and its limit on leaves. */
interface Turn {
  readonly round: number;
  readonly restart: number;
  readonly restarts: number;
  readonly maxLeaves: number;
}

/** A kind of model that has been validated on the folds, and can be finished on all the rows. */
export interface Contender<Result = Fitted> extends Candidate {
  finish(): Promise<Result>;
}

export function createSearchTask(
  { data }: TrainingContext,
  rows: Int32Array,
  { params, prune, seed, tuning, effort }: Plan,
  greedy: Tree,
  { round, restart, restarts, maxLeaves }: Turn,
): SearchTask {
  // A small table soon has nothing left to find, and a large one needs more steps only for its longer passes.
  const size = rows.length * (data.columns.length + 20);
  const steps = effort * (4e6 + Math.min(1600 * size, 440e6 + 60 * size));
  const alpha = prune === "none" ? 0 : typeof prune === "number" ? prune : undefined;
  // Without pruning only training errors matter, so the last round counts little else.
  const giniShare = prune === "none" && round === ROUND_SHARES.length - 1 ? 0.001 : GINI_SHARE;
  // Steps that are spread over a far larger tree than the data supports are wasted.
  const usefulLeaves = 2 * countLeaves(greedy) + 16;
  return {
    data,
    rows,
    params: { ...params, maxLeaves: Math.min(maxLeaves, usefulLeaves) },
    steps: (steps * ROUND_SHARES[round]) / restarts,
    seeds: [seed, round, restart],
    giniShare: METRICS[tuning.metric].needsProbabilities ? 1 : giniShare,
    alpha,
  };
}

/** The searched trees' candidates, and the greedy trees'. */
function toCandidates(starts: readonly FoldSearchResult[], alphas: readonly number[]): AlphaCandidate[][] {
  return (["searched", "greedy"] as const).map((kind) =>
    toAlphaCandidates(
      starts.map((result) => result[kind]),
      alphas,
    ),
  );
}

class MultiStart {
  private readonly context: TrainingContext;
  private readonly rows: Int32Array;
  private readonly plan: Plan;
  private readonly greedy: Tree;

  constructor(context: TrainingContext, rows: Int32Array, plan: Plan, greedy: Tree) {
    this.context = context;
    this.rows = rows;
    this.plan = plan;
    this.greedy = greedy;
  }

  private createTask(round: number, restart: number, restarts: number, maxLeaves: number): SearchTask {
    return createSearchTask(this.context, this.rows, this.plan, this.greedy, { round, restart, restarts, maxLeaves });
  }

  /** The trees, pruned to the plan's alpha and bytes, with the best score on all the rows first. */
  private sortBestFirst(trees: readonly Tree[]): Tree[] {
    const { context, rows, plan } = this;
    const { prune, params, tuning } = plan;
    const { sign } = METRICS[tuning.metric];
    const scored = trees.map((found) => {
      const tree = pruneToBytes(
        context,
        typeof prune === "number" ? pruneAtAlpha(found, prune, params.decision) : found,
        plan,
      );
      return { tree, score: sign * scoreRows(modelOf(context, { trees: [tree] }), context.data, rows, tuning) };
    });
    return scored
      .sort((a, b) => b.score - a.score || countLeaves(a.tree) - countLeaves(b.tree))
      .map(({ tree }) => tree);
  }

  private runRound(round: number, starts: readonly Tree[], leafLimit: number): Promise<Tree[]> {
    const { context, plan } = this;
    const runs = starts.map((start, restart) => {
      const maxLeaves = Math.min(leafLimit, estimateMaxLeaves(context, start, plan));
      const task = { ...this.createTask(round, restart, starts.length, maxLeaves), start };
      return context.pool.run("localSearch", task, task.steps / STEPS_PER_WORK);
    });
    return Promise.all(runs);
  }

  /** The later rounds, on all the rows. */
  private async finish(trees: readonly Tree[], leafLimit: number): Promise<Tree> {
    const [best] = this.sortBestFirst(await this.runRound(1, this.sortBestFirst(trees).slice(0, 2), leafLimit));
    return this.sortBestFirst([best, ...(await this.runRound(2, [best, best], leafLimit))])[0];
  }

  async runUnvalidated(): Promise<Fitted> {
    const { greedy } = this;
    const trees = await this.runRound(0, new Array(STARTS).fill(greedy), Infinity);
    const found = await this.finish(trees, Infinity);
    // At an alpha, a smaller tree may be the better one.
    const [tree] =
      typeof this.plan.prune === "number" && this.plan.prune > 0 ? [found] : this.sortBestFirst([greedy, found]);
    return { trees: [tree], notices: [] };
  }

  private searchFolds(folds: readonly Fold[], alphas: readonly number[]): Promise<FoldSearchResult[]> {
    const { context, plan, greedy } = this;
    const restarts = Math.max(STARTS, folds.length);
    const maxLeaves = estimateMaxLeaves(context, greedy, plan);
    const runs = Array.from({ length: restarts }, (_, restart) => {
      const { train, validation } = folds[restart % folds.length];
      const task = {
        ...this.createTask(0, restart, restarts, maxLeaves),
        rows: train,
        validation,
        alphas,
        shrinkages: listShrinkages(context.data, plan),
        scoring: plan.tuning,
      };
      return context.pool.run("searchFold", task, task.steps / STEPS_PER_WORK);
    });
    return Promise.all(runs);
  }

  /** It finishes as undefined if the greedy tree validates better. */
  async validate(folds: readonly Fold[]): Promise<Contender<Fitted | undefined>> {
    const { params, tuning } = this.plan;
    const alphas = listCandidateAlphas(this.context.data, this.rows, params);
    const results = await this.searchFolds(folds, alphas);
    const [searched, greedy] = toCandidates(results, alphas);
    const best = findBestAlpha(searched, tuning);
    const winner = chooseCandidate([chooseAlpha(greedy, tuning), best], tuning, "best");
    const finish = async (): Promise<Fitted | undefined> =>
      winner === best ? this.finishValidated(results, alphas, folds.length) : undefined;
    return { scores: winner.scores, finish };
  }

  private async finishValidated(
    results: readonly FoldSearchResult[],
    alphas: readonly number[],
    folds: number,
  ): Promise<Fitted> {
    const { context, rows, plan } = this;
    const { params, tuning } = plan;
    const [searched] = toCandidates(results, alphas);
    const best = findBestAlpha(searched, tuning);
    const bestAt = searched.indexOf(best);
    const sizes = searched.map((candidate) => Math.ceil(meanLeaves(candidate)));
    // All the rows and the rest of the steps support a little more than the folds did.
    const limited = sizes[bestAt] < 0.8 * sizes[sizes.length - 1];
    const trees = results.map(({ tree }) =>
      refitTree(limited ? pruneAtAlpha(tree, alphas[bestAt], params.decision) : tree, context.data, rows, params),
    );
    const found = await this.finish(trees, limited ? sizes[bestAt] : Infinity);
    const pruned = METRICS[tuning.metric].needsProbabilities ? found : pruneRedundantSplits(found, params.decision);
    // Starts may repeat a fold, and a row must count only once towards a label.
    const labels = findPredictableLabels(context.data, rows, toCandidates(results.slice(0, folds), alphas).flat());
    const shrinking = { ...plan, params: { ...params, shrinkage: medianShrinkage(best) } };
    const fitting = pruneToBytes(context, shrinkLeaves(pruned, shrinking.params), shrinking);
    const tree = restoreLabels(context, rows, shrinking, fitting, labels);
    const chosenAt = limited ? bestAt : alphas.length - 1;
    const points = listSizes(searched, searched[chosenAt], sizes.with(chosenAt, countLeaves(tree)));
    return { trees: [tree], sizes: { metric: tuning.metric, points }, notices: [] };
  }
}

/** The folds that a search is validated on. There are none where the plan fixes the size. */
export function createSearchFolds(context: TrainingContext, rows: Int32Array, plan: Plan): Fold[] {
  const method = plan.prune === "cv" && rows.length < MIN_ROWS_FOR_HOLDOUT ? "cv" : "holdout";
  return plan.prune === "cv" || plan.prune === "holdout" ? createValidationFolds(context, rows, plan, method) : [];
}

export async function validatePlainSearch(
  context: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  greedy: Fitted,
  folds: readonly Fold[],
): Promise<Contender> {
  const [tree] = greedy.trees;
  const { scores, finish } = await new MultiStart(context, rows, plan, tree).validate(folds);
  const notice = "The search found no tree that validates better than the greedy one, which is kept.";
  const kept = { ...greedy, notices: [...greedy.notices, notice] };
  return { scores, finish: async () => ({ ...((await finish()) ?? kept), greedy: tree }) };
}

/** Searches for a better tree than `greedy`, within the same budget. */
export async function multiStartSearch(
  context: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  greedy: Fitted,
): Promise<Fitted> {
  const folds = createSearchFolds(context, rows, plan);
  if (folds.length > 0) return (await validatePlainSearch(context, rows, plan, greedy, folds)).finish();
  const [tree] = greedy.trees;
  const prune = typeof plan.prune === "number" ? plan.prune : "none";
  const found = await new MultiStart(context, rows, { ...plan, prune }, tree).runUnvalidated();
  return { ...found, notices: greedy.notices, greedy: tree };
}
