// The honest score. The whole of training, with every choice that it makes, is run without the rows that it is scored on.

import type { Dataset } from "../../data/dataset.ts";
import { guessingOutcomes } from "../../metrics/guessing.ts";
import { METRICS, type Outcomes } from "../../metrics/metric.ts";
import { gather, widened } from "../../metrics/outcomes.ts";
import { type BatchPredictions, predictColumns } from "../../model/batch.ts";
import type { HeldOutScore, Model } from "../../model/model.ts";
import { type Fitted, modelOf, type Plan, type Scoring, type TrainingContext } from "../plan.ts";
import type { Fold } from "../validation/folds.ts";
import { answerRows, meanAndSpread, scoreAnswers, scoreRows, truthsOf } from "../validation/scoring.ts";
import { tune } from "./tune.ts";

type Figures = Pick<HeldOutScore, "value" | "guessing" | "fitted" | "greedy">;

/** Rows that a model has not seen: their truth, and a way to answer them. */
interface Exam {
  readonly truths: Omit<Outcomes, "predictions">;
  answer(model: Model): BatchPredictions;
}

function sit(
  session: TrainingContext,
  fitted: Fitted,
  rows: Int32Array,
  { truths, answer }: Exam,
  scoring: Scoring,
): Figures {
  const { data } = session;
  const model = modelOf(session, fitted);
  const scoreOf = (candidate: Model): number => scoreAnswers(truths, answer(candidate), scoring);
  return {
    value: scoreOf(model),
    guessing: METRICS[scoring.metric].score(
      guessingOutcomes(truths, truthsOf(data, rows, scoring), METRICS[scoring.metric].needsProbabilities),
    ),
    fitted: scoreRows(model, data, rows, scoring),
    ...(fitted.greedy && { greedy: scoreOf(modelOf(session, { trees: [fitted.greedy] })) }),
  };
}

/** Nothing where the rows define no score, as when all have one label and the metric is `auc`. */
function ifDefined(score: HeldOutScore): HeldOutScore | undefined {
  return [score.value, score.guessing, score.fitted, score.spread ?? 0, score.greedy ?? 0].every(Number.isFinite)
    ? score
    : undefined;
}

/** Trains once per fold, and scores on the rows that the fold held out. */
export async function scoreOnFolds(
  session: TrainingContext,
  folds: readonly Fold[],
  plans: readonly Plan[],
  scoring: Scoring,
): Promise<HeldOutScore | undefined> {
  const { data } = session;
  const { needsProbabilities } = METRICS[scoring.metric];
  const results = await Promise.all(
    folds.map(async ({ train: fit, validation: check }) => {
      const answer = (model: Model): BatchPredictions => answerRows(model, data, check, needsProbabilities);
      return sit(
        session,
        await tune(session, fit, plans),
        fit,
        { truths: truthsOf(data, check, scoring), answer },
        scoring,
      );
    }),
  );
  const over = (figure: keyof Figures): { mean: number; spread: number } =>
    meanAndSpread(results.map((result) => result[figure] ?? result.value));
  return ifDefined({
    metric: scoring.metric,
    value: over("value").mean,
    guessing: over("guessing").mean,
    fitted: over("fitted").mean,
    method: folds.length > 1 ? "cross-validation" : "holdout",
    split: session.splitting.kind,
    rows: folds.reduce((sum, { validation: check }) => sum + check.length, 0),
    ...(folds.length > 1 && { spread: over("value").spread }),
    ...(results.some((result) => result.greedy !== undefined) && { greedy: over("greedy").mean }),
  });
}

/** Scores what was fitted to `rows` on the `checked` rows of another table, which may have labels of its own after the model's. */
export function scoreOnTable(
  session: TrainingContext,
  fitted: Fitted,
  rows: Int32Array,
  test: Dataset,
  checked: Int32Array,
  scoring: Scoring,
): HeldOutScore | undefined {
  const { target } = test;
  const weights = test.weights && gather(test.weights, checked);
  const columns = test.columns.map(({ values }) => ({ values: gather(values, checked) }));
  const truths = {
    truths: gather(target.values, checked),
    weights,
    classes: target.labels.length,
    positive: scoring.positive,
  };
  const answer = (model: Model): BatchPredictions => {
    const { values, probabilities } = predictColumns(
      model,
      columns,
      checked.length,
      METRICS[scoring.metric].needsProbabilities,
    );
    return { values, probabilities: widened(probabilities, model.labels.length, truths.classes) };
  };
  const figures = sit(session, fitted, rows, { truths, answer }, scoring);
  return ifDefined({ metric: scoring.metric, ...figures, method: "file", split: "random", rows: checked.length });
}
