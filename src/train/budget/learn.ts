import type { Fitted, Plan, TrainingContext } from "../plan.ts";
import { learnGreedy } from "../prune/learn.ts";
import type { TreeParams } from "../tree/params.ts";
import { withinBytes } from "./bytes.ts";
import { bestColumns, withColumns } from "./columns.ts";

/** These say how a greedy tree is to choose its splits, so a search that chose otherwise would not honour them. */
function greedyOption({ criterion, categories }: TreeParams): string | undefined {
  if (criterion === "gain-ratio") return "--criterion gain-ratio";
  return categories === "multiway" ? "--categories multiway" : undefined;
}

/** Learns the best tree inside the plan's limits on depth, leaves, bytes and columns. */
export async function learnInBudget(whole: TrainingContext, rows: Int32Array, plan: Plan): Promise<Fitted> {
  const { params: growth, effort, maxBytes, maxColumns } = plan;
  const mostSplits = Math.min(growth.maxLeaves, growth.maxDepth < 30 ? 1 << growth.maxDepth : Infinity) - 1;
  const session = maxColumns < mostSplits ? withColumns(whole, await bestColumns(whole, rows, plan)) : whole;
  const grown = await learnGreedy(session, rows, plan);
  const tree = withinBytes(session, grown.trees[0], plan);
  const greedy = tree === grown.trees[0] ? grown : { trees: [tree], notices: grown.notices };
  const limited = Math.min(growth.maxDepth, growth.maxLeaves, maxBytes) < Infinity;
  if (effort === 0 || !limited || mostSplits === 0) return greedy;
  const option = greedyOption(growth);
  if (option)
    return { ...greedy, notices: [...greedy.notices, `With ${option} the tree is greedy: no search is run.`] };
  return (await import("../search/multi-start.ts")).searchBeyond(session, rows, plan, greedy);
}
