// `--ensemble auto`: validation chooses among one tree, boosted trees and a forest, within the same byte budget.

import { METRICS } from "../../metrics/metric.ts";
import { gather } from "../../metrics/outcomes.ts";
import type { BatchPredictions } from "../../model/batch.ts";
import { figureText } from "../../text.ts";
import { validateBudgeted } from "../boost/learn.ts";
import { NothingFitsError } from "../budget/bytes.ts";
import { allRows } from "../columns/training-data.ts";
import {
  type EnsemblePlan,
  type Fitted,
  type LearnFunction,
  modelOf,
  type Plan,
  type TrainingContext,
} from "../plan.ts";
import { createFewFolds, type Fold } from "../validation/folds.ts";
import { type Candidate, chooseCandidate } from "../validation/model-selection.ts";
import { gatherTruths, predictRows, scorePredictions } from "../validation/scoring.ts";
import { selectEnsembleColumns } from "./learn.ts";

type Kind = "tree" | "boost" | "forest";

const NAMES: Readonly<Record<Kind, string>> = { tree: "one tree", boost: "boosted trees", forest: "a forest" };

/** A model that is only scored is searched for with this share of the effort, and sized on at most this many folds. */
const TRIAL = { effort: 0.3, folds: 3 };
/**
 * With more rows than this, a forest is tried only if boosting has shown that many trees help. Boosting is then scored
 * on the folds that chose its size, which flatters it little on so many rows.
 */
const MAX_SMALL_ROWS = 5000;
/** A forest is offered a tree for so many bytes of the budget, within these counts. */
const FOREST = { bytesPerTree: 256, least: 8, most: 100 };
const JACKKNIFE_PARTS = 20;

/** `scores` are the jackknife's pseudo-values, whose spread gives a standard error even on one fold. */
interface Trial extends Candidate {
  readonly kind: Kind;
  readonly score: number;
  /** Fits this kind to all the rows. */
  fit(): Promise<Fitted>;
}

function planFor(plan: Plan, kind: Kind): Plan {
  if (kind === "tree") return { ...plan, ensemble: undefined };
  const { bytesPerTree, least, most } = FOREST;
  const trees = Math.min(Math.max(Math.ceil(plan.maxBytes / bytesPerTree), least), most);
  return { ...plan, ensemble: { ...(plan.ensemble as EnsemblePlan), kind, ...(kind === "forest" && { trees }) } };
}

function ignoreNothingFits(error: unknown): undefined {
  if (!(error instanceof NothingFitsError)) throw error;
}

function join<Numbers extends Int32Array | Float64Array>(parts: readonly ArrayLike<number>[], into: Numbers): Numbers {
  let at = 0;
  for (const part of parts) {
    into.set(part, at);
    at += part.length;
  }
  return into;
}

/** Scores the folds' predictions together, and again without each part. Rows that are not independent share a part. */
function jackknife(
  { data, splitting }: TrainingContext,
  { tuning }: Plan,
  folds: readonly Fold[],
  predictions: readonly BatchPredictions[],
): Pick<Trial, "score" | "scores"> {
  const count = folds.reduce((sum, { validation }) => sum + validation.length, 0);
  const rows = join(
    folds.map(({ validation }) => validation),
    new Int32Array(count),
  );
  const values = join(
    predictions.map((each) => each.values),
    new Float64Array(count),
  );
  const shares = predictions.flatMap(({ probabilities }) => (probabilities ? [probabilities] : []));
  const probabilities = shares.length > 0 ? join(shares, new Float64Array(count * data.classes)) : undefined;
  const scoreAt = (positions: Int32Array): number => {
    const kept = positions.map((at) => rows[at]);
    const predicted = {
      values: gather(values, positions),
      probabilities: probabilities && gather(probabilities, positions, data.classes),
    };
    return scorePredictions(gatherTruths(data, kept, tuning), predicted, tuning);
  };
  const partOf = rows.map((row, at) => {
    if (splitting.kind === "groups") return splitting.groups[row] % JACKKNIFE_PARTS;
    return splitting.kind === "random" ? at % JACKKNIFE_PARTS : Math.floor((at * JACKKNIFE_PARTS) / count);
  });
  const all = allRows(count);
  const score = scoreAt(all);
  const without = [...new Set(partOf)].map((part) => scoreAt(all.filter((at) => partOf[at] !== part)));
  const defined = without.filter((each) => !Number.isNaN(each));
  const mean = defined.reduce((sum, each) => sum + each, 0) / defined.length;
  return { score, scores: without.map((each) => score + (without.length - 1) * (mean - each)) };
}

/** `learn` fits a plan of any one kind. */
export async function learnAnyKind(
  context: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  learn: LearnFunction,
): Promise<Fitted> {
  const { metric } = plan.tuning;
  const { sign, needsProbabilities } = METRICS[metric];
  const withNotice = (fitted: Fitted, notice: string): Fitted => ({ ...fitted, notices: [notice, ...fitted.notices] });
  const learnKind = (kind: Kind): Promise<Fitted> => learn(context, rows, planFor(plan, kind));
  const folds = createFewFolds(context, rows, plan);
  if (folds.length === 0)
    return withNotice(await learnKind("tree"), "There is too little data to validate on, so the model is one tree.");

  const quick = { ...plan, effort: TRIAL.effort * plan.effort, folds: Math.min(plan.folds, TRIAL.folds) };
  const tryKind = async (kind: Kind): Promise<Trial | undefined> => {
    const fits = await Promise.all(
      folds.map(({ train }) => learn(context, train, planFor(quick, kind)).catch(ignoreNothingFits)),
    );
    if (!fits.every((fitted) => fitted !== undefined)) return undefined;
    const predictions = fits.map((fitted, at) =>
      predictRows(modelOf(context, fitted), context.data, folds[at].validation, needsProbabilities),
    );
    return { kind, fit: () => learnKind(kind), ...jackknife(context, plan, folds, predictions) };
  };
  const tryBoosting = async (): Promise<Trial | undefined> => {
    const boosting = planFor(plan, "boost");
    const features = rows.length > MAX_SMALL_ROWS && (await selectEnsembleColumns(context, rows, boosting));
    const validated = features && (await validateBudgeted(context, rows, boosting, features));
    if (!validated) return tryKind("boost");
    return { kind: "boost", fit: validated.fit, ...jackknife(context, plan, folds, validated.predictions) };
  };
  const [tree, boost] = await Promise.all([tryKind("tree"), tryBoosting()]);
  const triesForest = rows.length <= MAX_SMALL_ROWS || (tree && boost && sign * (boost.score - tree.score) > 0);
  const forest = triesForest ? await tryKind("forest") : undefined;
  const trials = [tree, boost, forest].filter((trial) => trial !== undefined);
  const best = trials.length > 0 ? chooseCandidate(trials, plan.tuning, "one-standard-error") : undefined;
  const ensemble = best === tree ? undefined : await best?.fit().catch(ignoreNothingFits);
  const reached = trials
    .filter(({ score }) => !Number.isNaN(score))
    .map(({ kind, score }) => `${figureText(score)} for ${NAMES[kind]}`);
  const scores = reached.length > 0 ? ` Its ${metric} was ${reached.join(", ")}.` : "";
  return withNotice(
    ensemble ?? (await learnKind("tree")),
    `Validation chose ${NAMES[ensemble && best ? best.kind : "tree"]}.${scores}`,
  );
}
