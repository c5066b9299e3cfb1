import { describe, expect, test } from "vitest";
import { goesLeft, predictRow } from "../../../src/model/evaluate.ts";
import { treeDepth } from "../../../src/model/tree.ts";
import { growTree } from "../../../src/train/cart/builder.ts";
import { allRows, prepareData } from "../../../src/train/columns/training-data.ts";
import { textbookParams } from "../../../src/train/tree/params.ts";
import { seeded } from "../../support/models.ts";
import { drawColumns, leavesOf, TEXTBOOK, testsOf, trainOn } from "../../support/tables.ts";

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Weight times impurity, straight from the definitions. */
function cost(criterion, { target, weights }, rows) {
  const total = (term) => sum(rows.map((row) => weights[row] * term(target.values[row])));
  const weight = total(() => 1);
  if (criterion === "mae") return Math.min(...rows.map((row) => total((y) => Math.abs(y - target.values[row]))));
  const mean = total((y) => y) / weight;
  if (criterion === "mse") return total((y) => (y - mean) ** 2);
  const shares = target.labels.map((label) => total((y) => Number(y === label)) / weight).filter((share) => share > 0);
  return weight * sum(shares.map((share) => (criterion === "gini" ? share * (1 - share) : -share * Math.log2(share))));
}

/** Every way that a column can split `rows`, as functions of a value. */
function everySplit({ kind, values }, rows) {
  const seen = [...new Set(rows.map((row) => values[row]))];
  if (kind === "category") {
    return Array.from(
      { length: 1 << (seen.length - 1) },
      (_, set) => (x) => (set >> seen.findIndex((each) => Object.is(each, x))) & 1,
    );
  }
  return seen.flatMap((threshold) => [(x) => x <= threshold, (x) => !(x > threshold)]);
}

function splitGain(criterion, dataset, rows, feature, isLeft, minLeaf) {
  const { values } = dataset.columns[feature];
  const sides = [rows.filter((row) => isLeft(values[row])), rows.filter((row) => !isLeft(values[row]))];
  if (sides.some((side) => side.length < minLeaf)) return -Infinity;
  return cost(criterion, dataset, rows) - sum(sides.map((side) => cost(criterion, dataset, side)));
}

function randomDataset(seed, classes, withCategories) {
  const random = seeded(seed);
  const below = (count) => Math.floor(random() * count);
  const rows = 5 + below(seed % 5 === 0 ? 110 : 35);
  const missingRate = [0, 0.2][below(2)];
  const draw = (value) => Float64Array.from({ length: rows }, () => (random() < missingRate ? Number.NaN : value()));
  const columns = [
    { kind: "number", name: "few", values: draw(() => below(3)) },
    { kind: "number", name: "many", values: draw(() => random() * 10 - 5) },
    { kind: "number", name: "tied", values: draw(() => below(12) / 10) },
    ...(withCategories
      ? [{ kind: "category", name: "kind", categories: [..."abcde"], values: draw(() => below(5)) }]
      : []),
  ];
  const values = Float64Array.from({ length: rows }, () => (classes > 0 ? below(classes) : below(40) / 4 + 1e6));
  const weigh = [() => 1, () => 1 + below(3), () => 0.1 + random()][below(3)];
  const target = { name: "y", labels: [...Array(classes).keys()], values };
  return { rows, columns, target, weights: values.map(weigh) };
}

describe.each([
  ["gini", 2],
  ["gini", 4],
  ["entropy", 2],
  ["entropy", 3],
  ["mse", 0],
  ["mae", 0],
])("%s with %i classes", (criterion, classes) => {
  test("every split gains as much as the best that brute force finds, and every leaf is final", () => {
    for (let seed = 0; seed < 25; seed++) {
      const minLeaf = seed % 3 === 0 ? 3 : 1;
      // Ordering categories by their means is exact only with no floor on leaves, and not for medians.
      const dataset = randomDataset(seed, classes, minLeaf === 1 && criterion !== "mae");
      const { nodes } = growTree(prepareData(dataset), allRows(dataset.rows), {
        ...textbookParams(classes),
        criterion,
        minLeaf,
      });
      const rowsAt = [[...allRows(dataset.rows)]];
      nodes.forEach((node, index) => {
        const rows = rowsAt[index];
        const gains = dataset.columns.flatMap((column, feature) =>
          everySplit(column, rows).map((isLeft) => splitGain(criterion, dataset, rows, feature, isLeft, minLeaf)),
        );
        expect(node.statistics.impurity * node.statistics.weight).toBeCloseTo(cost(criterion, dataset, rows), 6);
        if (node.kind === "leaf") {
          if (node.statistics.impurity > 0) expect(Math.max(...gains)).toBe(-Infinity);
          return;
        }
        const isLeft = (x) => goesLeft(node.test, x);
        const { values } = dataset.columns[node.test.feature];
        rowsAt[node.left] = rows.filter((row) => isLeft(values[row]));
        rowsAt[node.right] = rows.filter((row) => !isLeft(values[row]));
        expect(splitGain(criterion, dataset, rows, node.test.feature, isLeft, minLeaf)).toBeCloseTo(
          Math.max(...gains),
          6,
        );
        expect(node.statistics.gain).toBeCloseTo(Math.max(...gains), 6);
      });
    }
  });
});

