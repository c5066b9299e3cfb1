import { describe, expect, test } from "vitest";
import { predictProbabilities, predictRow } from "../../../src/model/evaluate.ts";
import { formatModel, parseModel } from "../../../src/model/file.ts";
import { featuresRead, leafCount, treeDepth } from "../../../src/model/tree.ts";
import { generate } from "../../../src/workflow/generate.ts";
import { drawColumns, trainOn } from "../../support/tables.ts";
import { expectSameOnThreads } from "../../support/threads.ts";
import { mixed, nodesOf, scoreOn, TARGETS, UNPRUNED } from "./tables.ts";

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
    await expectSameOnThreads(3, async (threads) => formatModel(await trainOn(columns, { ...options, threads })));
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

  test("fits a byte budget, does better with more, and names the least budget that works", async () => {
    const within = (maxBytes) => trainOn(mixed("value"), { ensemble, test: "none", format: "es5", maxBytes });
    const scores = [];
    for (const maxBytes of [1500, 8000]) {
      const model = await within(maxBytes);
      expect((await generate(model, { format: "es5" }))[0].text.length).toBeLessThanOrEqual(maxBytes);
      scores.push(scoreOn(model, mixed("value", 2)));
    }
    expect(scores[0]).toBeGreaterThan(0.5);
    expect(scores[1]).toBeGreaterThan(scores[0]);
    const { message } = await within(20).catch((error) => error);
    const least = Number(/no model fits in 20 bytes.*Give --max-bytes (\d+)/s.exec(message)[1]);
    expect(nodesOf(await within(least), "split")).toEqual([]);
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
    expect(model.training.notices.join()).toMatch(/too little data to validate/);
  });

  test("a column of more categories than there are bins is used", async () => {
    const columns = drawColumns(1, 6000, (_, row) => {
      const code = row % 2 ? row % 20 : row % 800;
      return { code: `c${code}`, y: code < 20 && code % 3 === 0 ? "yes" : "no" };
    });
    expect(scoreOn(await trainOn(columns, { ensemble, ...UNPRUNED, trees: 10 }), columns)).toBe(1);
  });
});
