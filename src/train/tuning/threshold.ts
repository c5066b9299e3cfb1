// Tunes the decision threshold on out-of-fold probabilities.

import { thresholdCurve } from "../../metrics/curves.ts";
import { METRICS, type Outcomes } from "../../metrics/metric.ts";
import { thresholdBetween } from "../columns/rounding.ts";
import { learn } from "../learn.ts";
import { type DecisionGoal, modelOf, type Plan, type TrainingContext } from "../plan.ts";
import { predictWhole, rowsForTrees } from "../rules.ts";
import { chooseLabel, type DecisionThreshold } from "../tree/leaves.ts";
import { crossFolds } from "../validation/folds.ts";
import { gatherTruths } from "../validation/scoring.ts";

/** A metric is tried at no more thresholds than this, spread evenly over the thresholds that change a prediction. */
const MAX_THRESHOLDS = 200;

/** Each row's probabilities from a model that was fitted without the row. */
async function predictOutOfFold(
  context: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  label: number,
): Promise<Required<Pick<Outcomes, "probabilities">> & Outcomes> {
  const { data, splitting } = context;
  const folds = crossFolds(data, rows, splitting, plan.folds, plan.seed);
  const foldPredictions = await Promise.all(
    folds.map(async ({ train, validation }) =>
      predictWhole(
        context,
        modelOf(context, await learn(context, rowsForTrees(context, train), plan)),
        validation,
        true,
      ),
    ),
  );
  const validatedRows = new Int32Array(folds.reduce((sum, { validation }) => sum + validation.length, 0));
  const probabilities = new Float64Array(validatedRows.length * data.classes);
  let at = 0;
  for (const [fold, { validation }] of folds.entries()) {
    validatedRows.set(validation, at);
    probabilities.set(foldPredictions[fold].probabilities ?? [], at * data.classes);
    at += validation.length;
  }
  const truths = gatherTruths(data, validatedRows, { metric: "recall", positive: label });
  return { ...truths, probabilities, predictions: new Float64Array(validatedRows.length) };
}

/** Chooses the threshold that meets `goal` on validation folds. */
export async function chooseDecision(
  context: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  goal: DecisionGoal,
): Promise<DecisionThreshold> {
  const { label } = goal;
  const outcomes = await predictOutOfFold(context, rows, plan, label);
  const { classes, probabilities } = outcomes;
  const curve = thresholdCurve(outcomes, label);
  if (curve.length === 0) return { label, share: 0.5 };
  // Any threshold down to the next probability gives the same predictions, so take a short decimal between the two.
  const thresholdAt = (point: number): number => {
    const [high, low] = [curve[point].threshold, curve[point + 1]?.threshold ?? 0];
    return low < high ? thresholdBetween(low, high) : high;
  };
  if ("recall" in goal) {
    const point = curve.findIndex(({ recall }) => recall >= goal.recall);
    return { label, share: point < 0 ? 0 : thresholdAt(point) };
  }
  const otherLabels = outcomes.truths.map((_, at) =>
    chooseLabel([...probabilities.subarray(at * classes, (at + 1) * classes)], 1, { label, share: Infinity }),
  );
  let best = { score: -Infinity, share: 0.5 };
  for (let point = 0; point < curve.length; point += Math.ceil(curve.length / MAX_THRESHOLDS)) {
    const share = thresholdAt(point);
    const predictions = otherLabels.map((other, at) => (probabilities[at * classes + label] >= share ? label : other));
    const score = METRICS[goal.metric].score({ ...outcomes, predictions });
    if (score > best.score) best = { score, share };
  }
  return { label, share: best.share };
}
