// With no flags, beside scikit-learn's tree with its alpha chosen by cross-validation.

import { evaluate, readTable, summarise, train } from "../../../dist/index.js";
import { geometricMean, mean, peer, show } from "../harness.mjs";
import { splitTable } from "../rows.mjs";

export async function run({ tables }) {
  const cases = tables.map((table) => ({ table, ...splitTable(table, 1) }));
  const theirs = peer("training.py", { job: "pruned", cases });
  const records = [];
  for (const [at, { table, fit, test }] of cases.entries()) {
    const model = await train(await readTable(fit), { target: table.target, task: table.task, test: "none" });
    const { accuracy, r2 } = evaluate(model, await readTable(test));
    const score = 100 * (accuracy ?? r2);
    records.push({
      table: table.name,
      score,
      lead: score - 100 * theirs[at].score,
      leaves: summarise(model).leaves,
      "peer leaves": theirs[at].leaves,
    });
  }
  show("Test score in points, and its lead on scikit-learn", records);
  console.log("Mean lead:", mean(records.map(({ lead }) => lead)).toFixed(2));
  console.log(
    "Share of the peer's leaves:",
    geometricMean(records.map((record) => record.leaves / record["peer leaves"])).toFixed(2),
  );
}
