import type { Sample } from "../columns/sample.ts";
import type { TreeParams } from "../tree/params.ts";

/** What giving `answer` to `row` costs. */
export type Loss = (row: number, answer: number) => number;

/** The loss that a tree's leaves are chosen to make least: errors, or squared or absolute distance, by weight. */
export function lossOf({ classes, targets, weights }: Sample, { criterion, decision }: TreeParams): Loss {
  return (row, answer) => {
    const weight = weights ? weights[row] : 1;
    const miss = targets[row] - answer;
    if (classes === 0) return weight * (criterion === "mae" ? Math.abs(miss) : miss * miss);
    if (miss === 0) return 0;
    // A threshold of P says that missing its label is worse than a false alarm by 1 - P to P.
    return decision ? weight * 2 * (targets[row] === decision.label ? 1 - decision.share : decision.share) : weight;
  };
}
