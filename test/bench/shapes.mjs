// Generated tables of many shapes, each at three sizes.

import { seededRandom } from "../../dist/random.js";
import { show } from "./harness.mjs";
import { saveLines } from "./rows.mjs";

const floats = (random, count) => Array.from({ length: count }, () => Number(random().toFixed(5)));
const label = (random, [a, b]) => (a + b * b + 0.3 * random() > 1 ? "yes" : "no");
const labelled = (random, cells) => [...cells, label(random, cells)];

/** Each has its usual number of rows, and a function that makes one row with its target last. */
const SHAPES = {
  classes: [10_000, (random) => labelled(random, floats(random, 20))],
  values: [
    10_000,
    (random) => {
      const cells = floats(random, 10);
      const [a, b, c] = cells;
      return [...cells, (10 * a + 20 * b * c + 3 * random()).toFixed(3)];
    },
  ],
  "2000-columns": [200, (random) => labelled(random, floats(random, 2000))],
  "200-classes": [
    3000,
    (random) => {
      const cells = floats(random, 8);
      return [...cells, `c${Math.floor(20 * cells[0]) * 10 + Math.floor(9 * cells[1] + random())}`];
    },
  ],
  "5000-categories": [
    3000,
    (random) => {
      const [kind, cells] = [Math.floor(5000 * random()), floats(random, 4)];
      return [`k${kind}`, ...cells, label(random, [cells[0], (kind % 7) / 7])];
    },
  ],
  "mostly-missing": [
    5000,
    (random) => labelled(random, floats(random, 20)).map((cell, at) => (at < 20 && random() < 0.9 ? "" : cell)),
  ],
  "already-sorted": [
    5000,
    (random, share) => {
      const cells = Array.from({ length: 10 }, (_, at) => Number((share * (1 + at / 10)).toFixed(6)));
      return labelled(random, cells);
    },
  ],
  "all-duplicates": [20_000, (random) => labelled(random, new Array(10).fill(0.6))],
};

export const SIZES = { small: 0.1, usual: 1, large: 10 };

/** The shapes that `only` names, or all. */
export const shapeNames = (only) => Object.keys(SHAPES).filter((shape) => !only || only.includes(shape));

/** Saves a table of one shape and size. Every column is to be kept, though it may look like a row number or an ID. */
export function shapedTable(shape, size) {
  const [usual, makeRow] = SHAPES[shape];
  const rows = usual * SIZES[size];
  const random = seededRandom(rows);
  const cells = Array.from({ length: rows }, (_, row) => makeRow(random, row / rows));
  const keep = cells[0].slice(1).map((_, column) => `x${column}`);
  const lines = cells.map((row) => row.join());
  const task = shape === "values" ? "regression" : "classification";
  return { path: saveLines(`${shape}-${size}`, [...keep, "y"].join(), lines), target: "y", task, rows, keep };
}

/**
 * Prints what `measure` finds on every shape at each size: by job, its seconds and perhaps its megabytes. The last
 * table has, for each job, the shape on which ten times the rows cost most.
 */
export async function showBySize(only, measure) {
  const worst = new Map();
  for (const shape of shapeNames(only)) {
    const records = new Map();
    const found = {};
    for (const size of Object.keys(SIZES)) {
      const table = shapedTable(shape, size);
      found[size] = await measure(table);
      for (const [job, { seconds, megabytes }] of Object.entries(found[size])) {
        const text = `${seconds.toPrecision(3)} s${megabytes ? `, ${megabytes.toFixed(0)} MB` : ""}`;
        records.set(job, { job, ...records.get(job), [`${table.rows} rows`]: text });
      }
    }
    show(shape, [...records.values()]);
    for (const [job, large] of Object.entries(found.large)) {
      for (const [figure, value] of Object.entries(large)) {
        const times = value / found.usual[job][figure];
        if (times <= worst.get(job)?.[`${figure}, times`]) continue;
        worst.set(job, { job, ...worst.get(job), [`${figure}, times`]: times, [`${figure}, on`]: shape });
      }
    }
  }
  if (worst.size > 0) show("The most that ten times the rows cost", [...worst.values()]);
}
