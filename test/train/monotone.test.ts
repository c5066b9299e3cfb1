import { describe, expect, test } from "vitest";
import { predictRow, predictWithProbabilities } from "../../src/model/evaluate.ts";
import { featureFunction } from "../../src/model/features.ts";
import { formatModel, parseModel } from "../../src/model/file.ts";
import { createConstraints, isMonotone, obeysDirections } from "../../src/model/monotone.ts";
import { simplify } from "../../src/model/simplify.ts";
import { leafCount } from "../../src/model/tree.ts";
import { findReversal } from "../../src/review/rule-directions.ts";
import { fitIsotonic, orderLeaves } from "../../src/train/monotone/isotonic.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature, oneOf, seeded } from "../support/models.ts";
import { withRandomRules } from "../support/rules.ts";
import { drawColumns, leavesOf, TEXTBOOK, trainOn } from "../support/tables.ts";

const LEVELS = [0, 1, 2, 3, 4, 5];
const product = (lists) => lists.reduce((rows, list) => rows.flatMap((row) => list.map((x) => [...row, x])), [[]]);

/** Every reading of the numbers `a`, `b` and `c` and the category `kind`, missing and unseen ones included. */
const READINGS = product([...new Array(3).fill([...LEVELS, Number.NaN]), [-1, 0, 1, 2, Number.NaN]]);

/** The steps of one input, from any reading, on which some number of `answer` moves against its direction. */
function countBreaks(answer, directions) {
  const answers = new Map(READINGS.map((reading) => [reading.join(), answer(reading)]));
  let breaks = 0;
  for (const reading of READINGS) {
    directions.forEach((direction, input) => {
      if (direction === 0 || !(reading[input] < LEVELS.at(-1))) return;
      const [from, to] = [reading, reading.with(input, reading[input] + 1)].map((each) => answers.get(each.join()));
      if (from.some((amount, at) => direction * (to[at] - amount) < 0)) breaks++;
    });
  }
  return breaks;
}

function breaksIn(model, directions = [1, -1]) {
  const featuresOf = featureFunction(model);
  return countBreaks((reading) => {
    if (model.task === "regression") return [predictRow(model, featuresOf(reading))];
    const { value, probabilities } = predictWithProbabilities(model, featuresOf(reading));
    return [value, probabilities[1], -probabilities[0]];
  }, directions);
}

