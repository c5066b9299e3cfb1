// Boosting's objectives and their gradients: squared error for regression, and log loss for classification. Margins are
// integers in a fixed-point scale, so the exponentials that probabilities need come from two small tables.

import { exp, log } from "../../maths.ts";
import { gather } from "../../metrics/outcomes.ts";
import type { PreprocessedData } from "../columns/preprocess.ts";
import { decimalExponent } from "../columns/rounding.ts";
import { countClasses, sumCounts } from "../criteria/criterion.ts";
import { chooseTargetScale, createScale, type FixedPointScale } from "../ensemble/fixed-point.ts";
import { brierScore, type ValidationPredictions } from "../ensemble/scorer.ts";
import type { DecisionThreshold } from "../tree/leaves.ts";

/** A Newton step of 1 (for regression, of the targets' spread) times the learning rate is at least this many units. */
const MIN_UNITS_PER_STEP = 30;

const LOW_BITS = 10;
const MAX_UNITS = (1 << 22) - 1;
const LOW_MASK = (1 << LOW_BITS) - 1;
const HIGH_MASK = MAX_UNITS >> LOW_BITS;
const lowPowers = new Float64Array(1 << LOW_BITS);
const highPowers = new Float64Array((MAX_UNITS + 1) >> LOW_BITS);
let tabulated = Number.NaN;

function tabulate(unit: number): void {
  if (unit === tabulated) return;
  tabulated = unit;
  for (let low = 0; low < lowPowers.length; low++) lowPowers[low] = exp(-low * unit);
  // No probability below exp(-100) matters, and arithmetic on subnormal numbers is slow.
  for (let high = 0; high < highPowers.length; high++)
    highPowers[high] = exp(-Math.min((high << LOW_BITS) * unit, 100));
}

/** exp(-units * unit), for `units` of at least 0. */
function expNegative(units: number): number {
  const clamped = units < MAX_UNITS ? units | 0 : MAX_UNITS;
  return highPowers[(clamped >> LOW_BITS) & HIGH_MASK] * lowPowers[clamped & LOW_MASK];
}

function sigmoid(margin: number): number {
  const power = expNegative(Math.abs(margin));
  const negative = Number(margin < 0);
  return (negative * power + (1 - negative)) / (1 + power);
}

/** Per output, a margin or an exponential by position. */
type OutputArrays = readonly Float64Array[];

/** The greater of two integers, without a branch. */
function maxInteger(a: number, b: number): number {
  return (a + b + Math.abs(a - b)) * 0.5;
}

function updateMaxima(maxima: Float64Array, margins: Float64Array): void {
  const { length } = maxima;
  let at = 0;
  for (; at + 2 <= length; at += 2) {
    maxima[at] = maxInteger(maxima[at], margins[at]);
    maxima[at + 1] = maxInteger(maxima[at + 1], margins[at + 1]);
  }
  if (at < length) maxima[at] = maxInteger(maxima[at], margins[at]);
}

function addPowers(margins: Float64Array, maxima: Float64Array, powers: Float64Array, sums: Float64Array): void {
  for (let at = 0, { length } = sums; at < length; at++) {
    const power = expNegative(maxima[at] - margins[at]);
    powers[at] = power;
    sums[at] += power;
  }
}

function softmax(margins: OutputArrays, powers: OutputArrays, maxima: Float64Array, sums: Float64Array): void {
  maxima.set(margins[0]);
  sums.fill(0);
  for (const outputMargins of margins.slice(1)) updateMaxima(maxima, outputMargins);
  for (const [label, outputMargins] of margins.entries()) addPowers(outputMargins, maxima, powers[label], sums);
}

/** The margins that boosting starts from, and their fixed-point scale. */
export interface InitialMargins {
  readonly scale: FixedPointScale;
  /** One per output: the margin of the weighted mean, or of the class priors. */
  readonly base: readonly number[];
}

export function computeInitialMargins(data: PreprocessedData, rows: Int32Array, learningRate: number): InitialMargins {
  const { classes, targets, weights } = data;
  if (classes === 0) {
    const scale = chooseTargetScale(data, rows, (3 * MIN_UNITS_PER_STEP) / learningRate);
    let sum = 0;
    let total = 0;
    for (const row of rows) {
      sum += (weights?.[row] ?? 1) * (targets[row] / scale.unit - scale.centre);
      total += weights?.[row] ?? 1;
    }
    return { scale, base: [scale.centre + Math.round(sum / total) + 0] };
  }
  const scale = createScale(Math.max(decimalExponent(learningRate / MIN_UNITS_PER_STEP + 1e-12), -5));
  const counts = countClasses(data, rows, 0, rows.length);
  // A label that these rows lack counts as half a row.
  const logs = counts.map((count) => log(count || sumCounts(counts) / (2 * rows.length)));
  const maxLog = logs.reduce((a, b) => Math.max(a, b));
  const margins = classes === 2 ? [logs[1] - logs[0]] : logs.map((each) => each - maxLog);
  return { scale, base: margins.map((margin) => Math.round(margin / scale.unit) + 0) };
}

/** Of two labels, the second is predicted when the margin is above this threshold. */
export function marginThreshold(
  { unit }: Pick<FixedPointScale, "unit">,
  decision: DecisionThreshold | undefined,
): number {
  if (!decision) return 0;
  const units = Math.min(Math.max(log(decision.share / (1 - decision.share)) / unit, -0x7fffffff), 0x7fffffff);
  return decision.label === 1 ? Math.ceil(units) - 1 : Math.floor(-units) + 0;
}

