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
import { allocate } from "../workers/team.ts";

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
  const negative = +(margin < 0);
  return (negative * power + (1 - negative)) / (1 + power);
}

/** The greater of two integers, without a branch. */
function maxInteger(a: number, b: number): number {
  return (a + b + Math.abs(a - b)) * 0.5;
}

/** Writes the greatest margin of each row in `from..to`, four rows at a time. */
function findMaxima({ rows, values, softmax }: MarginArrays, from: number, to: number): void {
  for (let first = from, last = to - 1; first <= last; first += 4) {
    const second = Math.min(first + 1, last);
    const third = Math.min(first + 2, last);
    const fourth = Math.min(first + 3, last);
    let a = values[first];
    let b = values[second];
    let c = values[third];
    let d = values[fourth];
    for (let offset = rows; offset < values.length; offset += rows) {
      a = maxInteger(a, values[offset + first]);
      b = maxInteger(b, values[offset + second]);
      c = maxInteger(c, values[offset + third]);
      d = maxInteger(d, values[offset + fourth]);
    }
    softmax[2 * first] = a;
    softmax[2 * second] = b;
    softmax[2 * third] = c;
    softmax[2 * fourth] = d;
  }
}

/** Writes the reciprocal of each row's sum of exponentials, two rows at a time. */
function sumPowers({ rows, values, softmax }: MarginArrays, from: number, to: number): void {
  for (let first = from, last = to - 1; first <= last; first += 2) {
    const second = Math.min(first + 1, last);
    const maximumA = softmax[2 * first];
    const maximumB = softmax[2 * second];
    let a = 0;
    let b = 0;
    for (let offset = 0; offset < values.length; offset += rows) {
      a += expNegative(maximumA - values[offset + first]);
      b += expNegative(maximumB - values[offset + second]);
    }
    softmax[2 * first + 1] = 1 / a;
    softmax[2 * second + 1] = 1 / b;
  }
}

