// Chooses a tree's size from its validation curve. The curve is noisy and nearly flat at its top, so it is smoothed,
// and each doubling of the leaves must pay a price.

import { log } from "../../maths.ts";
import { METRICS } from "../../metrics/metric.ts";
import type { Scoring } from "../plan.ts";
import { chooseCandidate, isWithinStandardError, meanScore } from "../validation/model-selection.ts";
import { meanAndSpread } from "../validation/scoring.ts";
import type { AlphaCandidate } from "./score-path.ts";

/** The weights of an alpha and its neighbours in the smoothed curve. */
const KERNEL = [1, 2, 3, 2, 1];

/**
 * The price of doubling the leaves, as a share of what the best tree gains over one leaf. Shrunken values and
 * probabilities go on gaining a little at any size, so their price is higher.
 */
const LABEL_PRICE = 0.005;
const ESTIMATE_PRICE = 0.015;

/** The price is at most this share of the best tree's error, so that a tree which can be exact is. */
const MAX_ERROR_SHARE = 0.1;

/** Per candidate, the smoothed mean score. Higher is better. */
function smoothScores(candidates: readonly AlphaCandidate[], { metric }: Scoring): number[] {
  const means = candidates.map((candidate) => METRICS[metric].sign * meanScore(candidate));
  const meanAt = (at: number): number => means[Math.min(Math.max(at, 0), means.length - 1)];
  const total = KERNEL.reduce((sum, weight) => sum + weight);
  return means.map(
    (_, at) => KERNEL.reduce((sum, weight, step) => sum + weight * meanAt(at + step - (KERNEL.length >> 1)), 0) / total,
  );
}

function indexOfFirstBest(values: readonly number[]): number {
  return values.reduce((best, value, at) => (value > values[best] ? at : best), 0);
}

/** The top of the smoothed curve. `candidates` go by descending alpha. */
export function findBestAlpha(candidates: readonly AlphaCandidate[], scoring: Scoring): AlphaCandidate {
  return candidates[indexOfFirstBest(smoothScores(candidates, scoring))];
}

/** The best candidate after the price of its leaves, or the first if none can be told from it. */
export function chooseAlpha(candidates: readonly AlphaCandidate[], scoring: Scoring): AlphaCandidate {
  const [first] = candidates;
  if (isWithinStandardError(first, chooseCandidate(candidates, scoring, "best"))) return first;
  const { sign, task, needsProbabilities } = METRICS[scoring.metric];
  const scores = smoothScores(candidates, scoring);
  const bestAt = indexOfFirstBest(scores);
  const error = (sign > 0 ? 1 : 0) - scores[bestAt];
  const share = task === "regression" || needsProbabilities ? ESTIMATE_PRICE : LABEL_PRICE;
  const price = Math.min(share * (scores[bestAt] - scores[0]), MAX_ERROR_SHARE * error);
  const net = scores
    .slice(0, bestAt + 1)
    .map((score, at) => score - (price * log(meanLeaves(candidates[at]))) / Math.LN2);
  return candidates[indexOfFirstBest(net)];
}

export function meanLeaves({ results }: AlphaCandidate): number {
  return meanAndSpread(results.map(({ leaves }) => leaves)).mean;
}

/** The median of the shrinkages that the folds chose. */
export function medianShrinkage({ results }: AlphaCandidate): number {
  return results.map(({ shrinkage }) => shrinkage).sort((a, b) => a - b)[results.length >> 1];
}
