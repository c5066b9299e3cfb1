// Whether a share of rows has moved from its share in training: by much, and by more than chance explains.

import { log } from "../../maths.ts";

export interface Share {
  readonly count: number;
  readonly of: number;
}

/** A G statistic that two samples of one population exceed about once in a million. */
const LEAST_G = 24;
/** A Hellinger distance: none to 8%, 10% to 33%, or a half to 77%. */
const LEAST_DISTANCE = 0.2;
/** A rare label seldom moves that far, so it is enough that its share is multiplied or divided by this. */
const LEAST_RATIO = 3;

export function fraction({ count, of }: Share): number {
  return count / of;
}

function logLikelihood({ count, of }: Share): number {
  const term = (part: number): number => (part > 0 ? part * log(part / of) : 0);
  return term(count) + term(of - count);
}

/** The G-test of two proportions. It allows for chance in training's rows, too. */
export function gStatistic(before: Share, now: Share): number {
  const pooled = { count: before.count + now.count, of: before.of + now.of };
  return 2 * (logLikelihood(before) + logLikelihood(now) - logLikelihood(pooled));
}

/** With `rareMatters`, a small share may shift by its ratio as well. */
export function hasShifted(before: Share, now: Share, rareMatters = false): boolean {
  const [p, q] = [fraction(before), fraction(now)];
  const far = 1 - Math.sqrt(p * q) - Math.sqrt((1 - p) * (1 - q)) >= LEAST_DISTANCE * LEAST_DISTANCE;
  return (far || (rareMatters && Math.max(p, q) > LEAST_RATIO * Math.min(p, q))) && gStatistic(before, now) >= LEAST_G;
}
