// With no flags, and with --probabilities, beside scikit-learn's tree with its alpha chosen by cross-validation.

import { evaluate, readTable, summarise, train } from "../../../dist/index.js";
import { geometricMean, mean, peer, show } from "../harness.mjs";
import { splitTable } from "../rows.mjs";

const SHUFFLES = [1, 2, 3];
const MAX_ROWS = 8000;

/** A table's shuffles, each as a training and a test file. */
export function listCases(table) {
  return SHUFFLES.map((seed) => ({ table, ...splitTable(table, seed, MAX_ROWS) }));
}

/** Per case, the test score and AUC, and the leaves, of the tree that `options` give. */
export async function measure(cases, options) {
  const results = [];
  for (const { table, fit, test } of cases) {
    const model = await train(await readTable(fit), {
      target: table.target,
      task: table.task,
      test: "none",
      ...options,
    });
    const { accuracy, r2, auc } = evaluate(model, await readTable(test));
    results.push({ score: accuracy ?? r2, auc, leaves: summarise(model).leaves });
  }
  return results;
}

function compare(table, figure, ours, theirs) {
  const [score, peerScore] = [ours, theirs].map((results) => 100 * mean(results.map((result) => result[figure])));
  const [leaves, peerLeaves] = [ours, theirs].map((results) => geometricMean(results.map((result) => result.leaves)));
  return { table: table.name, score, lead: score - peerScore, leaves, "peer leaves": peerLeaves };
}

function report(title, records) {
  if (records.length === 0) return;
  show(title, records);
  const share = geometricMean(records.map((record) => record.leaves / record["peer leaves"]));
  console.log(`Mean lead: ${mean(records.map(({ lead }) => lead)).toFixed(2)}, with ${share.toFixed(2)} of the leaves`);
}

export async function run({ tables }) {
  const byTable = tables.map(listCases);
  const peers = peer("training.py", { job: "pruned", cases: byTable.flat() });
  const [labels, values, aucs, tunedAucs] = [[], [], [], []];
  for (const [at, table] of tables.entries()) {
    const theirs = peers.slice(at * SHUFFLES.length, (at + 1) * SHUFFLES.length);
    const [byScore, byAuc] = [theirs.map(({ score }) => score), theirs.map(({ auc }) => auc)];
    (table.task === "regression" ? values : labels).push(compare(table, "score", await measure(byTable[at]), byScore));
    if (!byAuc[0]) continue;
    const ours = await measure(byTable[at], { probabilities: true });
    aucs.push(compare(table, "auc", ours, byScore));
    tunedAucs.push(compare(table, "auc", ours, byAuc));
  }
  report("Test accuracy in points, and its lead on scikit-learn", labels);
  report("Test R² in points, and its lead on scikit-learn", values);
  report("Test AUC with --probabilities, and its lead on scikit-learn tuned for accuracy", aucs);
  report("The same, and its lead on scikit-learn tuned for AUC", tunedAucs);
}
