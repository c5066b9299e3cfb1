// Generated Python beside m2cgen's, on the very same trees, in CPython and MicroPython.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { INTERPRETERS } from "../../../dist/verify/python/run.js";
import { generate } from "../../../dist/workflow/generate.js";
import { importModel } from "../../../dist/workflow/import.js";
import { peer, SCRATCH, show } from "../harness.mjs";

const TABLES = ["magic", "pendigits", "phoneme", "spambase"];

/** Prints each loop's least time a row, in nanoseconds. m2cgen returns shares, from which a caller finds the label. */
const timer = (stem) => `
import json, time
now = getattr(time, "perf_counter_ns", time.time_ns)
rows = json.loads(open(${JSON.stringify(`${stem}.rows.json`)}).read())[:1000]
def scores(score=score):
    for row in rows:
        score(row)
def label(score=score):
    for row in rows:
        shares = score(row)
        shares.index(max(shares))
def ours(predict=predict):
    for row in rows:
        predict(row)
least = [1e18] * 3
for _ in range(30):
    for at, loop in enumerate((scores, label, ours)):
        start = now()
        loop()
        least[at] = min(least[at], (now() - start) / len(rows))
print(json.dumps(least))
`;

export async function run({ tables }) {
  const jobs = tables
    .filter(({ name }) => TABLES.includes(name))
    .map((table) => ({ table, leaves: 100, trees: 1, python: true, stem: join(SCRATCH, `${table.name}-python`) }));
  peer("javascript.py", jobs);
  const records = [];
  for (const { table, stem } of jobs) {
    const [{ text }] = await generate(await importModel(`${stem}.json`), { format: "py", input: "array" });
    const theirs = readFileSync(`${stem}.m2cgen.py`, "utf8");
    writeFileSync(`${stem}.timed.py`, `${text}\n${theirs}\n${timer(stem)}`);
    for (const [engine, command] of Object.entries(INTERPRETERS)) {
      const [program, ...words] = command(text.length);
      const [scores, label, ours] = JSON.parse(execFileSync(program, [...words, `${stem}.timed.py`]));
      const times = { "m2cgen scores": scores, "m2cgen label": label, espalier: ours, times: label / ours };
      records.push({ table: table.name, engine, ...times, "m2cgen bytes": theirs.length, bytes: text.length });
    }
  }
  show("Classifier, 100 leaves: nanoseconds a row", records);
}
