import { readFileSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { noSuchTarget } from "../../../src/data/read/suggest-pattern.ts";
import { spelling } from "../../../src/data/table.ts";
import { readTable } from "../../../src/workflow/files/table.ts";
import { espalier, scratch } from "../../support/command.ts";

const folderOf = (names) => scratch(Object.fromEntries(names.map((name) => [name, "x,y\n1,2\n"])));
const cellsOf = (table, name) => {
  const cells = table.columns.find((each) => each.name === name);
  return Array.from({ length: table.rows }, (_, row) => spelling(cells, row));
};

test("named wildcards become columns, and files keep their first rows, with numbers in order", async () => {
  const folder = folderOf(["s10/walk1.csv", "s2/walk10.csv", "s2/walk2.csv", "s2/Run03.csv", "s2/notes.csv"]);
  const table = await readTable(join(folder, "s{subject}/{label}[0-9]*.csv"));
  expect(table.files.map(({ name, row }) => `${relative(folder, name)} ${row}`)).toEqual([
    "s2/Run03.csv 0",
    "s2/walk2.csv 1",
    "s2/walk10.csv 2",
    "s10/walk1.csv 3",
  ]);
  expect(cellsOf(table, "label")).toEqual(["Run", "walk", "walk", "walk"]);
  expect([...table.columns[2].values]).toEqual([2, 2, 2, 10]);
});

const NAMES = ["a.csv", "b.csv", "[a].csv", "._a.csv", ".old/a.csv", "a/a.csv", "a/b/c.csv", "x (1) [y]/e\u0301+.csv"];

test.each([
  ["*.csv", ["[a].csv", "a.csv", "b.csv"]],
  ["?.csv", ["a.csv", "b.csv"]],
  ["[!a].csv", ["b.csv"]],
  ["[a-b].csv", ["a.csv", "b.csv"]],
  ["[[:lower:]].csv", ["a.csv", "b.csv"]],
  ["[a].csv", ["[a].csv"]],
  ["[[]?[]].csv", ["[a].csv"]],
  [".*.csv", ["._a.csv"]],
  ["**/[ac].csv", ["a/a.csv", "a/b/c.csv", "a.csv"]],
  ["a/**", ["a/a.csv", "a/b/c.csv"]],
  ["{n}/{n}.csv", ["a/a.csv"]],
  ["x (1) [y]/*.csv", [NAMES[7]]],
  ["? (1)*/\u00e9+.csv", [NAMES[7]]],
])("%s matches its files", async (pattern, expected) => {
  const folder = folderOf(NAMES);
  const { files } = await readTable(join(folder, pattern));
  expect(files.map(({ name }) => relative(folder, name))).toEqual(expected);
});

test("a folder that a link leads to as well is read once, under its own name", async () => {
  const folder = folderOf(["logs/may/a.csv", "elsewhere/a.csv"]);
  for (const [name, to] of Object.entries({ latest: "may", loop: ".", june: "../elsewhere" })) {
    symlinkSync(to, join(folder, "logs", name));
  }
  expect(cellsOf(await readTable(join(folder, "logs/**/{month}/*.csv")), "month")).toEqual(["june", "may"]);
});

test("a name is read as a cell, in any format, and a row of empty cells stays empty", async () => {
  const folder = scratch({ "007.csv": "x,y\n1,2\n,\n3,4\n", "none.json": '[{"x":1,"y":2}]' });
  expect(cellsOf(await readTable(join(folder, "{id}.*"), { na: ["none"] }), "id")).toEqual(["007", "", "007", ""]);
});

test.each([
  ["*.tsv", "no file matches this path"],
  ["logs/*.csv", "There is no folder"],
  ["{X}.csv", '"X" is both a column of this file and a wildcard'],
  ["{a,b}.csv", "braces hold the name of one column"],
  ["[z-a].csv", "must run upwards"],
])("%s is refused", async (pattern, message) => {
  await expect(readTable(join(folderOf(["a.csv"]), pattern))).rejects.toThrow(message);
});

test.each([
  ["{label}[0-9]*.csv", ["close1.csv", "close2.csv", "open1.csv"], "close close open"],
  ["{label}.txt", ["shake.txt", "swing.txt"], "shake swing"],
  ["{label}.*", ["a.csv", "b.txt"], "a b"],
  ["log_{label}_[0-9]*.csv", ["log_sit_down_1.csv", "log_walk_1.csv", "log_walk_2.csv"], "sit_down walk walk"],
  ["*_{label}.csv", ["s1_run.csv", "s2_walk.csv"], "run walk"],
  ["class{label}.csv", ["class0.csv", "class1.csv"], "0 1"],
  ["{label}/*.csv", ["run/1.csv", "walk/2.csv"], "run walk"],
  ["*/{label}.csv", ["ann/run.csv", "bob/walk.csv"], "run walk"],
  ["**/{label}.csv", ["old/run.csv", "walk.csv"], "run walk"],
  ["[[]x] it's/{label}.csv", ["[x] it's/a.csv", "[x] it's/b.csv"], "a b"],
])("a missing target suggests %s", async (pattern, names, labels) => {
  const folder = folderOf(names);
  const { message } = noSuchTarget(await readTable(names.map((name) => join(folder, name))), "label", "");
  expect(message.split("give the data as ")[1]).toBe(`'${join(folder, pattern).replaceAll("'", "'\\''")}'`);
  expect(cellsOf(await readTable(join(folder, pattern)), "label").join(" ")).toBe(labels);
});

test("the suggestion keeps the user's names, and tells of further files that it matches", async () => {
  const folder = folderOf(["ann/run.csv", "bob/walk.csv", "bob/all.csv"]);
  const { message } = noSuchTarget(await readTable(join(folder, "{who}/[rw]*.csv")), "label", "");
  expect(message).toMatch(/\{who\}\/\{label\}\.csv'\nThat path also matches ".*all\.csv"/);
});

test("commands take wildcards, and do not replace a file that one matches", () => {
  const rows = (from) =>
    `x,y\n${Array.from({ length: 30 }, (_, row) => `${from + ((row * 7) % 11)},${row % 3}\n`).join("")}`;
  const folder = scratch({ "low.csv": rows(0), "high.csv": rows(50) });
  const hint = "give the data as '{label}.csv'";
  expect(espalier(folder, "train *.csv --target label").stderr).toContain(hint);
  expect(espalier(folder, "train {label}.csv --test {label}.csv --target label --out m.json").status).toBe(0);
  expect(espalier(folder, "evaluate m.json *.csv").stderr).toContain(hint);
  expect(espalier(folder, "predict m.json *.csv").stdout).toMatch(/\n(high\n){30}(low\n){30}$/);
  const { stderr } = espalier(folder, "train {label}.csv --target label --format model --force --out low.csv");
  expect(stderr).toContain("is an input too");
  expect(readFileSync(join(folder, "low.csv"), "utf8")).toBe(rows(0));
});

test("a model from files with no header reads such a file without its wildcards", () => {
  const folder = scratch({ "low.csv": "1,2\n2,1\n".repeat(15), "high.csv": "8,2\n9,1\n".repeat(15) });
  expect(espalier(folder, "train {label}.csv --no-header --target label --out m.json").status).toBe(0);
  expect(espalier(folder, "predict m.json low.csv --no-header").stdout).toMatch(/\n(low\n){30}$/);
});
