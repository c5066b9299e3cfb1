import type { Tree } from "../../model/model.ts";
import { childOf, type TrainingData } from "../columns/training-data.ts";
import type { Loss } from "../criteria/loss.ts";

/** Standard errors that a change must gain on the rows that suggested it. Many changes are tried, so the bar is high. */
export const STRONG = 3;

/** What a retrain weighs changes with. */
export interface Scales {
  readonly data: TrainingData;
  readonly loss: Loss;
  /** The least fall in loss that is worth one changed leaf, however sure it is. */
  readonly price: number;
}

/** How much one set of answers gains on another, row by row. */
export class Evidence {
  gain = 0;
  private squares = 0;

  add(gain: number): void {
    this.gain += gain;
    this.squares += gain * gain;
  }

  /** Whether the gain is above `least`, and by `errors` standard errors above none (McNemar's test, for labels). */
  passes(least: number, errors: number): boolean {
    return this.gain > least && this.gain >= errors * Math.sqrt(this.squares);
  }
}

/** The loss of `row` in the subtree at `index`. */
export function lossIn(
  { data, loss }: Pick<Scales, "data" | "loss">,
  { nodes }: Tree,
  index: number,
  row: number,
): number {
  let node = nodes[index];
  while (node.kind === "split") {
    node = nodes[childOf(data.columns, node, row)];
  }
  return loss(row, node.value);
}
