// How long the default search takes, from a table in memory to a model.

import { tableFromColumns, train } from "../../../dist/index.js";
import { seededRandom } from "../../../dist/random.js";
import { fastest, show } from "../harness.mjs";

/** Sixteen columns of floats, and four classes that no small tree can exhaust. */
function drawTable(rows) {
  const random = seededRandom(rows);
  const x = Array.from({ length: 16 }, () => Float64Array.from({ length: rows }, random));
  const side = (row, first) => Number(x[first][row] + x[first + 1][row] * x[first + 2][row] + random() / 4 > 0.9);
  const y = Array.from({ length: rows }, (_, row) => "abcd"[2 * side(row, 0) + side(row, 3)]);
  return tableFromColumns({ ...Object.fromEntries(x.map((values, at) => [`x${at}`, values])), y });
}

const CASES = [
  [20_000, { maxDepth: 6, test: "none" }],
  [20_000, { maxLeaves: 64, test: "none" }],
  [20_000, { maxLeaves: 64, test: 0.2 }],
  [20_000, { maxDepth: 30, test: "none" }],
  [20_000, { test: "none" }],
  [20_000, { maxLeaves: 64, terms: 3, test: "none" }],
  [20_000, { maxBytes: 4096, format: "c", optimize: "size", terms: 3, ensemble: "auto", test: "none" }],
  [200_000, { maxLeaves: 64, test: "none" }],
];

export async function run() {
  const records = [];
  for (const [rows, options] of CASES) {
    const table = drawTable(rows);
    const seconds = await fastest(() => train(table, { target: "y", ...options }), { runs: 1 });
    records.push({ rows, options: JSON.stringify(options), seconds });
  }
  show("Default effort, 16 columns", records);
}
