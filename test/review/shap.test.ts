import { expect, test } from "vitest";
import { goesLeft, predictProbabilities, predictRow } from "../../src/model/evaluate.ts";
import { gaussLegendre } from "../../src/review/quadrature.ts";
import { shapOf } from "../../src/review/shap.ts";
import { atMost, leaf, MODEL_KINDS, modelOf, numberFeature, randomModel, seeded } from "../support/models.ts";

/** Gives every leaf a random weight, now and then none, and every split the sum of its children's. */
function weighted(model, random) {
  const trees = model.trees.map((tree) => {
    const nodes = [...tree.nodes];
    for (let index = nodes.length - 1; index >= 0; index--) {
      const node = nodes[index];
      const weight =
        node.kind === "leaf"
          ? Math.floor(random() * 9)
          : nodes[node.left].statistics.weight + nodes[node.right].statistics.weight;
      nodes[index] = { ...node, statistics: { weight } };
    }
    return { ...tree, nodes };
  });
  return { ...model, trees };
}

const readingsOf = (model, rows) => ({
  rows: rows.length,
  columns: model.features.map((feature, index) => ({
    ...feature,
    values: Float64Array.from(rows, (row) => row[index]),
  })),
});

/** The model's output for `label` when only the features in the bit set `known` are read. */
function expectedOutput({ ensemble, labels, trees }, row, label, known) {
  const margin = ensemble?.base.length === 1 && labels.length === 2;
  const total = margin ? 0 : label;
  const below = (tree, index) => {
    const node = tree.nodes[index];
    if (node.kind === "leaf") {
      if (ensemble?.combine === "vote") return Number(node.value === label);
      return node.shares?.[label] ?? (tree.output === total ? node.value : 0);
    }
    if (known & (1 << node.test.feature))
      return below(tree, goesLeft(node.test, row[node.test.feature]) ? node.left : node.right);
    const share = node.statistics.weight ? tree.nodes[node.left].statistics.weight / node.statistics.weight : 0.5;
    return share * below(tree, node.left) + (1 - share) * below(tree, node.right);
  };
  const sum = trees.reduce((sum, tree) => sum + below(tree, 0), ensemble?.base[total] ?? 0);
  return ((margin && label === 0 ? -1 : 1) * sum) / (ensemble?.divisor ?? 1);
}

/** Shapley's definition: a feature's mean contribution over every order in which the features could be learnt. */
function bruteForce(count, worth) {
  const factorial = (n) => (n > 1 ? n * factorial(n - 1) : 1);
  const worths = Array.from({ length: 1 << count }, (_, known) => worth(known));
  return Array.from({ length: count }, (_, feature) =>
    worths.reduce((sum, without, known) => {
      if (known & (1 << feature)) return sum;
      const size = known.toString(2).replaceAll("0", "").length;
      const orders = (factorial(size) * factorial(count - size - 1)) / factorial(count);
      return sum + orders * (worths[known | (1 << feature)] - without);
    }, 0),
  );
}

function expectShapley(model, rows, labels) {
  const width = model.features.length;
  const { bases, values } = shapOf(model, readingsOf(model, rows), labels);
  rows.forEach((row, index) => {
    const worth = (known) => expectedOutput(model, row, labels[index], known);
    const found = [bases[index], ...values.subarray(index * width, (index + 1) * width)];
    expect(found).toEqual([worth(0), ...bruteForce(width, worth)].map((value) => expect.closeTo(value, 10)));
  });
}

const randomRow = (random) =>
  [0, 1, 2, 3].map((at) =>
    random() < 0.15 ? Number.NaN : at < 3 ? random() * 200 - 100 : Math.floor(random() * 4) - 1,
  );

test.each(MODEL_KINDS)("SHAP values of a %s equal brute-force Shapley values", (kind) => {
  for (let seed = 0; seed < 15; seed++) {
    const random = seeded(seed);
    const model = weighted(randomModel(seed, { kind, leaves: 1 + 2 * seed, trees: 3 }), random);
    const rows = Array.from({ length: 6 }, () => randomRow(random));
    const labels = rows.map(() => Math.floor(random() * model.labels.length));
    expectShapley(model, rows, labels);
  }
});

const chain = (depth, width, random) => {
  let root = leaf(random());
  for (let level = 0; level < depth; level++) root = atMost(level % width, -level / depth, root, leaf(random()));
  const features = Array.from({ length: width }, (_, index) => numberFeature(`x${index}`));
  return weighted(modelOf(features, [], [root]), random);
};

test.each([5, 6, 9])("they are exact when a path reads %i features", (width) => {
  const random = seeded(width);
  const rows = [0.5, 1, 5].map((reach) => Array.from({ length: width }, () => -reach * random()));
  expectShapley(chain(2 * width, width, random), rows, [0, 0, 0]);
});

test("they sum to the prediction down a path of 600 splits on 300 features", () => {
  const random = seeded(1);
  const model = chain(600, 300, random);
  const row = model.features.map(() => -0.99 - random());
  const { bases, values } = shapOf(model, readingsOf(model, [row]), [0]);
  expect(values.reduce((a, b) => a + b, bases[0])).toBeCloseTo(predictRow(model, row), 10);
});

test.each(["classifier", "vote", "shares", "margin"])("without recorded weights, a %s's still add up", (kind) => {
  const random = seeded(3);
  const model = randomModel(3, { kind });
  const rows = Array.from({ length: 20 }, () => randomRow(random));
  const labels = rows.map((row) => predictRow(model, row));
  const { scale, bases, values } = shapOf(model, readingsOf(model, rows), labels);
  expect(scale).toBe(kind === "margin" ? "log-odds" : "probability");
  rows.forEach((row, index) => {
    const total = values.subarray(index * 4, index * 4 + 4).reduce((a, b) => a + b, bases[index]);
    const probability = scale === "log-odds" ? 1 / (1 + Math.exp(-total)) : total;
    expect(probability).toBeCloseTo(predictProbabilities(model, row)[labels[index]], 10);
  });
});

test.each([1, 2, 7, 150])("%i points integrate the highest power that they should", (count) => {
  const { points, weights } = gaussLegendre(count);
  const integral = points.reduce((sum, t, index) => sum + weights[index] * t ** (2 * count - 1), 0);
  expect(integral).toBeCloseTo(1 / (2 * count), 13);
});
