// Several starts of the search race, and the best go on. Each start leaves out a fold, so the first round also
// tells how large the tree should be, and whether it beats the greedy one.

import { METRICS } from "../../metrics/metric.ts";
import type { Tree } from "../../model/model.ts";
import { treeDepth } from "../../model/tree.ts";
import { leafBudget, leafCountOf, withinBytes } from "../budget/bytes.ts";
import { refitTree } from "../cart/refit.ts";
import { countClasses } from "../criteria/criterion.ts";
import { type Fitted, modelOf, type Plan, type TrainingContext } from "../plan.ts";
import { prunedAt, withoutIdleSplits } from "../prune/cost-complexity.ts";
import { candidateAlphas, distinctSizes, FEWEST_TO_VALIDATE, HOLDOUT_SHARE } from "../prune/learn.ts";
import { tellableLabels } from "../prune/rare-labels.ts";
import { crossFolds, type Fold, holdoutFolds } from "../validation/folds.ts";
import { bestOf, meanAndSpread, scoreRows, simplestOf } from "../validation/scoring.ts";
import type { Tried } from "./fold-search.ts";
import type { ClimbTask } from "./local-search.ts";
import { withLabels } from "./rare-labels.ts";

const STARTS = 4;

/** The share of the steps that each round takes. The second goes on from the best two trees, and the last from one. */
const SHARES = [0.44, 0.3, 0.26];

/** From this many rows up, one hold-out is as good as folds. */
const MANY_ROWS = 50_000;

const SOFTNESS = 0.25;

/** The steps that take as long as a unit of a crew's work. */
const STEPS_PER_WORK = 20;

class Race {
  private readonly session: TrainingContext;
  private readonly rows: Int32Array;
  private readonly plan: Plan;
  private readonly greedy: Tree;
  /** Whether the greedy tree is well inside the budget, which leaves a search little to gain. */
  private readonly slack: boolean;
  private readonly steps: number;

  constructor(session: TrainingContext, rows: Int32Array, plan: Plan, greedy: Tree) {
    this.session = session;
    this.rows = rows;
    this.plan = plan;
    this.greedy = greedy;
    this.slack =
      2 * leafCountOf(greedy) <= leafBudget(session, greedy, plan) && treeDepth(greedy) < plan.params.maxDepth;
    // A small table soon has nothing left to find, and a large one needs more steps only for its longer passes.
    const size = rows.length * (session.data.columns.length + 20);
    this.steps = (plan.effort * (4e6 + Math.min(1600 * size, 440e6 + 60 * size))) / (this.slack ? 4 : 1);
  }

  private taskOf(round: number, runner: number, runners: number, maxLeaves: number): Omit<ClimbTask, "start"> {
    const { params: growth, prune, seed, tuning } = this.plan;
    const alpha = prune === "none" ? 0 : typeof prune === "number" ? prune : undefined;
    // With nothing to guard against but errors on these rows, the last round counts little else.
    const softness = prune === "none" && round === SHARES.length - 1 ? 0.001 : SOFTNESS;
    // Steps that are spread over a far larger tree than the data supports are wasted.
    const useful = this.slack ? 2 * leafCountOf(this.greedy) + 16 : Infinity;
    return {
      data: this.session.data,
      rows: this.rows,
      growth: { ...growth, maxLeaves: Math.min(maxLeaves, useful) },
      steps: (this.steps * SHARES[round]) / runners,
      seeds: [seed, round, runner],
      softness: METRICS[tuning.metric].needsProbabilities ? 1 : softness,
      alpha,
    };
  }

  /** The trees as they would be shipped, with the best on all the rows first. */
  private ranked(trees: readonly Tree[]): Tree[] {
    const { session, rows, plan } = this;
    const { prune, params: growth, tuning } = plan;
    const { sign } = METRICS[tuning.metric];
    const scored = trees.map((found) => {
      const tree = withinBytes(
        session,
        typeof prune === "number" ? prunedAt(found, prune, growth.decision) : found,
        plan,
      );
      return { tree, score: sign * scoreRows(modelOf(session, { trees: [tree] }), session.data, rows, tuning) };
    });
    return scored
      .sort((a, b) => b.score - a.score || leafCountOf(a.tree) - leafCountOf(b.tree))
      .map(({ tree }) => tree);
  }

  private round(round: number, starts: readonly Tree[], mostLeaves: number): Promise<Tree[]> {
    const { session, plan } = this;
    const runs = starts.map((start, runner) => {
      const maxLeaves = Math.min(mostLeaves, leafBudget(session, start, plan));
      const task = { ...this.taskOf(round, runner, starts.length, maxLeaves), start };
      return session.pool.run("localSearch", task, task.steps / STEPS_PER_WORK);
    });
    return Promise.all(runs);
  }

  /** The later rounds, on all the rows. */
  private async finish(field: readonly Tree[], mostLeaves: number): Promise<Tree> {
    const [leader] = this.ranked(await this.round(1, this.ranked(field).slice(0, 2), mostLeaves));
    return this.ranked([leader, ...(await this.round(2, [leader, leader], mostLeaves))])[0];
  }

