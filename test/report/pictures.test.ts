import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Graphviz } from "@hpcc-js/wasm-graphviz";
import { expect, test } from "vitest";
import { withInputs } from "../../src/model/features.ts";
import { formatModel } from "../../src/model/file.ts";
import { partsOf } from "../../src/report/parts.ts";
import { outlineOf } from "../../src/review/outline.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { renderReports, report } from "../../src/workflow/report.ts";
import { planReport } from "../../src/workflow/report-names.ts";
import { espalier, scratch } from "../support/command.ts";
import { atMost, leaf, modelOf, numberFeature } from "../support/models.ts";

const x = [numberFeature("x")];
const stump = modelOf(x, ["a", 'b"\\N&amp;'], [atMost(0, 1.5, leaf(0), leaf(1))]);
const rows = tableFromColumns({ x: [1, 2], y: stump.labels });

/** Leaves for `from` up to `to`, parted at `share` of the way. */
function ladder(from, to, share) {
  if (from === to) return leaf(from);
  const cut = from + Math.floor((to - from) * share);
  return atMost(0, cut + 0.5, ladder(from, cut, share), ladder(cut + 1, to, share));
}

test.each([0.5, 0.2, 0])("a tree of 500 leaves parted at %d shows each leaf once, in parts that fit", (share) => {
  const model = modelOf(x, [], [ladder(1, 500, share)]);
  const outline = outlineOf(model, model.trees[0]);
  const parts = partsOf(outline, { ends: 14, depth: 4 }, 150);
  const twigs = parts.flat();
  const answers = twigs.flatMap(({ index }) => outline[index].verdict?.answer ?? []);
  expect(answers.sort((a, b) => a - b)).toEqual(Array.from({ length: 500 }, (_, index) => index + 1));
  expect(Math.max(...twigs.map(({ depth }) => depth))).toBeLessThanOrEqual(5);
  for (const { index, folded } of twigs) if (folded) expect(parts[folded.part - 1][0].index).toBe(index);
});

test.each([0.5, 0.3])("no two boxes overlap in a picture of a tree parted at %d", async (share) => {
  const model = modelOf(x, [], [ladder(1, 60, share)]);
  const picture = await report(model, tableFromColumns({ x: [1], y: [1] }), { picture: "tree" });
  const boxes = [...picture.matchAll(/<rect x="(\S+)" y="(\S+)" width="\S+" height="(\S+)"/g)].map((box) =>
    box.slice(1).map(Number),
  );
  expect(boxes).toHaveLength(119);
  const overlapping = boxes.filter((a) =>
    boxes.some((b) => a !== b && a[0] === b[0] && a[1] <= b[1] && b[1] < a[1] + a[2]),
  );
  expect(overlapping).toEqual([]);
});

test("a tree 599 deep is folded as a picture and whole as .dot", async () => {
  const model = modelOf(x, [], [ladder(1, 600, 0)]);
  const { files } = await renderReports(model, tableFromColumns({ x: [1], y: [1] }), ["tree.svg", "tree.dot"]);
  expect(files[0].text).toContain("560 rules not drawn");
  expect(files[1].text.match(/->/g)).toHaveLength(1198);
});

test("Graphviz reads a label in .dot as it was written", async () => {
  const drawn = (await Graphviz.load()).layout(await report(stump, rows, { format: "dot" }), "svg", "dot");
  expect(drawn).toContain(">b&quot;\\N&amp;amp;</text>");
});

test("a picture uses no entity that XML lacks", async () => {
  const model = { ...stump, labels: ["a\u00a0b", "&nbsp;"] };
  const picture = await report(model, tableFromColumns({ x: [1, 2], y: model.labels }), { picture: "confusion" });
  expect(picture).toContain("a&#160;b");
  expect(picture).not.toMatch(/&(?!#\d+;|(amp|lt|gt|quot);)/);
});

test("a single leaf, on rows of one label, still makes a page", async () => {
  const page = await report(modelOf(x, ["a", "b"], [leaf(0)]), tableFromColumns({ y: ["a", "a"] }));
  expect(page).toContain("no better than guessing");
  expect(page.replace(/<script>.*/s, "")).not.toMatch(/NaN|undefined/);
});

test("a chip that cannot run the model is named, and a wrong --type is refused", async () => {
  const wide = { ...stump, ...withInputs([numberFeature("x", "f64")]) };
  expect(await report(wide, rows)).toMatch(/ATmega328P[^/]*\/td><td>cannot run it/);
  expect(await report(wide, rows, { type: "i16" })).not.toContain("cannot run it");
  await expect(report(wide, rows, { type: "z=i16" })).rejects.toThrow('"z"');
});

test("the command picks pictures by name, replaces its own files, and writes all or nothing", {
  timeout: 60_000,
}, () => {
  const model = formatModel({ ...stump, labels: ["a", "b"] });
  const folder = scratch({
    "m.json": model,
    "t.csv": "x,y\n1,a\n2,b\n",
    "u.csv": "x,y\n1,b\n2,a\n3,a\n",
    "mine.html": "mine",
  });
  const outputs = "--out r.html --out my-confusion.svg --out m.svg --out m.dot";
  for (const data of ["t.csv", "u.csv"]) expect(espalier(folder, `report m.json ${data} ${outputs}`).status).toBe(0);
  expect(readFileSync(join(folder, "my-confusion.svg"), "utf8")).toContain("Confusion matrix");
  expect(readFileSync(join(folder, "m.svg"), "utf8")).toContain("The decision tree");
  expect(espalier(folder, "report m.json t.csv --out mine.html").stderr).toContain("--force");
  expect(espalier(folder, "report m.json t.csv --out new.dot --out fit.svg").stderr).toContain("no fit picture");
  expect(readdirSync(folder)).not.toContain("new.dot");
});

test.each([
  [["r.jpg"], {}, "is not a report format"],
  [["r.html"], { picture: "roc" }, "--picture applies only"],
  [["r.svg"], { type: "i16" }, "--type applies only"],
  [["sizes.svg"], {}, "no sizes picture"],
  [["shap.svg"], {}, "explains one prediction"],
  [["tree.svg"], { row: 1 }, "--row applies only to a shap picture"],
  [["pruning.svg"], {}, "does not record how it was trained"],
])("%s with %o is refused", async (paths, options, message) => {
  await expect(renderReports(stump, rows, paths, options)).rejects.toThrow(message);
});

test.each([
  ["weather.svg", "tree"],
  ["model-2.png", "tree"],
  ["tree-confusion.png", "confusion"],
  ["featureImportances.svg", "importance"],
  ["roc.pdf", "roc"],
  ["决策tree.pdf", "tree"],
  ["for-the-board.pdf", "page"],
  ["reporting.pdf", "page"],
  ["tree-report.pdf", "page"],
])("%s holds the %s", (name, content) => {
  expect(planReport(name, {}, ["out/weather.json"]).content).toBe(content);
});

test.each([
  ["weather-ranking.svg", "ranking"],
  ["重要性.png", "重要性"],
  ["calibration.pdf", "calibration"],
  ["confusoin.pdf", "confusoin"],
])("%s asks for an unknown picture, unless --picture names one", (name, word) => {
  expect(() => planReport(name, {}, ["weather.json"])).toThrow(`no picture called "${word}"`);
  expect(planReport(name, { picture: "roc" }, []).content).toBe("roc");
});
