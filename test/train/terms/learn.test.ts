import { describe, expect, test } from "vitest";
import { evaluate, formatModel, generate, parseModel, tableFromColumns } from "../../../src/index.ts";
import { inputsRead } from "../../../src/model/features.ts";
import { isSum } from "../../../src/model/sums.ts";
import { treeDepth } from "../../../src/model/tree.ts";
import { drawColumns, leavesOf, testsOf, trainOn } from "../../support/tables.ts";
import { expectSameOnThreads } from "../../support/threads.ts";

const QUICK = { terms: 3, effort: 0.1, test: "none", threads: 1 };

const readings = (random) => ({
  torque: 20 + 50 * random(),
  speed: 1200 + 900 * random(),
  noise: random(),
  other: random(),
});
const slanted = (seed, limit = 110, rows = 800) =>
  drawColumns(seed, rows, (random) => {
    const row = readings(random);
    return { ...row, y: row.torque + 0.04 * row.speed > limit ? "stop" : "run" };
  });
const piecewise = (seed, slope = 2, rows = 800) =>
  drawColumns(seed, rows, (random) => {
    const row = readings(random);
    return { ...row, y: (row.other > 0.5 ? slope * row.torque : 300 - 0.1 * row.speed) + random() };
  });
const scoreOn = (model, columns) => {
  const { accuracy, r2 } = evaluate(model, tableFromColumns(columns));
  return accuracy ?? r2;
};
const sumsOf = (model) => model.features.filter(isSum);
const linearOf = (model) => leavesOf(model).flatMap(({ linear }) => linear ?? []);

describe("--terms", () => {
  test("finds a slanted boundary with one split, in the table's units, and pays for no third term", async () => {
    const model = await trainOn(slanted(1), { ...QUICK, maxLeaves: 2 });
    expect(sumsOf(model).map(({ name }) => name)).toEqual([
      expect.stringMatching(/^torque \+ 0\.0(39|4)\d* \* speed$/),
    ]);
    expect(Math.abs(testsOf(model)[0].threshold - 110)).toBeLessThan(3);
    expect(scoreOn(model, slanted(2))).toBeGreaterThan(0.99);
    expect(parseModel(formatModel(model))).toEqual(model);
  });

  test("fits linear leaves, clamped to what training saw", async () => {
    const model = await trainOn(piecewise(1), { ...QUICK, maxLeaves: 2 });
    expect(linearOf(model).map(({ terms }) => terms.map(({ name }) => name))).toEqual([["speed"], ["torque"]]);
    expect(scoreOn(model, piecewise(2))).toBeGreaterThan(0.99);
    const { high, shift } = linearOf(model)[1];
    expect(Math.abs(high / 2 ** shift - 140.5)).toBeLessThan(1);
    expect(parseModel(formatModel(model))).toEqual(model);
  });

  test("keeps the plain tree where terms gain nothing, and says so", async () => {
    const columns = drawColumns(1, 500, (random) => {
      const row = readings(random);
      return { ...row, torque: Math.round(row.torque), y: Math.round(row.torque) > 40 ? "stop" : "run" };
    });
    const model = await trainOn(columns, QUICK);
    expect([sumsOf(model).length, leavesOf(model).length]).toEqual([0, 2]);
    expect(model.training.notices.join()).toMatch(/no terms/);
  });

  test("with no budget, has no more leaves than pruning chose", async () => {
    const [plain, model] = await Promise.all(
      [1, 3].map((terms) => trainOn(slanted(1), { ...QUICK, terms, effort: 1 })),
    );
    expect(leavesOf(model).length).toBeLessThan(leavesOf(plain).length);
    expect(scoreOn(model, slanted(2))).toBeGreaterThan(scoreOn(plain, slanted(2)));
  });

  test("keeps every limit", async () => {
    const limits = { terms: 2, maxDepth: 2, maxColumns: 2, minLeaf: 60, step: { noise: 0.1 } };
    const model = await trainOn(piecewise(1), { ...QUICK, ...limits });
    const lists = [...sumsOf(model), ...linearOf(model)].map(({ terms }) => terms.map(({ name }) => name));
    expect(lists.length).toBeGreaterThan(0);
    expect(lists.every((names) => names.length <= 2 && !names.includes("noise"))).toBe(true);
    expect(treeDepth(model.trees[0])).toBeLessThanOrEqual(2);
    expect(inputsRead(model).length).toBeLessThanOrEqual(2);
    expect(Math.min(...leavesOf(model).map(({ statistics }) => statistics.rows))).toBeGreaterThanOrEqual(60);
  });

  test.each([700, 1500, 2500])("fits %i bytes", async (maxBytes) => {
    const model = await trainOn(piecewise(1), { ...QUICK, maxBytes, format: "es5" });
    const [{ text }] = await generate(model, { format: "es5" });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(maxBytes);
  });

  test.each([
    [
      "missing values",
      (columns) => ({ ...columns, speed: columns.speed.map((value, row) => (row % 9 ? value : null)) }),
      {},
    ],
    [
      "imputed values",
      (columns) => ({ ...columns, other: columns.other.map((value, row) => (row % 50 ? value : null)) }),
      { missing: "impute" },
    ],
    ["an outlier", (columns) => ({ ...columns, torque: columns.torque.with(3, 1e300) }), {}],
    ["a target far from zero", (columns) => ({ ...columns, y: columns.y.map((value) => value + 1e12) }), {}],
    ["a tiny target", (columns) => ({ ...columns, y: columns.y.map((value) => value * 1e-9) }), {}],
    ["weights", (columns) => ({ ...columns, w: columns.y.map((_, row) => row % 3) }), { weight: "w" }],
    ["medians", (columns) => columns, { criterion: "mae" }],
    ["no validation", (columns) => columns, { prune: "none" }],
    ["a formula", (columns) => columns, { derive: ["power=torque*speed"] }],
  ])("gives a sound model with %s", async (_, change, options) => {
    const columns = change(piecewise(1));
    const model = await trainOn(columns, { ...QUICK, maxLeaves: 8, ...options });
    expect(scoreOn(parseModel(formatModel(model)), columns)).toBeGreaterThan(0.85);
  });

  test("is scored on held-out rows that had no part in its sums", async () => {
    const columns = drawColumns(1, 300, (random) => ({ ...readings(random), y: random() < 0.5 ? "a" : "b" }));
    const { training } = await trainOn(columns, { terms: 3, effort: 0.05, maxLeaves: 8, prune: "none" });
    expect(training.score.fitted).toBeGreaterThan(0.65);
    expect(training.score.value).toBeLessThan(0.58);
  });

  test("gives the same bytes on any number of threads", async () => {
    const columns = piecewise(1, 2, 1500);
    await expectSameOnThreads(2, async (threads) =>
      formatModel(await trainOn(columns, { ...QUICK, effort: 0.8, maxLeaves: 6, threads })),
    );
  });
});

