import { expect, test } from "vitest";
import { encodeColumns, encodeDataset } from "../../src/data/encode.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { categoryFeature, numberFeature } from "../support/models.ts";

const encode = (columns, features, needed = [...features.keys()]) =>
  encodeColumns(tableFromColumns(columns), features, needed).map(({ values }) => [...values]);

test("cells are read by the model's types, not by their looks", () => {
  const features = [categoryFeature("zip", ["007", "7", "NA", "true"]), numberFeature("x")];
  const columns = { X: ["007", "NA", "-inf", "", 1, 2, 3], zip: ["007", 7, "7.0", "07", "NA", "?", "TRUE"] };
  expect(encode(columns, features)).toEqual([
    [0, 1, 1, -1, 2, NaN, 3],
    [7, NaN, -Infinity, NaN, 1, 2, 3],
  ]);
});

test("only the columns that are needed must be there and be readable", () => {
  const features = ["temp", "wind", "rain"].map((name) => numberFeature(name));
  expect(encode({ temp: [1], wind: ["calm"] }, features, [0])).toEqual([[1], [NaN], [NaN]]);
  expect(() => encode({ temp: [1], wind: ["calm"] }, features, [1])).toThrow('"calm" in row 1 is not a number');
  expect(() => encode({ tmp: [1] }, features, [0])).toThrow(/no column "temp", which the model reads.*"tmp"/s);
});

test("letter case is overlooked only when one name fits", () => {
  expect(() => encode({ Ab: [1], aB: [2] }, [numberFeature("ab")])).toThrow('no column "ab"');
  expect(() => encode({ T: [1] }, [numberFeature("t"), numberFeature("T")])).toThrow('no column "t"');
});

test.each([
  [
    ["a", "c"],
    ["c", "", "b", "a"],
    ["a", "c", "b"],
    [1, 2, 0],
  ],
  [
    [0, 5],
    ["5.0", "NA", "3", "0"],
    [0, 5, 3],
    [1, 2, 0],
  ],
  [[], ["1.5", "NA", "3", "0"], [], [1.5, 3, 0]],
])("a target of %j keeps the model's labels first", (labels, y, all, values) => {
  const schema = { inputs: [numberFeature("x")], target: "y", labels };
  const dataset = encodeDataset(tableFromColumns({ x: [1, 2, 3, 4], w: [1, 1, 2, 3], y }), schema, [0], {
    weight: "w",
  });
  expect(dataset.target.labels).toEqual(all);
  expect([dataset.target.values, dataset.columns[0].values, dataset.weights].map((list) => [...list])).toEqual([
    values,
    [1, 3, 4],
    [1, 2, 3],
  ]);
});

test("a label in another letter case is not scored as a new class", () => {
  const schema = { inputs: [], target: "y", labels: ["no", "yes"] };
  expect([...encodeDataset(tableFromColumns({ y: ["no", "Yes"] }), schema, []).target.values]).toEqual([0, 1]);
  const apart = { ...schema, labels: ["YES", "yes"] };
  expect(() => encodeDataset(tableFromColumns({ y: ["Yes"] }), apart, [])).toThrow("only in letter case");
});
