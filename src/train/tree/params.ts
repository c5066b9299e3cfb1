// The hyperparameters of one tree.

import type { Constraints } from "../../model/monotone.ts";
import type { CriterionName } from "../criteria/create.ts";
import type { DecisionThreshold } from "./leaves.ts";

/** Plain data, so that it can go to a worker thread. */
export interface TreeParams {
  readonly criterion: CriterionName;
  readonly maxDepth: number;
  readonly maxLeaves: number;
  readonly minLeaf: number;
  readonly minSplit: number;
  /** The least decrease in the whole tree's impurity that a split must give. */
  readonly minGain: number;
  readonly categories: "sets" | "multiway";
  readonly missing: "learn" | "impute";
  /** A factor on the weight of each label's rows. `balanced` gives every label the same total weight. */
  readonly classWeight?: "balanced" | readonly number[];
  /** The tree will be pruned at this alpha or more, so a node whose total impurity is below the alpha is not split. */
  readonly minAlpha?: number;
  /** Whether a category split is penalised for the gain that the best of many sets has by chance. */
  readonly chargeSets: boolean;
  readonly decision?: DecisionThreshold;
  readonly constraints?: Constraints;
  /** How many rows a parent's prediction counts as in its child's. Validation chooses it, after growth. */
  readonly shrinkage?: number;
}

/** Textbook CART, fully grown. */
export function textbookParams(classes: number): TreeParams {
  return {
    criterion: classes > 0 ? "gini" : "mse",
    maxDepth: Infinity,
    maxLeaves: Infinity,
    minLeaf: 1,
    minSplit: 2,
    minGain: 0,
    categories: "sets",
    missing: "learn",
    chargeSets: false,
  };
}
