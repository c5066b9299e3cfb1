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
