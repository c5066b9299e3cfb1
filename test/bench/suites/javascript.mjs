// Generated JavaScript beside m2cgen's, on the very same trees, each in a process of its own.

import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { leafCount } from "../../../dist/model/tree.js";
import { ENGINES } from "../../../dist/verify/js/run.js";
import { generate } from "../../../dist/workflow/generate.js";
import { importModel } from "../../../dist/workflow/import.js";
import { geometricMean, peer, SCRATCH, show } from "../harness.mjs";

const CASES = [
  { title: "Classifier, 100 leaves", leaves: 100, tables: ["magic", "pendigits", "phoneme", "spambase"], small: true },
  { title: "Classifier, 4,000 leaves", leaves: 4000, tables: ["adult"] },
  { title: "Regressor, 100 leaves", leaves: 100, tables: ["bike_hourly", "power_plant"] },
  { title: "Regressor, 4,000 leaves", leaves: 4000, tables: ["bike_hourly", "power_plant"] },
  { title: "Forest of 100 trees, 100 leaves each", leaves: 100, trees: 100, tables: ["magic", "pendigits"] },
];

/** m2cgen's classifier returns a list of shares, so a caller who wants the label goes on to find the highest. */
const LABEL = `
function label(input) {
  var shares = score(input), best = 0;
  for (var at = 1; at < shares.length; at++) if (shares[at] > shares[best]) best = at;
  return best;
}`;

/** ES5 that prints the least time a row, in nanoseconds, over several spells of calls to `answer`. */
function timer(answer, rows, spell) {
  return `
function pass(answer, rows, answers) {
  for (var row = rows.length; row--; ) answers[0] = answer(rows[row]);
}
(function (rows) {
  for (var round = 0, least = Infinity; round < 5; round++) {
    for (var start = Date.now(), passes = 0; Date.now() - start < ${spell}; passes++) pass(${answer}, rows, [0]);
    least = Math.min(least, ((Date.now() - start) * 1e6) / passes / rows.length);
  }
  (typeof print === "function" ? print : console.log)(String(least));
})(JSON.parse(${JSON.stringify(JSON.stringify(rows))}));`;
}

export function nanoseconds(engine, code, answer, rows) {
  // V8 needs longer to finish optimising a large program.
  const spell = Math.min(300, 50 + code.length / 5000);
  const path = join(SCRATCH, engine === "Node" ? "timed.cjs" : "timed.js");
  writeFileSync(path, code + (engine === "Node" ? timer(answer, rows, spell) : timer(answer, rows.slice(0, 1000), 20)));
  return Number(execFileSync(ENGINES[engine] ?? engine, [path]));
}

function peerTimes(engine, { model, theirs, arrays }) {
  const scores = nanoseconds(engine, theirs, "score", arrays);
  const answer = model.task === "regression" ? scores : nanoseconds(engine, theirs + LABEL, "label", arrays);
  return { "m2cgen scores": scores, "m2cgen answer": answer };
}

async function load({ stem }) {
  const model = await importModel(`${stem}.json`);
  const arrays = JSON.parse(readFileSync(`${stem}.rows.json`, "utf8"));
  const objects = arrays.map((row) => Object.fromEntries(row.map((value, at) => [model.features[at].name, value])));
  const code = async (options) => (await generate(model, options))[0].text;
  return { model, arrays, objects, code, theirs: readFileSync(`${stem}.m2cgen.js`, "utf8") };
}

async function inNode(job) {
  const loaded = await load(job);
  const { model, arrays, objects, code } = loaded;
  const m2cgen = peerTimes("Node", loaded);
  const array = nanoseconds("Node", await code({ format: "cjs", input: "array" }), "predict", arrays);
  const object = nanoseconds("Node", await code({ format: "cjs" }), "predict", objects);
  return {
    table: job.table.name,
    leaves: leafCount(model),
    ...m2cgen,
    array,
    object,
    times: m2cgen["m2cgen answer"] / array,
  };
}

async function inSmallEngine(job, engine) {
  const loaded = await load(job);
  const { arrays, code, theirs } = loaded;
  const m2cgen = peerTimes(engine, loaded);
  const [fast, small] = await Promise.all(
    ["speed", "size"].map((optimize) => code({ format: "es5", input: "array", optimize })),
  );
  const [speed, size] = [fast, small].map((text) => nanoseconds(engine, text, "predict", arrays));
  const bytes = { "m2cgen bytes": theirs.length, "speed bytes": fast.length, "size bytes": small.length };
  return { table: job.table.name, ...m2cgen, speed, size, times: m2cgen["m2cgen answer"] / size, ...bytes };
}

async function report(title, jobs, measure) {
  const records = [];
  for (const job of jobs) records.push(await measure(job));
  const times = geometricMean(records.map((record) => record.times)).toFixed(2);
  if (records.length > 0) show(`${title}: nanoseconds a row; ${times} times m2cgen's speed`, records);
}

export async function run({ tables }) {
  const jobs = CASES.map(({ tables: names, leaves, trees = 1 }, index) =>
    tables
      .filter((table) => names.includes(table.name))
      .map((table) => ({ table, leaves, trees, stem: join(SCRATCH, `${table.name}-${index}`) })),
  );
  peer("javascript.py", jobs.flat());
  for (const [index, { title, small }] of CASES.entries()) {
    await report(`${title}, Node`, jobs[index], inNode);
    for (const engine of small ? ["Duktape", "MuJS", "QuickJS"] : []) {
      const absent = spawnSync(ENGINES[engine], [devNull]).error;
      if (absent) console.log(`\n${engine} is left out: ${ENGINES[engine]} is not installed.`);
      else await report(`${title}, ${engine}`, jobs[index], (job) => inSmallEngine(job, engine));
    }
  }
}
