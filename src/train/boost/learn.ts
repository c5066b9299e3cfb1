import { EspalierError } from "../../error.ts";
import type { Ensemble } from "../../model/model.ts";
import { LIMITS } from "../../model/validate.ts";
import { checkNodes, summed } from "../ensemble/fixed-point.ts";
import { type Fitted, growingWork, type Plan, type TrainingContext } from "../plan.ts";
import { lean } from "../tree/compact-nodes.ts";
import { leavesIn } from "../tree/packed.ts";
import { unpack } from "../tree/unpack.ts";
import {
  type Candidate,
  chooseSize,
  fixesCount,
  isSized,
  ladder,
  sizingNotices,
  validationFolds,
} from "../validation/choose-size.ts";
import type { Fold } from "../validation/folds.ts";
import { marginThreshold } from "./objective.ts";
import type { Boosted, BoostTask } from "./rounds.ts";

const ROUNDS = 100;
/** When validation says where to stop. */
const MOST_ROUNDS = 1000;
const DEPTH = 6;
const RATE = 0.3;

/** A round takes about this share of the time of one full tree. */
const ROUND_WORK = 0.2;

function taskOf({ data }: TrainingContext, fit: Int32Array, plan: Plan, features: readonly number[]): BoostTask {
  const { params: growth, seed, ensemble } = plan;
  const limited = growth.maxDepth < Infinity || growth.maxLeaves < Infinity;
  return {
    data,
    fit,
    features,
    growth: limited ? growth : { ...growth, maxDepth: DEPTH },
    rate: ensemble?.learningRate ?? RATE,
    l1: ensemble?.l1 ?? 0,
    l2: ensemble?.l2 ?? 1,
    rowSample: ensemble?.rowSample ?? 1,
    columnSample: ensemble?.columnSample ?? 1,
    seed,
    mostNodes: Math.min(2 * plan.maxBytes, LIMITS.nodes),
  };
}

function workOf({ data, fit, growth }: BoostTask, rounds: number): number {
  return growingWork(data, fit, growth) * ROUND_WORK * Math.min(rounds, ROUNDS) * (data.classes > 2 ? data.classes : 1);
}

function boost({ pool: crew }: TrainingContext, task: BoostTask, rounds: number): Promise<Boosted> {
  return crew.run("boostTrees", { ...task, rounds }, workOf(task, rounds));
}

function assemble({ data, growth }: BoostTask, boosted: Boosted, rounds: number): Pick<Fitted, "trees" | "ensemble"> {
  const { base, scale } = boosted;
  const trees = boosted.trees.slice(0, rounds * base.length);
  checkNodes(trees.reduce((sum, { rights }) => sum + rights.length, 0));
  const sum = summed(trees, base, scale, 1);
  const ensemble: Ensemble =
    data.classes === 2
      ? { ...sum, link: "sigmoid", threshold: { label: 1, above: marginThreshold(scale, growth.decision) } }
      : { ...sum, link: data.classes > 0 ? "softmax" : "identity" };
  const finish = lean();
  return { trees: trees.map((tree, number) => unpack(tree, finish, undefined, number % base.length)), ensemble };
}

/** Each of `counts` that validation went on to, and that is not past the limit on nodes. */
async function familyOf(
  session: TrainingContext,
  task: BoostTask,
  { tuning }: Plan,
  folds: readonly Fold[],
  counts: readonly number[],
): Promise<Candidate[]> {
  const byFold = await Promise.all(
    folds.map((fold) => {
      const own = { ...task, fit: fold.train, check: fold.validation, counts, scoring: tuning };
      return session.pool.run("validateRounds", own, workOf(own, counts[counts.length - 1]));
    }),
  );
  if (byFold.some((trials) => trials.length === 0)) return [];
  // Most folds must have gone on to a count. The others stopped because they had nothing more to gain.
  const reached = counts.slice(0, byFold.map((trials) => trials.length).sort((a, b) => a - b)[folds.length >> 1]);
  const boosted = await boost(session, task, reached[reached.length - 1]);
  const outputs = boosted.base.length;
  return reached
    .filter((count) => count * outputs <= boosted.trees.length)
    .map((count, stage) => ({
      count,
      leaves: boosted.trees.slice(0, count * outputs).reduce((sum, tree) => sum + leavesIn(tree), 0),
      trials: byFold.map((trials) => trials[Math.min(stage, trials.length - 1)]),
      build: () => assemble(task, boosted, count),
    }));
}

export async function learnBoosted(
  session: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  features: readonly number[],
): Promise<Fitted> {
  if (session.data.classes > 2 && (plan.goal || plan.params.decision)) {
    throw new EspalierError("--threshold does not apply to --ensemble boost with more than two classes.", {
      remedy: "Favour a label with --class-weight, or give --ensemble forest.",
    });
  }
  const task = taskOf(session, rows, plan, features);
  const folds = isSized(plan) ? validationFolds(session, rows, plan) : [];
  const stops = plan.prune !== "none" && folds.length > 0;
  const rounds = plan.ensemble?.trees ?? (stops ? MOST_ROUNDS : ROUNDS);
  const notices = sizingNotices(plan, folds);
  if (!stops && plan.maxBytes === Infinity) {
    return { ...assemble(task, await boost(session, task, rounds), rounds), notices };
  }
  const counts = fixesCount(plan) ? [rounds] : ladder(rounds, 1.2);
  const { maxDepth } = task.growth;
  const shallower = plan.maxBytes < Infinity ? [1, 2, 3, 4, 6, 9].filter((depth) => depth < maxDepth) : [];
  const checks = folds.length > 0 ? folds : [{ train: rows, validation: rows }];
  const atDepth = (depth: number): BoostTask => ({ ...task, growth: { ...task.growth, maxDepth: depth } });
  const families = await Promise.all([
    familyOf(session, { ...atDepth(0), mostNodes: Infinity }, plan, checks, counts.slice(0, 1)),
    ...[...shallower, maxDepth].map((depth) => familyOf(session, atDepth(depth), plan, checks, counts)),
  ]);
  const { chosen, sizes } = chooseSize(session, plan, families, folds.length > 0);
  return { ...chosen.build(), sizes, notices };
}