const repeat = (...runs) => runs.flatMap(([count, value]) => Array(count).fill(value));

test("impurities and gains match the hand-worked values", async () => {
  const columns = { x: repeat([45, 0], [15, 1], [5, 0], [35, 1]), y: repeat([60, "a"], [40, "b"]) };
  const root = async (table, criterion) =>
    (await trainOn(table, { ...TEXTBOOK, criterion })).trees[0].nodes[0].statistics;
  expect((await root(columns, "gini")).impurity).toBeCloseTo(0.48, 10);
  expect(await root(columns, "entropy")).toMatchObject({
    impurity: expect.closeTo(0.971, 4),
    gain: expect.closeTo(29.58, 2),
  });
  const y = [300, 320, 310, 290, 330, 315, 305, 325, 295, 310];
  const model = await trainOn({ x: y.map((value) => Number(value > 305)), y }, { ...TEXTBOOK, task: "regression" });
  expect(model.trees[0].nodes[0].statistics).toMatchObject({
    mean: 310,
    impurity: 150,
    gain: expect.closeTo(1041.67, 2),
  });
  expect(leavesOf(model).map((leaf) => leaf.value)).toEqual([297.5, 318.3]);
});

test.each([
  ["exclusive or, whose first split gains nothing", { a: [0, 0, 1, 1], b: [0, 1, 0, 1], y: [0, 1, 1, 0] }],
  ["values that floats cannot tell apart", { a: [16777216, 16777217], y: [0, 1] }],
  ["neighbouring doubles", { a: [1, 1 + Number.EPSILON, 5e-324, 1e-323, 1e308, -1e308], y: [0, 1, 0, 1, 0, 1] }],
  ["a label that says whether the value was missing", { a: [1, 2, Number.NaN, Number.NaN], y: [0, 0, 1, 1] }],
  ["missing values that belong with the least value", { a: [1, 2, 3, Number.NaN], y: [0, 1, 1, 0] }],
  [
    "five classes, each with its own flag",
    drawColumns(1, 20, (_, row) => ({
      ...Object.fromEntries([..."abcde"].map((name, at) => [name, Number(row % 5 === at)])),
      y: row % 5,
    })),
  ],
])("an unpruned tree gets every row right for %s", async (_name, { y, ...features }) => {
  const model = await trainOn({ ...features, y }, TEXTBOOK);
  expect(
    y.map((_, row) =>
      predictRow(
        model,
        model.features.map(({ name }) => features[name][row]),
      ),
    ),
  ).toEqual(y);
});

test("a column needs doubles only where floats cannot tell its values apart", async () => {
  const { features } = await trainOn({ a: [16777216, 16777217], b: [0.1, 0.2], y: [0, 1] }, TEXTBOOK);
  expect(features.map((feature) => feature.precision)).toEqual(["f64", "f32"]);
});

test("labels that alternate over 600 values give a tree 599 deep", async () => {
  const model = await trainOn(
    drawColumns(1, 600, (_, row) => ({ x: row, y: row % 2 })),
    TEXTBOOK,
  );
  expect(treeDepth(model.trees[0])).toBe(599);
});

test.each([TEXTBOOK, {}])("a constant target, or identical rows, give one leaf", async (options) => {
  expect(
    leavesOf(
      await trainOn(
        drawColumns(1, 30, (random) => ({ x: random(), y: "a" })),
        options,
      ),
    ),
  ).toHaveLength(1);
  expect(
    leavesOf(
      await trainOn(
        drawColumns(1, 30, (random) => ({ x: 1, y: random() })),
        options,
      ),
    ),
  ).toHaveLength(1);
});

test("what a node never saw follows most of its rows", async () => {
  const y = repeat([3, "many"], [1, "few"]);
  for (const x of [[1, 1, 1, 2], [2, 2, 2, 1], [..."rrrb"], [..."bbbr"]]) {
    const model = await trainOn({ x, y }, TEXTBOOK);
    expect(model.labels[predictRow(model, [Number.NaN])]).toBe("many");
    if (typeof x[0] === "string") expect(model.labels[predictRow(model, [-1])]).toBe("many");
  }
});

test("one split separates three of forty categories from the rest", async () => {
  const columns = drawColumns(1, 400, (_, row) => ({
    x: `k${10 + (row % 40)}`,
    y: [1, 31, 33].includes(row % 40) ? "in" : "out",
  }));
  expect(testsOf(await trainOn(columns))).toMatchObject([{ categories: [1, 31, 33] }]);
});

