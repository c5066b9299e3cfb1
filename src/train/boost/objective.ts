// The loss that boosting descends: squared error for a value, and log loss for classes. Margins are whole numbers of
// a scale's units, so the powers of e that probabilities need come from two small tables.

import { exp, log } from "../../maths.ts";
import { gather } from "../../metrics/outcomes.ts";
import { exponentOf } from "../columns/rounding.ts";
import type { Sample } from "../columns/sample.ts";
import { countClasses, sumOf } from "../criteria/criterion.ts";
import { type Scale, scaleOf, valueScale } from "../ensemble/fixed-point.ts";
import type { DecisionThreshold } from "../tree/leaves.ts";
import { type Graded, shareError } from "../validation/choose-size.ts";

/** A leaf is counted in so many units or more to a Newton step of 1, or of the targets' spread, times the rate. */
const STEPS = 30;

const LOW_BITS = 10;
const MOST_UNITS = (1 << 22) - 1;
const lowPowers = new Float64Array(1 << LOW_BITS);
const highPowers = new Float64Array((MOST_UNITS + 1) >> LOW_BITS);
let tabulated = Number.NaN;

function tabulate(unit: number): void {
  if (unit === tabulated) return;
  tabulated = unit;
  for (let low = 0; low < lowPowers.length; low++) lowPowers[low] = exp(-low * unit);
  // Nothing is told apart below e to the -100, and numbers that underflow are slow.
  for (let high = 0; high < highPowers.length; high++)
    highPowers[high] = exp(-Math.min((high << LOW_BITS) * unit, 100));
}

/** e to the minus so many units, which are at least 0. */
function decay(units: number): number {
  const whole = units < MOST_UNITS ? units | 0 : MOST_UNITS;
  return highPowers[(whole >> LOW_BITS) & 4095] * lowPowers[whole & 1023];
}

function sigmoid(margin: number): number {
  const power = decay(Math.abs(margin));
  const negative = Number(margin < 0);
  return (negative * power + (1 - negative)) / (1 + power);
}

/** Each output's margin or probability, by place. */
type Outputs = readonly Float64Array[];

/** The greater of two whole numbers, without a branch. */
function greater(a: number, b: number): number {
  return (a + b + Math.abs(a - b)) * 0.5;
}

function raise(highest: Float64Array, margins: Float64Array): void {
  const { length } = highest;
  let at = 0;
  for (; at + 2 <= length; at += 2) {
    highest[at] = greater(highest[at], margins[at]);
    highest[at + 1] = greater(highest[at + 1], margins[at + 1]);
  }
  if (at < length) highest[at] = greater(highest[at], margins[at]);
}

function addPowers(margins: Float64Array, highest: Float64Array, powers: Float64Array, sums: Float64Array): void {
  for (let at = 0, { length } = sums; at < length; at++) {
    const power = decay(highest[at] - margins[at]);
    powers[at] = power;
    sums[at] += power;
  }
}

function softmax(margins: Outputs, powers: Outputs, highest: Float64Array, sums: Float64Array): void {
  highest.set(margins[0]);
  sums.fill(0);
  for (const own of margins.slice(1)) raise(highest, own);
  for (const [label, own] of margins.entries()) addPowers(own, highest, powers[label], sums);
}

/** Where boosting starts, and the units that it counts in. */
export interface Start {
  readonly scale: Scale;
  /** One per output: the margin of the weighted mean, or of the classes' shares. */
  readonly base: readonly number[];
}

export function startOf(sample: Sample, rows: Int32Array, rate: number): Start {
  const { classes, targets, weights } = sample;
  if (classes === 0) {
    const scale = valueScale(sample, rows, (3 * STEPS) / rate);
    let sum = 0;
    let total = 0;
    for (const row of rows) {
      sum += (weights?.[row] ?? 1) * (targets[row] / scale.unit - scale.centre);
      total += weights?.[row] ?? 1;
    }
    return { scale, base: [scale.centre + Math.round(sum / total) + 0] };
  }
  const scale = scaleOf(Math.max(exponentOf(rate / STEPS + 1e-12), -5));
  const counts = countClasses(sample, rows, 0, rows.length);
  // A label that these rows lack counts as half a row.
  const logs = counts.map((count) => log(count || sumOf(counts) / (2 * rows.length)));
  const most = logs.reduce((a, b) => Math.max(a, b));
  const margins = classes === 2 ? [logs[1] - logs[0]] : logs.map((each) => each - most);
  return { scale, base: margins.map((margin) => Math.round(margin / scale.unit) + 0) };
}

/** Of two labels, the second is the answer when the margin is over this. */
export function marginThreshold({ unit }: Scale, decision: DecisionThreshold | undefined): number {
  if (!decision) return 0;
  const units = Math.min(Math.max(log(decision.share / (1 - decision.share)) / unit, -0x7fffffff), 0x7fffffff);
  return decision.label === 1 ? Math.ceil(units) - 1 : Math.floor(-units) + 0;
}

