// Generated Rust beside the C of the same model, on the host.

import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { geometricMean, SCRATCH, show, timeCommand } from "../harness.mjs";
import { splitTable } from "../rows.mjs";

const CASES = [
  ["Classifier, 100 leaves", ["magic", "pendigits", "phoneme"], "--max-leaves 100 --prune none --effort 0"],
  ["Regressor, 100 leaves", ["power_plant"], "--max-leaves 100 --prune none --effort 0"],
  ["Forest, 20 trees", ["magic", "pendigits"], "--ensemble forest --trees 20 --max-leaves 50"],
  ["Boosting, 30 rounds", ["phoneme", "power_plant"], "--ensemble boost --trees 30 --max-depth 4"],
  ["Sums and linear leaves", ["phoneme", "power_plant"], "--terms 3 --max-leaves 16"],
];

const PASSES = 300;

// Each program prints the least time of a pass, in nanoseconds, and the sum of its answers. Neither inlines `answer`.
// The sum is of whole numbers, since saving a float around each call takes longer than a small tree.
const cTimer = (rows, columns, regression) => `#include <stdio.h>
#include <time.h>
#include "model.h"
static float rows[${rows}][${columns}];
__attribute__((noinline)) static unsigned answer(const float *row) {
  union { ${regression ? "float" : "int"} value; unsigned bits; } both = {model_predict(row)};
  return both.bits;
}
static long now(void) { struct timespec at; clock_gettime(CLOCK_MONOTONIC, &at); return at.tv_sec * 1000000000 + at.tv_nsec; }
int main(void) {
  if (fread(rows, sizeof rows, 1, stdin) != 1) return 1;
  long least = 1L << 60;
  unsigned long sum = 0;
  for (int pass = 0; pass < ${PASSES}; pass++) {
    const long start = now();
    for (int row = 0; row < ${rows}; row++) sum += answer(rows[row]);
    const long spent = now() - start;
    if (spent < least) least = spent;
  }
  printf("%ld %lu", least, sum);
}`;

const rustTimer = (columns, regression) => `mod model;
use std::io::Read;
#[inline(never)]
fn answer(row: &model::Input) -> u32 { ${regression ? "(model::predict(row) as f32).to_bits()" : "model::predict(row) as u32"} }
fn main() {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).unwrap();
    let cells: Vec<f32> = bytes.chunks(4).map(|cell| f32::from_le_bytes(cell.try_into().unwrap())).collect();
    let rows: Vec<model::Input> = cells.chunks(${columns}).map(|row| row.try_into().unwrap()).collect();
    let (mut least, mut sum) = (u128::MAX, 0);
    for _ in 0..${PASSES} {
        let start = std::time::Instant::now();
        for row in &rows { sum += u64::from(answer(row)); }
        least = least.min(start.elapsed().as_nanos());
    }
    print!("{} {}", least, sum);
}`;

const BUILDS = {
  gcc: ["-O2", "main.c"],
  clang: ["-O2", "main.c"],
  rustc: ["--edition=2021", "-Copt-level=3", "main.rs"],
};

function measure(title, table, flags) {
  const { fit, test } = splitTable(table, 0, 3000);
  const outputs = "--input array --out model.h --out model.rs --out model.json";
  const task = table.task ? ["--task", table.task] : [];
  timeCommand(["train", fit, "--target", table.target, ...task, ...`${flags} ${outputs}`.split(" ")]);
  const model = JSON.parse(readFileSync(join(SCRATCH, "model.json"), "utf8"));
  const [header, ...lines] = readFileSync(test, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => line.split(","));
  const columns = model.inputs.map(({ name }) => header.indexOf(name));
  const input = Buffer.from(Float32Array.from(lines.flatMap((cells) => columns.map((at) => cells[at]))).buffer);
  const regression = model.task === "regression";
  writeFileSync(join(SCRATCH, "main.c"), cTimer(lines.length, columns.length, regression));
  writeFileSync(join(SCRATCH, "main.rs"), rustTimer(columns.length, regression));

  const times = {};
  const sums = new Set();
  for (const [compiler, words] of Object.entries(BUILDS))
    execFileSync(compiler, [...words, "-o", `${compiler}.exe`], { cwd: SCRATCH });
  for (let round = 0; round < 3; round++) {
    for (const compiler of Object.keys(BUILDS)) {
      const [least, sum] = String(execFileSync(join(SCRATCH, `${compiler}.exe`), { input }))
        .split(" ")
        .map(Number);
      times[compiler] = Math.min(times[compiler] ?? Infinity, least / lines.length);
      sums.add(sum);
    }
  }
  if (sums.size > 1) throw new Error(`C and Rust answer differently for ${table.name}`);
  return { model: title, table: table.name, ...times, ratio: times.rustc / Math.min(times.gcc, times.clang) };
}

export async function run({ tables }) {
  const absent = Object.keys(BUILDS).find((compiler) => spawnSync(compiler, ["--version"]).error);
  if (absent) return console.log(`\nRust is left out: ${absent} is not installed.`);
  const records = CASES.flatMap(([title, names, flags]) =>
    tables.filter(({ name }) => names.includes(name)).map((table) => measure(title, table, flags)),
  );
  const ratio = geometricMean(records.map((record) => record.ratio)).toFixed(2);
  if (records.length > 0) show(`Nanoseconds a row; Rust takes ${ratio} of the faster C's time`, records);
}
