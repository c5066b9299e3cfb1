import { describe, expect, test } from "vitest";
import { leafIndex, predictProbabilities, predictRow } from "../../../src/model/evaluate.ts";
import { formatModel, parseModel } from "../../../src/model/file.ts";
import { featuresRead, leafCount, treeDepth } from "../../../src/model/tree.ts";
import { evaluate } from "../../../src/workflow/evaluate.ts";
import { tableFromColumns } from "../../../src/workflow/files/table.ts";
import { generate } from "../../../src/workflow/generate.ts";
import { drawColumns, trainOn } from "../../support/tables.ts";

const UNPRUNED = { prune: "none", test: "none" };

const TARGETS = {
  value: (signal) => Math.round(signal * 1000) / 10,
  two: (signal) => (signal > 1.3 ? "yes" : "no"),
  three: (signal) => (signal > 1.6 ? "high" : signal > 1 ? "middle" : "low"),
};

/** `a` matters most, then `b` and `kind`, each of which has missing values. `noise` does not matter. */
const mixed = (target, seed = 1, rows = 600) =>
  drawColumns(seed, rows, (random) => {
    const [a, b, kind] = [random(), random(), "pqrst"[Math.floor(random() * 5)]];
    const signal = 2 * a + 0.5 * b + ("qs".includes(kind) ? 0.4 : 0) + 0.1 * random();
    const sometimesMissing = (value) => (random() < 0.05 ? null : value);
    return { a, b: sometimesMissing(b), kind: sometimesMissing(kind), noise: random(), y: TARGETS[target](signal) };
  });

function scoreOn(model, columns) {
  const { accuracy, r2 } = evaluate(model, tableFromColumns(columns));
  return accuracy ?? r2;
}

const nodesOf = (model, kind) => model.trees.flatMap(({ nodes }) => nodes.filter((node) => node.kind === kind));

