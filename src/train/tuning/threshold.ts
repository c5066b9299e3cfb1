import { thresholdCurve } from "../../metrics/curves.ts";
import { METRICS, type Outcomes } from "../../metrics/metric.ts";
import { thresholdBetween } from "../columns/rounding.ts";
import { learn } from "../learn.ts";
import { type DecisionGoal, modelOf, type Plan, type TrainingContext } from "../plan.ts";
import { type DecisionThreshold, labelOf } from "../tree/leaves.ts";
import { crossFolds } from "../validation/folds.ts";
import { answerRows, truthsOf } from "../validation/scoring.ts";

/** A metric is tried at no more thresholds than this, spread evenly over those that make a difference. */
const MOST_TRIED = 200;

/** Each row's probabilities from a model that was fitted without it. */
async function outOfFold(
  session: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  label: number,
): Promise<Required<Pick<Outcomes, "probabilities">> & Outcomes> {
  const { data, splitting } = session;
  const folds = crossFolds(data, rows, splitting, plan.folds, plan.seed);
  const answered = await Promise.all(
    folds.map(async ({ train: fit, validation: check }) =>
      answerRows(modelOf(session, await learn(session, fit, plan)), data, check, true),
    ),
  );
  const checked = new Int32Array(folds.reduce((sum, { validation: check }) => sum + check.length, 0));
  const probabilities = new Float64Array(checked.length * data.classes);
  let at = 0;
  for (const [fold, { validation: check }] of folds.entries()) {
    checked.set(check, at);
    probabilities.set(answered[fold].probabilities ?? [], at * data.classes);
    at += check.length;
  }
  const truths = truthsOf(data, checked, { metric: "recall", positive: label });
  return { ...truths, probabilities, predictions: new Float64Array(checked.length) };
}

/** Chooses the threshold that meets `goal` on validation folds. */
export async function chooseDecision(
  session: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  goal: DecisionGoal,
): Promise<DecisionThreshold> {
  const { label } = goal;
  const outcomes = await outOfFold(session, rows, plan, label);
  const { classes, probabilities } = outcomes;
  const curve = thresholdCurve(outcomes, label);
  if (curve.length === 0) return { label, share: 0.5 };
  // Any threshold down to the next probability gives the same answers, so take a short one between the two.
  const shareAt = (point: number): number => {
    const [high, low] = [curve[point].threshold, curve[point + 1]?.threshold ?? 0];
    return low < high ? thresholdBetween(low, high) : high;
  };
  if ("recall" in goal) {
    const point = curve.findIndex(({ recall }) => recall >= goal.recall);
    return { label, share: point < 0 ? 0 : shareAt(point) };
  }
  const others = outcomes.truths.map((_, at) =>
    labelOf([...probabilities.subarray(at * classes, (at + 1) * classes)], 1, { label, share: Infinity }),
  );
  let best = { score: -Infinity, share: 0.5 };
  for (let point = 0; point < curve.length; point += Math.ceil(curve.length / MOST_TRIED)) {
    const share = shareAt(point);
    const answers = others.map((other, at) => (probabilities[at * classes + label] >= share ? label : other));
    const score = METRICS[goal.metric].score({ ...outcomes, predictions: answers });
    if (score > best.score) best = { score, share };
  }
  return { label, share: best.share };
}
