// The paired significance test that a change to a retrained tree must pass.

import type { Leaf, Tree } from "../../model/model.ts";
import { linearPrediction, totalOfTerms } from "../../model/sums.ts";
import { childIndex, type TrainingData, valueAt } from "../columns/training-data.ts";
import type { RowLoss } from "../criteria/loss.ts";

/** The z-score that a change needs on the rows that suggested the change. It is high because many changes are tried. */
export const Z_TO_CHANGE = 3;

/** What a retrain measures changes with. */
export interface LossContext {
  readonly data: TrainingData;
  /** By name, each feature's index. */
  readonly places: ReadonlyMap<string, number>;
  readonly loss: RowLoss;
  /** The least decrease in loss that is worth one changed leaf, however significant the decrease is. */
  readonly minDecrease: number;
}

/** Accumulates, row by row, the loss that one set of predictions saves over another. */
export class PairedLossTest {
  gain = 0;
  private squares = 0;

  add(gain: number): void {
    this.gain += gain;
    this.squares += gain * gain;
  }

  /** Whether the gain is above `minGain`, and `z` standard errors above zero (McNemar's test, for labels). */
  isSignificant(minGain: number, z: number): boolean {
    return this.gain > minGain && this.gain >= z * Math.sqrt(this.squares);
  }
}

export function computeLeafLoss({ data, places, loss }: LossContext, { value, linear }: Leaf, row: number): number {
  if (!linear) return loss(row, value);
  const total = totalOfTerms(linear.terms, (name) => valueAt(data.columns[places.get(name) as number], row));
  return loss(row, linearPrediction(linear, total));
}

/** The loss of `row` in the subtree at `index`. */
export function computeSubtreeLoss(measuring: LossContext, { nodes }: Tree, index: number, row: number): number {
  let node = nodes[index];
  while (node.kind === "split") {
    node = nodes[childIndex(measuring.data.columns, node, row)];
  }
  return computeLeafLoss(measuring, node, row);
}
