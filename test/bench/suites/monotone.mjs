// Monotone trees and forests beside scikit-learn's, and monotone boosting beside XGBoost's, in CPU time on one thread.

import { evaluate, readTable, train } from "../../../dist/index.js";
import { geometricMean, mean, peer, show } from "../harness.mjs";
import { splitTable } from "../rows.mjs";

/** From what the columns mean, and not from any result. */
const DIRECTIONS = {
  adult: { "education-num": "up", "hours-per-week": "up", "capital-gain": "up" },
  california_housing: { median_income: "up" },
  concrete: { cement: "up", age: "up", water: "down" },
  german_credit: { duration: "down", credit_amount: "down", installment_commitment: "down" },
  power_plant: { AT: "down", V: "down" },
};

const KINDS = {
  pruned: {},
  full: { prune: "none" },
  search: { maxLeaves: 16 },
  boost: { ensemble: "boost", trees: 100, prune: "none" },
  forest: { ensemble: "forest", trees: 30, prune: "none" },
};

async function measure({ fit, test, target, task, monotone }, options) {
  const table = await readTable(fit);
  const times = [];
  let model;
  while (times.length < 3 && mean([0, ...times]) < 1) {
    const start = process.cpuUsage();
    model = await train(table, { target, task, monotone, test: "none", threads: 1, ...options });
    const { user, system } = process.cpuUsage(start);
    times.push((user + system) / 1e6);
  }
  const { accuracy, r2 } = evaluate(model, await readTable(test));
  return { score: 100 * (accuracy ?? r2), seconds: Math.min(...times) };
}

export async function run({ tables }) {
  const chosen = tables
    .filter(({ name }) => name in DIRECTIONS)
    .map((table) => ({ ...table, ...splitTable(table, 1), monotone: DIRECTIONS[table.name] }));
  for (const [kind, options] of chosen.length > 0 ? Object.entries(KINDS) : []) {
    const records = [];
    for (const [at, theirs] of peer("monotone.py", { kind, tables: chosen }).entries()) {
      const { score, seconds } = await measure(chosen[at], options);
      records.push({
        table: chosen[at].name,
        score,
        peer: theirs.score,
        seconds,
        "speed-up": theirs.seconds / seconds,
      });
    }
    const over = (average, figure) => [figure, average(records.map((record) => record[figure]))];
    const means = [
      over(mean, "score"),
      over(mean, "peer"),
      over(geometricMean, "seconds"),
      over(geometricMean, "speed-up"),
    ];
    show(`--monotone, ${kind} (means of times are geometric)`, [
      ...records,
      { table: "mean", ...Object.fromEntries(means) },
    ]);
  }
}
