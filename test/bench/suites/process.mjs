// The whole command, cold and with no flags, from a CSV file to a JavaScript module.

import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CLI, ENVIRONMENT, fastest, geometricMean, PEER_ENVIRONMENT, PYTHON, SCRATCH, show } from "../harness.mjs";
import { generatedTable } from "../rows.mjs";

const PIPELINE = fileURLToPath(new URL("../peers/pipeline.py", import.meta.url));

/** Sizes from 150 to 245,000 rows, of labels and of numbers, with categories and missing cells among them. */
const TABLES = [
  "iris",
  "penguins",
  "german_credit",
  "concrete",
  "segment",
  "abalone",
  "spambase",
  "pendigits",
  "magic",
  "california_housing",
  "adult",
  "skin",
];

const node = (words, more = {}) =>
  execFileSync(process.execPath, words, { cwd: SCRATCH, env: { ...ENVIRONMENT, ...more }, stdio: "pipe" });

async function compare({ name, path, rows, target, task }) {
  const plain = [CLI, "train", path, "--target", target];
  // --task is given only where espalier would guess another, so that both sides solve the same problem.
  const words = JSON.parse(node([...plain, "--json"])).task === task ? plain : [...plain, "--task", task];
  const command = (environment) => () => {
    for (const file of ["ours.js", "ours.d.ts"]) rmSync(join(SCRATCH, file), { force: true });
    node([...words, "--out", "ours.js"], environment);
  };
  const uncached = await fastest(command({ NODE_DISABLE_COMPILE_CACHE: "1" }), { runs: 3, budget: 1 });
  const ours = await fastest(command(), { runs: 3, budget: 3 });
  const script = (cores) => () =>
    execFileSync(PYTHON, [PIPELINE, path, target, cores, join(SCRATCH, "theirs.js"), task], {
      env: PEER_ENVIRONMENT,
      stdio: "pipe",
    });
  const [one, two] = [
    await fastest(script("1"), { runs: 3, budget: 3 }),
    await fastest(script("2"), { runs: 3, budget: 3 }),
  ];
  return {
    table: name,
    rows,
    seconds: ours,
    "no code cache": uncached,
    "peer, one core": one,
    "peer, two": two,
    times: Math.min(one, two) / ours,
  };
}

export async function run({ tables, only }) {
  const chosen = tables.filter(({ name }) => only || TABLES.includes(name));
  if (!only || only.includes("generated-50000")) chosen.push(generatedTable(50_000));
  const records = [];
  for (const table of chosen.sort((a, b) => a.rows - b.rows)) records.push(await compare(table));
  show("CSV to JavaScript, beside pandas, scikit-learn and m2cgen", records);
  console.log("Geometric mean:", geometricMean(records.map(({ times }) => times)).toFixed(1));

  const [empty, help] = [
    await fastest(() => node(["-e", ""]), { runs: 20 }),
    await fastest(() => node([CLI, "--help"]), { runs: 20 }),
  ];
  show("Start-up", [{ "empty script ms": 1000 * empty, "--help ms": 1000 * help, times: help / empty }]);
}
