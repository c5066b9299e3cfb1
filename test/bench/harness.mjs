import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import Table from "cli-table3";

export const CLI = fileURLToPath(new URL("../../dist/espalier.cjs", import.meta.url));

/** A Python that has the peers in environment.yml. */
export const PYTHON = process.env.ESPALIER_PYTHON ?? "python3";

/** Some machines pin OpenBLAS to a slow kernel, which would not be fair to the peers. */
export const PEER_ENVIRONMENT = { ...process.env, OPENBLAS_CORETYPE: undefined, OPENBLAS_L2_SIZE: undefined };

/** A folder that lasts until the benchmark ends. */
export const SCRATCH = mkdtempSync(join(tmpdir(), "espalier-bench-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** Given extra certificates, Node reads them before any script starts, which is the machine's cost and not a program's. */
export const ENVIRONMENT = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, TMPDIR: SCRATCH };

/** The CSV files in `folder`, whose target is their last column. A `tables.json` beside it may give their tasks. */
export function listTables(folder, only) {
  const index = join(folder, "../tables.json");
  const known = existsSync(index) ? JSON.parse(readFileSync(index, "utf8")) : [];
  return readdirSync(folder)
    .filter((file) => file.endsWith(".csv") && (!only || only.includes(basename(file, ".csv"))))
    .map((file) => {
      const name = basename(file, ".csv");
      const path = resolve(folder, file);
      const lines = readFileSync(path, "utf8").trimEnd().split(/\r?\n/);
      const task = known.find((table) => table.name === name)?.task;
      return { name, path, target: lines[0].split(",").at(-1), rows: lines.length - 1, task };
    });
}

/** Runs a script in peers/ with `request` as JSON on its standard input, and returns the JSON that it prints. */
export function peer(script, request) {
  const path = fileURLToPath(new URL(`peers/${script}`, import.meta.url));
  return JSON.parse(
    execFileSync(PYTHON, [path], { input: JSON.stringify(request), env: PEER_ENVIRONMENT, maxBuffer: 1 << 30 }),
  );
}

/** The least time in seconds of up to `runs` runs, stopping early once `budget` seconds are spent. */
export async function fastest(job, { runs = 5, budget = 1 } = {}) {
  let least = Infinity;
  for (let run = 0, spent = 0; run < runs && spent < budget; run++) {
    const start = performance.now();
    await job();
    const seconds = (performance.now() - start) / 1000;
    least = Math.min(least, seconds);
    spent += seconds;
  }
  return least;
}

const PRINT_USAGE =
  "data:text/javascript,process.on('exit',()=>console.error('\\n'+JSON.stringify(process.resourceUsage())))";

/** Runs espalier once in the scratch folder, and gives its time, the CPU time of all its threads, and its peak memory. */
export function timeCommand(words) {
  const start = performance.now();
  const options = { cwd: SCRATCH, env: ENVIRONMENT, encoding: "utf8", stdio: ["ignore", "ignore", "pipe"] };
  const command = [process.execPath, "--import", PRINT_USAGE, CLI, ...words];
  // On Linux a process inherits its parent's peak memory, so a small shell is the parent.
  const { status, stderr } = spawnSync("sh", ["-c", '"$@"; exit $?', "sh", ...command], options);
  if (status !== 0) throw new Error(stderr);
  const seconds = (performance.now() - start) / 1000;
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.trim().split("\n").at(-1));
  return { seconds, cpu: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 };
}

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const geometricMean = (values) => Math.exp(mean(values.map(Math.log)));

/** Prints records as a table, with numbers to four figures. */
export function show(title, records) {
  const table = new Table({ head: Object.keys(records[0]), style: { head: [], border: [], compact: true } });
  const cell = (value) =>
    typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(4)) : value;
  table.push(...records.map((record) => Object.values(record).map(cell)));
  console.log(`\n${title}\n${table}`);
}
