import { expect, test } from "vitest";
import { tableFromColumns, train } from "../../../src/index.ts";
import { planOf } from "../../../src/workflow/train/plan.ts";

const x = Array.from({ length: 150 }, (_, row) => (row * 37) % 101);
const table = tableFromColumns({ x, y: x.map((each, row) => "abc"[((each >> 4) + Number(row % 9 === 0)) % 3]) });
const trained = (options) => train(table, { target: "y", effort: 0, test: "none", threads: 1, ...options });

test.each([
  ["1%", 150, 2],
  ["1.1%", 1000, 11],
  ["0%", 150, 1],
])("--min-leaf %s of %i rows is %i", (minLeaf, rows, expected) => {
  const dataset = { rows, target: { labels: [] } };
  expect(planOf(dataset, { minLeaf }, {}).params.minLeaf).toBe(expected);
});

test("a share trains the tree that its number does", async () => {
  const [share, number, none] = await Promise.all(["15%", 23, 1].map((minLeaf) => trained({ minLeaf, prune: "none" })));
  expect(share.trees).toEqual(number.trees);
  expect(share.trees).not.toEqual(none.trees);
});

test("a range trains the model that its list does", async () => {
  const by = (maxDepth) => trained({ grid: { maxDepth, minLeaf: ["2%"] }, metric: "f1-weighted" });
  expect(await by(["1..3", "none"])).toEqual(await by([1, 2, 3, "none"]));
});

test.each([
  [{ grid: { maxDepth: ["5..2"] } }, 'cannot count through "5..2"'],
  [{ grid: { minGain: ["0.1..0.5"] } }, "from one whole number to another"],
  [{ grid: { maxDepth: ["1..99999999999"] } }, "more than the limit"],
  [{ minLeaf: "150%" }, '--min-leaf takes N|P%, not "150%"'],
  [{ minLeaf: 0 }, "--min-leaf takes at least 1"],
])("%j is refused", async (options, message) => {
  await expect(trained(options)).rejects.toThrow(message);
});
