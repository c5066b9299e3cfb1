import type { Tree } from "../model/model.ts";
import { childOf, type TrainingData } from "./columns.ts";
import type { Fold } from "./folds.ts";
import { growTree } from "./grow.ts";
import { answerFor } from "./leaves.ts";
import { lossOf } from "./loss.ts";
import { cutBack, statisticsOf } from "./prune.ts";
import { sampleOf } from "./sample.ts";
import type { Growth } from "./settings.ts";

/** A job: grows a tree on the fold's first rows, and keeps only the splits that lower its loss on the others. */
export function pruneOnHoldout({ data, fold, growth }: { data: TrainingData; fold: Fold; growth: Growth }): Tree {
  const tree = growTree(data, fold.fit, growth);
  const { nodes } = tree;
  const loss = lossOf(sampleOf(data, fold.fit, { ...growth, missing: "learn" }), growth);
  const answers = nodes.map((node) => answerFor(statisticsOf(node), growth.decision));
  const losses = new Float64Array(nodes.length);
  for (const row of fold.check) {
    for (let index = 0; ; ) {
      losses[index] += loss(row, answers[index]);
      const node = nodes[index];
      if (node.kind === "leaf") break;
      index = childOf(data.columns, node, row);
    }
  }
  const kept = new Uint8Array(nodes.length);
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index];
    if (node.kind === "leaf" || losses[node.left] + losses[node.right] >= losses[index]) continue;
    kept[index] = 1;
    losses[index] = losses[node.left] + losses[node.right];
  }
  return cutBack(tree, (index) => kept[index] === 1, growth.decision);
}
