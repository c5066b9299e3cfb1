// A model does not hold the branches that were pruned, so they are grown again from its table and its settings.

import type { Table } from "../data/table.ts";
import { EspalierError } from "../error.ts";
import type { Model, Training } from "../model/model.ts";
import { flagOf } from "./options/declare.ts";
import { columnOptions } from "./options/reading.ts";
import { tableToRetrain } from "./train/retraining.ts";
import { type TrainOptions, train } from "./train/train.ts";

/** The settings that decide which splits are grown. */
const GROWING = [
  ...Object.keys(columnOptions),
  ...["criterion", "minLeaf", "minSplit", "minGain", "categories", "missing", "classWeight", "step", "cuts"],
  ...["maxDepth", "maxLeaves", "rule"],
];
const BUDGETS = ["maxDepth", "maxLeaves", "maxBytes"];
const UNSUITED = ["from", "grid", "maxColumns", "monotone"];

function refuse(problem: string, remedy?: string): never {
  throw new EspalierError(`there is no pruning picture: ${problem}.`, { remedy });
}

/** The training of a model that is a greedy tree, pruned. */
function prunedTraining({ training, ensemble, stream }: Model): Training {
  if (ensemble) refuse("it needs a single tree, and this is an ensemble");
  if (stream) refuse("it is not for a model that was trained with --window");
  if (!training) refuse("this model does not record how it was trained", "Give the .json file that train wrote.");
  const { prune, effort, terms = 1 } = training.settings;
  const unsuited = UNSUITED.find((name) => name in training.settings);
  if (unsuited) refuse(`it is not for a model that was trained with ${flagOf(unsuited)}`);
  if (prune === "none" || prune === "holdout") refuse(`it is not for a model that was trained with --prune ${prune}`);
  if (terms !== 1) refuse("a tree with --terms is found by search, not by pruning");
  if (effort !== 0 && BUDGETS.some((name) => name in training.settings))
    refuse("a tree within a budget is found by search, not by pruning", "Train with --effort 0.");
  return training;
}

/** The nodes of `grown` that `model` has too; undefined if `model` is not the top of `grown`. */
function keptNodes(model: Model, grown: Model): Set<number> | undefined {
  const kept = new Set<number>();
  const pairs = [[0, 0]];
  for (const [own, theirs] of pairs) {
    const [node, twin] = [model.trees[0].nodes[own], grown.trees[0].nodes[theirs]];
    if (node.statistics?.weight !== twin.statistics?.weight) return undefined;
    kept.add(theirs);
    if (node.kind === "leaf") continue;
    if (twin.kind === "leaf" || model.features[node.test.feature].name !== grown.features[twin.test.feature].name)
      return undefined;
    pairs.push([node.left, twin.left], [node.right, twin.right]);
  }
  return kept;
}

/** Fails unless the tree that grows from `table` is one that `model` can be pruned from. */
export async function growAgain(model: Model, table: Table): Promise<{ grown: Model; kept: Set<number> }> {
  const { settings } = prunedTraining(model);
  const growing: TrainOptions = Object.fromEntries(Object.entries(settings).filter(([name]) => GROWING.includes(name)));
  const grown = await train(tableToRetrain(model, table, growing.categorical), {
    ...growing,
    ...(settings.effort === 0 && { effort: 0 }),
    target: model.target,
    prune: "none",
    test: "none",
  });
  const kept = keptNodes(model, grown);
  return kept
    ? { grown, kept }
    : refuse("another tree grows from this table", "Give the table that the model was trained on.");
}
