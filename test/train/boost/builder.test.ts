// Boosting's tree builder against CART's, which is itself tested against brute force.

import { expect, test } from "vitest";
import { leafIndex } from "../../../src/model/evaluate.ts";
import { seededRandom } from "../../../src/random.ts";
import { boostTrees } from "../../../src/train/boost/rounds.ts";
import { growTree } from "../../../src/train/cart/builder.ts";
import { allRows, prepareData } from "../../../src/train/columns/training-data.ts";
import { compactStatistics } from "../../../src/train/ensemble/compact-nodes.ts";
import { findLeaves } from "../../../src/train/tree/find-leaves.ts";
import { GAIN } from "../../../src/train/tree/packed.ts";
import { textbookParams } from "../../../src/train/tree/params.ts";
import { unpack } from "../../../src/train/tree/unpack.ts";

const ROWS = 700;
const SEEDS = [...Array(30).keys()];

function drawData(seed, distinct, weighted) {
  const random = seededRandom(seed);
  const draw = (make) => Float64Array.from({ length: ROWS }, make);
  const kinds = ["number", "category", "number"];
  const columns = kinds.map((kind, at) => ({
    kind,
    name: `c${at}`,
    values: draw(() => (at < 2 && random() < 0.1 ? Number.NaN : Math.floor(random() * (at === 1 ? 6 : distinct)))),
  }));
  const values = draw(random);
  const target = { name: "y", labels: [], values };
  const weights = draw(() => (weighted ? 1 + random() : 1));
  return { columns, data: prepareData({ rows: ROWS, columns, target, weights }) };
}

async function growBoosted(data, params) {
  const settings = {
    learningRate: 1,
    l1: 0,
    l2: 0,
    rowSample: 1,
    columnSample: 1,
    seed: 0,
    maxNodes: Infinity,
    rounds: 1,
  };
  return (await boostTrees({ data, train: allRows(ROWS), features: [0, 1, 2], params, ...settings })).trees[0];
}

/** The rows in each leaf, in no order. */
function groupByLeaf(tree, columns) {
  const leaves = [...allRows(ROWS)].map((row) =>
    leafIndex(
      tree,
      columns.map(({ values }) => values[row]),
    ),
  );
  return { leaves, groups: leaves.map((leaf) => leaves.indexOf(leaf)) };
}

test("where every value has a bin, a boosted tree without penalties is CART's", async () => {
  for (const seed of SEEDS) {
    const { columns, data } = drawData(seed, seed % 3 ? 16 : 200, false);
    const params = { ...textbookParams(0), maxDepth: 5, minSplit: 40, minLeaf: seed % 2 ? 10 : 2 };
    const packed = await growBoosted(data, params);
    const tree = unpack(packed, compactStatistics());
    const expected = growTree(data, allRows(ROWS), params);
    expect(groupByLeaf(tree, columns).groups).toEqual(groupByLeaf(expected, columns).groups);
    expect(tree.nodes[0].test).toEqual(expected.nodes[0].test);
    const gainError = (gain) => Math.abs(gain / expected.nodes[0].statistics.gain - 1);
    // The two gains are equal in exact arithmetic. A model keeps three digits, so at worst 1.005 becomes 1.00.
    expect(gainError(packed.nodeStats[GAIN])).toBeLessThan(1e-9);
    expect(gainError(tree.nodes[0].statistics.gain)).toBeLessThan(0.005);
  }
});

test("where values share bins, tests send rows where growing did", async () => {
  for (const seed of SEEDS) {
    const { columns, data } = drawData(seed, 1e6, true);
    const packed = await growBoosted(data, textbookParams(0));
    const tree = unpack(packed, compactStatistics());
    const { leaves } = groupByLeaf(tree, columns);
    expect([...findLeaves(packed, data, allRows(ROWS))]).toEqual(leaves);
    expect(leaves.map((leaf) => tree.nodes[leaf].statistics.rows)).toEqual(
      leaves.map((leaf) => leaves.filter((other) => other === leaf).length),
    );
  }
});
