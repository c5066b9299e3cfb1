// Fits the final model, and scores the procedure on a hold-out, by nested cross-validation, or on a test table.

import type { Dataset } from "../../data/dataset.ts";
import { encodeDataset } from "../../data/encode.ts";
import type { Table } from "../../data/table.ts";
import { EspalierError, quote } from "../../error.ts";
import { metricTitle } from "../../metrics/wording.ts";
import type { HeldOutScore, Model } from "../../model/model.ts";
import { isStream } from "../../model/stream/read.ts";
import { seenByOldModel } from "../../review/trained-share.ts";
import { unseenRows } from "../../review/unseen-rows.ts";
import { counted } from "../../text.ts";
import { allRows } from "../../train/columns/training-data.ts";
import { modelOf, type Plan, type Scoring, type TrainingContext, withRules } from "../../train/plan.ts";
import { scoreOnFolds, scoreOnTable } from "../../train/tuning/held-out.ts";
import { type Tuned, tune } from "../../train/tuning/tune.ts";
import { findCopies, newRows } from "../../train/validation/copies.ts";
import {
  countUnits,
  crossFolds,
  type Fold,
  HELD_OUT_SHARE,
  holdoutFolds,
  intersectFolds,
  latestFold,
} from "../../train/validation/folds.ts";
import { featureDataset } from "../features.ts";
import { windowsOf } from "../windows.ts";

/** With few rows or groups one hold-out is too noisy, so each is held out in turn, unless that would take long. */
const FEW_UNITS = 1000;
const MANY_ROWS = 10_000;

/** A score from fewer new rows than this is mostly noise. */
const MIN_UNSEEN_ROWS = 40;

interface FitRequest {
  readonly context: TrainingContext;
  readonly dataset: Dataset;
  readonly plans: readonly Plan[];
  readonly scoring: Scoring;
  /** Whether every row is held out in turn, however many there are. */
  readonly crossed: boolean;
  /** The model of `--from`. */
  readonly old?: Model;
}

interface ScoreResult {
  readonly score: HeldOutScore | undefined;
  /** Why rows were left out of the score, or why there is none. */
  readonly notices: readonly string[];
}

/** A table in time order is scored on its latest rows, where those hold every label. */
function latestRows({ context: { data, splitting }, crossed }: FitRequest, share?: number): Fold | undefined {
  const times = splitting.kind !== "random" && splitting.times;
  const fold =
    times && (share !== undefined || !crossed) ? latestFold(data, times, share ?? HELD_OUT_SHARE) : undefined;
  const { copies } = splitting;
  if (!fold || !copies) return fold;
  // An earlier copy of a held-out row is not trained on.
  const heldOut = new Set(fold.validation.map((row) => copies[row]));
  const train = fold.train.filter((row) => !heldOut.has(copies[row]));
  return 4 * train.length >= fold.train.length ? { ...fold, train } : undefined;
}

/** With groups, each fold's latest rows are scored by a model of the other groups' earlier rows. */
function latestFolds(request: FitRequest, rows: Int32Array, share?: number): Fold[] {
  const {
    context: { data, splitting },
    plans: [plan],
  } = request;
  const latest = latestRows(request, share);
  if (!latest || splitting.kind !== "groups") return latest ? [latest] : [];
  const folds = intersectFolds(data, crossFolds(data, rows, splitting, plan.folds, plan.seed), latest);
  return share === undefined && rows.length >= MANY_ROWS ? folds.slice(0, 1) : folds;
}

function testFolds(
  { context: { data, splitting }, plans: [plan], crossed }: FitRequest,
  rows: Int32Array,
  share?: number,
): Fold[] {
  if (share === undefined && (crossed || (rows.length < MANY_ROWS && countUnits(splitting, rows) < FEW_UNITS)))
    return crossFolds(data, rows, splitting, plan.folds, plan.seed);
  const folds = holdoutFolds(data, rows, splitting, share ?? HELD_OUT_SHARE, plan.seed);
  if (share !== undefined && folds.length === 0) {
    throw new EspalierError(`--test ${share} leaves no rows to train on, or none to score on.`, {
      remedy: "Give a share nearer to a half.",
    });
  }
  return folds;
}

/**
 * Folds that score only the rows which are new to the old model: one hold-out where that is enough, and otherwise
 * cross-validation. The old model may have seen others of their groups, so groups give no folds.
 */
