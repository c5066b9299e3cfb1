import { describe, expect, test } from "vitest";
import { floatRounder } from "../../../src/emit/js/helpers.ts";
import { numberLiteral } from "../../../src/emit/js/literals.ts";
import { stepFloat } from "../../../src/maths.ts";
import { ENGINES } from "../../../src/verify/js/run.ts";
import { need } from "../../support/command.ts";
import {
  atMost,
  categoryFeature,
  leaf,
  MODEL_KINDS,
  modelOf,
  numberFeature,
  oneOf,
  randomModel,
  seeded,
} from "../../support/models.ts";
import { awkwardModel, chain, expectExact, setModels, variants } from "./support.ts";

const RUNS = [
  ["Node", "ts", "speed"],
  ["Node", "cjs", "speed"],
  ...["Duktape", "MuJS", "QuickJS"].flatMap((engine) => [
    [engine, "es5", "speed"],
    [engine, "es5", "size"],
  ]),
];

const SUM = { combine: "sum", arithmetic: "fixed", base: [0], multiplier: 1, divisor: 1, link: "identity" };

/** Doubles of every length and size. */
function awkwardNumbers(count) {
  const random = seeded(1);
  const some = Array.from({ length: count }, (_, index) => {
    const exponent = Math.round((random() - 0.5) * (index % 5 === 0 ? 600 : 40));
    return Number(`${(random() - 0.5).toFixed(2 + (index % 17))}e${exponent}`);
  });
  return [...some, Number.MIN_VALUE, Number.MAX_VALUE, -Number.MAX_VALUE, 2 ** 53 + 2, 1e15, 1e21, 1e23, 0.1 + 0.2];
}

function exactIn(context, engine, ...rest) {
  if (engine === "Duktape" || engine === "MuJS") need(context, ENGINES[engine]);
  return expectExact(engine, ...rest);
}

describe.for(RUNS)("%s runs %s for %s", ([engine, format, optimize]) => {
  const exact = (context, model, options = {}, rows?) =>
    exactIn(context, engine, format, model, { optimize, ...options }, rows);
  const offset = RUNS.findIndex((run) => run.join() === [engine, format, optimize].join());

  test.for(MODEL_KINDS)("a random %s, on and beside every threshold", async (kind, context) => {
    const seed = offset * 7 + MODEL_KINDS.indexOf(kind);
    const arithmetic = ["fixed", "f32", "f64"][offset % 3];
    const model = randomModel(seed, {
      kind,
      arithmetic,
      trees: 3,
      leaves: /classifier|regressor/.test(kind) ? 300 : 6,
    });
    for (const [index, each] of [model, ...variants(model)].entries()) {
      await exact(context, each, { probabilities: true, input: (seed + index) % 2 ? "array" : "object" });
    }
  });

  test.for(["left", "right"])("a tree 599 deep, with missing values going %s", (side, context) =>
    exact(context, chain(599, side)),
  );

  test.for(["number", "category"])("awkward names of %s columns", (kind, context) =>
    exact(context, awkwardModel(kind), { probabilities: true }),
  );

  test("numbers of any length and size, as thresholds and as values", (context) => {
    const numbers = [...new Set(awkwardNumbers(300))].sort((a, b) => a - b);
    const grow = (from, to, middle = (from + to) >> 1) =>
      from === to ? leaf(numbers[from]) : atMost(0, numbers[middle], grow(from, middle), grow(middle + 1, to));
    return exact(context, modelOf([numberFeature("x")], [], [grow(0, numbers.length - 1)]));
  });

  test("long lists of categories, which are sets", async (context) => {
    for (const model of setModels()) await exact(context, model);
  });

  test("a split on 5,000 categories", (context) => {
    const categories = Array.from({ length: 10_000 }, (_, code) => `c${code}`);
    const root = oneOf(
      0,
      [...categories.keys()].filter((code) => code % 2),
      leaf(0),
      leaf(1),
      "left",
    );
    const rows = [[Number.NaN], [-1], [0], [1], [9998], [9999]];
    return exact(context, modelOf([categoryFeature("c", categories)], ["a", "b"], [root]), {}, rows);
  });
});