function softmaxAt(softmax: Float64Array, at: number, margin: number): number {
  return expNegative(softmax[at << 1] - margin) * softmax[(at << 1) | 1];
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

/** The margins (raw scores) of a set of rows, as plain data. */
export interface MarginArrays {
  readonly rows: number;
  /** By output, then by position. */
  readonly values: Float64Array;
  /** For softmax, two numbers a row: its greatest margin, and 1 over its sum of exp(margin - greatest). */
  readonly softmax: Float64Array;
}

export function createMarginArrays(
  rows: number,
  classes: number,
  { base }: InitialMargins,
  shared: boolean,
): MarginArrays {
  const values = allocate(Float64Array, base.length * rows, shared);
  for (const [output, margin] of base.entries()) values.fill(margin, output * rows, (output + 1) * rows);
  return { rows, values, softmax: allocate(Float64Array, classes === 0 || classes === 2 ? 0 : 2 * rows, shared) };
}

// Each objective's loop takes two rows a turn. Adding and subtracting `hessianOffset` rounds a hessian to a multiple of
// the offset's last binary digit, and never to 0, so that sums of hessians are exact.

function fillSquaredError(
  margins: Float64Array,
  { targets, weights, hessianOffset }: BoostTargets,
  from: number,
  to: number,
  pairs: Float64Array,
): void {
  const raisedOffset = hessianOffset * (1 + Number.EPSILON);
  for (let a = from, last = to - 1; a <= last; a += 2) {
    const b = Math.min(a + 1, last);
    const weightA = weights[a];
    const weightB = weights[b];
    const gradientA = weightA * (margins[a] - targets[a]);
    const gradientB = weightB * (margins[b] - targets[b]);
    pairs[a << 1] = gradientA;
    pairs[(a << 1) | 1] = weightA + raisedOffset - hessianOffset;
    pairs[b << 1] = gradientB;
    pairs[(b << 1) | 1] = weightB + raisedOffset - hessianOffset;
  }
}

function fillLogistic(
  margins: Float64Array,
  { targets, weights, hessianOffset }: BoostTargets,
  from: number,
  to: number,
  pairs: Float64Array,
): void {
  const raisedOffset = hessianOffset * (1 + Number.EPSILON);
  for (let a = from, last = to - 1; a <= last; a += 2) {
    const b = Math.min(a + 1, last);
    const probabilityA = sigmoid(margins[a]);
    const probabilityB = sigmoid(margins[b]);
    const weightA = weights[a];
    const weightB = weights[b];
    const gradientA = weightA * (probabilityA - targets[a]);
    const gradientB = weightB * (probabilityB - targets[b]);
    pairs[a << 1] = gradientA;
    pairs[(a << 1) | 1] = weightA * probabilityA * (1 - probabilityA) + raisedOffset - hessianOffset;
    pairs[b << 1] = gradientB;
    pairs[(b << 1) | 1] = weightB * probabilityB * (1 - probabilityB) + raisedOffset - hessianOffset;
  }
}

/** Every class steps at once, so each takes half a step, as in XGBoost. */
function fillSoftmax(
  margins: Float64Array,
  softmax: Float64Array,
  output: number,
  { targets, weights, hessianOffset }: BoostTargets,
  from: number,
  to: number,
  pairs: Float64Array,
): void {
  const raisedOffset = hessianOffset * (1 + Number.EPSILON);
  for (let a = from, last = to - 1; a <= last; a += 2) {
    const b = Math.min(a + 1, last);
    const probabilityA = softmaxAt(softmax, a, margins[a]);
    const probabilityB = softmaxAt(softmax, b, margins[b]);
    const weightA = weights[a];
    const weightB = weights[b];
    const gradientA = weightA * (probabilityA - +(targets[a] === output));
    const gradientB = weightB * (probabilityB - +(targets[b] === output));
    pairs[a << 1] = gradientA;
    pairs[(a << 1) | 1] = 2 * weightA * probabilityA * (1 - probabilityA) + raisedOffset - hessianOffset;
    pairs[b << 1] = gradientB;
    pairs[(b << 1) | 1] = 2 * weightB * probabilityB * (1 - probabilityB) + raisedOffset - hessianOffset;
  }
}

/** The gradients and predictions that margins give, as trees are added. */
export class Margins {
  /** Per output, the margins by position. */
  readonly outputs: readonly Float64Array[];
  readonly usesSoftmax: boolean;
  private readonly arrays: MarginArrays;
  private readonly classes: number;
  private readonly scale: FixedPointScale;

  constructor(arrays: MarginArrays, classes: number, scale: FixedPointScale) {
    const { rows, values, softmax } = arrays;
    this.outputs = Array.from({ length: classes > 2 ? classes : 1 }, (_, at) =>
      values.subarray(at * rows, (at + 1) * rows),
    );
    this.usesSoftmax = softmax.length > 0;
    this.arrays = arrays;
    this.classes = classes;
    this.scale = scale;
  }

  /** Under softmax, call this on every row after a round, before `fillGradients`. */
  normalise(from: number, to: number): void {
    tabulate(this.scale.unit);
    findMaxima(this.arrays, from, to);
    sumPowers(this.arrays, from, to);
  }

  /** Writes one output's gradient and hessian for the rows in `from..to`. */
  fillGradients(output: number, targets: BoostTargets, from: number, to: number, gradientPairs: Float64Array): void {
    const margins = this.outputs[output];
    if (this.classes > 0) tabulate(this.scale.unit);
    if (this.classes === 0) fillSquaredError(margins, targets, from, to, gradientPairs);
    else if (this.classes === 2) fillLogistic(margins, targets, from, to, gradientPairs);
    else fillSoftmax(margins, this.arrays.softmax, output, targets, from, to, gradientPairs);
  }

  predict(
    truths: Float64Array,
    decision: DecisionThreshold | undefined,
    withProbabilities: boolean,
  ): ValidationPredictions {
    const { outputs, classes, scale } = this;
    const { softmax } = this.arrays;
    const [margins] = outputs;
    if (classes === 0) {
      const values = margins.map((margin) => margin * scale.unit);
      return { values, errors: values.map((value, at) => (value - truths[at]) * (value - truths[at])) };
    }
    tabulate(scale.unit);
    if (this.usesSoftmax) this.normalise(0, margins.length);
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
          rowProbabilities[label] = softmaxAt(softmax, at, outputs[label][at]);
          if (outputs[label][at] === softmax[at << 1]) values[at] = label;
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