describe("on random trees", () => {
  const features = [...["a", "b", "c"].map((name) => numberFeature(name)), categoryFeature("kind", ["p", "q", "r"])];
  const directions = [1, -1, 0, 0];
  const constraints = createConstraints(features, directions);
  const breaksOf = (model) => countBreaks((reading) => [predictRow(model, reading)], directions);

  function randomTreeModel(seed, most) {
    const random = seeded(seed);
    const pick = (list) => list[Math.floor(random() * list.length)];
    const side = () => pick(["left", "right"]);
    const grow = (depth) => {
      if (depth === most || random() < 0.15) return leaf(pick([0, 1, 1, 1, 1, 2]));
      const [feature, left, right] = [pick([0, 1, 2, 3]), grow(depth + 1), grow(depth + 1)];
      if (feature === 3) return oneOf(3, pick([[0], [1], [0, 2]]), left, right, side(), side());
      return atMost(feature, pick([0, 1, 2, 3, 4, Infinity]), left, right, side());
    };
    return modelOf(features, [], [grow(0)]);
  }

  test("the proof succeeds exactly when no reading breaks a direction", () => {
    const verdicts = Array.from({ length: 120 }, (_, seed) => {
      const model = randomTreeModel(seed, 3 + (seed % 2));
      const proved = isMonotone(model.trees[0], constraints, ({ value }) => value);
      expect(proved, `seed ${seed}`).toBe(breaksOf(model) === 0);
      return proved;
    });
    expect(new Set(verdicts).size).toBe(2);
  });

  test("pooling gives what rescanning every link at each step does", () => {
    for (let seed = 0; seed < 30; seed++) {
      const [tree] = randomTreeModel(seed, 9).trees;
      const random = seeded(seed);
      const [values, weights] = [0, 1].map(() => Float64Array.from(tree.nodes, () => random()));
      const order = orderLeaves(tree, constraints);
      const lowersOf = (link) => (link < 0 ? [] : [order.lowers[link], ...lowersOf(order.nextLinks[link])]);
      const total = (block, amount) => block.reduce((sum, at) => sum + amount(at), 0);
      const meanOf = (block) => total(block, (at) => weights[at] * values[at]) / total(block, (at) => weights[at]);
      const blocks = [];
      for (const leaf of order.leaves) {
        for (let block = [leaf]; ; ) {
          for (const at of block) blocks[at] = block;
          const below = block.flatMap((at) => lowersOf(order.firstLinks[at])).map((at) => blocks[at]);
          const highest = below.reduce((best, each) => (meanOf(each) > meanOf(best) ? each : best), block);
          if (highest === block) break;
          block = [...block, ...highest];
        }
      }
      const pooled = fitIsotonic(order, values, weights);
      for (const at of order.leaves) expect(pooled[at]).toBeCloseTo(meanOf(blocks[at]), 9);
    }
  });

  test("the proof tells apart each of many categories", () => {
    const many = [
      numberFeature("a"),
      categoryFeature(
        "kind",
        Array.from({ length: 70 }, (_, code) => `k${code}`),
      ),
    ];
    const holds = (low, high) => {
      const root = atMost(0, 0, oneOf(1, [low], leaf(2), leaf(0)), oneOf(1, [high], leaf(2), leaf(1)));
      return isMonotone(modelOf(many, [], [root]).trees[0], createConstraints(many, [1, 0]), ({ value }) => value);
    };
    const codes = [0, 29, 30, 32, 61, 62, 69];
    for (const [low, high] of product([codes, codes])) expect(holds(low, high), `${low} ${high}`).toBe(low === high);
  });

  test("pooling leaves no break, and keeps the weighted mean", () => {
    for (let seed = 0; seed < 30; seed++) {
      const model = randomTreeModel(seed, 7);
      const [tree] = model.trees;
      const random = seeded(seed);
      const [values, weights] = [0, 1].map(() => Float64Array.from(tree.nodes, () => random()));
      const pooled = fitIsotonic(orderLeaves(tree, constraints), values, weights);
      const nodes = tree.nodes.map((node, at) => (node.kind === "leaf" ? leaf(pooled[at]) : node));
      expect(breaksOf({ ...model, trees: [{ ...tree, nodes }] })).toBe(0);
      expect(pooled.reduce((sum, value, at) => sum + weights[at] * (value - values[at]), 0)).toBeCloseTo(0, 9);
    }
  });
});

/** The target mostly rises with `a` and falls with `b`, and goes clearly against both in places. */
function drawn(seed, labelled, rows = 400) {
  return drawColumns(seed, rows, (random) => {
    const [a, b, c, kind] = [6, 6, 6, 3].map((size) => Math.floor(random() * size));
    const level = [0, 3, 1, 5, 2, 6][a] - (kind === 0 ? -b : b) + [0, 2, -2][kind] + c / 2 + 4 * random();
    const y = labelled ? (level > 5 ? "yes" : "no") : level;
    return { a: random() < 0.1 ? null : a, b, c: random() < 0.1 ? null : c, kind: "pqr"[kind], y };
  });
}

const monotone = { a: "up", b: "down" };
const QUICK = { test: "none", threads: 1, cv: 3 };
const BYTES = { maxBytes: 700, format: "c", optimize: "size" };
const IN_BOTH = [
  {},
  { prune: "none", cv: undefined, missing: "impute" },
  { prune: "holdout", cv: undefined, minLeaf: 4 },
  { prune: 0.002, cv: undefined },
  { maxLeaves: 14, effort: 0.05 },
  { maxDepth: 4, effort: 0.05, prune: "none", cv: undefined },
  { maxBytes: 400, format: "c", effort: 0.05, probabilities: undefined },
  { maxColumns: 2 },
  { derive: ["gap=a-2*b", "most=max(a,c)/3"] },
  { ensemble: "forest", trees: 5 },
  { ensemble: "forest", trees: 3, prune: "none", cv: undefined },
  { ensemble: "boost", trees: 8, rowSample: 0.7, l1: 0.5 },
  { ensemble: "boost", ...BYTES },
  { ensemble: "auto", effort: 0.02, ...BYTES },
];
const CASES = [
  ...[...IN_BOTH, { criterion: "mae" }].map((options) => [false, options]),
  ...[
    ...IN_BOTH,
    { probabilities: true, criterion: "entropy" },
    { probabilities: true, maxLeaves: 12, effort: 0.05 },
    { threshold: { no: 0.2 }, classWeight: "balanced" },
    { threshold: { yes: "f1" }, categories: "multiway" },
    { ensemble: "forest", trees: 5, vote: "hard" },
  ].map((options) => [true, options]),
];

