import fc from "fast-check";
import { expect, test } from "vitest";
import { EspalierError } from "../../src/error.ts";
import { predictProbabilities, predictRow } from "../../src/model/evaluate.ts";
import { formatModel, parseModel } from "../../src/model/file.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature, oneOf, randomModel } from "../support/models.ts";

const features = [numberFeature("light"), categoryFeature("room", ["hall", "lab"])];
const small = (inner) =>
  modelOf(features, ["empty", "occupied"], [atMost(0, 365, inner, oneOf(1, [1], leaf(1), leaf(0)))]);

test("every kind of model reads back as it was written", () => {
  for (let seed = 0; seed < 100; seed++) {
    const model = randomModel(seed, { arithmetic: ["fixed", "f32", "f64"][seed % 3] });
    expect(parseModel(formatModel(model))).toEqual(model);
  }
});

test("a leaf among 200 labels is written with those that have a share", () => {
  const labels = Array.from({ length: 200 }, (_, at) => `k${at}`);
  const some = (shares) => labels.map((_, label) => shares[label] ?? 0);
  const leaves = [some({ 3: 0.75, 150: 0.25 }), some({ 3: 1 }), some({ 3: 0.5 }), labels.map(() => 0.005)];
  const [a, b, c, d] = leaves.map((shares) => leaf(3, shares));
  const model = modelOf(features, labels, [atMost(0, 2, atMost(0, 1, a, b), atMost(0, 3, c, atMost(0, 4, d, b)))]);
  const text = formatModel(model);
  expect(text).toContain('{ "label": "k3", "labels": ["k3","k150"], "shares": [0.75,0.25] }');
  expect(text).toContain('{ "label": "k3", "shares": [0.005,');
  expect(parseModel(text)).toEqual(model);
});

test.each([
  ["[-1]", /"statistics.0.weight.0" cannot be -1/],
  ['["1"]', /"statistics.0.weight.0" cannot be "1"/],
  ["7", /"statistics.0.weight" cannot be 7/],
])("weights of %s are refused with their place", (weights, message) => {
  const model = modelOf(features, [], [{ ...leaf(1), statistics: { weight: 5 } }]);
  expect(() => parseModel(formatModel(model).replace("[5]", weights))).toThrow(message);
});

test("a new split changes no line but its own", () => {
  const before = formatModel(small(leaf(0))).split("\n");
  const after = formatModel(small(atMost(0, 20, leaf(0), leaf(1)))).split("\n");
  expect(after.filter((line) => !before.includes(line)).map((line) => line.trim())).toEqual([
    '{ "if": "light", "atMost": 20, "missing": "right" },',
    '{ "label": "empty" },',
  ]);
});

test.each([
  ['"version": 2', '"version": 3', /format version 3.*\nUpgrade espalier/],
  ['"espalier-model"', '"other"', /not an espalier model file/],
  ['"if": "light"', '"if": "dark"', /tree 1, node 1: it reads a feature that the model does not list/],
  ['"atMost": 365', '"atMost": "365"', /tree 1, node 1: "atMost" cannot be "365"/],
  ['"in": ["lab"]', '"in": ["attic"]', /node 3: .* "room" does not list/],
  ['{ "label": "occupied" },', "", /the list ends before the tree does/],
  ['{ "label": "occupied" }', '{ "label": "full" }', /node 4: its label is not one of the model's/],
  ['"atMost": 365', '"atMost": 365, "x": 1', /node 1: "x" is not a field/],
  ['"in": ["lab"]', '"in": ["lab"], "x": 1', /node 3: "x" is not a field/],
  ['"label": "occupied"', '"label": "occupied", "shares": [0,1], "x": 1', /node 4: "x" is not a field/],
  ['"label": "occupied"', '"label": "occupied", "labels": ["empty"]', /node 4: it needs a share for each of its/],
  ['"label": "occupied"', '"label": "occupied", "labels": ["full"], "shares": [1]', /node 4: its labels are not/],
  ['"label": "occupied"', '"label": "empty", "labels": ["empty","empty"], "shares": [1,1]', /its labels are not/],
  ['"trees"', "trees", /JSON is broken/],
])("a file with %s changed to %s is refused with its cause", (from, to, message) => {
  expect(() => parseModel(formatModel(small(leaf(0))).replace(from, to), "m.json")).toThrow(message);
});

test("a mutated file gives a clear error or a model that answers", () => {
  const tokens = ["null", "-1", "1e999", "0.5", "4294967296", '"x"', "[]", "{}", "true", "", '"left"', '"__proto__"'];
  fc.assert(
    fc.property(fc.nat(40), fc.nat(), fc.constantFrom(...tokens), (seed, place, token) => {
      const text = formatModel(randomModel(seed, { leaves: 3, trees: 2 }));
      const spots = [...text.matchAll(/"[^"]*"|-?\d[\d.e-]*|\[[^[\]]*\]/g)];
      const { index, 0: old } = spots[place % spots.length];
      let model = null;
      try {
        model = parseModel(text.slice(0, index) + token + text.slice(index + old.length));
      } catch (error) {
        expect(error).toBeInstanceOf(EspalierError);
        return;
      }
      const row = model.features.map(() => 0);
      expect(predictRow(model, row)).not.toBeNaN();
      if (model.labels.length > 0) expect(predictProbabilities(model, row)).toHaveLength(model.labels.length);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