test("a column of many unrelated categories wins by chance only in textbook mode", async () => {
  const columns = drawColumns(3, 300, (random) => {
    const x = random();
    return { state: `s${Math.floor(random() * 51)}`, x, y: random() < 0.3 + 0.4 * x ? "a" : "b" };
  });
  const first = async (chargeSets) => {
    const model = await trainOn(columns, { ...TEXTBOOK, effort: Number(chargeSets) });
    return model.features[testsOf(model)[0].feature].name;
  };
  expect([await first(false), await first(true)]).toEqual(["state", "x"]);
});

const noisy = drawColumns(2, 400, (random) => {
  const [a, b] = [random(), random()];
  return { a, b, y: a * 10 + b * b + random() };
});

test("a whole-number weight counts as that many copies of the row", async () => {
  const w = noisy.y.map((_, row) => 1 + (row % 3));
  const copies = Object.fromEntries(
    Object.entries(noisy).map(([name, values]) => [name, values.flatMap((value, row) => Array(w[row]).fill(value))]),
  );
  const options = { ...TEXTBOOK, maxDepth: 4 };
  expect(testsOf(await trainOn({ ...noisy, w }, { ...options, weight: "w" }))).toEqual(
    testsOf(await trainOn(copies, options)),
  );
});

test("each limit holds, and binds", async () => {
  const splitsOf = async (options) =>
    (await trainOn(noisy, { ...TEXTBOOK, ...options })).trees[0].nodes.filter((node) => node.kind === "split");
  expect(await splitsOf({ maxDepth: 3 })).toHaveLength(7);
  expect(await splitsOf({ maxLeaves: 11 })).toHaveLength(10);
  expect(Math.min(...(await splitsOf({ minSplit: 10 })).map((node) => node.statistics.rows))).toBe(10);
  expect(
    Math.min(...leavesOf(await trainOn(noisy, { ...TEXTBOOK, minLeaf: 7 })).map((node) => node.statistics.rows)),
  ).toBe(7);
  const gains = (await splitsOf({ minGain: 0.01 })).map((node) => node.statistics.gain / 400);
  expect([gains.length > 3, Math.min(...gains) >= 0.01]).toEqual([true, true]);
});

test("--step and --cuts keep thresholds on their grids", async () => {
  const tests = testsOf(await trainOn(noisy, { ...TEXTBOOK, step: { a: 0.1 }, cuts: { b: [0.75, 0.33] } }));
  const used = (feature) =>
    [...new Set(tests.filter((each) => each.feature === feature).map((each) => each.threshold))].sort();
  expect([used(0), used(1)]).toEqual([
    [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9],
    [0.33, 0.75],
  ]);
});

test("under --missing impute a missing value gets the prediction of the median, or of the mode", async () => {
  const x = [1, 2, 3, 4, 5, 6, 7, null, null, null];
  const model = await trainOn({ x, y: [..."aaabccczzz"] }, { ...TEXTBOOK, missing: "impute" });
  expect(predictRow(model, [Number.NaN])).toBe(predictRow(model, [4]));
  const byMode = await trainOn({ x: [..."pqqr", null], y: [..."abbcc"] }, { ...TEXTBOOK, missing: "impute" });
  expect(byMode.labels[predictRow(byMode, [Number.NaN])]).toBe("b");
});

test("where no split gains anything, the node is split in the middle and stays shallow", async () => {
  const model = await trainOn(
    drawColumns(1, 512, (_, row) => ({ x: row >> 1, y: row % 2 })),
    TEXTBOOK,
  );
  expect([leavesOf(model).length, treeDepth(model.trees[0])]).toEqual([256, 8]);
});

test("a table large enough to keep its labels in bytes gives the tree that doubles do, and prunes to its rule", async () => {
  const random = seeded(1);
  const a = Float64Array.from({ length: 270_000 }, random);
  const y = a.map((value) => (random() < 0.9 ? Math.floor(3 * value) : Math.floor(3 * random())));
  for (const [labels, criterion] of [
    [y, "gini"],
    [y, "entropy"],
    [y.map(Math.sign), "gini"],
  ]) {
    const options = { ...TEXTBOOK, maxDepth: 4, criterion };
    const weighted = await trainOn({ a, w: a.map(() => 1), y: labels }, { ...options, weight: "w" });
    expect(testsOf(await trainOn({ a, y: labels }, options))).toEqual(testsOf(weighted));
  }
  const thresholds = testsOf(await trainOn({ a, y }, { test: "none", cv: 2 })).map((each) => each.threshold);
  expect(thresholds.sort()).toEqual([expect.closeTo(1 / 3, 3), expect.closeTo(2 / 3, 3)]);
});
