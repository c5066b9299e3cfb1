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

/** A quarter of a small table is too few rows to tell two models apart, so each table is split this many ways. */
const SEEDS = [1, 2, 3, 4, 5];

const KINDS = {
  boost: { ensemble: "boost", trees: 100, prune: "none" },
  stopped: { ensemble: "boost" },
  pruned: {},
  full: { prune: "none" },
  search: { maxLeaves: 16 },
  forest: { ensemble: "forest", trees: 10, prune: "none" },
};

async function measure({ fit, test, target, task, monotone }, options) {
  const table = await readTable(fit);
  const start = process.cpuUsage();
  const model = await train(table, { target, task, monotone, test: "none", threads: 1, ...options });
  const { user, system } = process.cpuUsage(start);
  const { accuracy, r2 } = evaluate(model, await readTable(test));
  return { score: 100 * (accuracy ?? r2), seconds: (user + system) / 1e6 };
}

/** The mean score over the splits, and the least time. */
const combine = (results) => ({
  score: mean(results.map(({ score }) => score)),
  seconds: Math.min(...results.map(({ seconds }) => seconds)),
});

async function compare(name, splits, kind) {
  const theirs = combine(peer("monotone.py", { kind, tables: splits }));
  const results = [];
  for (const split of splits) results.push(await measure(split, KINDS[kind]));
  const { score, seconds } = combine(results);
  return { table: name, score, peer: theirs.score, seconds, "speed-up": theirs.seconds / seconds };
}

export async function run({ tables }) {
  const chosen = tables
    .filter(({ name }) => name in DIRECTIONS)
    .map((table) => SEEDS.map((seed) => ({ ...table, ...splitTable(table, seed), monotone: DIRECTIONS[table.name] })));
  for (const kind of chosen.length > 0 ? Object.keys(KINDS) : []) {
    const records = [];
    for (const splits of chosen) records.push(await compare(splits[0].name, splits, kind));
    const over = (average, figures) =>
      figures.map((figure) => [figure, average(records.map((record) => record[figure]))]);
    const means = Object.fromEntries([
      ...over(mean, ["score", "peer"]),
      ...over(geometricMean, ["seconds", "speed-up"]),
    ]);
    show(`--monotone, ${kind} (means of times are geometric)`, [...records, { table: "mean", ...means }]);
  }
}
