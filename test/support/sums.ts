// Seeded models with sums and linear leaves, with readings that sit on and beside their quanta and thresholds.

import { TYPES } from "../../src/emit/program/scalars.ts";
import { floatReading, nextDown, stepFloat } from "../../src/maths.ts";
import { featureFunction, withInputs } from "../../src/model/features.ts";
import { sumFeature } from "../../src/model/sums.ts";
import { atMost, categoryFeature, leaf, oneOf, seeded, treeOf } from "./models.ts";

/** Float inputs; double inputs; integer inputs; floats and integers beside a category and a formula. */
export const SUM_KINDS = ["float", "double", "whole", "mixed"];

/** A classifier; a regressor with constant leaves; one with linear leaves; boosted trees that test sums. */
const SUM_SHAPES = ["classifier", "regressor", "linear", "ensemble"];

const BOOSTED = { combine: "sum", arithmetic: "fixed", base: [0], multiplier: 1, divisor: 1, link: "identity" };

/** The model with `declared` types for C, and `rows` of readings that those types hold. */
export function randomSumCase(
  seed,
  { kind = SUM_KINDS[seed % 4], shape = SUM_SHAPES[(seed >> 2) % 4], leaves = 12, terms = 3 } = {},
) {
  const random = seeded(seed);
  const below = (count) => Math.floor(random() * count);
  const pick = (items) => items[below(items.length)];
  const numbers = ["a", "b c", "d", "e"].map((name, at) => ({
    kind: "number",
    name,
    precision: kind === "double" || kind === "whole" ? "f64" : "f32",
    ...(random() < 0.3 && { missingCodes: ["99"] }),
    ...((kind === "whole" || (kind === "mixed" && at > 1)) && { type: pick(["i8", "u8", "i16", "u16", "i32", "u32"]) }),
  }));
  const inputs = kind === "mixed" ? [...numbers, categoryFeature("colour", ["blue", "green", "red"])] : numbers;
  const computed = kind === "mixed" ? [{ kind: "number", name: "f", precision: "f32", formula: ["*", "a", 0.5] }] : [];
  const channels = [...numbers, ...computed].map(({ name, type }) => {
    const wide = type?.endsWith("32");
    const shift = type ? (wide ? pick([-16, -3, 2]) : below(12) - 3) : pick([-20, -2, 0, 7, 13, 40]);
    return { name, shift, centre: 1024 * (type && !wide ? below(5) : pick([0, below(41) - 20, 100_000])) };
  });
  const drawTerms = (fewest, heaviest) =>
    channels
      .map((channel) => ({ channel, order: random() }))
      .sort((a, b) => a.order - b.order)
      .slice(0, fewest + below(terms - fewest + 1))
      .map(({ channel }, at) => ({
        ...channel,
        weight: pick([1, heaviest, 1 + below(heaviest)]) * (at === 0 && fewest > 1 ? 1 : pick([1, -1])),
      }));
  const sums = [];
  while (sums.length < Math.ceil(leaves / 2))
    sums.push(sumFeature(drawTerms(2, 31), (name) => sums.some((sum) => sum.name === name)));
  const schema = withInputs(inputs, [...computed, ...sums]);

  const reading = ({ type }, { shift, centre }) => {
    const edge =
      (centre + pick([-8193, -8192, -1, 0, 8191, 8192, below(4000) - 2000, below(4000) - 2000])) * 2 ** -shift;
    if (type) {
      const [low, high] = TYPES[type].range;
      return Math.max(low, Math.min(high, pick([low, high, 99, Math.floor(edge), Math.floor(edge) - 1]))) + 0;
    }
    if (random() < 0.15) return pick([0, -0, 99, Number.NaN, Infinity, -3e38, -1e-40, kind === "double" ? 1e300 : 1]);
    if (kind === "double") return pick([edge, nextDown(edge), edge * (1 - 4e-8)]);
    return floatReading(pick([Math.fround(edge), stepFloat(Math.fround(edge), -1)]));
  };
  const rows = Array.from({ length: 120 }, () =>
    inputs.map((input, at) => (input.kind === "category" ? below(3) : reading(input, channels[at]))),
  );

  const labels = shape === "classifier" ? ["no", "maybe", "yes"] : [];
  const shift = pick([-3, 0, 6, 20]);
  let count = 0;
  const randomLeaf = () => {
    if (shape === "classifier") return leaf(count++ % 3);
    if (shape !== "linear") return leaf(++count);
    const [intercept, reach] = [below(pick([200, 60_000, 16_000_000])) - 100, pick([50, 3000, 500_000])];
    const constant = leaf(intercept * 2 ** -shift);
    if (count++ > 0 && random() < 0.3) return constant;
    const limits = { low: intercept - below(reach), high: intercept + below(reach) };
    return { ...constant, linear: { intercept, terms: drawTerms(1, pick([100, 8191])), ...limits, shift } };
  };
  const firstSum = inputs.length + computed.length;
  const grow = (size, reaching) => {
    if (size === 1 || reaching.length < 2) return randomLeaf();
    const feature = random() < 0.7 ? firstSum + below(sums.length) : below(firstSum);
    const met = reaching.map((row) => row[feature]).filter((value) => Math.abs(value) < 1e38);
    const value = met.sort((a, b) => a - b)[met.length >> 1] ?? 0;
    const category = schema.features[feature].kind === "category";
    const threshold = pick([value + 0, nextDown(value)]);
    const goesLeft = (row) => (category ? row[feature] === 1 : row[feature] <= threshold);
    const sides = [reaching.filter(goesLeft), reaching.filter((row) => !goesLeft(row))];
    const range = TYPES[inputs[feature]?.type]?.range;
    const outside = range && (threshold < range[0] || threshold >= range[1]);
    if (outside || sides.some(({ length }) => length === 0)) return grow(size - 1, reaching);
    const [left, right] = [grow(size >> 1, sides[0]), grow(size - (size >> 1), sides[1])];
    if (category) return oneOf(feature, [1], left, right);
    return atMost(feature, threshold, left, right, feature < firstSum ? pick(["left", "right"]) : "right");
  };
  const values = rows.map(featureFunction(schema));
  const trees = Array.from({ length: shape === "ensemble" ? 3 : 1 }, () => treeOf(grow(leaves, values)));
  const task = labels.length > 0 ? "classification" : "regression";
  const model = { task, target: "y", ...schema, labels, trees, ...(shape === "ensemble" && { ensemble: BOOSTED }) };
  return { model, declared: inputs.map(({ type }) => ({ type })), rows };
}
