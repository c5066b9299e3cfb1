// The growers that count, against the single tree's, which is itself tested against brute force.

import { expect, test } from "vitest";
import { leafIndex } from "../../../src/model/evaluate.ts";
import { seededRandom } from "../../../src/random.ts";
import { allRows, prepareData } from "../../../src/train/columns.ts";
import { BaggedGrower } from "../../../src/train/ensemble/bagged-tree.ts";
import { boostTrees } from "../../../src/train/ensemble/boost-rounds.ts";
import { Packer, Unpacker } from "../../../src/train/ensemble/packed.ts";
import { reachedLeaves } from "../../../src/train/ensemble/route.ts";
import { growTree } from "../../../src/train/grow.ts";
import { textbookGrowth } from "../../../src/train/settings.ts";

const ROWS = 300;
const SEEDS = [...Array(30).keys()];

function drawData(seed, classes, levels, weighted) {
  const random = seededRandom(seed);
  const draw = (make) => Float64Array.from({ length: ROWS }, make);
  const kinds = classes > 2 ? ["number", "number", "number"] : ["number", "category", "number"];
  const columns = kinds.map((kind, at) => ({
    kind,
    name: `c${at}`,
    values: draw(() => (at < 2 && random() < 0.1 ? Number.NaN : Math.floor(random() * (at === 1 ? 6 : levels)))),
  }));
  const values = draw(() => (classes > 0 ? Math.floor(random() * classes) : random()));
  const target = { name: "y", labels: [...Array(classes).keys()], values };
  const weights = draw(() => (weighted ? 1 + random() : 1));
  return { columns, data: prepareData({ rows: ROWS, columns, target, weights }) };
}

function growBagged(data, growth) {
  const packer = new Packer(ROWS, () => undefined);
  new BaggedGrower(data, data.weights, growth).grow(allRows(ROWS), [0, 1, 2], 3, seededRandom(0), packer);
  return packer.finish();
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

test.each([
  ["a forest's, for values", growBagged, 0],
  ["a forest's, for two classes", growBagged, 2],
  ["a forest's, for four classes", growBagged, 4],
  ["boosting's, without penalties", growBoosted, 0],
])("where every value has a bin, the tree is CART's: %s", (_, grow, classes) => {
  for (const seed of SEEDS) {
    const { columns, data } = drawData(seed, classes, 16, grow === growBagged);
    const growth = { ...textbookGrowth(classes), maxDepth: 4, minSplit: 40, minLeaf: seed % 2 ? 9 : 1 };
    if (grow === growBoosted) growth.minLeaf++;
    const tree = new Unpacker().unpack(grow(data, growth));
    const expected = growTree(data, allRows(ROWS), growth);
    expect(groupsOf(tree, columns).groups).toEqual(groupsOf(expected, columns).groups);
    expect(tree.nodes[0].test).toEqual(expected.nodes[0].test);
    expect(tree.nodes[0].statistics.gain / expected.nodes[0].statistics.gain).toBeCloseTo(1, 1.9);
  }
});

test.each([growBagged, growBoosted])("where values share bins, tests send rows where growing did", (grow) => {
  for (const seed of SEEDS) {
    const { columns, data } = drawData(seed, 0, 1e6, true);
    const packed = grow(data, textbookGrowth(0));
    const tree = new Unpacker().unpack(packed);
    const { leaves } = groupsOf(tree, columns);
    expect([...reachedLeaves(packed, data.columns, allRows(ROWS), allRows(ROWS))]).toEqual(leaves);
    expect(leaves.map((leaf) => tree.nodes[leaf].statistics.rows)).toEqual(
      leaves.map((leaf) => leaves.filter((other) => other === leaf).length),
    );
  }
});
