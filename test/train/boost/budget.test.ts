import { describe, expect, test } from "vitest";
import { predictRow } from "../../../src/model/evaluate.ts";
import { formatModel, parseModel } from "../../../src/model/file.ts";
import { featuresRead, treeDepth } from "../../../src/model/tree.ts";
import { byteCost } from "../../../src/workflow/generate.ts";
import { drawColumns, trainOn } from "../../support/tables.ts";
import { mixed, nodesOf, scoreOn, TARGETS } from "../ensemble/tables.ts";

const OUTPUT = { format: "c", optimize: "size" };
const within = (columns, maxBytes, options) =>
  trainOn(columns, { ensemble: "boost", test: "none", cv: 2, threads: 1, ...OUTPUT, maxBytes, ...options });

/** A sum of steps, which takes one tree 256 leaves and boosting 16. */
const steps = (seed, rows = 500) =>
  drawColumns(seed, rows, (random) => {
    const cells = [..."abcdefgh"].map((name) => [name, Math.floor(random() * 10)]);
    return { ...Object.fromEntries(cells), y: 1000.5 * cells.filter(([, x]) => x > 4).length + 50 * random() };
  });

describe("boosting in a byte budget", () => {
  test.each(Object.keys(TARGETS))("learns %s, fits, and keeps its leaves in a byte", async (target) => {
    const model = parseModel(formatModel(await within(mixed(target), 900)));
    expect((await byteCost(["model"], OUTPUT))(model)).toBeLessThanOrEqual(900);
    expect(scoreOn(model, mixed(target, 2))).toBeGreaterThan(0.86);
    for (const { value, shares = [] } of nodesOf(model, "leaf")) {
      expect(Math.abs(value)).toBeLessThanOrEqual(127);
      expect(Math.max(0, ...shares)).toBeLessThanOrEqual(255);
    }
  });

  test("finds a sum of steps, over a power of two", async () => {
    const model = await within(steps(1), 500);
    expect(scoreOn(model, steps(2))).toBeGreaterThan(0.97);
    expect([model.ensemble.multiplier, Math.abs(Math.log2(model.ensemble.divisor) % 1)]).toEqual([1, 0]);
  });

  test("serves several labels from one tree where they need the same splits", async () => {
    const draw = (seed) =>
      drawColumns(seed, 600, (random) => {
        const [a, b, c] = [random(), random(), random()];
        return { a, b, c, y: `${a > 0.5} ${b > 0.5} ${c > 0.5}` };
      });
    const inSource = (maxBytes) => within(draw(1), maxBytes, { format: "es5", optimize: undefined });
    // Only six such leaves fit here, which cannot tell eight labels apart as well as a tree for each label does.
    expect(scoreOn(await inSource(2500), draw(2))).toBeGreaterThan(0.6);
    const model = parseModel(formatModel(await inSource(3600)));
    expect(model.ensemble).toMatchObject({ combine: "shares", link: "softmax" });
    expect(scoreOn(model, draw(2))).toBeGreaterThan(0.95);
  });

  test("keeps to each limit on its trees", async () => {
    const grow = (options) => within(mixed("value"), 900, options);
    const model = await grow({ maxDepth: 2, minLeaf: 40, trees: 3, maxColumns: 2, rowSample: 0.8 });
    expect(Math.max(...model.trees.map(treeDepth))).toBe(2);
    expect(model.trees).toHaveLength(3);
    expect(featuresRead(model)).toEqual([0, 2]);
    expect(Math.min(...nodesOf(model, "leaf").map(({ statistics }) => statistics.rows))).toBeGreaterThanOrEqual(40);
    expect(Math.max(...(await grow({ maxLeaves: 3 })).trees.map(({ nodes }) => nodes.length))).toBe(5);
  });

  test.each([
    [{}, [1, 1]],
    [{ threshold: { sick: 0.2 } }, [1, 0]],
    [{ classWeight: "balanced" }, [1, 0]],
  ])("leans to a rare label as %j says", async (options, expected) => {
    const columns = drawColumns(1, 1000, (_, row) => ({
      x: Number(row % 2),
      y: (row * 7) % 101 < (row % 2 ? 35 : 5) ? "sick" : "well",
    }));
    const model = await within(columns, 900, options);
    expect([0, 1].map((x) => predictRow(model, [x]))).toEqual(expected);
  });
});

describe("--ensemble auto", () => {
  const auto = { ensemble: "auto", effort: 0.05 };

  test("takes boosting where it clearly wins, and says what each kind reached", async () => {
    const { ensemble, training } = await within(steps(1), 600, auto);
    expect(ensemble.combine).toBe("sum");
    expect(training.notices.join()).toMatch(/chose boosted trees\. Its r2 was [\d.]+ for one tree, [\d.]+ for boosted/);
  });

  test("keeps the tree where nothing is better", async () => {
    const columns = drawColumns(1, 200, (_, row) => ({ x: row % 10, y: row % 10 > 3 ? "a" : "b" }));
    expect((await within(columns, 600, auto)).ensemble).toBeUndefined();
  });

  test("needs a budget, and names the least that works", async () => {
    await expect(trainOn(steps(1), { ensemble: "auto" })).rejects.toThrow("--ensemble auto needs --max-bytes");
    await expect(within(steps(1), 1, auto)).rejects.toThrow("no model fits in 1 byte");
  });
});
