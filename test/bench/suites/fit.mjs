// Fitting the same tree on one thread, from a table in memory to a model.

import { DecisionTreeClassifier } from "ml-cart";
import { selectDataset } from "../../../dist/data/select.js";
import { evaluate, readTable, train } from "../../../dist/index.js";
import { fastest, geometricMean, peer, show } from "../harness.mjs";
import { generatedTable } from "../rows.mjs";

const TEXTBOOK = { effort: 0, prune: "none", test: "none", threads: 1 };

async function compare(table, settings) {
  const data = await readTable(table.path);
  const options = settings.map(({ maxDepth, criterion }) => ({
    max_depth: maxDepth,
    ...(criterion && { criterion: "absolute_error" }),
  }));
  const results = [];
  for (const setting of settings) {
    let model = null;
    const fit = async () => {
      model = await train(data, { ...TEXTBOOK, ...setting, target: table.target, task: table.task });
    };
    const seconds = await fastest(fit, { runs: 10, budget: 0.5 });
    const scores = evaluate(model, data);
    results.push({ seconds, score: scores.accuracy ?? scores.r2 });
  }
  const [theirs] = peer("training.py", { job: "fit", cases: [{ table, options }] });
  return results.map(({ seconds, score }, at) => ({
    ms: 1000 * seconds,
    times: theirs[at].seconds / seconds,
    lead: score - theirs[at].score,
  }));
}

async function showFits(title, tables, criterion) {
  const records = [];
  for (const table of tables) {
    const [shallow, full] = await compare(table, [{ maxDepth: 4, criterion }, { criterion }]);
    const figures = (name, { ms, times, lead }) => ({
      [`${name} ms`]: ms,
      [`${name} times`]: times,
      [`${name} score lead`]: lead,
    });
    records.push({ table: table.name, rows: table.rows, ...figures("depth 4", shallow), ...figures("full", full) });
  }
  if (records.length === 0) return;
  show(title, records);
  for (const [name, some] of [
    ["all tables", records],
    ["2,000 rows or more", records.filter(({ rows }) => rows >= 2000)],
  ]) {
    const means = ["depth 4", "full"].map((depth) => some.map((record) => record[`${depth} times`]));
    console.log(
      `Geometric means, ${name}:`,
      [...means, means.flat()].map((times) => geometricMean(times).toFixed(2)).join(", "),
      "(depth 4, full, both)",
    );
  }
}

async function showJavaScriptPeer() {
  const table = generatedTable(1000);
  const { columns, target } = selectDataset(await readTable(table.path), table).dataset;
  const x = [...target.values.keys()].map((row) => columns.map(({ values }) => values[row]));
  const theirs = await fastest(() =>
    new DecisionTreeClassifier({ maxDepth: 4, minNumSamples: 1 }).train(x, [...target.values]),
  );
  const [{ ms }] = await compare(table, [{ maxDepth: 4 }]);
  show("Beside ml-cart, at depth 4", [
    { table: table.name, ms, "ml-cart ms": 1000 * theirs, times: (1000 * theirs) / ms },
  ]);
}

export async function run({ tables, only }) {
  const sizes = [10_000, 100_000, 1_000_000].filter((rows) => !only || only.includes(`generated-${rows}`));
  // Largest first, so that the engine has compiled the trainer before the shortest timings are taken.
  const largestFirst = tables.toSorted((a, b) => b.rows - a.rows);
  await showFits("Speed over scikit-learn, and lead in training score", largestFirst);
  await showFits(
    "The same with absolute error",
    largestFirst.filter(({ task }) => task === "regression"),
    "mae",
  );
  await showFits(
    "Generated tables of 20 floats",
    sizes.map((rows) => generatedTable(rows)),
  );
  if (!only) await showJavaScriptPeer();
}
