import type { Tree } from "../../model/model.ts";
import { growPacked } from "../cart/builder.ts";
import { sampleOf } from "../columns/sample.ts";
import type { TrainingData } from "../columns/training-data.ts";
import { lossOf } from "../criteria/loss.ts";
import { answerAt, parentsOf } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { inFull, unpack } from "../tree/unpack.ts";
import type { Fold } from "../validation/folds.ts";
import { reachedLeaves } from "./score-path.ts";

/** A job: grows a tree on the fold's first rows, and keeps only the splits that lower its loss on the others. */
export function pruneOnHoldout({ data, fold, growth }: { data: TrainingData; fold: Fold; growth: TreeParams }): Tree {
  const tree = growPacked(data, fold.train, growth);
  const { rights } = tree;
  const loss = lossOf(sampleOf(data, fold.train, { ...growth, missing: "learn" }), growth);
  const parents = parentsOf(tree);
  const answers = Float64Array.from(rights.keys(), (index) => answerAt(tree, index));
  const losses = new Float64Array(rights.length);
  reachedLeaves(tree, data, fold.validation).forEach((leaf, at) => {
    for (let index = leaf; index >= 0; index = parents[index])
      losses[index] += loss(fold.validation[at], answers[index]);
  });
  const kept = new Uint8Array(rights.length);
  for (let index = rights.length - 1; index >= 0; index--) {
    const right = rights[index];
    if (right === index || losses[index + 1] + losses[right] >= losses[index]) continue;
    kept[index] = 1;
    losses[index] = losses[index + 1] + losses[right];
  }
  return unpack(tree, inFull(growth.decision), (index) => kept[index] === 1);
}
