import { join } from "node:path";
import { createDocument } from "domino";
import fc from "fast-check";
import { expect, test } from "vitest";
import { explain, readTable, report, tableFromColumns, train } from "../../src/index.ts";
import { leafCount } from "../../src/model/tree.ts";
import { textWidth } from "../../src/report/look.ts";
import { fittedApart } from "../../src/report/plot-text.ts";
import { scratch } from "../support/command.ts";
import { drawColumns, TEXTBOOK, trainOn } from "../support/tables.ts";

/** Per group of marks with this name, its texts. */
function textsOf(picture, name) {
  const groups = Array.from(createDocument(picture).querySelectorAll(`[aria-label="${name}"]`));
  return groups.map((group) => Array.from(group.querySelectorAll("text"), (text) => text.textContent).filter(Boolean));
}
const draw = (model, columns, picture, options = {}) =>
  report(model, tableFromColumns(columns), { picture, ...options });

test.each([
  [101_300, 40],
  [1000, 2],
  [0.5, 0.0002],
  [-2e9, 300],
])("ticks from %d over a range of %d differ, and lie in it", async (least, range) => {
  const columns = drawColumns(1, 100, (random) => {
    const x = random();
    return { x, y: least + range * x };
  });
  const picture = await draw(await trainOn(columns, TEXTBOOK), columns, "fit");
  for (const axis of ["x", "y"]) {
    const [ticks] = textsOf(picture, `${axis}-axis tick label`);
    expect(new Set(ticks).size).toBe(ticks.length);
    expect(ticks.length).toBeGreaterThan(1);
    for (const tick of ticks) expect(Math.abs(tick.replaceAll(",", "") - least - range / 2)).toBeLessThan(0.51 * range);
  }
});

test("scores that differ in the fifth place have ticks that differ", async () => {
  const columns = { x: [1, 2], y: ["a", "b"] };
  const model = await trainOn(columns, TEXTBOOK);
  const points = [2, 4].map((leaves) => ({ leaves, score: 0.9991 + leaves / 1e5, chosen: leaves === 2 }));
  const sized = { ...model, training: { ...model.training, sizes: { metric: "accuracy", points } } };
  const [ticks] = textsOf(await draw(sized, columns, "sizes"), "y-axis tick label");
  expect(ticks).toEqual(["99.912%", "99.9125%", "99.913%", "99.9135%", "99.914%"]);
});

const long = (middle) => `Customer satisfaction survey for the ${middle} region, as answered in the last quarter`;

test("long labels are told apart by the words in which they differ", async () => {
  const columns = { x: [1, 2, 3], y: ["east", "north", "west"].map(long) };
  const model = await trainOn(columns, TEXTBOOK);
  const words = ["east", "north", "west"].map((word) => expect.stringContaining(word));
  expect(textsOf(await draw(model, columns, "confusion"), "y-axis tick label")).toEqual([words]);
  expect((await draw(model, columns, "roc")).match(/(?<=font-weight="600">)[^<]*/g)).toEqual(words);
});

test("different names are never cut to one text", () => {
  const piece = fc.constantFrom("a", "b", "瓜", " ", "x".repeat(30), "survey of the year ");
  const names = fc.uniqueArray(fc.array(piece, { maxLength: 7 }).map((pieces) => pieces.join("")));
  const apart = (some) => {
    const texts = fittedApart(some, 12, 110);
    expect(new Set(texts).size).toBe(some.length);
    for (const text of texts) expect(textWidth(text, 12)).toBeLessThanOrEqual(110);
  };
  fc.assert(fc.property(names, apart), { seed: 1 });
});

const noisy = (seed) =>
  drawColumns(seed, 300, (random) => {
    const [a, b] = [random(), random()];
    return { a, b, c: random(), y: (a > 0.5 && b > 0.3) === random() < 0.9 ? "on" : "off" };
  });
const columns = noisy(1);

test.each([{}, { ensemble: "boost", trees: 5 }, { derive: ["d=a*b"] }, { window: 4, hop: 2 }])(
  "with %j, the bars are explain's importances and SHAP values",
  async (options) => {
    const model = await trainOn(columns, { ...options, ...(options.window ? { prune: "none" } : {}), test: "none" });
    const table = tableFromColumns(columns);
    const { importances } = explain(model, table);
    const ranked = await draw(model, columns, "importance");
    expect(textsOf(ranked, "y-axis tick label")).toEqual([importances.map(({ column }) => column)]);
    expect(Number(textsOf(ranked, "text")[0][0])).toBeCloseTo(100 * importances[0].permutation.loss, 0);

    const { shap, probabilities } = explain(model, table, { row: 7, label: "on" });
    const waterfall = await draw(model, columns, "shap", { row: 7, label: "on" });
    const [[, first], [, effect, ...rest]] = ["y-axis tick label", "text"].map((name) => textsOf(waterfall, name)[0]);
    const inPercent = shap.scale === "probability";
    expect(effect / (inPercent ? 100 : 1)).toBeCloseTo(shap.values[first.split(" = ")[0]], 2);
    const total = Number.parseFloat(rest.at(-1));
    expect(inPercent ? total / 100 : 1 / (1 + Math.exp(-total))).toBeCloseTo(probabilities.on, 2);
  },
);

test.each([{}, { criterion: "entropy", minLeaf: 9, classWeight: "balanced" }, { maxDepth: 4, effort: 0 }])(
  "with %j, the tree before pruning is the one that --prune none gives",
  async (options) => {
    const model = await trainOn(columns, options);
    const grown = await trainOn(columns, { ...options, prune: "none", test: "none" });
    const picture = await draw(model, columns, "pruning");
    expect(leafCount(grown)).toBeGreaterThan(leafCount(model));
    expect(picture).toContain(`Before pruning: ${leafCount(grown)} leaves`);
    expect(picture).toContain(`After pruning: ${leafCount(model)} leaves`);
    await expect(draw(model, noisy(2), "pruning")).rejects.toThrow("another tree grows from this table");
  },
);

test.each([
  [{ ensemble: "forest", trees: 2 }, "an ensemble"],
  [{ maxLeaves: 3 }, "found by search"],
  [{ window: 4 }, "--window"],
  [{ prune: "none" }, "--prune none"],
])("with %j there is no pruning picture", async (options, reason) => {
  await expect(draw(await trainOn(columns, { ...options, test: "none" }), columns, "pruning")).rejects.toThrow(reason);
});

test("the tree is grown again with the model's missing-value codes", async () => {
  const rows = columns.y.map((y, row) => `${row % 5 ? columns.a[row] : -200},${columns.b[row]},${row % 7 ? y : -200}`);
  const path = join(scratch({ "t.csv": `a,b,y\n${rows.join("\n")}` }), "t.csv");
  const model = await train(await readTable(path, { na: ["-200"] }), { target: "y" });
  expect(await report(model, await readTable(path), { picture: "pruning" })).toContain("Before pruning");
});

test("linear leaves have no shap picture", async () => {
  const line = { ...columns, y: columns.a.map((a, row) => 3 * a + columns.b[row]) };
  const model = await trainOn(line, { terms: 2, maxLeaves: 2, test: "none" });
  await expect(draw(model, line, "shap", { row: 1 })).rejects.toThrow("linear leaves");
});
