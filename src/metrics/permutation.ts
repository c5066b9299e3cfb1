// Permutation importance (Breiman, 2001): how much a model's score falls when one feature's values are shuffled.

import { METRICS, type MetricName } from "./metric.ts";
import { mean } from "./outcomes.ts";

export interface ScoreLoss {
  /** How much worse the score gets, on average over the shuffles. */
  readonly loss: number;
  /** The standard deviation over the shuffles. */
  readonly spread: number;
}

/** The caller chooses the rows and their shuffles, and knows the cheapest way to predict the rows again. */
export interface PermutationScorer {
  readonly metric: MetricName;
  /** The score with no feature shuffled. */
  readonly baseline: number;
  /** One or more permutations of the scored rows. */
  shuffles(feature: number): readonly Int32Array[];
  /** The score when each row takes `feature` from the row at the same position in `order`. */
  score(feature: number, order: Int32Array): number;
}

export function measurePermutationImportance(feature: number, scorer: PermutationScorer): ScoreLoss {
  const { sign } = METRICS[scorer.metric];
  const losses = scorer.shuffles(feature).map((order) => sign * (scorer.baseline - scorer.score(feature, order)));
  const loss = mean(losses);
  return { loss, spread: Math.sqrt(mean(losses.map((each) => (each - loss) * (each - loss)))) };
}
