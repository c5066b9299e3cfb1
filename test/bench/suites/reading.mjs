// readTable beside pandas, and beside the least that any reader built on csv-parse must do.

import { spawnSync } from "node:child_process";
import { appendFileSync, createReadStream, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse";
import { formatModel } from "../../../dist/model/file.js";
import { seededRandom } from "../../../dist/random.js";
import { readTable } from "../../../dist/workflow/files/table.js";
import { workbookOf } from "../../support/workbook.mjs";
import { CLI, fastest, geometricMean, peer, SCRATCH, show } from "../harness.mjs";

const GENERATED = { "floats-10k": 10_000, "floats-100k": 100_000, "floats-1m": 1_000_000 };
const NAMES = Array.from({ length: 20 }, (_, column) => `x${column}`);

function generate(name, rows) {
  const path = join(SCRATCH, `${name}.csv`);
  const random = seededRandom(rows);
  const line = () => `${NAMES.map(() => Math.round(random() * 4e6 - 2e6) / 1e6)},${Number(random() < 0.5)}\n`;
  writeFileSync(path, `${NAMES},y\n`);
  for (let row = 0; row < rows; row += 10_000) appendFileSync(path, Array.from({ length: 10_000 }, line).join(""));
  return { name, path, rows };
}

/** Streams the file with csv-parse's defaults and converts each cell, keeping and checking nothing. */
function readBarely(path) {
  return new Promise((resolve, reject) => {
    const records = createReadStream(path).pipe(parse());
    records
      .on("data", (cells) => cells.map(Number))
      .on("end", resolve)
      .on("error", reject);
  });
}

function measurePredict({ path, rows }) {
  const model = join(SCRATCH, "stump.json");
  const test = { kind: "number", feature: 0, threshold: 0, missing: "left" };
  const nodes = [
    { kind: "split", test, left: 1, right: 2 },
    { kind: "leaf", value: 0 },
    { kind: "leaf", value: 1 },
  ];
  const features = NAMES.map((name) => ({ kind: "number", name, precision: "f32" }));
  writeFileSync(
    model,
    formatModel({ task: "classification", target: "y", features, labels: [0, 1], trees: [{ nodes, output: 0 }] }),
  );
  // Sampled, because the system's own peak for a child starts from its parent's.
  const report = `data:text/javascript,let peak = 0;
    const sample = () => (peak = Math.max(peak, process.memoryUsage.rss()));
    setInterval(sample, 20).unref();
    process.on("exit", () => console.error(sample()));`;
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ["--import", report, CLI, "predict", model, path], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  if (status !== 0) throw new Error(String(stderr));
  return {
    rows,
    seconds: (performance.now() - start) / 1000,
    "peak MB": Math.round(String(stderr).trim().split("\n").at(-1) / 1e6),
  };
}

function measureWorkbook() {
  const path = join(SCRATCH, "workbook.xlsx");
  const random = seededRandom(1);
  const rows = Array.from({ length: 100_000 }, () => NAMES.map(() => Math.round(random() * 4e6 - 2e6) / 1e6));
  writeFileSync(path, workbookOf({ Data: [NAMES, ...rows] }));
  const script = `import { readTable } from "${new URL("../../../dist/workflow/files/table.js", import.meta.url)}";
    let peak = 0;
    const sample = () => (peak = Math.max(peak, process.memoryUsage.rss()));
    setInterval(sample, 20).unref();
    const { rows } = await readTable(process.argv[1], { threads: 1 });
    const { user, system } = process.cpuUsage();
    console.log(JSON.stringify({ rows, "CPU seconds": (user + system) / 1e6, "peak MB": Math.round(sample() / 1e6) }));`;
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", script, path]);
  if (status !== 0) throw new Error(String(stderr));
  return { MB: statSync(path).size / 1e6, ...JSON.parse(stdout) };
}

export async function run({ tables, only }) {
  if (!only || only.includes("workbook")) show("Reading a workbook, the whole process", [measureWorkbook()]);
  const wanted = Object.entries(GENERATED).filter(([name]) => !only || only.includes(name));
  const generated = wanted.map(([name, rows]) => generate(name, rows));
  const files = [...tables, ...generated];
  if (files.length === 0) return;
  const pandas = peer(
    "reading.py",
    files.map(({ path }) => path),
  );
  const results = [];
  for (const [index, { name, path }] of files.entries()) {
    const time = async (job) => 1000 * (await fastest(job, { runs: 3, budget: 4 }));
    results.push({
      table: name,
      MB: statSync(path).size / 1e6,
      "espalier ms": await time(() => readTable(path)),
      "one thread": await time(() => readTable(path, { threads: 1 })),
      "bare csv-parse": await time(() => readBarely(path)),
      pandas: 1000 * pandas[index],
    });
  }
  show("Reading a CSV file", results);
  const against = (other) => geometricMean(results.map((result) => result[other] / result["espalier ms"]));
  show("Speed, as a geometric mean", [
    { "times bare csv-parse": against("bare csv-parse"), "times pandas": against("pandas") },
  ]);
  if (generated.length > 0) show("espalier predict, the whole process", generated.map(measurePredict));
}