test.each(CASES.map((each, seed) => [...each, seed]))(
  "no reading breaks a direction, with labels %s and %j",
  async (labelled, options, seed) => {
    const model = parseModel(formatModel(await trainOn(drawn(seed, labelled), { ...QUICK, ...options, monotone })));
    expect(leafCount(model)).toBeGreaterThan(2);
    expect(breaksIn(model)).toBe(0);
    expect(breaksIn(simplify(model, false))).toBe(0);
  },
);

test.each([false, true])("a retrain keeps the directions, or imposes new ones, with labels %s", async (labelled) => {
  const free = await trainOn(drawn(1, labelled), QUICK);
  expect(breaksIn(free)).toBeGreaterThan(0);
  const first = await trainOn(drawn(1, labelled), { from: free, monotone });
  expect(breaksIn(first)).toBe(0);
  const next = drawn(2, labelled, 800);
  const second = await trainOn({ ...next, b: next.b.map((b) => 5 - b) }, { from: parseModel(formatModel(first)) });
  expect(second.training.settings.monotone).toEqual(monotone);
  expect(breaksIn(second)).toBe(0);
  const fresh = await trainOn(next, { monotone, test: "none" });
  expect(simplify(await trainOn(next, { from: fresh }), true).trees).toEqual(simplify(fresh, true).trees);
});

test.each([{ probabilities: true }, { ensemble: "forest", trees: 3 }, { ensemble: "boost", trees: 3 }])(
  "the proof fails for a model that was trained freely with %j",
  async (options) => {
    const model = await trainOn(drawn(1, true), { ...QUICK, ...options });
    expect(breaksIn(model)).toBeGreaterThan(0);
    expect(obeysDirections(model, [1, -1, 0, 0])).toBe(false);
  },
);

test("--positive names the label that rises, and a retrain keeps what was meant", async () => {
  const columns = drawn(3, true);
  const model = await trainOn(columns, { ...QUICK, monotone: { a: "down", b: "up" }, positive: "no" });
  expect(model.trees).toEqual((await trainOn(columns, { ...QUICK, monotone })).trees);
  expect(model.training.notices).toContain(
    'The probability of "no" never falls with a rise in "b", and never rises with a rise in "a".',
  );
  for (const positive of [undefined, "yes"])
    expect(breaksIn(await trainOn(drawn(4, true), { from: model, positive }))).toBe(0);
});

test.each(["mse", "mae"])(
  "the best split in the direction is taken over a better one against it, by %s",
  async (criterion) => {
    const columns = { x: [1, 2, 3, 4, 5, 6], y: [9, 0, 0, 0, 4, 4] };
    const model = await trainOn(columns, {
      ...TEXTBOOK,
      task: "regression",
      criterion,
      maxDepth: 1,
      monotone: { x: "up" },
    });
    expect(model.trees[0].nodes[0].test.threshold).toBe(4.5);
  },
);

test("leaves on either side of a threshold are free where no reading passes between them", async () => {
  const rows = product([[0, 1], [0, 1], LEVELS]);
  const columns = {
    x: rows.map(([x]) => x),
    z: rows.map(([, z]) => z),
    y: rows.map(([x, z]) => [0, 10, 8, 13][2 * x + z]),
  };
  const model = await trainOn(columns, { ...TEXTBOOK, task: "regression", monotone: { x: "up" } });
  expect(
    leavesOf(model)
      .map(({ value }) => value)
      .sort((a, b) => a - b),
  ).toEqual([0, 8, 10, 13]);
});