/** The margins (raw scores) of a set of rows, as trees are added. */
export class Margins {
  readonly outputs: OutputArrays;
  private readonly classes: number;
  private readonly scale: FixedPointScale;
  /** For softmax: exp(margin - the row's maximum margin), the maxima, and each row's sum of exponentials. */
  private readonly powers: OutputArrays;
  private readonly maxima: Float64Array;
  private readonly sums: Float64Array;

  constructor(rows: number, classes: number, { scale, base }: InitialMargins) {
    const usesSoftmax = base.length > 1 || classes === 1;
    this.outputs = base.map((margin) => new Float64Array(rows).fill(margin));
    this.classes = classes;
    this.scale = scale;
    this.powers = usesSoftmax ? base.map(() => new Float64Array(rows)) : [];
    this.maxima = new Float64Array(usesSoftmax ? rows : 0);
    this.sums = new Float64Array(usesSoftmax ? rows : 0);
  }

  /** Call after a round, before `fillGradients` or `predict`. */
  updateProbabilities(): void {
    if (this.classes > 0) tabulate(this.scale.unit);
    if (this.powers.length > 0) softmax(this.outputs, this.powers, this.maxima, this.sums);
  }

  /**
   * Writes each row's gradient and hessian for one output. Adding and subtracting `hessianOffset` rounds a hessian to a
   * multiple of the offset's last binary digit, and never to 0, so that sums of hessians are exact.
   */
  fillGradients(output: number, { targets, weights, hessianOffset }: BoostTargets, gradientPairs: Float64Array): void {
    const margins = this.outputs[output];
    const { sums } = this;
    const raisedOffset = hessianOffset * (1 + Number.EPSILON);
    if (this.classes === 0) {
      for (let at = 0; at < margins.length; at++) {
        gradientPairs[at << 1] = weights[at] * (margins[at] - targets[at]);
        gradientPairs[(at << 1) | 1] = weights[at] + raisedOffset - hessianOffset;
      }
    } else if (this.classes === 2) {
      for (let at = 0; at < margins.length; at++) {
        const probability = sigmoid(margins[at]);
        const weight = weights[at];
        gradientPairs[at << 1] = weight * (probability - targets[at]);
        gradientPairs[(at << 1) | 1] = weight * probability * (1 - probability) + raisedOffset - hessianOffset;
      }
    } else {
      // Every class steps at once, so each takes half a step, as in XGBoost.
      for (let at = 0, powers = this.powers[output]; at < margins.length; at++) {
        const probability = powers[at] / sums[at];
        const weight = weights[at];
        gradientPairs[at << 1] = weight * (probability - Number(targets[at] === output));
        gradientPairs[(at << 1) | 1] = 2 * weight * probability * (1 - probability) + raisedOffset - hessianOffset;
      }
    }
  }

  predict(
    truths: Float64Array,
    decision: DecisionThreshold | undefined,
    withProbabilities: boolean,
  ): ValidationPredictions {
    const { outputs, classes, scale, powers, sums } = this;
    const [margins] = outputs;
    if (classes === 0) {
      const values = margins.map((margin) => margin * scale.unit);
      return { values, errors: values.map((value, at) => (value - truths[at]) * (value - truths[at])) };
    }
    const values = new Float64Array(margins.length);
    const errors = new Float64Array(margins.length);
    const probabilities = withProbabilities ? new Float64Array(margins.length * classes) : undefined;
    const rowProbabilities = Array.from({ length: classes }, () => Number.NaN);
    const above = marginThreshold(scale, decision);
    for (let at = 0; at < margins.length; at++) {
      if (classes === 2) {
        values[at] = Number(margins[at] > above);
        rowProbabilities[0] = sigmoid(-margins[at]);
        rowProbabilities[1] = sigmoid(margins[at]);
      } else {
        for (let label = classes - 1; label >= 0; label--) {
          rowProbabilities[label] = powers[label][at] / sums[at];
          if (outputs[label][at] === this.maxima[at]) values[at] = label;
        }
      }
      errors[at] = brierScore(rowProbabilities, 1, truths[at]);
      probabilities?.set(rowProbabilities, at * classes);
    }
    return { values, errors, probabilities };
  }
}

/** The targets and weights of the training rows, by position. */
export interface BoostTargets {
  /** A label, or a value in units. */
  readonly targets: Float64Array;
  /** Scaled to a mean of 1, so that regularisation does not depend on the weights' unit. */
  readonly weights: Float64Array;
  /** A power of two above any sum of hessians. */
  readonly hessianOffset: number;
}

export function gatherBoostTargets(data: PreprocessedData, rows: Int32Array, { unit }: FixedPointScale): BoostTargets {
  const targets = gather(data.targets, rows);
  const weights = data.weights ? gather(data.weights, rows) : new Float64Array(rows.length).fill(1);
  let total = 0;
  for (let at = 0; at < rows.length; at++) total += weights[at];
  for (let at = 0; at < rows.length; at++) {
    weights[at] /= total / rows.length;
    if (data.classes === 0) targets[at] /= unit;
  }
  return { targets, weights, hessianOffset: 4 * (1 << (31 - Math.clz32(rows.length))) };
}
