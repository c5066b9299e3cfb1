import { expect, test } from "vitest";
import { growTree } from "../../../src/train/cart/builder.ts";
import { refitTree } from "../../../src/train/cart/refit.ts";
import { allRows, prepareData } from "../../../src/train/columns/training-data.ts";
import { textbookParams } from "../../../src/train/tree/params.ts";

const columns = [{ kind: "number", values: Float64Array.of(1, 2, 3, 4) }];
const data = prepareData({ rows: 4, columns, target: { labels: [], values: Float64Array.of(0, 1, 10, 11) } });
const params = textbookParams(0);
const tree = growTree(data, allRows(4), params);

test("refitting a tree to its own rows changes nothing", () => {
  expect(refitTree(tree, data, allRows(4), params)).toEqual(tree);
});

test("a split that sends all the new rows one way is dropped", () => {
  expect(refitTree(tree, data, Int32Array.of(2, 3), params).nodes).toMatchObject([
    { test: { threshold: 3.5 }, statistics: { rows: 2, mean: 10.5, gain: 0.5 } },
    { value: 10 },
    { value: 11 },
  ]);
});
