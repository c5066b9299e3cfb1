// What a search may make terms of: the columns, each with its quantisation, and whether leaves may be linear.

import { log } from "../../maths.ts";
import type { Channel, Feature } from "../../model/model.ts";
import { isSum, MAX_LEAF_UNITS } from "../../model/sums.ts";
import { countRanks } from "../columns/bins.ts";
import type { RankedColumn } from "../columns/training-data.ts";
import type { Plan, TrainingContext } from "../plan.ts";

/** A column's standard deviation becomes about 2 to this power. */
const DEVIATION_BITS = 10;

/** The share of a column's values, at each end, that is left out of its mean and deviation. */
const TRIMMED_SHARE = 0.005;

/** A linear leaf's prediction needs at least this many steps to the target's standard deviation. */
const MIN_STEPS_PER_DEVIATION = 256;

export interface TermSpace {
  readonly maxTerms: number;
  /** By feature. Undefined where the feature cannot be a term. */
  readonly channels: readonly (Channel | undefined)[];
  /** With linear leaves, the standard deviation of the target. */
  readonly deviation?: number;
}

function moments(values: Float64Array, weights: ArrayLike<number>): { mean: number; deviation: number } {
  const total = values.reduce((sum, _, at) => sum + weights[at], 0);
  const mean = values.reduce((sum, value, at) => sum + (weights[at] / total) * value, 0);
  const squares = values.reduce((sum, value, at) => sum + weights[at] * (value - mean) * (value - mean), 0);
  return { mean, deviation: Math.sqrt(squares / total) };
}

/** Per value, its rows among those from the `trim`th least to the `trim`th greatest. */
function trimCounts(counts: Int32Array, trim: number): Int32Array {
  const total = counts.reduce((sum, count) => sum + count, 0);
  let below = 0;
  return counts.map((count) => {
    below += count;
    return Math.max(0, Math.min(below, total - trim) - Math.max(below - count, trim));
  });
}

function chooseChannel(feature: Feature, column: RankedColumn, rows: Int32Array): Channel | undefined {
  // A sum would move a threshold off the grid that `--step` or `--cuts` gives its column.
  if (feature.kind !== "number" || feature.timestamp || isSum(feature) || column.grid !== undefined) return undefined;
  const counts = countRanks(column, rows).subarray(0, -1);
  const trimmed = trimCounts(counts, Math.floor(TRIMMED_SHARE * (rows.length - column.missingCount)));
  const kept = [trimmed, counts].find((each) => each.filter((count) => count > 0).length > 1);
  if (!kept) return undefined;
  const { mean, deviation } = moments(column.distinctValues, kept);
  const shift = DEVIATION_BITS - Math.round(log(deviation) / Math.LN2);
  const centre = 1024 * Math.round((mean * 2 ** shift) / 1024) + 0;
  // Far from zero, a float has too few steps to a deviation.
  return shift >= -100 && shift <= 60 && Math.abs(centre) <= 2 ** 29
    ? { name: feature.name, shift, centre }
    : undefined;
}

/** Linear leaves are fitted by least squares, and predict floats. */
function linearDeviation({ data }: TrainingContext, rows: Int32Array, { params }: Plan): number | undefined {
  if (params.criterion !== "mse") return undefined;
  const targets = Float64Array.from(rows, (row) => data.targets[row]);
  const { deviation } = moments(targets, new Uint8Array(rows.length).fill(1));
  const peak = targets.reduce((most, target) => Math.max(most, Math.abs(target)), 0);
  const fits = peak * MIN_STEPS_PER_DEVIATION < deviation * MAX_LEAF_UNITS && deviation > 1e-12 && peak < 1e30;
  return fits ? deviation : undefined;
}

/** Undefined if no term can be made. */
export function createTermSpace(context: TrainingContext, rows: Int32Array, plan: Plan): TermSpace | undefined {
  const { data, schema } = context;
  const channels = data.columns.map((column, feature) => chooseChannel(schema.features[feature], column, rows));
  const deviation = linearDeviation(context, rows, plan);
  const enough = channels.filter(Boolean).length >= (deviation ? 1 : 2);
  return enough ? { maxTerms: plan.terms, channels, deviation } : undefined;
}