test("a date's direction reaches the time that is elapsed since it", async () => {
  const columns = drawColumns(1, 200, (random) => {
    const days = 1 + Math.floor(random() * 28);
    const start = `2020-01-${String(days).padStart(2, "0")}`;
    return { start, end: `2020-03-0${1 + Math.floor(random() * 9)}`, y: (days % 7) - days + random() };
  });
  const model = await trainOn(columns, { ...TEXTBOOK, derive: ["took=end-start"], monotone: { start: "down" } });
  const values = leavesOf(model).map(({ value }) => value);
  expect(values.length).toBeGreaterThan(2);
  expect(values).toEqual(values.toSorted((a, b) => a - b));
  await expect(trainOn(columns, { keep: ["start"], monotone: { start: "up" } })).rejects.toThrow("may rise or fall");
});

test.each([
  [{ monotone: { kind: "up" } }, "holds categories"],
  [{ monotone: { d: "up" } }, 'names "d"'],
  [{ monotone: { a: "higher" } }, "--monotone"],
  [{ derive: ["r=a/c"] }, '"r" may rise or fall'],
  [{ derive: ["r=abs(a)"] }, '"r" may rise or fall'],
  [{ derive: ["r=a+b"] }, '"r" opposite directions'],
  [{ terms: 2 }, "--monotone"],
  [{ window: 4 }, "--window"],
  [{ target: "kind" }, "binary classification"],
])("%j is refused", async (options, message) => {
  await expect(trainOn(drawn(1, false, 60), { monotone, ...options })).rejects.toThrow(message);
});

describe("with rules", () => {
  const tests = [0, 1, 2].flatMap((feature) =>
    [0, 2, 4].map((at) => ({ kind: "number", feature, threshold: at + 0.5 })),
  );

  test.each([
    [false, {}],
    [true, { probabilities: true }],
    [false, { ensemble: "boost", trees: 3 }],
    [true, { ensemble: "boost", trees: 3 }],
    [true, { ensemble: "forest", trees: 3 }],
  ])("the proof passes no rule that breaks a direction, with labels %s and %j", async (labelled, options) => {
    const trees = await trainOn(drawn(5, labelled), { ...QUICK, ...options, monotone });
    const constraints = createConstraints(trees.features, [1, -1, 0, 0]);
    const verdicts = Array.from({ length: 24 }, (_, seed) => {
      const model = withRandomRules(trees, seed, tests);
      const [proved, obeys] = [findReversal(model, constraints) === undefined, breaksIn(model) === 0];
      // For an ensemble the proof rests on a bound.
      if (proved || !options.ensemble) expect(proved, `seed ${seed}`).toBe(obeys);
      return proved;
    });
    expect(new Set(verdicts).size).toBe(2);
  });

  test.each([{}, { ensemble: "forest", trees: 3 }, { ensemble: "boost", trees: 3 }])(
    "a rule may give the highest answer at the top of a column and the lowest at its bottom, with %j",
    async (options) => {
      for (const [labelled, rule] of [
        [true, ["a > 4 and kind == p -> yes", "b > 4 -> no"]],
        [false, ["a > 4 -> 100", "b > 4 -> -100"]],
      ])
        expect(breaksIn(await trainOn(drawn(6, labelled), { ...QUICK, ...options, monotone, rule }))).toBe(0);
    },
  );

  test.each([
    [
      true,
      {},
      ["a > 4 and kind == p -> no"],
      /goes against --monotone for "a". Where kind is "p": once a > 4, the rule .* gives no/,
    ],
    [
      false,
      {},
      ["a > 4 -> 100", "a > 3 -> 200"],
      /a > 4, the rule \(a > 4 -> 100\) gives 100, and just below that .* 200/,
    ],
    [false, { ensemble: "boost", trees: 3 }, ["b > 4 -> 50"], /may go against --monotone for "b"/],
  ])("with labels %s and %j, %j is refused", async (labelled, options, rule, message) => {
    await expect(trainOn(drawn(6, labelled), { ...QUICK, ...options, monotone, rule })).rejects.toThrow(message);
  });
});

test("`up` is towards the second label in sorted order, though a retrain keeps another order", async () => {
  const columns = drawn(1, true);
  const free = await trainOn({ ...columns, y: columns.y.map((y) => (y === "yes" ? "no" : "yes")) }, QUICK);
  const model = await trainOn(columns, { from: { ...free, labels: ["yes", "no"] }, monotone });
  expect(model.labels).toEqual(["yes", "no"]);
  expect(leafCount(model)).toBeGreaterThan(2);
  expect(breaksIn(model, [-1, 1])).toBe(0);
});
