// Ensembles add whole numbers, so that every target gets the same totals.

import { EspalierError } from "../../error.ts";
import { nextDown, powerOfTen } from "../../maths.ts";
import { gather } from "../../metrics/outcomes.ts";
import type { Ensemble } from "../../model/model.ts";
import { LIMITS } from "../../model/validate.ts";
import { figureText } from "../../text.ts";
import { exponentOf } from "../columns/rounding.ts";
import type { TrainingData } from "../columns/training-data.ts";
import { CENTRE, FIGURES, type PackedTree } from "../tree/packed.ts";

/** A value is counted in units of ten to the `exponent`, and leaves hold its distance from `centre` units. */
export interface Scale {
  readonly exponent: number;
  readonly unit: number;
  readonly centre: number;
}

/** The most targets that a scale is judged from. */
const SAMPLED = 4096;

export function scaleOf(exponent: number, centre = 0): Scale {
  const unit = powerOfTen(exponent);
  return { exponent, unit, centre: Math.round(centre / unit) + 0 };
}

/**
 * The scale with at least `steps` units to the targets' spread. That is their usual distance from the median, and not
 * their deviation, which a few outliers could raise until all other rows looked alike.
 */
export function valueScale({ targets }: TrainingData, rows: Int32Array, steps: number): Scale {
  const stride = Math.ceil(rows.length / SAMPLED);
  const everyNth = (values: Float64Array): Float64Array => values.filter((_, at) => at % stride === 0);
  const middleOf = (values: Float64Array): number => values.sort()[values.length >> 1];
  const own = gather(targets, rows);
  const median = middleOf(everyNth(own));
  const distances = own.map((value) => Math.abs(value - median)).filter((distance) => distance > 0);
  const spread = middleOf(everyNth(distances)) ?? (Math.abs(median) / 1000 || steps);
  // No unit is so fine that the largest target would pass what a double holds exactly.
  const finest = distances.reduce((most, distance) => Math.max(most, distance), 0) / 1e15;
  return scaleOf(exponentOf(Math.max(spread / steps, finest, 1e-290)), median);
}

/**
 * The ensemble that sums `trees`, which feed its totals in turn, from `base`, and divides by `count`. Targets of more digits than 32 bits hold are
 * summed in doubles, where whole numbers add just as exactly.
 */
export function summed(
  trees: readonly PackedTree[],
  base: readonly number[],
  { exponent }: Scale,
  count: number,
): Omit<Ensemble, "link"> {
  const reach = base.map(Math.abs);
  trees.forEach(({ figures }, number) => {
    let most = 0;
    for (let at = CENTRE; at < figures.length; at += FIGURES) most = Math.max(most, Math.abs(figures[at]));
    reach[number % base.length] += most;
  });
  return {
    combine: "sum",
    arithmetic: reach.every((total) => total <= 0x7fffffff) ? "fixed" : "f64",
    base,
    multiplier: powerOfTen(Math.max(exponent, 0)),
    divisor: count * powerOfTen(Math.max(-exponent, 0)),
  };
}

/** The greatest whole total that is less than `share` of `whole`. */
export function totalBelow(share: number, whole: number): number {
  const nearest = Math.round(share * whole);
  return nearest / whole <= nextDown(share) ? nearest : nearest - 1;
}

/** Stops an ensemble as soon as it has outgrown what a model may hold. */
export function checkNodes(nodes: number): void {
  if (nodes <= LIMITS.nodes) return;
  throw new EspalierError(`the ensemble would have more than the limit of ${figureText(LIMITS.nodes)} nodes.`, {
    remedy: "Give fewer --trees, or limit them with --max-depth or --min-leaf.",
  });
}
