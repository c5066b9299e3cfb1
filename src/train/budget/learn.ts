// Learns a single tree within a budget of depth, leaves, bytes, RAM or columns: the greedy tree first, then the search.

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

export async function learnInBudget(unrestricted: TrainingContext, rows: Int32Array, plan: Plan): Promise<Fitted> {
  const { params, effort, maxBytes, maxColumns, terms } = plan;
  const maxSplits = Math.min(params.maxLeaves, params.maxDepth < 30 ? 1 << params.maxDepth : Infinity) - 1;
  // One split on a formula or a sum may read many columns.
  const { features, inputs, stream } = unrestricted.schema;
  const context =
    maxColumns < maxSplits || features.length > inputs.length || stream || unrestricted.ruled || terms > 1
      ? restrictColumns(unrestricted, await selectColumns(unrestricted, rows, plan))
      : unrestricted;
  const grown = await learnGreedy(context, rows, plan);
  const tree = pruneToBytes(context, grown.trees[0], { ...plan, params: { ...params, shrinkage: grown.shrinkage } });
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
