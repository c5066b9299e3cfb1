// Boosting's jobs: a given number of rounds, and early stopping on validation rows.

import { METRICS } from "../../metrics/metric.ts";
import { gather } from "../../metrics/outcomes.ts";
import { applyClassWeights } from "../columns/preprocess.ts";
import { allRows } from "../columns/training-data.ts";
import { createScorer, type EnsembleResult } from "../ensemble/scorer.ts";
import type { Scoring } from "../plan.ts";
import type { PackedTree } from "../tree/packed.ts";
import type { Helpers } from "../workers/jobs.ts";
import { HelperFailure, Team } from "../workers/team.ts";
import { Booster, type BoostTask, countUsefulThreads, createBoostState, type NumberedTrees } from "./booster.ts";
import { computeInitialMargins, type InitialMargins, type Margins } from "./objective.ts";

/** Early stopping ends once this many counts of rounds in a row have brought no improvement. */
const PATIENCE = 3;

/** An improvement of less than this fraction of all the improvement so far does not count. */
const MIN_IMPROVEMENT = 0.001;

function initialise({ data, train, params, learningRate }: BoostTask): InitialMargins {
  return computeInitialMargins(applyClassWeights(data, train, params), train, learningRate);
}

export interface BoostResult extends InitialMargins {
  readonly trees: readonly PackedTree[];
}

/**
 * Calls `lead` with as many of the `helpers` as the model can use. `dismiss` gives the trees that each helper grew. If a
 * helper fails, starts again alone.
 */
async function leadTeam<Result>(
  task: BoostTask,
  initial: InitialMargins,
  validation: Int32Array | undefined,
  helpers: Helpers | undefined,
  lead: (booster: Booster, dismiss: () => Promise<NumberedTrees>[]) => Promise<Result>,
): Promise<Result> {
  const count = Math.min(helpers?.count ?? 0, countUsefulThreads(task, initial.base.length) - 1);
  const team = new Team(count > 0);
  const { control } = team;
  const state = createBoostState(task, initial, validation, count > 0);
  try {
    const grown: Promise<NumberedTrees>[] = [];
    while (helpers && control && grown.length < count)
      grown.push(helpers.run("helpBoosting", { state, control }).catch(() => new Map()));
    return await lead(new Booster(state, team), () => {
      team.dismiss();
      return grown;
    });
  } catch (error) {
    if (!(error instanceof HelperFailure)) throw error;
  } finally {
    team.dismiss();
  }
  return leadTeam(task, initial, validation, undefined, lead);
}

/** Adds helpers' trees to `trees` until there are `count`, so a helper that never started is not waited for. */
async function collectTrees(trees: NumberedTrees, count: number, grown: Promise<NumberedTrees>[]): Promise<void> {
  const waiting = new Set(grown);
  while (trees.size < count) {
    if (waiting.size === 0) throw new HelperFailure();
    const { helper, theirs } = await Promise.race(
      [...waiting].map(async (helper) => ({ helper, theirs: await helper })),
    );
    waiting.delete(helper);
    for (const [number, tree] of theirs) trees.set(number, tree);
  }
}

/** A job: the trees of `rounds` rounds. */
export function boostTrees(task: BoostTask & { readonly rounds: number }, helpers?: Helpers): Promise<BoostResult> {
  const initial = initialise(task);
  return leadTeam(task, initial, undefined, helpers, async (booster, dismiss) => {
    let rounds = 0;
    for (let nodes = 0; rounds < task.rounds && nodes <= task.maxNodes; rounds++) nodes = booster.boostRound(rounds);
    const length = rounds * initial.base.length;
    await collectTrees(booster.trees, length, dismiss());
    return { ...initial, trees: Array.from({ length }, (_, number) => booster.trees.get(number) as PackedTree) };
  });
}

export interface EarlyStoppingTask extends BoostTask {
  readonly validation: Int32Array;
  readonly scoring: Scoring;
  /** Numbers of rounds, ascending. */
  readonly counts: readonly number[];
}

/** A job: the validation result after each count of rounds, stopping early once neither score nor error improves. */
export function validateRounds(task: EarlyStoppingTask, helpers?: Helpers): Promise<EnsembleResult[]> {
  return leadTeam(task, initialise(task), task.validation, helpers, async (booster) => stopEarly(task, booster));
}

function stopEarly(task: EarlyStoppingTask, booster: Booster): EnsembleResult[] {
  const { data, validation, counts, params, scoring } = task;
  const positions = allRows(validation.length);
  const { weights } = applyClassWeights(data, task.train, params);
  const scorer = createScorer(data, weights, validation, positions, scoring);
  const margins = booster.validationMargins as Margins;
  const truths = gather(data.targets, validation);
  const { sign, needsProbabilities } = METRICS[scoring.metric];
  const scoreMargins = (): EnsembleResult => scorer(margins.predict(truths, params.decision, needsProbabilities));
  const initialResult = scoreMargins();
  const results: EnsembleResult[] = [];
  let { score, error } = initialResult;
  let countsWithoutGain = 0;
  for (let rounds = 0, nodes = 0; nodes <= task.maxNodes; ) {
    nodes = booster.boostRound(rounds);
    if (++rounds < counts[results.length]) continue;
    const result = scoreMargins();
    const scoresBetter = sign * (result.score - score) > MIN_IMPROVEMENT * Math.abs(score - initialResult.score);
    const errsLess = error - result.error > MIN_IMPROVEMENT * (initialResult.error - error);
    if (scoresBetter) score = result.score;
    if (errsLess) error = result.error;
    countsWithoutGain = scoresBetter || errsLess ? 0 : countsWithoutGain + 1;
    results.push(result);
    const stopsEarly = countsWithoutGain >= PATIENCE && rounds * task.learningRate >= PATIENCE;
    if (stopsEarly || results.length === counts.length) break;
  }
  return results;
}
