// A tree, a forest and boosting beside their peers, on tables of shapes that the trainer was not tuned on.

import { readTable, train } from "../../../dist/index.js";
import { fastest, peer, show } from "../harness.mjs";
import { shapedTable, shapeNames } from "../shapes.mjs";

/** A hundred full trees of values would pass the limit on nodes at the larger size. */
const TREES = 50;

async function measure(shape, size) {
  const { path, target, task, rows, keep } = shapedTable(shape, size);
  const table = await readTable(path);
  const time = (options) =>
    fastest(() => train(table, { target, task, keep, prune: "none", test: "none", ...options }));
  const theirs = (library) =>
    peer("ensembles.py", { library, trees: TREES, tables: [{ fit: path, test: path, target, task }] })[0].seconds;
  const tree = await time({ effort: 0, threads: 1 });
  const [[{ seconds }]] = peer("training.py", {
    job: "fit",
    cases: [{ table: { path, target, task }, options: [{}] }],
  });
  const forest = await time({ ensemble: "forest", trees: TREES, threads: 2 });
  const boost = await time({ ensemble: "boost", trees: TREES, threads: 2 });
  return {
    shape,
    rows,
    "tree s": tree,
    "times scikit-learn": seconds / tree,
    "forest s": forest,
    "times its forest": theirs("scikit-learn") / forest,
    "boost s": boost,
    "times XGBoost": theirs("XGBoost") / boost,
  };
}

export async function run({ only }) {
  const records = [];
  for (const shape of shapeNames(only)) records.push(await measure(shape, "usual"), await measure(shape, "large"));
  if (records.length > 0) show(`A full tree, and ${TREES} trees or rounds`, records);
}
