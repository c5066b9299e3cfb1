// Learns a single tree with terms. It is searched for on the same folds as the plain tree, and only the one that
// validates better is finished on all the rows.

import { METRICS } from "../../metrics/metric.ts";
import { fitsBytes } from "../budget/bytes.ts";
import { type Fitted, type FittedTrees, modelOf, type Plan, type TrainingContext } from "../plan.ts";
import {
  type Contender,
  createSearchFolds,
  createSearchTask,
  multiStartSearch,
  STEPS_PER_WORK,
  validatePlainSearch,
} from "../search/multi-start.ts";
import { pruneWhile, type Subtree, sizeOf } from "../search/nodes.ts";
import { countLeaves } from "../tree/subtrees.ts";
import type { Fold } from "../validation/folds.ts";
import { chooseCandidate, listSizes } from "../validation/model-selection.ts";
import { scoreRows } from "../validation/scoring.ts";
import { toFittedTrees } from "./convert.ts";
import { keepRareLabels } from "./rare-labels.ts";
import type { TermSearchResult, TermSearchTask } from "./search.ts";
import { createTermSpace, type TermSpace } from "./space.ts";

/** Sums take longer to find than plain splits, so each round has this many times the plain search's steps. */
const STEPS_FACTOR = 1.5;

/** About the share of a plain split's and leaf's bytes that a term takes. */
const TERM_SIZE = 0.45;

/** The shares of the limit on leaves that validation chooses among. */
const SIZE_SHARES = [1, 0.7, 0.5, 0.35, 0.25, 0.125];

interface Found {
  readonly subtree: Subtree;
  readonly fitted: FittedTrees;
}

class TermSearch {
  private readonly context: TrainingContext;
  private readonly rows: Int32Array;
  private readonly plan: Plan;
  private readonly greedy: Fitted;
  private readonly space: TermSpace;
  /** Under a byte budget, the `sizeOf` the last tree that was fitted into it. */
  private maxSize = Infinity;

  constructor(context: TrainingContext, rows: Int32Array, plan: Plan, greedy: Fitted, space: TermSpace) {
    this.context = context;
    this.rows = rows;
    this.plan = plan;
    this.greedy = greedy;
    this.space = space;
  }

  private createTask(round: number, restart: number, restarts: number, maxLeaves: number): TermSearchTask {
    const { context, rows, plan, greedy, space, maxSize } = this;
    const task = createSearchTask(context, rows, plan, greedy.trees[0], { round, restart, restarts, maxLeaves });
    const bytes = plan.maxBytes < Infinity ? { termSize: TERM_SIZE, maxSize } : undefined;
    const params = { ...task.params, shrinkage: greedy.shrinkage };
    return { ...task, params, steps: STEPS_FACTOR * task.steps, schema: context.schema, space, bytes };
  }

  private run(task: TermSearchTask): Promise<TermSearchResult> {
    return this.context.pool.run("searchTerms", task, task.steps / STEPS_PER_WORK);
  }

  /** The largest pruning of `root` that fits the bytes, or undefined if none does. */
  private fitBytes(root: Subtree): Found | undefined {
    const { context, plan } = this;
    const conversion = this.createTask(0, 0, 1, Infinity);
    let found: Found | undefined;
    for (let fitting = 0, tooMany = root.leaves + 1, limit = root.leaves; tooMany - fitting > 1; ) {
      const subtree = pruneWhile(root, ({ leaves }) => leaves > limit);
      const fitted = toFittedTrees(subtree, conversion);
      if (fitsBytes(context, fitted, plan.maxBytes)) [found, fitting] = [{ subtree, fitted }, limit];
      else tooMany = limit;
      limit = (fitting + tooMany) >> 1;
    }
    return found;
  }

  /** Those that fit, with the best score on all the rows first. The best says what size the bytes allow. */
  private sortBestFirst(results: readonly TermSearchResult[]): Found[] {
    const { context, rows, plan } = this;
    const { sign } = METRICS[plan.tuning.metric];
    const sorted = results
      .flatMap(({ subtree }) => this.fitBytes(subtree) ?? [])
      .map((found) => ({
        ...found,
        score: sign * scoreRows(modelOf(context, found.fitted), context.data, rows, plan.tuning),
      }))
      .sort((a, b) => b.score - a.score || sizeOf(a.subtree, TERM_SIZE) - sizeOf(b.subtree, TERM_SIZE));
    if (sorted.length > 0 && context.cost) {
      const size = sizeOf(sorted[0].subtree, TERM_SIZE);
      const bytes = context.cost(modelOf(context, sorted[0].fitted));
      // Fixed code is among those bytes, so this is no more than fits.
      this.maxSize = (size * plan.maxBytes) / bytes;
    }
    return sorted;
  }

