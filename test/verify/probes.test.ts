import { expect, test } from "vitest";
import { leafIndex } from "../../src/model/evaluate.ts";
import { nodeRegions } from "../../src/model/region.ts";
import { probeCount, probeRows } from "../../src/verify/probes.ts";
import { heldAs } from "../../src/verify/readings.ts";
import { atMost, leaf, modelOf, numberFeature, randomModel } from "../support/models.ts";

const stump = (threshold) => modelOf([numberFeature("x")], ["a", "b"], [atMost(0, threshold, leaf(0), leaf(1))]);
const readings = (model, domain) => [...probeRows(model, [domain])].flat();
const I8 = { least: -128, most: 127, missing: true, sentinel: 7 };

test("probes reach every leaf that any input reaches", () => {
  for (let seed = 0; seed < 30; seed++) {
    const model = randomModel(seed);
    const rows = [...probeRows(model)];
    for (const tree of model.trees) {
      const reachable = [...nodeRegions(tree, model.features)].filter(({ index }) => tree.nodes[index].kind === "leaf");
      expect(new Set(rows.map((row) => leafIndex(tree, row)))).toEqual(new Set(reachable.map(({ index }) => index)));
    }
  }
});

test("probes sit on a threshold and on its neighbours in the input's own type", () => {
  expect(readings(stump(1), "f64")).toEqual(expect.arrayContaining([1, 1.0000000000000002, 0.9999999999999999, NaN]));
  expect(readings(stump(1), "f32")).toEqual(expect.arrayContaining([1, 1.0000001, 0.99999994, NaN, -0, Infinity]));
  expect(readings(stump(-6.5), I8)).toEqual(expect.arrayContaining([-8, -7, -6, -128, 127, NaN]));
});

test("probes step over a sentinel, which is no reading", () => {
  for (const threshold of [6.5, 7.5]) {
    expect(readings(stump(threshold), I8)).toEqual(expect.arrayContaining([6, 8]));
    expect(readings(stump(threshold), I8)).not.toContain(7);
  }
});

test("a leaf that no whole number reaches is probed with a missing value", () => {
  const inner = atMost(0, 1.2, leaf(0), leaf(1));
  const model = modelOf([numberFeature("x")], ["a", "b"], [atMost(0, 1.7, inner, leaf(0), "left")]);
  expect([...probeRows(model, [I8])].at(-2)).toEqual([NaN]);
});

test("a limit gives the same sample each time, of about that size", () => {
  const model = randomModel(1, { kind: "sum", trees: 50, leaves: 60 });
  const sample = [...probeRows(model, [], 1000)];
  expect(probeCount(model)).toBeGreaterThan(20_000);
  expect(sample.length).toBeGreaterThan(300);
  expect(sample.length).toBeLessThan(1100);
  expect([...probeRows(model, [], 1000)]).toEqual(sample);
  expect([...probeRows(model, [], 1)].length).toBeGreaterThan(0);
});

test("a table's value is held as the input's type would hold it", () => {
  expect([16777217, 2.45].map((value) => heldAs(value, "f32"))).toEqual([16777216, 2.45]);
  expect([6, 6.5, 7, 128, NaN].map((value) => heldAs(value, I8))).toEqual([6, undefined, NaN, undefined, NaN]);
  expect(heldAs(NaN, { least: 0, most: 255, missing: false })).toBeUndefined();
});
