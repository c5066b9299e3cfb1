import type { Fitted, Plan, Session } from "../plan.ts";
import { bestColumns } from "../search/best-columns.ts";
import { learnBoosted } from "./boost.ts";
import { learnForest } from "./forest.ts";

export async function learnEnsemble(session: Session, rows: Int32Array, plan: Plan): Promise<Fitted> {
  // However small its trees, an ensemble can use all that its columns say, so they are judged by a tree of any size.
  const growth = { ...plan.growth, maxDepth: Infinity, maxLeaves: Infinity };
  const features = await bestColumns(session, rows, { ...plan, growth });
  return (plan.ensemble?.kind === "boost" ? learnBoosted : learnForest)(session, rows, plan, features);
}
