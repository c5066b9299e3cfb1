// The whole process, from a CSV file to a JavaScript file, in textbook mode at depth 8.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CLI, fastest, geometricMean, PEER_ENVIRONMENT, PYTHON, SCRATCH, show, timeCommand } from "../harness.mjs";
import { generatedTable } from "../rows.mjs";

const PIPELINE = fileURLToPath(new URL("../peers/pipeline.py", import.meta.url));

const node = (...words) => execFileSync(process.execPath, words, { encoding: "utf8", stdio: "pipe" });
const trainWords = ({ path, target, task }) => [
  CLI,
  "train",
  path,
  "--target",
  target,
  "--task",
  task,
  "--out",
  join(SCRATCH, "ours.js"),
];

async function compare(table) {
  const words = [...trainWords(table), ..."--max-depth 8 --effort 0 --prune none --test none".split(" ")];
  const ours = await fastest(() => node(...words), { runs: 3, budget: 2 });
  const theirWords = [PIPELINE, table.path, table.target, table.task, join(SCRATCH, "theirs.js")];
  const theirs = await fastest(() => execFileSync(PYTHON, theirWords, { env: PEER_ENVIRONMENT }), {
    runs: 3,
    budget: 2,
  });
  return { table: table.name, rows: table.rows, seconds: ours, "peer seconds": theirs, times: theirs / ours };
}

export async function run({ tables, only }) {
  const generated = [1000, 10_000, 100_000, 1_000_000]
    .filter((rows) => !only || only.includes(`generated-${rows}`))
    .map((rows) => generatedTable(rows));
  const records = [];
  for (const table of [...tables, ...generated]) records.push(await compare(table));
  show("CSV to JavaScript, beside pandas, scikit-learn and m2cgen", records);
  console.log("Geometric mean:", geometricMean(records.map(({ times }) => times)).toFixed(2));

  const [empty, help] = [
    await fastest(() => node("-e", ""), { runs: 20 }),
    await fastest(() => node(CLI, "--help"), { runs: 20 }),
  ];
  show("Start-up", [{ "empty script ms": 1000 * empty, "--help ms": 1000 * help, times: help / empty }]);
  for (const table of generated.slice(-1))
    show("With no flags", [{ table: table.name, ...timeCommand(trainWords(table).slice(1)) }]);
}
