import { expect, test } from "vitest";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { report } from "../../src/workflow/report.ts";
import { train } from "../../src/workflow/train/train.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature, oneOf } from "../support/models.ts";

const plain = (html) =>
  html
    .replace(/<\/(td|li|p|text|small)>/g, " ")
    .replace(/<(style|title)>.*?<\/\1>|<[^>]*>/gs, "")
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
    .replace(/\s+/g, " ");
const section = (page, id) => plain(page.match(new RegExp(`<section id="${id}">.*?</section>`, "s"))[0]);
const range = (length) => Array.from({ length }, (_, index) => index);
const QUICK = { target: "y", task: "regression", effort: 0, threads: 1 };

test("a fork names every category of all its branches but one", async () => {
  const towns = range(40).map((index) => `town${10 + index}`);
  const model = modelOf([categoryFeature("town", towns)], ["a", "b"], [oneOf(0, range(18), leaf(0), leaf(1))]);
  const rows = tableFromColumns({ town: [towns[0], towns[39]], y: ["a", "b"] });
  const [picture, lists] = (await report(model, rows)).match(/<figure class="tree">.*?<\/figure>/s)[0].split("</svg>");
  for (const text of [plain(picture), plain(lists)]) {
    expect(text.match(/town\d+/g)).toEqual(towns.slice(0, 18));
    expect(text).toMatch(/town27.*any other value/);
    expect(text).not.toContain("others");
  }
});

test("missing is not listed after exceptions", async () => {
  const model = modelOf([categoryFeature("c", [..."ABCDEFGH"])], ["a", "b"], [oneOf(0, [0, 1, 2], leaf(0), leaf(1))]);
  const page = await report(model, tableFromColumns({ c: ["A", "H", null], y: ["a", "b", "b"] }));
  for (const id of ["tree", "rules"]) expect(section(page, id)).toContain("c is missing, or anything but A, B or C");
});

test.each(["_", " ", "", "温"])("long names that are joined by %j are drawn in full", async (joint) => {
  const names = ["left", "right"].map((side) =>
    ["temperature", "of", "the", "front", side, "bearing", "in", "celsius"].join(joint),
  );
  const labels = names.map((name) => `high${name}`);
  const model = modelOf(
    names.map((name) => numberFeature(name)),
    labels,
    [atMost(0, 1, leaf(0), atMost(1, 1, leaf(0), leaf(1)))],
  );
  const rows = tableFromColumns({ [names[0]]: [1, 2], [names[1]]: [1, 2], y: labels });
  const text = plain(await report(model, rows, { picture: "tree" })).replaceAll(" ", "");
  for (const name of names)
    for (const whole of [`${name}upto1`, `high${name}`]) expect(text).toContain(whole.replaceAll(" ", ""));
});

const steps = tableFromColumns({ x: range(80), y: range(80).map((x) => (x < 40 ? 14 : 30)) });

test.each([3, 10])("a forest of %d trees of values shows the target's units", async (trees) => {
  const model = await train(steps, { ...QUICK, ensemble: "forest", trees, prune: "none" });
  const page = await report(model, steps);
  expect(section(page, "tree")).toMatch(/average of all the trees.* 14 off by.* 30 off by/);
  expect(section(page, "method")).toContain("Their predictions are averaged");
  expect(section(page, "answers")).toContain("R² is the share of the variation");
});

test.each([
  [(x) => `$${x}`, "up to $40,000", "-$14,000 off by $0"],
  [(x) => `${x} kg`, "up to 40,000 kg", "-14,000 kg off by 0 kg"],
  [(x) => x, "up to 40,000", "-14,000 off by 0"],
])("thresholds and leaves are grouped alike, and keep their unit (%#)", async (spell, threshold, answer) => {
  const rows = tableFromColumns({
    x: range(80).map((at) => spell(at < 40 ? 39_000 + (at % 8) : 41_000 + (at % 8))),
    y: range(80).map((at) => spell(at < 40 ? -14_000 : 30_000 + (at % 8))),
  });
  const page = await report(await train(rows, { ...QUICK, maxLeaves: 2, prune: "none" }), rows);
  for (const text of [`x is ${threshold}`, answer]) expect(section(page, "tree")).toContain(text);
});

