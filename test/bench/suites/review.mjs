// Whole commands, as a user waits for them: `diff` of two large or deep trees, and a `build` with nothing to do.

import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatModel, readTable, train } from "../../../dist/index.js";
import { leafCount } from "../../../dist/model/tree.js";
import { CLI, fastest, SCRATCH, show } from "../harness.mjs";

const LEAVES = 1000;

/** With no environment: NODE_EXTRA_CA_CERTS, for one, slows every start and would flatter the ratio. */
function node(words, codes = [0]) {
  const { status, stdout, stderr } = spawnSync(process.execPath, words, { cwd: SCRATCH, env: {}, maxBuffer: 1 << 30 });
  if (!codes.includes(status)) throw new Error(`node ${words.join(" ")}: ${stderr}`);
  return stdout;
}

/** Trees grown apart on different nine tenths of the rows, as a fresh retraining would give. */
async function diffTimes({ name, path, target, task }) {
  const [header, ...rows] = readFileSync(path, "utf8").trimEnd().split(/\r?\n/);
  for (const [part, file] of ["old.json", "new.json"].entries()) {
    const table = join(SCRATCH, "part.csv");
    writeFileSync(table, [header].concat(rows.filter((_, row) => row % 10 !== part)).join("\n"));
    const options = { target, task, maxLeaves: LEAVES, effort: 0, prune: "none", test: "none" };
    const model = await train(await readTable(table), options);
    if (leafCount(model) < LEAVES) return [];
    writeFileSync(join(SCRATCH, file), formatModel(model));
  }
  const diff = (...flags) => node([CLI, "diff", "old.json", "new.json", ...flags], [1]);
  const rules = JSON.parse(diff("--json", "--max-rules", "0")).totalChanges;
  let bytes;
  const json = await fastest(() => (bytes = diff("--json").length), { runs: 2 });
  return [{ table: name, rules, "text s": await fastest(diff, { runs: 3 }), "JSON s": json, "JSON MB": bytes / 1e6 }];
}

/** Two chains on one column, which differ between each pair of thresholds. */
async function chainTimes(depth) {
  for (const [shift, file] of ["old.json", "new.json"].entries()) {
    const nodes = Array.from({ length: depth }, (_, at) => [
      { if: "x", atMost: at + shift / 2, missing: "left" },
      { label: "ab"[at % 2] },
    ]).flat();
    const features = [{ name: "x", kind: "number", precision: "f32" }];
    const facts = { format: "espalier-model", version: 1, task: "classification", target: "y", labels: ["a", "b"] };
    const trees = [{ output: 0, nodes: [...nodes, { label: "a" }] }];
    writeFileSync(join(SCRATCH, file), JSON.stringify({ ...facts, features, trees }));
  }
  return { depth, "text s": await fastest(() => node([CLI, "diff", "old.json", "new.json"], [1]), { runs: 3 }) };
}

async function buildTimes({ name, path, target, task }) {
  const models = [{ data: path, target, task, maxDepth: 4, effort: 0, out: [`${name}.ts`, `${name}.json`] }];
  writeFileSync(join(SCRATCH, "espalier.config.json"), JSON.stringify({ models }));
  writeFileSync(join(SCRATCH, "empty.mjs"), "");
  node([CLI, "build"]);
  const [empty, build] = [
    await fastest(() => node(["empty.mjs"]), { runs: 10 }),
    await fastest(() => node([CLI, "build"]), { runs: 10 }),
  ];
  const size = readFileSync(path).length / 1e6;
  return { table: name, MB: size, "empty script ms": empty * 1000, "build ms": build * 1000, ratio: build / empty };
}

export async function run({ tables }) {
  const diffs = [];
  for (const table of tables.filter(({ rows }) => rows > LEAVES)) diffs.push(...(await diffTimes(table)));
  if (diffs.length > 0) show(`diff of two trees of ${LEAVES} leaves, from model files`, diffs);
  show("diff of two chains", [await chainTimes(3000), await chainTimes(12_000), await chainTimes(48_000)]);
  const bySize = tables.toSorted((a, b) => a.rows - b.rows);
  const builds = [];
  for (const table of new Set([bySize[0], bySize.at(-1)])) builds.push(await buildTimes(table));
  show("An up-to-date build", builds);
}
