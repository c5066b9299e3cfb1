import { expect, test } from "vitest";
import { modelOf } from "../../src/import/naming.ts";
import { atMost, leaf, treeOf } from "../support/models.ts";
import { imported } from "./saved.ts";

const namesOf = ({ model }) => model.features.map((feature) => feature.name);

test("names come from the user where the file has none, and a notice says when neither gave them", async () => {
  const bare = await imported("xgboost-3.4/softmax.json");
  expect([namesOf(bare), bare.model.labels]).toEqual([
    ["c1", "c2", "c3", "c4", "c5"],
    [0, 1, 2],
  ]);
  expect(bare.notices).toEqual(["--na", "--features", "--labels"].map((flag) => expect.stringContaining(flag)));

  const features = ["a", "b b", "__proto__", "d", "e"];
  const given = await imported("xgboost-3.4/softmax.json", {
    features,
    labels: ["z", "y", "x"],
    target: "t",
    na: ["nan"],
  });
  expect([namesOf(given), given.model.labels, given.model.target]).toEqual([features, ["z", "y", "x"], "t"]);
  expect(given.notices).toEqual([]);
});

test.each([
  ["7,-3", [7, -3]],
  ["007,8", ["007", "8"]],
  ["1.5,2", ["1.5", "2"]],
  ["-0,0", ["-0", "0"]],
  ["9007199254740993,1", ["9007199254740993", "1"]],
])("the labels %s are numbers only if all are plain whole numbers", async (text, labels) => {
  expect((await imported("lightgbm-4.7/two.txt", { labels: text.split(",") })).model.labels).toEqual(labels);
});

test("a pipeline names its target, and keeps its indexer's order of labels", async () => {
  const { model } = await imported("spark-4.1/boosted-two");
  expect([model.target, model.labels]).toEqual(["outcome", ["no", "yes"]]);
});

test("--categories names codes, and may go past the last that a split lists", async () => {
  const colours = ["red", "green", "blue", "tan", "pink"];
  for (const categories of [{ c4: colours }, [`c4=${colours}`]]) {
    const { model, notices } = await imported("xgboost-3.4/codes.json", { categories });
    expect(model.features[3].categories).toEqual(colours);
    expect(notices.at(-1)).toMatch(/^The categories of "c5" are/);
  }
});

test.each([
  ["lightgbm-4.7/two.txt", { features: ["a"] }, /--features lists 1 name, but the model has 5/],
  ["lightgbm-4.7/two.txt", { features: ["flow", "heat", "a", "b", "c"] }, /"flow" in a different place/],
  ["lightgbm-4.7/two.txt", { labels: ["a", "a"] }, /one name twice/],
  ["lightgbm-4.7/two.txt", { categories: ["heat=a,b"] }, /"heat", which is not a column of categories/],
  ["lightgbm-4.7/two.txt", { categories: ["colour"] }, /--categories takes COL=a,b/],
  ["lightgbm-4.7/two.txt", { rounds: "all" }, /--rounds is for XGBoost/],
  ["lightgbm-4.7/huber.txt", { labels: ["a", "b"] }, /--labels does not apply/],
  ["sklearn-1.9/tree-many.json", { labels: ["low", "mid", "high"] }, /in a different place/],
  ["xgboost-3.4/codes.json", { categories: ["c5=a,b"] }, /lists 2 names/],
  ["xgboost-3.4/codes.json", { categorical: ["c4"] }, /--categorical is for LightGBM/],
  ["xgboost-3.4/codes.json", { rounds: "best" }, /did not stop early/],
])("%s refuses %j", async (name, options, message) => {
  await expect(imported(name, options)).rejects.toThrow(message);
});

test.each([
  [[0.15, 2.5], false, "f32"],
  [[1.00000001, 1.00000002], false, "f64"],
  [[16777216.5], false, "f64"],
  [[Infinity], false, "f32"],
  [[16777217], true, "f32"],
])("thresholds %j, with inputs rounded: %s, need an %s", (thresholds, roundsInputs, precision) => {
  const trees = thresholds.map((threshold) => treeOf(atMost(0, threshold, leaf(0), leaf(1))));
  expect(modelOf({ columns: [{}], trees, roundsInputs }, {}).features[0].precision).toBe(precision);
});

test("labels that spell true and false are booleans, in the order given", async () => {
  const { model } = await imported("lightgbm-4.7/two.txt", { labels: ["True", "False"] });
  expect(model.labels).toEqual([true, false]);
});
