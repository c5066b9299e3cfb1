// A grid of 40 points and 5 folds on two cores, beside GridSearchCV.

import { readTable, train } from "../../../dist/index.js";
import { fastest, geometricMean, peer, show } from "../harness.mjs";

const DEPTHS = [2, 3, 4, 5, 6, 7, 8, 10, 12, 16];
const LEAF_SIZES = [1, 5, 10, 20];

export async function run({ tables }) {
  const some = tables.filter(({ rows }) => rows <= 25_000);
  const points = { max_depth: DEPTHS, min_samples_leaf: LEAF_SIZES };
  const theirs = peer("training.py", { job: "grid", cases: some.map((table) => ({ table, points })) });
  const records = [];
  for (const [at, { name, rows, path, target, task }] of some.entries()) {
    const table = await readTable(path);
    const options = {
      target,
      task,
      effort: 0,
      prune: "none",
      test: "none",
      threads: 2,
      grid: { maxDepth: DEPTHS, minLeaf: LEAF_SIZES },
    };
    const seconds = await fastest(() => train(table, options), { runs: 3 });
    records.push({ table: name, rows, seconds, "peer seconds": theirs[at], times: theirs[at] / seconds });
  }
  show("Ten depths by four leaf sizes", records);
  console.log("Geometric mean:", geometricMean(records.map(({ times }) => times)).toFixed(2));
}
