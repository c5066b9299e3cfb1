// Boosting's grower against the single tree's, which is itself tested against brute force.

import { expect, test } from "vitest";
import { leafIndex } from "../../../src/model/evaluate.ts";
import { seededRandom } from "../../../src/random.ts";
import { boostTrees } from "../../../src/train/boost/rounds.ts";
import { growTree } from "../../../src/train/cart/builder.ts";
import { allRows, prepareData } from "../../../src/train/columns/training-data.ts";
import { reachedLeaves } from "../../../src/train/prune/score-path.ts";
import { lean } from "../../../src/train/tree/compact-nodes.ts";
import { textbookParams } from "../../../src/train/tree/params.ts";
import { unpack } from "../../../src/train/tree/unpack.ts";

const ROWS = 700;
const SEEDS = [...Array(30).keys()];

function drawData(seed, levels, weighted) {
  const random = seededRandom(seed);
  const draw = (make) => Float64Array.from({ length: ROWS }, make);
  const kinds = ["number", "category", "number"];
  const columns = kinds.map((kind, at) => ({
    kind,
    name: `c${at}`,
    values: draw(() => (at < 2 && random() < 0.1 ? Number.NaN : Math.floor(random() * (at === 1 ? 6 : levels)))),
  }));
  const values = draw(random);
  const target = { name: "y", labels: [], values };
  const weights = draw(() => (weighted ? 1 + random() : 1));
  return { columns, data: prepareData({ rows: ROWS, columns, target, weights }) };
}

function growBoosted(data, growth) {
  const settings = { rate: 1, l1: 0, l2: 0, rowSample: 1, columnSample: 1, seed: 0, mostNodes: Infinity, rounds: 1 };
  return boostTrees({ data, fit: allRows(ROWS), features: [0, 1, 2], growth, ...settings }).trees[0];
}

/** The rows in each leaf, in no order. */
function groupsOf(tree, columns) {
  const leaves = [...allRows(ROWS)].map((row) =>
    leafIndex(
      tree,
      columns.map(({ values }) => values[row]),
    ),
  );
  return { leaves, groups: leaves.map((leaf) => leaves.indexOf(leaf)) };
}

test("where every value has a bin, a boosted tree without penalties is CART's", () => {
  for (const seed of SEEDS) {
    const { columns, data } = drawData(seed, seed % 3 ? 16 : 200, false);
    const growth = { ...textbookParams(0), maxDepth: 5, minSplit: 40, minLeaf: seed % 2 ? 10 : 2 };
    const tree = unpack(growBoosted(data, growth), lean());
    const expected = growTree(data, allRows(ROWS), growth);
    expect(groupsOf(tree, columns).groups).toEqual(groupsOf(expected, columns).groups);
    expect(tree.nodes[0].test).toEqual(expected.nodes[0].test);
    expect(tree.nodes[0].statistics.gain / expected.nodes[0].statistics.gain).toBeCloseTo(1, 1.9);
  }
});

test("where values share bins, tests send rows where growing did", () => {
  for (const seed of SEEDS) {
    const { columns, data } = drawData(seed, 1e6, true);
    const packed = growBoosted(data, textbookParams(0));
    const tree = unpack(packed, lean());
    const { leaves } = groupsOf(tree, columns);
    expect([...reachedLeaves(packed, data, allRows(ROWS))]).toEqual(leaves);
    expect(leaves.map((leaf) => tree.nodes[leaf].statistics.rows)).toEqual(
      leaves.map((leaf) => leaves.filter((other) => other === leaf).length),
    );
  }
});