  async unvalidated(): Promise<Fitted> {
    const { greedy } = this;
    const field = await this.round(0, new Array(STARTS).fill(greedy), Infinity);
    const found = await this.finish(field, Infinity);
    // At an alpha, a smaller tree may be the better one.
    const [tree] = typeof this.plan.prune === "number" && this.plan.prune > 0 ? [found] : this.ranked([greedy, found]);
    return { trees: [tree], notices: [] };
  }

  private tryFolds(folds: readonly Fold[], alphas: readonly number[]): Promise<Tried[]> {
    const { session, plan, greedy } = this;
    const runners = Math.max(STARTS, folds.length);
    const maxLeaves = leafBudget(session, greedy, plan);
    const runs = Array.from({ length: runners }, (_, runner) => {
      const { train: fit, validation: check } = folds[runner % folds.length];
      const task = { ...this.taskOf(0, runner, runners, maxLeaves), rows: fit, check, alphas, scoring: plan.tuning };
      return session.pool.run("searchFold", task, task.steps / STEPS_PER_WORK);
    });
    return Promise.all(runs);
  }

  private tellable(tried: readonly Tried[]): number[] {
    const { rows, session } = this;
    const counts =
      session.data.classes > 0 ? countClasses({ ...session.data, weights: undefined }, rows, 0, rows.length) : [];
    const trials = (["greedy", "searched"] as const).flatMap((kind) =>
      tried[0][kind].map((_, at) => tried.map((each) => each[kind][at])),
    );
    return tellableLabels(
      trials,
      counts.map((count) => count / rows.length),
    );
  }

  /** Nothing if the greedy tree validates better. */
  async validated(folds: readonly Fold[]): Promise<Fitted | undefined> {
    const { session, rows, plan } = this;
    const { params: growth, tuning } = plan;
    const alphas = candidateAlphas(session.data, rows, { ...plan, prune: "cv" });
    const tried = await this.tryFolds(folds, alphas);
    const [scores, rivals] = (["searched", "greedy"] as const).map((kind) =>
      alphas.map((_, at) => tried.map((each) => each[kind][at].score)),
    );
    const best = bestOf(scores, tuning);
    // Where the budget does not bind, the search must win by more than the folds differ.
    if ((this.slack ? simplestOf : bestOf)([rivals[simplestOf(rivals, tuning)], scores[best]], tuning) === 0)
      return undefined;

    const sizes = alphas.map((_, at) => Math.ceil(meanAndSpread(tried.map(({ leaves }) => leaves[at])).mean));
    // All the rows and the rest of the steps support a little more than the folds did.
    const mostLeaves = sizes[best] < 0.8 * sizes[sizes.length - 1] ? sizes[best] : Infinity;
    const field = tried.map(({ tree }) =>
      refitTree(
        mostLeaves < Infinity ? prunedAt(tree, alphas[best], growth.decision) : tree,
        session.data,
        rows,
        growth,
      ),
    );
    const found = await this.finish(field, mostLeaves);
    const lean = METRICS[tuning.metric].needsProbabilities ? found : withoutIdleSplits(found, growth.decision);
    const labels = this.tellable(tried.slice(0, folds.length));
    const tree = withLabels(session, rows, plan, withinBytes(session, lean, plan), labels);
    const chosen = mostLeaves < Infinity ? best : alphas.length - 1;
    const points = alphas.map((_, at) => ({
      leaves: at === chosen ? leafCountOf(tree) : sizes[at],
      score: meanAndSpread(scores[at]).mean,
      chosen: at === chosen,
    }));
    return { trees: [tree], sizes: { metric: tuning.metric, points: distinctSizes(points) }, notices: [] };
  }
}

function foldsOf({ data, splitting }: TrainingContext, rows: Int32Array, { prune, folds, seed }: Plan): Fold[] {
  if (rows.length < FEWEST_TO_VALIDATE || (prune !== "cv" && prune !== "holdout")) return [];
  return prune === "cv" && rows.length < MANY_ROWS
    ? crossFolds(data, rows, splitting, folds, seed)
    : holdoutFolds(data, rows, splitting, HOLDOUT_SHARE, seed);
}

/** Searches for a better tree than `greedy`, which is inside the same budget. */
export async function searchBeyond(
  session: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  greedy: Fitted,
): Promise<Fitted> {
  const [tree] = greedy.trees;
  const folds = foldsOf(session, rows, plan);
  if (folds.length === 0) {
    const prune = typeof plan.prune === "number" ? plan.prune : "none";
    const found = await new Race(session, rows, { ...plan, prune }, tree).unvalidated();
    return { ...found, notices: greedy.notices, greedy: tree };
  }
  const found = await new Race(session, rows, plan, tree).validated(folds);
  const notice = "The search found no tree that validates better than the greedy one, which is kept.";
  return { ...(found ?? { ...greedy, notices: [...greedy.notices, notice] }), greedy: tree };
}
