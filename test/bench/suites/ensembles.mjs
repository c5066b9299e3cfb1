// Forests beside scikit-learn's, and boosting beside XGBoost's and LightGBM's: 100 trees or rounds, on two threads.

import { evaluate, predict, readTable, train } from "../../../dist/index.js";
import { fastest, geometricMean, mean, peer, show } from "../harness.mjs";
import { splitTable } from "../rows.mjs";

const PEERS = { forest: ["scikit-learn"], boost: ["XGBoost", "LightGBM"] };

async function measure({ fit, test, target, task }, ensemble) {
  const table = await readTable(fit);
  const options = { target, task, ensemble, trees: 100, prune: "none", test: "none", threads: 2 };
  let model;
  const job = async () => {
    model = await train(table, options);
  };
  const seconds = await fastest(job, { runs: 3 });
  const { accuracy, r2 } = evaluate(model, await readTable(test));
  // A copy, so that no run finds the trees laid out by the last.
  const predicting = await fastest(() => predict({ ...model }, table), { runs: 3 });
  return { seconds, predicting, score: 100 * (accuracy ?? r2) };
}

async function compare(tables, ensemble) {
  const records = [];
  for (const table of tables) records.push({ table: table.name, ...(await measure(table, ensemble)) });
  for (const library of PEERS[ensemble]) {
    for (const [at, { seconds, predicting, score }] of peer("ensembles.py", {
      library,
      tables,
      trees: 100,
    }).entries()) {
      records[at][`${library} score`] = score;
      records[at][`speed-up on ${library}`] = seconds / records[at].seconds;
      records[at][`predicting, on ${library}`] = predicting / records[at].predicting;
    }
  }
  const summary = (figure) =>
    (figure.endsWith("score") ? mean : geometricMean)(records.map((record) => record[figure]));
  const figures = Object.keys(records[0]).slice(1);
  const means = Object.fromEntries(figures.map((figure) => [figure, summary(figure)]));
  show(`--ensemble ${ensemble} (means of times are geometric)`, [...records, { table: "mean", ...means }]);
}

export async function run({ tables }) {
  const large = tables.filter(({ rows }) => rows >= 2000).map((table) => ({ ...table, ...splitTable(table, 1) }));
  if (large.length === 0) return;
  for (const ensemble of Object.keys(PEERS)) await compare(large, ensemble);
}