// Each large model runs where it meets a limit of the engine's.
test.for([
  ["MuJS", "speed"],
  ["MuJS", "size"],
])("10,000 stumps in %s for %s", ([engine, optimize], context) => {
  const stumps = Array.from({ length: 10_000 }, (_, tree) => atMost(0, tree, leaf(tree), leaf(-1)));
  const margin = { ...SUM, divisor: 1e7, link: "sigmoid", threshold: { label: 1, above: 3e7 } };
  const model = modelOf([numberFeature("x")], ["a", "b"], stumps, margin);
  return exactIn(context, engine, "es5", model, { optimize, probabilities: true }, [[-1], [7000], [Number.NaN]]);
});

test.for([
  ["MuJS", "speed"],
  ["Duktape", "size"],
])("a forest with 80,000 different shares in %s for %s", ([engine, optimize], context) => {
  const grow = (from, to, middle = (from + to) >> 1) =>
    from === to
      ? leaf(
          0,
          [0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 0.9375].map((share) => from + share),
        )
      : atMost(0, middle, grow(from, middle), grow(middle + 1, to));
  const ensemble = { ...SUM, combine: "shares", arithmetic: "f64", base: Array(8).fill(0) };
  const model = modelOf([numberFeature("x")], [..."abcdefgh"], [grow(0, 4999), grow(5000, 9999)], ensemble);
  return exactIn(context, engine, "es5", model, { optimize, probabilities: true }, [[0], [4321], [9999]]);
});

test.for([
  ["MuJS", "speed"],
  ["Duktape", "size"],
  ["QuickJS", "speed"],
])("a tree of 40,000 nodes in %s for %s", ([engine, optimize], context) => {
  const grow = (from, to, middle = (from + to) >> 1) =>
    from === to ? leaf(from) : atMost(200, middle, grow(from, middle), grow(middle + 1, to));
  const features = Array.from({ length: 201 }, (_, index) => numberFeature(`x${index}`));
  const rows = Array.from({ length: 200 }, (_, row) => features.map(() => row * 101));
  return exactIn(context, engine, "es5", modelOf(features, [], [grow(0, 20_000)]), { optimize }, rows);
});

test.for(["MuJS", "Duktape"])("the highest of 600 scores in %s", (engine, context) => {
  const labels = [...Array(600).keys()];
  const stumps = labels.map((label) => atMost(0, label, leaf(-label), leaf(label)));
  const model = modelOf([numberFeature("x")], labels, stumps, { ...SUM, base: labels.map(() => 0), link: "softmax" });
  return exactIn(context, engine, "es5", model, {}, [[-1], [299.5], [300.5], [600]]);
});

test("an ES module answers as the model does", () =>
  expectExact("Node", "mjs", randomModel(1), { probabilities: true }));

test("ES5 rounds to a float as Math.fround does, ties and both ends of the range included", () => {
  const fround = new Function("x", floatRounder("fround", "es5").body);
  const floats = [0, 3.4028234663852886e38, ...awkwardNumbers(20_000).map(Math.fround)];
  const ties = floats.map((float) => (float + stepFloat(float, 1)) / 2);
  const numbers = [...awkwardNumbers(20_000), ...ties, 3.4028235677973366e38, 3.4028235677973362e38];
  expect(numbers.filter((x) => !Number.isNaN(x) && fround(x) !== Math.fround(x))).toEqual([]);
});

test("ES5 keeps a short number that every engine reads exactly, and builds any other from such numbers", () => {
  const spelled = (numbers) => numbers.map((x) => numberLiteral(x, "es5"));
  expect(spelled([2.5, 4.7, -365, -0, Infinity])).toEqual(["2.5", "4.7", "-365", "-0", "Infinity"]);
  expect(spelled([-2.45, 1e-7])).toEqual(["(-245 / 100)", "(1 / 1e7)"]);
  expect(numberLiteral(Math.fround(0.1), "es5")).toMatch(/^\(.+ \+ .+\)$/);
});