/** The margins of some rows, as trees are added to them. */
export class Margins {
  readonly outputs: Outputs;
  private readonly classes: number;
  private readonly scale: Scale;
  /** For many classes: the powers of the margins over each row's highest, and their sums. */
  private readonly powers: Outputs;
  private readonly highest: Float64Array;
  private readonly sums: Float64Array;

  constructor(rows: number, classes: number, { scale, base }: Start) {
    const many = base.length > 1 || classes === 1;
    this.outputs = base.map((margin) => new Float64Array(rows).fill(margin));
    this.classes = classes;
    this.scale = scale;
    this.powers = many ? base.map(() => new Float64Array(rows)) : [];
    this.highest = new Float64Array(many ? rows : 0);
    this.sums = new Float64Array(many ? rows : 0);
  }

  /** Call after a round, before `fillPairs` or `answers`. */
  settle(): void {
    if (this.classes > 0) tabulate(this.scale.unit);
    if (this.powers.length > 0) softmax(this.outputs, this.powers, this.highest, this.sums);
  }

  /**
   * Writes each row's gradient and hessian for one output. Adding and taking away `grid` puts hessians on multiples
   * of its last digit, and never at 0, so that their sums are exact.
   */
  fillPairs(output: number, { targets, weights, grid }: Goals, pairs: Float64Array): void {
    const margins = this.outputs[output];
    const { sums } = this;
    const lifted = grid * (1 + Number.EPSILON);
    if (this.classes === 0) {
      for (let at = 0; at < margins.length; at++) {
        pairs[at << 1] = weights[at] * (margins[at] - targets[at]);
        pairs[(at << 1) | 1] = weights[at] + lifted - grid;
      }
    } else if (this.classes === 2) {
      for (let at = 0; at < margins.length; at++) {
        const share = sigmoid(margins[at]);
        const weight = weights[at];
        pairs[at << 1] = weight * (share - targets[at]);
        pairs[(at << 1) | 1] = weight * share * (1 - share) + lifted - grid;
      }
    } else {
      // Every class steps at once, so each takes half a step, as in XGBoost.
      for (let at = 0, powers = this.powers[output]; at < margins.length; at++) {
        const share = powers[at] / sums[at];
        const weight = weights[at];
        pairs[at << 1] = weight * (share - Number(targets[at] === output));
        pairs[(at << 1) | 1] = 2 * weight * share * (1 - share) + lifted - grid;
      }
    }
  }

  answers(truths: Float64Array, decision: DecisionThreshold | undefined, withProbabilities: boolean): Graded {
    const { outputs, classes, scale, powers, sums } = this;
    const [margins] = outputs;
    if (classes === 0) {
      const values = margins.map((margin) => margin * scale.unit);
      return { values, errors: values.map((value, at) => (value - truths[at]) * (value - truths[at])) };
    }
    const values = new Float64Array(margins.length);
    const errors = new Float64Array(margins.length);
    const probabilities = withProbabilities ? new Float64Array(margins.length * classes) : undefined;
    const shares = Array.from({ length: classes }, () => Number.NaN);
    const above = marginThreshold(scale, decision);
    for (let at = 0; at < margins.length; at++) {
      if (classes === 2) {
        values[at] = Number(margins[at] > above);
        shares[0] = sigmoid(-margins[at]);
        shares[1] = sigmoid(margins[at]);
      } else {
        for (let label = classes - 1; label >= 0; label--) {
          shares[label] = powers[label][at] / sums[at];
          if (outputs[label][at] === this.highest[at]) values[at] = label;
        }
      }
      errors[at] = shareError(shares, 1, truths[at]);
      probabilities?.set(shares, at * classes);
    }
    return { values, errors, probabilities };
  }
}

/** What the fitted rows should be given, by place. */
export interface Goals {
  /** A label, or a value in units. */
  readonly targets: Float64Array;
  /** With a mean of 1, so that penalties mean the same whatever weights are measured in. */
  readonly weights: Float64Array;
  /** A power of two above any sum of hessians. */
  readonly grid: number;
}

export function goalsOf(sample: Sample, rows: Int32Array, { unit }: Scale): Goals {
  const targets = gather(sample.targets, rows);
  const weights = sample.weights ? gather(sample.weights, rows) : new Float64Array(rows.length).fill(1);
  let total = 0;
  for (let at = 0; at < rows.length; at++) total += weights[at];
  for (let at = 0; at < rows.length; at++) {
    weights[at] /= total / rows.length;
    if (sample.classes === 0) targets[at] /= unit;
  }
  return { targets, weights, grid: 4 * (1 << (31 - Math.clz32(rows.length))) };
}