function unseenFolds(
  { context: { data, splitting }, plans: [plan] }: FitRequest,
  rows: Int32Array,
  unseen?: Int32Array,
): Fold[] {
  if (!unseen || unseen.length < MIN_UNSEEN_ROWS || splitting.kind === "groups") return [];
  const isUnseen = new Set(unseen);
  const small = rows.length >= MANY_ROWS && unseen.length <= HELD_OUT_SHARE * rows.length;
  if (small && splitting.kind === "random" && !splitting.copies)
    return [{ train: rows.filter((row) => !isUnseen.has(row)), validation: unseen }];
  const count = Math.max(2, Math.min(plan.folds, Math.floor(unseen.length / MIN_UNSEEN_ROWS)));
  const folds = crossFolds(data, rows, splitting, count, plan.seed)
    .map((fold) => ({ ...fold, validation: fold.validation.filter((row) => isUnseen.has(row)) }))
    .filter(({ validation }) => validation.length >= MIN_UNSEEN_ROWS / 4);
  const large = folds.findLast(({ validation }) => validation.length >= FEW_UNITS);
  return large ? [large] : folds;
}

function scored(score: HeldOutScore | undefined, { metric }: Scoring, notices: readonly string[] = []): ScoreResult {
  const lacking = `There is no score: the held-out rows are too few, or too alike, to measure ${metricTitle(metric)} on.`;
  return { score, notices: score ? notices : [...notices, lacking] };
}

function scoreTestTable(
  { context, dataset, scoring, old }: FitRequest,
  tuned: Tuned,
  rows: Int32Array,
  given: Table,
  weight?: string,
): ScoreResult {
  const trees = tuned.greedy ? [...tuned.trees, tuned.greedy] : tuned.trees;
  const model = withRules(context, modelOf(context, { trees, sums: tuned.sums }));
  const table = isStream(model) ? windowsOf(model, given) : given;
  const test = featureDataset(model, table, weight);
  const { splitting, data } = context;
  const groups = splitting.kind === "groups" && dataset.groups?.column ? dataset.groups : undefined;
  const inputs = groups && [{ kind: "category", name: groups.column, categories: groups.names } as const];
  const known = inputs && encodeDataset(table, { ...context.schema, inputs }, [], { weight }).columns[0].values;
  // The sums that were found are not among the training columns.
  const fresh = newRows(
    dataset,
    { ...test, columns: test.columns.slice(0, dataset.columns.length) },
    findCopies(data, dataset),
  );
  const checked = known ? fresh.filter((row) => !(known[row] >= 0)) : fresh;
  const seen =
    groups && checked.length < fresh.length
      ? `has a ${quote(groups.column)} that was trained on`
      : "is a training row too";
  if (checked.length === 0)
    return { score: undefined, notices: [`There is no score: every row of the test table ${seen}.`] };
  const seenBefore = old && seenByOldModel(old, test, checked);
  if (seenBefore) return { score: undefined, notices: [seenBefore] };
  const left = test.rows - checked.length;
  const notices = left > 0 ? [`The score leaves out ${counted(left, "row")} of the test table: each ${seen}.`] : [];
  return scored(scoreOnTable(context, tuned, rows, test, checked, scoring), scoring, notices);
}

/**
 * Fits a model to all the rows, and scores the same procedure on unseen rows: a `test` table, or a fraction of the
 * dataset. Any text for `test` means no score.
 */
export async function fitAndScore(
  request: FitRequest,
  test: Table | number | string | undefined,
  weight?: string,
): Promise<ScoreResult & { tuned: Tuned }> {
  const { context, plans, scoring } = request;
  const rows = allRows(context.data.rows);
  const unseen = test === undefined && request.old ? unseenRows(request.old, request.dataset) : undefined;
  const ownRows = typeof test === "number" || (test === undefined && (unseen ?? rows).length === rows.length);
  const latest = ownRows ? latestFolds(request, rows, test) : [];
  const folds =
    latest.length > 0 ? latest : ownRows ? testFolds(request, rows, test) : unseenFolds(request, rows, unseen);
  const [tuned, score] = await Promise.all([
    tune(context, rows, plans),
    folds.length > 0 ? scoreOnFolds(context, folds, plans, scoring) : undefined,
  ]).finally(() => context.pool.close());
  if (latest.length > 0 && context.splitting.kind === "groups") {
    const notice = "The rows are dated, so the score is from the latest rows of the groups that are held out.";
    return { tuned, ...scored(score, scoring, [notice]) };
  }
  if (ownRows) return { tuned, ...scored(score && latest.length > 0 ? { ...score, split: "latest" } : score, scoring) };
  if (typeof test === "object") return { tuned, ...scoreTestTable(request, tuned, rows, test, weight) };
  if (score) {
    const notice = `The score is from ${counted(score.rows, "row")} that the old model is known not to have seen.`;
    return { tuned, score, notices: [notice] };
  }
  const seen = "There is no score, since the old tree may have seen these rows. --test FILE scores on new ones.";
  return { tuned, score: undefined, notices: test === undefined ? [seen] : [] };
}
