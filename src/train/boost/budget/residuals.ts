// The training rows' loss while leaves change. Classes keep each margin's exponential, so that a change of leaves
// takes one exponential for each leaf, and none for each row.

import { exp } from "../../../maths.ts";
import type { PreprocessedData } from "../../columns/preprocess.ts";
import { createScale } from "../../ensemble/fixed-point.ts";
import { computeInitialMargins, gatherBoostTargets } from "../objective.ts";

/** A hessian is raised until the row's Newton step is at most this, as in LogitBoost. Full steps then converge. */
const MAX_STEP = 3;
const MIN_HESSIAN = 1e-9;

/** The least power of two that is at least `value`, or 1 for 0. */
export function powerOfTwoAbove(value: number): number {
  let power = 1;
  while (power < value) power *= 2;
  while (value > 0 && power / 2 >= value) power /= 2;
  return power;
}

export class Residuals {
  /** What a margin of 1 stands for: for a value, a power of two near the targets' deviation. */
  readonly unit: number = 1;
  /** Per output, the margin before any tree. */
  readonly base: number[];
  /** Per output and position: a value's margin less its target, or the exponential of a label's margin. */
  readonly state: readonly Float64Array[];
  private readonly classes: number;
  private readonly targets: Float64Array;
  private readonly weights: Float64Array;
  /** Per position, the sum of all labels' exponentials. */
  private readonly sums: Float64Array;

  constructor(data: PreprocessedData, rows: Int32Array) {
    const { scale, base } = computeInitialMargins(data, rows, 0.01);
    const { targets, weights } = gatherBoostTargets(data, rows, createScale(0));
    const margins = base.map((margin) => margin * scale.unit);
    this.classes = data.classes;
    this.targets = targets;
    this.weights = weights;
    this.sums = new Float64Array(rows.length);
    if (data.classes > 0) {
      this.state = margins.map((margin) => new Float64Array(rows.length).fill(exp(margin)));
      this.sums.fill(margins.reduce((sum, margin) => sum + exp(margin), Number(data.classes === 2)));
    } else {
      this.state = [targets.map((target) => margins[0] - target)];
      this.unit = powerOfTwoAbove(Math.sqrt(this.meanSquare()));
      this.state = [this.state[0].map((residual) => residual / this.unit)];
    }
    this.base = margins.map((margin) => margin / this.unit);
  }

  /** For a value, the mean squared error. */
  meanSquare(): number {
    const { weights } = this;
    const [residuals] = this.state;
    let sum = 0;
    for (let at = 0; at < weights.length; at++) sum += weights[at] * residuals[at] * residuals[at];
    return sum / weights.length;
  }

  /** Writes each row's gradient and hessian for one output. `damping` is a factor on a label's hessian. */
  fillGradients(output: number, damping: number, pairs: Float64Array): void {
    const { targets, weights, sums } = this;
    const state = this.state[output];
    if (this.classes === 0) {
      for (let at = 0; at < state.length; at++) {
        pairs[2 * at] = weights[at] * state[at];
        pairs[2 * at + 1] = weights[at];
      }
      return;
    }
    const label = this.classes === 2 ? 1 : output;
    for (let at = 0; at < state.length; at++) {
      const probability = state[at] / sums[at];
      const gradient = probability - Number(targets[at] === label);
      const hessian = probability * (1 - probability);
      const least = Math.abs(gradient) * (1 / MAX_STEP) + MIN_HESSIAN;
      pairs[2 * at] = weights[at] * gradient;
      // The greater of the two, without a branch.
      pairs[2 * at + 1] = weights[at] * damping * 0.5 * (hessian + least + Math.abs(hessian - least));
    }
  }

  /** Adds to each row's margin the change of its leaf. */
  add(output: number, leafOf: Uint8Array, changes: Float64Array): void {
    const { sums } = this;
    const state = this.state[output];
    if (this.classes === 0) {
      for (let at = 0; at < state.length; at++) state[at] += changes[leafOf[at]];
      return;
    }
    const factors = changes.map(exp);
    for (let at = 0; at < state.length; at++) {
      const power = state[at] * factors[leafOf[at]];
      sums[at] += power - state[at];
      state[at] = power;
    }
  }
}
