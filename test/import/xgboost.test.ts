import { expect, test } from "vitest";
import { parseUbjson } from "../../src/import/xgboost/ubjson.ts";
import { leafIndex } from "../../src/model/evaluate.ts";
import { caseNamed, imported } from "./saved.ts";

test.each(["1.7", "3.4"])("--rounds overrules the saver's own habit after early stopping, in %s", async (version) => {
  for (const file of ["stopped.json", "stopped-booster.json"]) {
    const name = `xgboost-${version}/${file}`;
    const { learner } = JSON.parse(caseNamed(name).files[file].toString().replaceAll("NaN", "null"));
    const counts = [];
    for (const rounds of ["best", "all"]) counts.push((await imported(name, { rounds })).model.trees.length);
    expect(counts).toEqual([
      Number(learner.attributes.best_iteration) + 1,
      learner.gradient_booster.model.trees.length,
    ]);
    expect(counts[0]).toBeLessThan(counts[1]);
    expect((await imported(name)).notices[0]).toMatch(/--rounds/);
  }
});

test.each([
  ["-Infinity", ["no", "no"]],
  ["Infinity", ["yes", "yes"]],
])("a bare %s is a limit, and stays text inside a name", async (limit, sides) => {
  const edit = (text) => {
    const saved = JSON.parse(text);
    saved.learner.feature_names = ['"NaN', "Infinity", "a", "b", "c"];
    Object.assign(saved.learner.gradient_booster.model.trees[0], {
      left_children: [1, -1, -1],
      right_children: [2, -1, -1],
      split_indices: [0, 0, 0],
      split_conditions: ["LIMIT", 1, 2],
      default_left: [1, 0, 0],
    });
    return JSON.stringify(saved).replace('"LIMIT"', limit);
  };
  const { trees, features } = (await imported("xgboost-3.4/reg-squarederror.json", {}, edit)).model;
  const sideOf = (x) => ["", "yes", "no"][trees[0].nodes[leafIndex(trees[0], [x])].value];
  expect([-3e38, 3e38, Number.NaN].map(sideOf)).toEqual([...sides, "yes"]);
  expect(features.slice(0, 2).map((feature) => feature.name)).toEqual(['"NaN', "Infinity"]);
});

test("category names that an older release garbled are not trusted", async () => {
  const { model, notices } = await imported("xgboost-3.1/many.json");
  expect(model.features[3].categories).toEqual(["0", "1", "2", "3"]);
  expect(notices.join()).toMatch(/"colour" are the codes/);
});

test("UBJSON that claims too much, or nests without end, is refused at once", () => {
  const read = (text) => () => parseUbjson(Buffer.from(text, "latin1"));
  expect(read("{i\x01a[$d#L\x00\x00\xff\xff\xff\xff\xff\xff")).toThrow(/cut short/);
  expect(read("{i\x01a[#L\x00\x00\xff\xff\xff\xff\xff\xffZ")).toThrow(/cut short/);
  expect(read(`{i\x01a${"[".repeat(100_000)}`)).toThrow(/nests too deeply/);
  expect(read("{i\x01a[TFZSi\x02hiI\x01\x00]}")()).toEqual({ a: [true, false, null, "hi", 256] });
});