describe.each(["forest", "boost"])("%s", (ensemble) => {
  test.each(Object.keys(TARGETS))("learns %s in fixed point, and keeps it in a smaller model", async (target) => {
    const unpruned = await trainOn(mixed(target), { ensemble, ...UNPRUNED });
    const sized = await trainOn(mixed(target), { ensemble, test: "none" });
    expect(unpruned.trees).toHaveLength(ensemble === "boost" && target === "three" ? 300 : 100);
    expect(leafCount(sized)).toBeLessThan(leafCount(unpruned) / 2);
    expect(sized.training.sizes.points.filter(({ chosen }) => chosen)).toMatchObject([{ leaves: leafCount(sized) }]);
    for (const model of [unpruned, sized]) {
      expect(model.ensemble.arithmetic).toBe("fixed");
      expect(scoreOn(parseModel(formatModel(model)), mixed(target, 2))).toBeGreaterThan(0.86);
    }
  });

  test("gives the same bytes on one thread and on three", async () => {
    const columns = mixed("two", 1, 14_000);
    const options = { ensemble, test: "none", maxDepth: 15, minLeaf: 200, rowSample: 0.8, columnSample: 0.75 };
    const [one, three] = [1, 3].map(async (threads) => formatModel(await trainOn(columns, { ...options, threads })));
    expect(await three).toBe(await one);
  });

  test("keeps to each limit on its trees", async () => {
    const grow = (options) => trainOn(mixed("value"), { ensemble, ...UNPRUNED, trees: 5, ...options });
    expect(Math.max(...(await grow({ maxDepth: 3 })).trees.map(treeDepth))).toBe(3);
    expect(leafCount(await grow({ maxLeaves: 7 }))).toBe(35);
    const rowsAt = async (options, kind) => nodesOf(await grow(options), kind).map((node) => node.statistics.rows);
    expect(Math.min(...(await rowsAt({ minLeaf: 17 }, "leaf")))).toBe(17);
    expect(Math.min(...(await rowsAt({ minSplit: 50 }, "split")))).toBeGreaterThanOrEqual(50);
    const gains = nodesOf(await grow({ minGain: 10 }), "split").map((node) => node.statistics.gain);
    expect(Math.min(...gains)).toBeGreaterThanOrEqual(10 * 600);
    expect(featuresRead(await grow({ maxColumns: 2 }))).toEqual([0, 2]);
    const onA = nodesOf(await grow({ step: { a: 0.25 } }), "split").filter((node) => node.test.feature === 0);
    expect(new Set(onA.map((node) => node.test.threshold))).toEqual(new Set([0.25, 0.5, 0.75]));
    expect(formatModel(await grow({ rowSample: 0.5, seed: 1 })).split('"training"')[0]).not.toBe(
      formatModel(await grow({ rowSample: 0.5, seed: 2 })).split('"training"')[0],
    );
  });

  test("a missing value's side is learned, or under impute is the median's", async () => {
    const columns = drawColumns(1, 300, (random, row) =>
      row % 5 ? { x: Math.round(random() * 20), y: "read" } : { x: null, y: "lost" },
    );
    const predictMissing = async (missing) =>
      predictRow(await trainOn(columns, { ensemble, ...UNPRUNED, missing }), [NaN]);
    expect(await predictMissing("learn")).toBe(0);
    const imputed = await trainOn(columns, { ensemble, ...UNPRUNED, missing: "impute" });
    const present = columns.x.filter((x) => x !== null).sort((a, b) => a - b);
    expect(predictProbabilities(imputed, [NaN])).toEqual(predictProbabilities(imputed, [present[119]]));
  });

  test.each([
    [{}, [1, 1]],
    [{ threshold: { sick: 0.2 } }, [1, 0]],
    [{ threshold: { well: 0.8 } }, [1, 0]],
    [{ classWeight: "balanced" }, [1, 0]],
    [{ weight: "w" }, [1, 0]],
  ])("leans to a rare label as %j says", async (options, expected) => {
    const { w, ...columns } = drawColumns(1, 1000, (_, row) => {
      const sick = row % 100 < (row < 500 ? 5 : 35);
      return { x: Number(row >= 500), w: sick ? 0.005 : 0.001, y: sick ? "sick" : "well" };
    });
    const model = await trainOn(options.weight ? { ...columns, w } : columns, { ensemble, ...UNPRUNED, ...options });
    expect([0, 1].map((x) => predictRow(model, [x]))).toEqual(expected);
  });

  test("fits a byte budget, does better with more, and says when nothing fits", async () => {
    const within = (maxBytes) => trainOn(mixed("value"), { ensemble, test: "none", format: "es5", maxBytes });
    const scores = [];
    for (const maxBytes of [1500, 8000]) {
      const model = await within(maxBytes);
      expect((await generate(model, { format: "es5" }))[0].text.length).toBeLessThanOrEqual(maxBytes);
      scores.push(scoreOn(model, mixed("value", 2)));
    }
    expect(scores[0]).toBeGreaterThan(0.5);
    expect(scores[1]).toBeGreaterThan(scores[0]);
    await expect(within(20)).rejects.toThrow(/fits in 20 bytes/);
  });

  test("is not sized on rows of the groups that it was fitted to", async () => {
    const columns = drawColumns(1, 600, (_, row) => {
      const group = row % 60;
      return { x: (group * 37) % 61, group: `g${group}`, y: (group * group) % 7 > 2 ? "yes" : "no" };
    });
    const { training } = await trainOn(columns, { ensemble, group: "group", test: "none" });
    expect(Math.max(...training.sizes.points.map(({ score }) => score))).toBeLessThan(0.8);
    expect(training.notices.join()).not.toMatch(/Out of bag/);
  });

  test.each([
    ["a tiny unit", (x) => x * 1e-30],
    ["a large offset", (x) => 1e12 + x],
    ["an outlier", (x) => (x === 39 ? 1e7 : x)],
  ])("tells values apart despite %s", async (_, target) => {
    const columns = drawColumns(1, 800, (_random, row) => ({ x: row % 40, y: target(row % 40) }));
    const model = parseModel(formatModel(await trainOn(columns, { ensemble, ...UNPRUNED, task: "regression" })));
    expect(Math.abs(predictRow(model, [7]) - target(7))).toBeLessThan((target(8) - target(7)) / 2);
  });

  test("a table of six rows is learned, without validation", async () => {
    const model = await trainOn({ x: [1, 2, 3, 4, 5, 6], y: [..."aaabbb"] }, { ensemble });
    expect([1, 6].map((x) => predictRow(model, [x]))).toEqual([0, 1]);
    expect(model.training.notices.join()).toMatch(/too little to validate/);
  });

  test("a column of more categories than there are bins is used", async () => {
    const columns = drawColumns(1, 6000, (_, row) => {
      const code = row % 2 ? row % 20 : row % 800;
      return { code: `c${code}`, y: code < 20 && code % 3 === 0 ? "yes" : "no" };
    });
    expect(scoreOn(await trainOn(columns, { ensemble, ...UNPRUNED, trees: 10 }), columns)).toBe(1);
  });
});