test("a threshold keeps every digit, and a year is not grouped", async () => {
  const tree = atMost(0, 2013, leaf(0), atMost(1, -12345.678, leaf(0), leaf(1)));
  const model = modelOf([numberFeature("year"), numberFeature("x")], ["a", "b"], [tree]);
  const page = await report(model, tableFromColumns({ year: [2012, 2015], x: [1, 2], y: ["a", "b"] }));
  expect(section(page, "tree")).toMatch(/up to 2013 .*up to -12,345\.678 /);
});

test("boosted trees of values are still added up", async () => {
  const page = await report(await train(steps, { ...QUICK, ensemble: "boost", trees: 10, prune: "none" }), steps);
  expect(section(page, "tree")).toMatch(/only adds to the value.* \+\d/);
  expect(section(page, "suggestions")).not.toContain("where");
});

test("--title heads the page, --impurity is in every node, and values have suggestions", async () => {
  const model = await train(steps, QUICK);
  const page = await report(model, steps, { title: "Fuel <b>", impurity: true });
  expect(page.match(/<(title|h1)>Fuel &#60;b&#62;</g)).toHaveLength(2);
  const impurities = (text) => text.match(/impurity \d+/g).map((each) => Number(each.slice(9)));
  expect(impurities(section(page, "tree"))).toEqual([64, 0, 0, 64, 0, 0]);
  expect(impurities(await report(model, steps, { format: "dot", impurity: true }))).toEqual([64, 0, 0]);
  expect(await report(model, steps, { picture: "tree" })).not.toContain("impurity");
  expect(section(page, "suggestions")).toMatch(
    /high y where x is over [\d.]+ \(40 rows\): the model predicts 30, against an average of 22/,
  );
});

// Of 100 rows, the first 20 hold 15 of the 19 that left.
const churn = modelOf(
  [numberFeature("x")],
  ["left", "stayed"],
  [atMost(0, 19.5, leaf(0, [0.75, 0.25]), leaf(1, [0.05, 0.95]))],
);
const customers = tableFromColumns({
  x: range(100),
  w: range(100).map((x) => (x < 15 ? 3 : 1)),
  y: range(100).map((x) => (x < 15 || x > 95 ? "left" : "stayed")),
});

test("the gains table is of the rarer label, with ties shared out", async () => {
  const page = await report(churn, customers);
  const answers = section(page, "answers");
  expect(answers).toContain("y is left holds 39.5% of all such cases.");
  for (const row of ["20% 78.9% 15 75.0% 3.9×", "60% 89.5% 17 28.3% 1.5×", "100% 100% 19 19.0% 1.0×"])
    expect(answers).toContain(row);
  const closing = section(page, "suggestions");
  expect(closing).toContain(
    "y is more often left where x is up to 19.5 (20 rows): 75.0% of the time, against 19.0% overall.",
  );
  expect(closing).toContain("y is less often left where x is over 19.5 (80 rows): 5.0% of the time");
  expect(section(await report(churn, customers, { positive: "stayed" }), "answers")).toContain(
    "y is stayed holds 11.7%",
  );
});

test("weighted figures say so", async () => {
  const page = await report(churn, customers, { weight: "w" });
  expect(page).toContain("rows given (weighted)");
  expect(section(page, "tree")).toContain("90.0% right by weight · 20 rows");
  expect(section(page, "rules")).toContain("Right (weighted)");
  expect(section(page, "answers")).toMatch(/of the time by weight.*Weight/);
  expect(section(page, "answers")).not.toContain("Cases");
});

test("a model that is no better than guessing suggests nothing", async () => {
  const page = await report({ ...churn, labels: ["stayed", "left"] }, customers);
  expect(section(page, "suggestions")).toBe(" What the rules suggest Nothing: the model is no better than guessing. ");
});

test("notes lose their advice and keep their facts, and a model without impurities refuses them", async () => {
  const notices = [
    "Left out \"no. --a\", which holds ids. To use it, give --keep 'no. --a'.",
    "It is 0.5. --min-leaf sets a minimum.",
  ];
  const model = { ...churn, training: { rows: 9, settings: {}, ranges: [[0, 99]], notices } };
  expect(section(await report(model, customers), "method")).toMatch(
    /Notes ?Left out "no. --a", which holds ids. It is 0.5. $/,
  );
  await expect(report(model, customers, { impurity: true })).rejects.toThrow("records no impurity");
});
