// Warnings about a trained model: no better than guessing, overfitting, small leaves, and labels never predicted.

import { quote } from "../../error.ts";
import { METRICS, type MetricName } from "../../metrics/metric.ts";
import { metricTitle, scoreText } from "../../metrics/wording.ts";
import type { HeldOutScore, Model } from "../../model/model.ts";
import { counted, figureText } from "../../text.ts";
import type { TreeParams } from "../tree/params.ts";

/** A leaf with fewer rows than this gets a warning. */
const SMALL_LEAF_ROWS = 5;

/** The likeliest remedy for a model that is no better than guessing. */
function nextStep({ ensemble, trees }: Model, params: TreeParams, { metric }: HeldOutScore, overfits: boolean): string {
  const counts = trees[0].nodes[0].statistics?.counts ?? [];
  const unbalanced = Math.max(...counts) > 2 * Math.min(...counts) && counts.length > 0;
  if (unbalanced && !params.classWeight && !params.decision && !METRICS[metric as MetricName].needsProbabilities)
    return "Try --class-weight balanced, which gives rare classes more weight.";
  if (ensemble) return "Try other columns: these say little about the target.";
  if (overfits) return "Try a smaller tree, with --max-leaves or --min-leaf.";
  return "Try --ensemble boost: if that does no better, these columns say little about the target.";
}

function checkScore(model: Model, params: TreeParams, score: HeldOutScore): string[] {
  const { metric, value, guessing, fitted } = score;
  const { sign } = METRICS[metric as MetricName];
  const text = (score: number): string => scoreText(metric, score);
  const notices: string[] = [];
  // An error has no upper bound, so differences are measured against the error of guessing. Other scores run up to 1.
  const scale = sign > 0 ? 1 : guessing;
  const overfits = sign * (fitted - value) > 0.1 * scale;
  if (sign * (value - guessing) <= 0.01 * (sign > 0 ? 1 - guessing : guessing)) {
    notices.push(
      `The model is no better than the baseline: its held-out ${metricTitle(metric)} is ${text(value)}, against ${text(guessing)}. ${nextStep(model, params, score, overfits)}`,
    );
  }
  if (overfits) {
    notices.push(
      `The model scores ${text(fitted)} on its training rows, but ${text(value)} on held-out rows: it overfits, so expect the held-out score.`,
    );
  }
  return notices;
}

function checkLeaves({ rules = [], trees, ensemble, labels }: Model, { classWeight, decision }: TreeParams): string[] {
  if (ensemble) return [];
  const notices: string[] = [];
  const predicted = labels.map((_, label) => rules.some(({ value }) => value === label));
  let leaves = 0;
  let smallLeaves = 0;
  for (const node of trees[0].nodes) {
    if (node.kind === "split") continue;
    leaves++;
    if ((node.statistics?.rows ?? SMALL_LEAF_ROWS) < SMALL_LEAF_ROWS) smallLeaves++;
    if (labels.length > 0) predicted[node.value] = true;
  }
  if (smallLeaves > 0) {
    notices.push(
      `${counted(smallLeaves, "leaf", "leaves")} of ${figureText(leaves)} ${smallLeaves === 1 ? "rests" : "rest"} on fewer than ${SMALL_LEAF_ROWS} rows. --min-leaf sets a minimum.`,
    );
  }
  const never = labels.filter((_, label) => !predicted[label]).map((label) => quote(String(label)));
  if (never.length > 0) {
    const list = never.length > 6 ? counted(never.length, "of the labels", "of the labels") : never.join(" or ");
    const remedy = classWeight || decision ? "" : " --class-weight balanced gives rare classes more weight.";
    notices.push(`The tree never predicts ${list}.${remedy}`);
  }
  return notices;
}

/** What a reader of the model should be wary of. */
export function weaknesses(model: Model, params: TreeParams, score: HeldOutScore | undefined): string[] {
  return [...(score ? checkScore(model, params, score) : []), ...checkLeaves(model, params)];
}
