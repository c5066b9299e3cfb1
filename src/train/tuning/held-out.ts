// The held-out score, by nested validation: all of training, with every choice that it makes, runs without the test
// rows.

import type { Dataset } from "../../data/dataset.ts";
import { confusionMatrix, rarerLabel } from "../../metrics/classes.ts";
import { guessingOutcomes } from "../../metrics/guessing.ts";
import { heedsPositive, METRICS, type Outcomes } from "../../metrics/metric.ts";
import { gather, widened } from "../../metrics/outcomes.ts";
import { type BatchPredictions, predictColumns } from "../../model/batch.ts";
import type { HeldOutScore, Model } from "../../model/model.ts";
import { type Fitted, modelOf, type Plan, type Scoring, type TrainingContext, withRules } from "../plan.ts";
import { predictWhole } from "../rules.ts";
import type { Fold } from "../validation/folds.ts";
import { gatherTruths, meanAndSpread, scorePredictions } from "../validation/scoring.ts";
import { tune } from "./tune.ts";

type ScoreSet = Pick<HeldOutScore, "value" | "guessing" | "fitted" | "greedy">;

/** With two labels, also the confusion matrix, in rows. */
type TestResult = ScoreSet & { readonly confusion?: number[][] };

/** Rows that a model has not seen: their true targets, and a way to predict them. */
interface TestSet {
  readonly truths: Omit<Outcomes, "predictions">;
  predict(model: Model): BatchPredictions;
}

function scoreOnTestSet(
  context: TrainingContext,
  fitted: Fitted,
  rows: Int32Array,
  { truths, predict }: TestSet,
  scoring: Scoring,
): TestResult {
  const { data } = context;
  const model = modelOf(context, fitted);
  const predicted = predict(model);
  return {
    value: scorePredictions(truths, predicted, scoring),
    guessing: METRICS[scoring.metric].score(
      guessingOutcomes(truths, gatherTruths(data, rows, scoring), METRICS[scoring.metric].needsProbabilities),
    ),
    fitted: scorePredictions(
      gatherTruths(data, rows, scoring),
      predictWhole(context, model, rows, METRICS[scoring.metric].needsProbabilities),
      scoring,
    ),
    ...(fitted.greedy && {
      greedy: scorePredictions(truths, predict(modelOf(context, { trees: [fitted.greedy] })), scoring),
    }),
    ...(data.classes === 2 && {
      confusion: confusionMatrix({ ...truths, weights: undefined, predictions: predicted.values }),
    }),
  };
}

/** Of two labels: the one that the metric is for, and how the rarer one fared over all the test sets. */
function labelFigures(
  { data, schema: { labels } }: TrainingContext,
  confusions: readonly TestResult["confusion"][],
  { metric, positive = 1 }: Scoring,
): Pick<HeldOutScore, "positive" | "rarer"> {
  if (data.classes !== 2) return {};
  const rarer = rarerLabel({ truths: data.targets, weights: data.weights });
  const count = (truth: number, answer: number): number =>
    confusions.reduce((sum, confusion) => sum + (confusion?.[truth][answer] ?? 0), 0);
  const found = count(rarer, rarer);
  return {
    ...(heedsPositive(metric) && confusions[0]?.length === 2 && { positive: labels[positive] }),
    rarer: {
      label: labels[rarer],
      rows: found + count(rarer, 1 - rarer),
      found,
      falsePositives: count(1 - rarer, rarer),
    },
  };
}

/** Undefined where the rows define no score, as when all have one label and the metric is `auc`. */
function ifDefined(score: HeldOutScore): HeldOutScore | undefined {
  return [score.value, score.guessing, score.fitted, score.spread ?? 0, score.greedy ?? 0].every(Number.isFinite)
    ? score
    : undefined;
}

/** Trains once per fold, and scores on the rows that the fold held out. */
export async function scoreOnFolds(
  context: TrainingContext,
  folds: readonly Fold[],
  plans: readonly Plan[],
  scoring: Scoring,
): Promise<HeldOutScore | undefined> {
  const { data } = context;
  const { needsProbabilities } = METRICS[scoring.metric];
  const results = await Promise.all(
    folds.map(async ({ train, validation }) => {
      const predict = (model: Model): BatchPredictions => predictWhole(context, model, validation, needsProbabilities);
      return scoreOnTestSet(
        context,
        await tune(context, train, plans),
        train,
        { truths: gatherTruths(data, validation, scoring), predict },
        scoring,
      );
    }),
  );
  const acrossFolds = (key: keyof ScoreSet): { mean: number; spread: number } =>
    meanAndSpread(results.map((result) => result[key] ?? result.value));
  return ifDefined({
    metric: scoring.metric,
    value: acrossFolds("value").mean,
    guessing: acrossFolds("guessing").mean,
    fitted: acrossFolds("fitted").mean,
    method: folds.length > 1 ? "cross-validation" : "holdout",
    split: context.splitting.kind,
    rows: folds.reduce((sum, { validation }) => sum + validation.length, 0),
    ...(folds.length > 1 && { spread: acrossFolds("value").spread }),
    ...(results.some((result) => result.greedy !== undefined) && { greedy: acrossFolds("greedy").mean }),
    ...labelFigures(
      context,
      results.map(({ confusion }) => confusion),
      scoring,
    ),
  });
}

/**
 * Scores a model fitted to `rows` on the `testRows` of another table, which may have further labels after the model's.
 */
export function scoreOnTable(
  context: TrainingContext,
  fitted: Fitted,
  rows: Int32Array,
  test: Dataset,
  testRows: Int32Array,
  scoring: Scoring,
): HeldOutScore | undefined {
  const { target } = test;
  const weights = test.weights && gather(test.weights, testRows);
  const columns = test.columns.map(({ values }) => ({ values: gather(values, testRows) }));
  const truths = {
    truths: gather(target.values, testRows),
    weights,
    classes: target.labels.length,
    positive: scoring.positive,
  };
  const predict = (model: Model): BatchPredictions => {
    const { values, probabilities } = predictColumns(
      withRules(context, model),
      columns,
      testRows.length,
      METRICS[scoring.metric].needsProbabilities,
    );
    return { values, probabilities: widened(probabilities, model.labels.length, truths.classes) };
  };
  const { confusion, ...scores } = scoreOnTestSet(context, fitted, rows, { truths, predict }, scoring);
  return ifDefined({
    metric: scoring.metric,
    ...scores,
    method: "file",
    split: "random",
    rows: testRows.length,
    ...labelFigures(context, [confusion], scoring),
  });
}
