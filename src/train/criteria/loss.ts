// The per-row loss that a leaf's prediction minimises: misclassification, squared error or absolute error.

import type { PreprocessedData } from "../columns/preprocess.ts";
import type { TreeParams } from "../tree/params.ts";

/** The weighted loss of giving `prediction` to `row`. */
export type RowLoss = (row: number, prediction: number) => number;

export function createRowLoss(
  { classes, targets, weights }: PreprocessedData,
  { criterion, decision }: TreeParams,
): RowLoss {
  return (row, prediction) => {
    const weight = weights ? weights[row] : 1;
    const residual = targets[row] - prediction;
    if (classes === 0) return weight * (criterion === "mae" ? Math.abs(residual) : residual * residual);
    if (residual === 0) return 0;
    // A decision threshold P sets the costs of a false negative and a false positive in the ratio 1 - P to P.
    return decision ? weight * 2 * (targets[row] === decision.label ? 1 - decision.share : decision.share) : weight;
  };
}
