// Tables of shapes that the trainer was not tuned on, each at two sizes, ten times apart.

import { readTable, train } from "../../../dist/index.js";
import { seededRandom } from "../../../dist/random.js";
import { fastest, peer, show } from "../harness.mjs";
import { saveLines } from "../rows.mjs";

const floats = (random, count) => Array.from({ length: count }, () => Number(random().toFixed(5)));
const label = (random, [a, b]) => (a + b * b + 0.3 * random() > 1 ? "yes" : "no");
const labelled = (random, cells) => [...cells, label(random, cells)];

/** Each has its smaller number of rows, and a function that makes one row with its label last. */
const SHAPES = {
  "2,000 columns": [200, (random) => labelled(random, floats(random, 2000))],
  "200 classes": [
    3000,
    (random) =>
      floats(random, 8).flatMap((x, at, [a, b]) =>
        at < 7 ? x : [x, `c${Math.floor(20 * a) * 10 + Math.floor(9 * b + random())}`],
      ),
  ],
  "5,000 categories": [
    3000,
    (random) => {
      const [kind, cells] = [Math.floor(5000 * random()), floats(random, 4)];
      return [`k${kind}`, ...cells, label(random, [cells[0], (kind % 7) / 7])];
    },
  ],
  "mostly missing": [
    5000,
    (random) => labelled(random, floats(random, 20)).map((cell, at) => (at < 20 && random() < 0.9 ? "" : cell)),
  ],
  "already sorted": [
    5000,
    (random, share) =>
      labelled(
        random,
        floats(random, 10).map((_, at) => Number((share * (1 + at / 10)).toFixed(6))),
      ),
  ],
  "all duplicates": [
    20_000,
    (random) =>
      labelled(
        random,
        Array.from({ length: 10 }, () => 0.6),
      ),
  ],
};

async function measure(shape, rows, makeRow) {
  const random = seededRandom(rows);
  const cells = Array.from({ length: rows }, (_, row) => makeRow(random, row / rows));
  const features = cells[0].slice(1).map((_, column) => `x${column}`);
  const path = saveLines(
    "shape",
    [...features, "y"].join(),
    cells.map((row) => row.join()),
  );
  const table = await readTable(path);
  const time = (options) => fastest(() => train(table, { target: "y", keep: features, ...options }), { runs: 5 });
  const textbook = await time({ effort: 0, prune: "none", test: "none", threads: 1 });
  const [[theirs]] = peer("training.py", {
    job: "fit",
    cases: [{ table: { path, target: "y", task: "classification" }, options: [{}] }],
  });
  return {
    shape,
    rows,
    "full tree s": textbook,
    "times scikit-learn": theirs.seconds / textbook,
    "no flags s": await time({}),
  };
}

export async function run() {
  const records = [];
  for (const [shape, [rows, makeRow]] of Object.entries(SHAPES)) {
    records.push(await measure(shape, rows, makeRow), await measure(shape, 10 * rows, makeRow));
  }
  show("Unusual shapes", records);
}
