// The shares by which a column is compared with training's, and the words for one that has shifted.

import type { Distribution } from "../../model/model.ts";
import { figureText, percentText } from "../../text.ts";
import { fraction, gStatistic, hasShifted, type Share } from "./shift.ts";
import type { Range, Tally } from "./tally.ts";

/** Fewer rows are often neighbours, and alike for that reason. Only values that training never had count among them. */
const LEAST_ROWS = 30;

/** The share of some rows of which a thing is true, in training and now. */
export interface Comparison {
  /** Such as `values are above 70`. Few are ever said. */
  readonly words: () => string;
  readonly before: Share;
  readonly now: Share;
  readonly rareMatters?: boolean;
  /** Whether any shift is to values that training never had. */
  readonly novel?: boolean;
}

export interface Watched {
  readonly input: number;
  readonly range: Range;
  /** Absent where the model has only ranges. */
  readonly trained?: Distribution;
  readonly tally: Tally;
}

export const share = (count: number, of: number): Share => ({ count, of });

export function numberComparisons(trained: Distribution, rows: number, tally: Tally, rowsNow: number): Comparison[] {
  const { missing = 0, zeros = 0, cuts, beyond } = trained;
  const [present, presentNow] = [rows - missing, rowsNow - tally.missing];
  const zero = { words: () => "values are 0", before: share(zeros, present), now: share(tally.zeros, presentNow) };
  if (!cuts || !beyond) return [zero];
  const past = (side: string, cut: number, count: number): Comparison => ({
    words: () => `${zeros + tally.zeros > 0 ? "nonzero " : ""}values are ${side} ${cuts[cut]}`,
    before: share(beyond[cut], present - zeros),
    now: share(count, presentNow - tally.zeros),
  });
  return [
    zero,
    past("below", 0, tally.belowLow),
    past("above", 1, tally.aboveMedian),
    past("above", 2, tally.aboveHigh),
  ];
}

export function rangeComparison(
  { range: [least, most], trained, tally }: Watched,
  rows: number,
  rowsNow: number,
): Comparison {
  const { missing = 0, zeros = 0 } = trained ?? {};
  const present = rowsNow - tally.missing;
  return {
    words: () =>
      `${zeros > 0 && tally.zeros > 0 ? "nonzero " : ""}values are outside ${figureText(least)} to ${figureText(most)}`,
    before: share(0, rows - missing - zeros),
    now:
      zeros > 0
        ? share(tally.outside, present - tally.zeros)
        : share(tally.outside + (least > 0 || most < 0 ? tally.zeros : 0), present),
    novel: true,
  };
}

export function knownComparison(
  { missing = 0, unseen = 0 }: Distribution,
  rows: number,
  tally: Tally,
  rowsNow: number,
): Comparison {
  const [present, presentNow] = [rows - missing, rowsNow - tally.missing];
  return {
    words: () => "values are categories that the model knows",
    before: share(present - unseen, present),
    now: share(presentNow - tally.unseen, presentNow),
    rareMatters: true,
    novel: unseen === 0,
  };
}

/** In whole points, since it may be from a sample. */
function shareText(given: Share): string {
  const points = Math.round(100 * fraction(given));
  return points % 100 === 0 ? percentText(fraction(given)) : `${points}%`;
}

/** The surest shift, in words. Of two that are as sure, as with two labels, it is that of the rarer thing. */
export function shiftText(comparisons: readonly Comparison[], rowsNow: number): string | undefined {
  const shifted = comparisons.filter(
    ({ before, now, rareMatters, novel }) => (novel || rowsNow >= LEAST_ROWS) && hasShifted(before, now, rareMatters),
  );
  if (shifted.length === 0) return undefined;
  const sureness = ({ before, now }: Comparison): number => Math.round(gStatistic(before, now));
  const [{ words, before, now }] = shifted.sort(
    (a, b) => sureness(b) - sureness(a) || fraction(a.before) - fraction(b.before),
  );
  return `${shareText(now)} of ${words()}, against ${shareText(before)} in training`;
}
