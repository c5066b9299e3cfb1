// One tree of depth 8, by espalier and by Spark, as the table grows. ESPALIER_SPARK_PYTHON is a Python with pyspark.
// `--only` takes numbers of rows, and `espalier` or `spark` to run one side alone.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CLI, SCRATCH, show } from "../harness.mjs";

const TRAIN = fileURLToPath(new URL("../../../examples/spark/train.py", import.meta.url));
const COLUMNS = 20;

function writeTable(path, rows) {
  let state = 1;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state % 100_000;
  };
  const line = () => {
    const x = Array.from({ length: COLUMNS }, random);
    return `${x.map((each) => each / 100)},${x[0] + x[1] - Math.abs(x[2] - x[3]) + random() / 2 > 90_000 ? "a" : "b"}\n`;
  };
  writeFileSync(path, `${Array.from({ length: COLUMNS }, (_, at) => `x${at}`)},y\n`);
  for (let done = 0; done < rows; done += 10_000) {
    appendFileSync(path, Array.from({ length: Math.min(10_000, rows - done) }, line).join(""));
  }
}

/** The resident memory of a process and all that it has started. */
function megabytesUnder(pid) {
  const lines = execFileSync("ps", ["-eo", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const processes = lines.map((line) => line.trim().split(/\s+/).map(Number));
  const family = processes.filter(([id]) => id === pid);
  for (const [id] of family) family.push(...processes.filter(([, parent]) => parent === id));
  return Math.round(family.reduce((sum, [, , kilobytes]) => sum + kilobytes, 0) / 1024);
}

async function measure(program, words) {
  const start = performance.now();
  const child = spawn(program, words, { cwd: SCRATCH, stdio: "ignore" });
  let peak = 0;
  const sampler = setInterval(() => {
    peak = Math.max(peak, megabytesUnder(child.pid));
  }, 200);
  const [status] = await once(child, "exit").finally(() => clearInterval(sampler));
  if (status !== 0) throw new Error(`${program} ${words.join(" ")} exited with ${status}`);
  return { seconds: (performance.now() - start) / 1000, "peak MB": peak };
}

export async function run({ only = [] }) {
  const asked = only.map(Number).filter(Boolean);
  const python = process.env.ESPALIER_SPARK_PYTHON;
  const results = [];
  for (const rows of asked.length > 0 ? asked : [100_000, 1_000_000]) {
    const table = join(SCRATCH, "large.csv");
    writeTable(table, rows);
    const size = { rows, "CSV MB": Math.round(statSync(table).size / 1e6) };
    if (!only.includes("spark")) {
      const words = "--target y --max-depth 8 --effort 0 --prune none --test none --out large.json".split(" ");
      results.push({
        ...size,
        trainer: "espalier",
        ...(await measure(process.execPath, [CLI, "train", table, ...words])),
      });
    }
    if (python && !only.includes("espalier")) {
      results.push({
        ...size,
        trainer: "Spark",
        ...(await measure(python, [TRAIN, table, "y", `spark-${rows}`, "--depth", "8"])),
      });
    }
  }
  if (!python) console.log("Set ESPALIER_SPARK_PYTHON to measure Spark too.");
  if (results.length > 0) show("Reading a table of 20 columns and training one tree of depth 8", results);
}
