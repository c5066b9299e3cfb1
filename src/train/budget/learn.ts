// Learns a single tree within a budget of depth, leaves, bytes, RAM or columns: the greedy tree first, then the search.

import { METRICS } from "../../metrics/metric.ts";
import type { Tree } from "../../model/model.ts";
import type { Fitted, Plan, TrainingContext } from "../plan.ts";
import { learnGreedy } from "../prune/learn.ts";
import type { TreeParams } from "../tree/params.ts";
import { countLeaves } from "../tree/subtrees.ts";
import { pruneToBytes } from "./bytes.ts";
import { restrictColumns, selectColumns } from "./columns.ts";

/** An option that says how a greedy tree chooses its splits, if one is given. A search would not honour that option. */
function greedyOption({ criterion, categories }: TreeParams): string | undefined {
  if (criterion === "gain-ratio") return "--criterion gain-ratio";
  return categories === "multiway" ? "--categories multiway" : undefined;
}

interface GreedyFit {
  readonly context: TrainingContext;
  /** Pruned by validation alone. */
  readonly grown: Fitted;
  /** Pruned further, until it fits the bytes. */
  readonly tree: Tree;
}

async function growInBytes(context: TrainingContext, rows: Int32Array, plan: Plan): Promise<GreedyFit> {
  const grown = await learnGreedy(context, rows, plan);
  const params = { ...plan.params, shrinkage: grown.shrinkage };
  return { context, grown, tree: pruneToBytes(context, grown.trees[0], { ...plan, params }) };
}

/** The validation score at the tree's size, or at the next smaller size that has one. Higher is better. */
function validationScore({ grown: { sizes }, tree }: GreedyFit, { tuning }: Plan): number {
  const point = sizes?.points.findLast(({ leaves }) => leaves <= countLeaves(tree));
  return point ? METRICS[tuning.metric].sign * point.score : -Infinity;
}

/**
 * A stream's statistics are selected before the tree's size is known. Where the tree leaves bytes unused, they are
 * selected again with those bytes, and a tree that validates better replaces it.
 */
async function growOnSelected(context: TrainingContext, rows: Int32Array, plan: Plan): Promise<GreedyFit> {
  const features = await selectColumns(context, rows, plan);
  const first = await growInBytes(restrictColumns(context, features), rows, plan);
  const { grown, tree } = first;
  if (!context.schema.stream || plan.maxBytes === Infinity || !grown.sizes) return first;
  if (countLeaves(tree) < countLeaves(grown.trees[0])) return first;
  const others = await selectColumns(context, rows, plan, tree);
  if (others.join() === features.join()) return first;
  const second = await growInBytes(restrictColumns(context, others), rows, plan);
  return validationScore(second, plan) > validationScore(first, plan) ? second : first;
}

export async function learnInBudget(unrestricted: TrainingContext, rows: Int32Array, plan: Plan): Promise<Fitted> {
  const { params, effort, maxBytes, maxColumns, terms } = plan;
  const maxSplits = Math.min(params.maxLeaves, params.maxDepth < 30 ? 1 << params.maxDepth : Infinity) - 1;
  // One split on a formula or a sum may read many columns.
  const { features, inputs, stream } = unrestricted.schema;
  const { context, grown, tree } =
    maxColumns < maxSplits || features.length > inputs.length || stream || unrestricted.ruled || terms > 1
      ? await growOnSelected(unrestricted, rows, plan)
      : await growInBytes(unrestricted, rows, plan);
  const greedy = tree === grown.trees[0] ? grown : { trees: [tree], notices: grown.notices };
  const limited = Math.min(params.maxDepth, params.maxLeaves, maxBytes) < Infinity;
  if (effort > 0 && terms > 1) {
    const sized = limited ? plan : { ...plan, params: { ...params, maxLeaves: countLeaves(tree) } };
    return (await import("../terms/learn.ts")).searchWithTerms(context, rows, sized, {
      ...greedy,
      shrinkage: grown.shrinkage,
    });
  }
  if (effort === 0 || !limited || maxSplits === 0) return greedy;
  const option = greedyOption(params);
  if (option)
    return { ...greedy, notices: [...greedy.notices, `With ${option} the tree is greedy: no search is run.`] };
  return (await import("../search/multi-start.ts")).multiStartSearch(context, rows, plan, greedy);
}
