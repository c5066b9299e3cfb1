import { expect, test } from "vitest";
import { clearOfZero, routeZeros } from "../../src/import/lightgbm/zeros.ts";
import { leafIndex } from "../../src/model/evaluate.ts";
import { atMost, leaf, seeded, treeOf } from "../support/models.ts";
import { imported } from "./saved.ts";

const ZERO = Math.fround(1e-35);
const testsOf = (tree) => tree.nodes.filter((node) => node.kind === "split").map((node) => node.test);

test("copied subtrees answer as a walk that checks for zero at every split", () => {
  const random = seeded(3);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const readings = [-2, -1, -2 * ZERO, -ZERO, 0, ZERO, 2 * ZERO, 1, 2, Number.NaN, -Infinity, Infinity];
  for (let run = 0; run < 200; run++) {
    let value = 0;
    const threshold = () => clearOfZero(pick([-1, -ZERO, ZERO, 1, Infinity]));
    const grow = (depth) =>
      depth === 0
        ? leaf(value++)
        : atMost(pick([0, 1]), threshold(), grow(depth - 1), grow(depth - 1), pick(["left", "right"]));
    const tree = treeOf(grow(4));
    const zeroIsMissing = new Set(testsOf(tree).filter(() => random() < 0.8));
    const walk = (row) => {
      let node = tree.nodes[0];
      while (node.kind === "split") {
        const x = row[node.test.feature];
        const missing = Number.isNaN(x) || (zeroIsMissing.has(node.test) && Math.abs(x) <= ZERO);
        node = tree.nodes[node[missing ? node.test.missing : x <= node.test.threshold ? "left" : "right"]];
      }
      return node.value;
    };
    const [routed] = routeZeros([tree], zeroIsMissing);
    const rows = readings.flatMap((a) => readings.map((b) => [a, b]));
    expect(rows.map((row) => routed.nodes[leafIndex(routed, row)].value)).toEqual(rows.map(walk));
  }
});

test("a tree whose copies would not fit in memory is refused", () => {
  let root = leaf(0);
  for (let feature = 0; feature < 40; feature++) root = atMost(feature, -1, root, leaf(1), "left");
  const tree = treeOf(root);
  expect(() => routeZeros([tree], new Set(testsOf(tree)))).toThrow(/zero_as_missing would add more than the limit/);
});

test("an ordered category that another column could be mistaken for needs --categorical", async () => {
  const twin = (text) => text.replace(/(feature_infos=\S+ )\S+/, "$1[0:1]");
  const name = "lightgbm-4.7/ordered.txt";
  await expect(imported(name, {}, twin)).rejects.toThrow(/does not say which columns.*red, green.*\n.*--categorical/);
  const { model } = await imported(name, { categorical: ["site", "colour"] }, twin);
  expect(model).toEqual((await imported(name)).model);
  await expect(imported(name, { categorical: ["heat", "site"] })).rejects.toThrow(/--categorical does not fit/);
  await expect(imported(name, { categorical: ["color"] })).rejects.toThrow(/Did you mean "colour"/);
});

test("pandas names go to their own column when another holds plain codes", async () => {
  const edit = (text) => text.replace(/pandas_categorical:.*/, 'pandas_categorical:[["a", "b", true, 4.5]]');
  const { features } = (await imported("lightgbm-4.7/codes.txt", {}, edit)).model;
  expect(features[3].categories).toEqual(["a", "b", "True", "4.5"]);
  expect(features[4].categories.slice(0, 3)).toEqual(["0", "1", "2"]);
});

test("Windows line endings change nothing", async () => {
  const name = "lightgbm-4.7/two.txt";
  expect((await imported(name, {}, (text) => text.replaceAll("\n", "\r\n"))).model).toEqual(
    (await imported(name)).model,
  );
});
