import type { Fitted, Plan, Session } from "../plan.ts";
import { learnBoosted } from "./boost.ts";
import { learnForest } from "./forest.ts";

/** The trees, or rounds, of an ensemble that is grown only to see which columns it leans on. */
const PILOT_TREES = 20;

/** Each pilot keeps this share of the columns, so that of two that say the same, one is left to say it alone. */
const KEPT_SHARE = 0.7;

export async function learnEnsemble(session: Session, rows: Int32Array, plan: Plan): Promise<Fitted> {
  const { kind = "forest", trees = PILOT_TREES } = plan.ensemble ?? {};
  const learn = kind === "forest" ? learnForest : learnBoosted;
  // A pilot's splits see every column, or chance would hand gain to weak ones.
  const ensemble = { ...plan.ensemble, kind, trees: Math.min(trees, PILOT_TREES), columnSample: 1 };
  const minSplit = Math.max(plan.growth.minSplit, Math.sqrt(rows.length));
  const pilot: Plan = { ...plan, ensemble, growth: { ...plan.growth, minSplit }, prune: "none", maxBytes: Infinity };
  let features = [...session.data.columns.keys()];
  while (features.length > plan.maxColumns) {
    const gains = new Float64Array(session.data.columns.length);
    for (const { nodes } of (await learn(session, rows, pilot, features)).trees) {
      for (const node of nodes) if (node.kind === "split") gains[node.test.feature] += node.statistics?.gain ?? 0;
    }
    const used = features.filter((feature) => gains[feature] > 0).length;
    const kept = Math.max(plan.maxColumns, Math.min(used, Math.floor(KEPT_SHARE * features.length)));
    features = features
      .sort((a, b) => gains[b] - gains[a])
      .slice(0, kept)
      .sort((a, b) => a - b);
  }
  return learn(session, rows, plan, features);
}