describe("forest", () => {
  const ensemble = "forest";

  test("the out-of-bag score is near that of new rows, and says when it chose the size", async () => {
    const model = await trainOn(mixed("three", 1, 2000), { ensemble, ...UNPRUNED });
    const [, percent] = /Out of bag.* ([\d.]+)% on 2,000 rows\.$/.exec(model.training.notices.join());
    expect(Math.abs(percent / 100 - scoreOn(model, mixed("three", 2, 2000)))).toBeLessThan(0.02);
    const { notices, importances } = (await trainOn(mixed("value"), { ensemble, test: "none" })).training;
    expect(notices.join()).toMatch(/Out of bag.*tuning score/);
    expect(importances.columns.map(({ column }) => column)).toEqual(["a", "kind", "b", "noise"]);
    expect(Math.abs(importances.columns[3].loss)).toBeLessThan(0.01);
  });

  test("a small forest keeps the trees that it needs", async () => {
    const columns = drawColumns(1, 1500, (random) => {
      const [a, b, c, d] = [random(), random(), random(), random()];
      return { a, b, c, d, y: a + b + c + d };
    });
    expect((await trainOn(columns, { ensemble, test: "none", trees: 8 })).trees.length).toBeGreaterThan(5);
  });

  test("a hard vote has no shares, and counts its trees", async () => {
    const model = await trainOn(mixed("two"), { ensemble, ...UNPRUNED, vote: "hard", trees: 8, maxDepth: 2 });
    const row = [0.45, 0.5, 0, 0.5];
    const votes = model.trees.filter((tree) => tree.nodes[leafIndex(tree, row)].value === 1).length;
    expect(nodesOf(model, "leaf").some((leaf) => leaf.shares)).toBe(false);
    expect(predictProbabilities(model, row)).toEqual([1 - votes / 8, votes / 8]);
  });

  test.each([{ criterion: "entropy" }, { criterion: "gain-ratio" }, { categories: "multiway" }])(
    "grows with %j",
    async (options) => {
      const model = await trainOn(mixed("two"), { ensemble, test: "none", trees: 30, ...options });
      expect(scoreOn(model, mixed("two", 2))).toBeGreaterThan(0.88);
    },
  );

  test("a few rows at the end of a long column are told from their neighbours", async () => {
    const columns = drawColumns(1, 5000, (_, row) => ({ x: (row * 7) % 5000, y: (row * 7) % 5000 < 4994 ? "a" : "b" }));
    const model = await trainOn(columns, { ensemble, ...UNPRUNED, trees: 15 });
    expect([4990, 4996].map((x) => predictRow(model, [x]))).toEqual([0, 1]);
  });
});

describe("boost", () => {
  const ensemble = "boost";

  test.each([
    [{ learningRate: 1, l2: 0 }, 10],
    [{ learningRate: 0.5, l2: 0 }, 7.5],
    [{ learningRate: 1, l2: 4 }, 7.5],
    [{ learningRate: 1, l2: 0, l1: 8 }, 8],
  ])("a leaf under %j is the penalised Newton step", async (options, value) => {
    const columns = { x: [0, 0, 0, 0, 1, 1, 1, 1], y: [0, 0, 0, 0, 10, 10, 10, 10] };
    const model = await trainOn(columns, { ensemble, ...UNPRUNED, task: "regression", trees: 1, ...options });
    expect([0, 1].map((x) => predictRow(model, [x]))).toEqual([10 - value, value]);
  });

  test("probabilities converge to the class frequencies", async () => {
    const model = await trainOn(
      drawColumns(1, 2000, (_, row) => ({ x: row % 2, y: (row % 2 ? "aaaaaaabbc" : "abbbbbcccc")[(row >> 1) % 10] })),
      { ensemble, ...UNPRUNED },
    );
    expect(predictProbabilities(model, [1])).toEqual([0.7, 0.2, 0.1].map((share) => expect.closeTo(share, 1.5)));
  });

  test("a threshold among three classes is refused", async () => {
    await expect(trainOn(mixed("three"), { ensemble, threshold: { low: 0.2 } })).rejects.toThrow(/--threshold/);
  });
});
