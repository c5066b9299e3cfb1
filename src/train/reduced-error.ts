import type { Tree } from "../model/model.ts";
import type { TrainingData } from "./columns.ts";
import type { Fold } from "./folds.ts";
import { growPacked } from "./grow.ts";
import { lossOf } from "./loss.ts";
import { answerAt, parentsOf } from "./packed.ts";
import { sampleOf } from "./sample.ts";
import type { Growth } from "./settings.ts";
import { inFull, unpack } from "./unpack.ts";
import { reachedLeaves } from "./validate-sizes.ts";

/** A job: grows a tree on the fold's first rows, and keeps only the splits that lower its loss on the others. */
export function pruneOnHoldout({ data, fold, growth }: { data: TrainingData; fold: Fold; growth: Growth }): Tree {
  const tree = growPacked(data, fold.fit, growth);
  const { rights } = tree;
  const loss = lossOf(sampleOf(data, fold.fit, { ...growth, missing: "learn" }), growth);
  const parents = parentsOf(tree);
  const answers = Float64Array.from(rights.keys(), (index) => answerAt(tree, index));
  const losses = new Float64Array(rights.length);
  reachedLeaves(tree, data, fold.check).forEach((leaf, at) => {
    for (let index = leaf; index >= 0; index = parents[index]) losses[index] += loss(fold.check[at], answers[index]);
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