describe("--from", () => {
  test("keeps a sum, and moves its threshold when the boundary has moved", async () => {
    const from = await trainOn(slanted(1), { ...QUICK, maxLeaves: 2 });
    const [same, moved] = await Promise.all(
      [110, 120].map((limit) => trainOn(slanted(3, limit), { ...QUICK, maxLeaves: 2, from })),
    );
    expect([sumsOf(same), sumsOf(moved), testsOf(same)]).toEqual([sumsOf(from), sumsOf(from), testsOf(from)]);
    expect(testsOf(moved)[0].threshold - testsOf(from)[0].threshold).toBeCloseTo(10, -0.3);
  });

  test("refits only the linear leaf that has changed", async () => {
    const from = await trainOn(piecewise(1), { ...QUICK, maxLeaves: 2 });
    const model = await trainOn(piecewise(3, 2.5), { ...QUICK, maxLeaves: 2, from });
    expect(linearOf(model)[0]).toEqual(linearOf(from)[0]);
    expect(scoreOn(parseModel(formatModel(model)), piecewise(4, 2.5))).toBeGreaterThan(0.98);
  });

  test("regrows what read a column that has gone", async () => {
    for (const table of [slanted, piecewise]) {
      const from = await trainOn(table(1), { ...QUICK, maxLeaves: 4 });
      const { speed: _speed, ...columns } = table(3);
      const model = parseModel(formatModel(await trainOn(columns, { ...QUICK, maxLeaves: 4, from })));
      expect(formatModel({ ...model, training: undefined })).not.toContain("speed");
    }
  });
});

test("--ensemble auto keeps a tree with terms where that is best", async () => {
  const model = await trainOn(slanted(1, 110, 400), {
    ...QUICK,
    ensemble: "auto",
    maxBytes: 600,
    format: "c",
    optimize: "size",
  });
  expect([model.trees.length, sumsOf(model).length > 0]).toEqual([1, true]);
});
