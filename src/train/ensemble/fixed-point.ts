// Fixed-point arithmetic for ensembles: leaves are integers, so that every target computes the same totals.

import { EspalierError } from "../../error.ts";
import { nextDown, powerOfTen } from "../../maths.ts";
import { gather } from "../../metrics/outcomes.ts";
import type { Ensemble } from "../../model/model.ts";
import { LIMITS } from "../../model/validate.ts";
import { figureText } from "../../text.ts";
import { decimalExponent } from "../columns/rounding.ts";
import type { TrainingData } from "../columns/training-data.ts";
import { type PackedTree, STATS_PER_NODE, VALUE } from "../tree/packed.ts";

/** A value is counted in units of ten to the `exponent`, and a leaf holds its offset from `centre` units. */
export interface FixedPointScale {
  readonly exponent: number;
  readonly unit: number;
  readonly centre: number;
}

/** A scale is chosen from at most this many targets. */
const MAX_SAMPLED_TARGETS = 4096;

export function createScale(exponent: number, centre = 0): FixedPointScale {
  const unit = powerOfTen(exponent);
  return { exponent, unit, centre: Math.round(centre / unit) + 0 };
}

/**
 * The scale with at least `steps` units to the targets' spread. The spread is the median absolute deviation, since a
 * few outliers could raise the standard deviation until all other rows looked alike.
 */
export function chooseTargetScale({ targets }: TrainingData, rows: Int32Array, steps: number): FixedPointScale {
  const stride = Math.ceil(rows.length / MAX_SAMPLED_TARGETS);
  const everyNth = (values: Float64Array): Float64Array => values.filter((_, at) => at % stride === 0);
  const takeMedian = (values: Float64Array): number => values.sort()[values.length >> 1];
  const values = gather(targets, rows);
  const median = takeMedian(everyNth(values));
  const distances = values.map((value) => Math.abs(value - median)).filter((distance) => distance > 0);
  const spread = takeMedian(everyNth(distances)) ?? (Math.abs(median) / 1000 || steps);
  // No unit is so fine that the largest target would exceed the integers that a double holds exactly.
  const minUnit = distances.reduce((max, distance) => Math.max(max, distance), 0) / 1e15;
  return createScale(decimalExponent(Math.max(spread / steps, minUnit, 1e-290)), median);
}

/**
 * The ensemble that sums `trees` from `base`, and divides by `count`. The trees feed the totals in turn. Totals that
 * may exceed 32 bits are summed in doubles, where integers add just as exactly.
 */
export function createSumEnsemble(
  trees: readonly PackedTree[],
  base: readonly number[],
  { exponent }: FixedPointScale,
  count: number,
): Omit<Ensemble, "link"> {
  const bounds = base.map(Math.abs);
  trees.forEach(({ nodeStats }, number) => {
    let max = 0;
    for (let at = VALUE; at < nodeStats.length; at += STATS_PER_NODE) max = Math.max(max, Math.abs(nodeStats[at]));
    bounds[number % base.length] += max;
  });
  return {
    combine: "sum",
    arithmetic: bounds.every((bound) => bound <= 0x7fffffff) ? "fixed" : "f64",
    base,
    multiplier: powerOfTen(Math.max(exponent, 0)),
    divisor: count * powerOfTen(Math.max(-exponent, 0)),
  };
}

/** The greatest integer that is less than `share` of `total`. */
export function totalBelow(share: number, total: number): number {
  const nearest = Math.round(share * total);
  return nearest / total <= nextDown(share) ? nearest : nearest - 1;
}

/** Throws as soon as an ensemble has more nodes than a model may hold. */
export function checkNodeLimit(nodes: number): void {
  if (nodes <= LIMITS.nodes) return;
  throw new EspalierError(`the ensemble would have more than the limit of ${figureText(LIMITS.nodes)} nodes.`, {
    remedy: "Give fewer --trees, or limit them with --max-depth or --min-leaf.",
  });
}
