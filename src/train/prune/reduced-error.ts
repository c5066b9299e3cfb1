// Reduced-error pruning (Quinlan, 1987): bottom up, a split stays only if it lowers the loss on held-out rows.

import type { Tree } from "../../model/model.ts";
import { growPacked } from "../cart/builder.ts";
import { applyClassWeights } from "../columns/preprocess.ts";
import type { TrainingData } from "../columns/training-data.ts";
import { createRowLoss } from "../criteria/loss.ts";
import { findLeaves } from "../tree/find-leaves.ts";
import { findParents, predictionAt } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { fullStatistics, unpack } from "../tree/unpack.ts";
import type { Fold } from "../validation/folds.ts";

/** A job: grows a tree on the fold's training rows, and prunes it on the validation rows. */
export function pruneOnHoldout({ data, fold, params }: { data: TrainingData; fold: Fold; params: TreeParams }): Tree {
  const tree = growPacked(data, fold.train, params);
  const { rights } = tree;
  const loss = createRowLoss(applyClassWeights(data, fold.train, params), params);
  const parents = findParents(tree);
  const predictions = Float64Array.from(rights.keys(), (index) => predictionAt(tree, index));
  const losses = new Float64Array(rights.length);
  findLeaves(tree, data, fold.validation).forEach((leaf, at) => {
    for (let index = leaf; index >= 0; index = parents[index])
      losses[index] += loss(fold.validation[at], predictions[index]);
  });
  const kept = new Uint8Array(rights.length);
  for (let index = rights.length - 1; index >= 0; index--) {
    const right = rights[index];
    if (right === index || losses[index + 1] + losses[right] >= losses[index]) continue;
    kept[index] = 1;
    losses[index] = losses[index + 1] + losses[right];
  }
  return unpack(tree, fullStatistics(params.decision), (index) => kept[index] === 1);
}