  private async runRound(
    round: number,
    starts: readonly (Subtree | undefined)[],
    maxLeaves: number,
  ): Promise<TermSearchResult[]> {
    return Promise.all(
      starts.map((start, restart) => this.run({ ...this.createTask(round, restart, starts.length, maxLeaves), start })),
    );
  }

  /** Under a byte budget, a short search shows how large a tree with terms can be. False if none fits. */
  async measureRoom(): Promise<boolean> {
    const { plan, greedy } = this;
    if (plan.maxBytes === Infinity) return true;
    const task = this.createTask(0, 0, 10, Math.min(plan.params.maxLeaves, countLeaves(greedy.trees[0]) + 1));
    return this.sortBestFirst([await this.run(task)]).length > 0;
  }

  /** The later rounds, on all the rows. */
  async finish(starts: readonly (Subtree | undefined)[], maxLeaves: number): Promise<FittedTrees | undefined> {
    const [best] = this.sortBestFirst(await this.runRound(1, starts, maxLeaves));
    if (!best) return undefined;
    const last = await this.runRound(2, [best.subtree, best.subtree], maxLeaves);
    return this.sortBestFirst([{ subtree: best.subtree, scores: [] }, ...last])[0].fitted;
  }

  async validate(folds: readonly Fold[]): Promise<Contender<Fitted | undefined>> {
    const { context, rows, plan, greedy } = this;
    const { params, tuning: scoring } = plan;
    const restarts = Math.max(2, folds.length);
    const tasks = Array.from({ length: restarts }, (_, restart) =>
      this.createTask(0, restart, restarts, Math.min(params.maxLeaves, Math.ceil(this.maxSize))),
    );
    const most = Math.min(tasks[0].params.maxLeaves, 2 ** Math.min(params.maxDepth, 30));
    const sizes = [...new Set(SIZE_SHARES.map((share) => Math.ceil(share * most)))];
    const results = await Promise.all(
      tasks.map((task, restart) => {
        const { train, validation } = folds[restart % folds.length];
        return this.run({ ...task, rows: train, validation: { rows: validation, sizes, scoring } });
      }),
    );
    const candidates = sizes
      .map((size, at) => ({
        size,
        leaves: Math.min(size, Math.max(...results.map(({ subtree }) => subtree.leaves))),
        scores: results.map(({ scores }) => scores[at]),
      }))
      .reverse();
    const best = chooseCandidate(candidates, scoring, "best");
    const finish = async (): Promise<Fitted | undefined> => {
      const limited = best.leaves < (candidates.at(-1) ?? best).leaves;
      const starts = results.map(({ subtree }) => subtree).sort((a, b) => a.loss - b.loss);
      const found = await this.finish(starts.slice(0, 2), limited ? best.size : params.maxLeaves);
      if (!found) return undefined;
      const fitted = keepRareLabels(context, rows, { ...plan, params: tasks[0].params }, found, greedy.trees[0]);
      const leaves = candidates.map((each) => (each === best ? countLeaves(fitted.trees[0]) : each.leaves));
      return { ...fitted, sizes: { metric: scoring.metric, points: listSizes(candidates, best, leaves) }, notices: [] };
    };
    return { scores: best.scores, finish };
  }
}

/** Searches for a tree with up to `plan.terms` terms to a split or leaf, within the budget of `greedy`. */
export async function searchWithTerms(
  context: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  greedy: Fitted,
): Promise<Fitted> {
  const withNotice = (fitted: Fitted, why: string): Fitted => ({
    ...fitted,
    notices: [...fitted.notices, `The tree has no terms: ${why}.`],
  });
  const plainBecause = async (why: string): Promise<Fitted> =>
    withNotice(await multiStartSearch(context, rows, plan, greedy), why);
  const space = createTermSpace(context, rows, plan);
  if (!space) return plainBecause("there are too few columns of numbers to make any");
  const folds = createSearchFolds(context, rows, plan);
  const prune = folds.length > 0 || typeof plan.prune === "number" ? plan.prune : "none";
  const search = new TermSearch(context, rows, { ...plan, prune }, greedy, space);
  const noRoom = "their code does not fit the budget";
  if (!(await search.measureRoom())) return plainBecause(noRoom);
  if (folds.length === 0) {
    const found = await search.finish([undefined, undefined], plan.params.maxLeaves);
    return found ? { ...found, notices: greedy.notices, greedy: greedy.trees[0] } : plainBecause(noRoom);
  }
  const [plain, withTerms] = await Promise.all([
    validatePlainSearch(context, rows, plan, greedy, folds),
    search.validate(folds),
  ]);
  if (chooseCandidate([plain, withTerms], plan.tuning, "best") === plain)
    return withNotice(await plain.finish(), "the plain tree validates at least as well");
  const found = await withTerms.finish();
  return found ? { ...found, greedy: greedy.trees[0] } : withNotice(await plain.finish(), noRoom);
}
