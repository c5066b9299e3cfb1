import { describe, expect, test } from "vitest";
import { selectDataset } from "../../src/data/select.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { seeded } from "../support/models.ts";
import { datasetOf, listOf, plain, tableOf } from "./tables.ts";

const column = (cells) => `x;y\n${cells.map((cell) => `${cell};a\n`).join("")}`;
const select = (columns, choices = {}) => selectDataset(tableFromColumns(columns), { target: "y", ...choices });

describe("a feature", () => {
  test.each([
    [
      ["1", "", "?", "NA", "NaN", "null", "n/a", "#N/A", "#DIV/0!"],
      [1, ...Array(8).fill(null)],
    ],
    [
      ["EU", "NA", "null", "None", "?", ""],
      ["EU", "NA", "null", "None", null, null],
    ],
    [
      ["007", "1e3", "+.5", "−2"],
      [7, 1000, 0.5, -2],
    ],
    [
      ["1,234", "2,5"],
      [1.234, 2.5],
    ],
    [
      ["1,234", "2.5", "1,234,567"],
      [1234, 2.5, 1234567],
    ],
    [
      ["1.234", "1.234,5", "2 000"],
      [1234, 1234.5, 2000],
    ],
    [
      ["1.234", "5"],
      [1.234, 5],
    ],
    [["1,234", "5"], [1234, 5], { decimal: "." }],
    [["1,234", "5.000"], [1.234, 5000], { decimal: "," }],
    [["-200", "-200,0", "0", "1,5"], [null, null, 0, 1.5], { na: ["-200,0"] }],
    [["1", "none", "gone"], [1, null, null], { na: ["none,gone"] }],
    [
      ["36 months", "60 months"],
      [36, 60],
    ],
    [
      ["$1,200.50", "-$5", "$-5", "$ (4,533.75)", "$ -", "-", "7"],
      [1200.5, -5, -5, -4533.75, 0, 0, 7],
    ],
    [
      ["1.650,00 €", "1.200 EUR"],
      [1650, 1200],
    ],
    [
      ["8.90%", "12 %"],
      [8.9, 12],
    ],
    [
      ["23C", "-4°C"],
      [23, -4],
    ],
    [
      ["(30.00)", "1.1-", "１２", "4"],
      [-30, -1.1, 12, 4],
    ],
    ...[
      ["3G", "4G"],
      ["A1", "A2"],
      ["2nd", "4th"],
      ["12A", "14C"],
      ["2XL", "3XL"],
      ["2-door", "4-door"],
      ["5k", "10k"],
    ].map((codes) => [codes, codes]),
    [
      ["red", "Red", "ＲＥＤ", "red", "St. Ives", "St Ives"],
      ["red", "red", "red", "red", "St Ives", "St Ives"],
    ],
    [["1", "01", "1.0", "more"], ["1", "01", "1.0", "more"], {}, { categorical: ["x"] }],
    [["Red", "red"], ["Red", "red"], {}, { categorical: ["X"] }],
  ])("%j reads as %j", async (cells, right, reading = {}, choices = {}) => {
    expect((await datasetOf(column(cells), reading, choices)).x).toEqual(right);
  });

  test.each([
    [
      ["5", "1,234"],
      /line 3, column "x": "1,234" can be read in two ways.*--decimal \. to read 1234, or --decimal , to read 1.234/s,
    ],
    [["1.5", "2,5"], /line 3.*both decimal points and decimal commas/],
    [["1", "2", "oops", "4"], /line 4, column "x": "oops" is not a number.*--na oops.*--categorical x.*--ignore x/s],
    [[...listOf(40, () => "off"), ...listOf(12, (row) => row)], /"off" is not a number/],
    [[...listOf(300, (row) => row), ...listOf(25, (row) => `error ${row}`)], /"error 0" is not a number/],
    [["$1.50", "$2", "€3"], /"€3" has another unit than "\$1.50"/],
    [["5 kg", "6 kg", "300 g"], /"300 g" has another unit than "5 kg"/],
    [["8.9%", "0.089"], /may be a fraction/],
    [["$5", "$0", "-"], /"-" is not a number/],
    [["1.5", "2.5", "<0.1"], /"<0.1" is not a number/],
    [["1", "inf"], /line 3.*is not a finite number/],
  ])("%j is refused, unless it is ignored", async (cells, message) => {
    const text = column(cells).replaceAll("\n", ";1\n").replace(";1", ";z");
    await expect(datasetOf(text)).rejects.toThrow(message);
    expect(Object.keys(await datasetOf(text, {}, { ignore: ["x"] }))).toEqual(["z", "y"]);
  });

  test("is numbers beside one word, however common, but text where a word only looks like infinity", async () => {
    await expect(datasetOf(column(["1", "-", "-", "-"]))).rejects.toThrow("--na -");
    expect((await datasetOf(column(["Inf", "Sup"]))).x).toEqual(["Inf", "Sup"]);
  });

  test("follows the other columns' decimal commas, and then doubts a point", async () => {
    expect((await datasetOf("x;z;y\n1,234;2,5;a\n")).x).toEqual([1.234]);
    await expect(datasetOf("x;z;y\n1.234;2,5;a\n")).rejects.toThrow("can be read in two ways");
  });

  test("is not advised an --na that would erase another column's values", () => {
    const x = ["1", "2", "off", "4"];
    expect(() => select({ x, z: ["on", "off", "on", "on"], y: [0, 1, 0, 1] })).toThrow("empty the cell");
    expect(() => select({ x, z: x, y: [0, 1, 0, 1] })).toThrow("--na off");
  });

  test("is named when it is text but nearly all numbers", () => {
    const x = listOf(40, (row) => `t=${row % 15}`);
    expect(select({ x, y: x.map(() => 1) }).notices.join()).toContain('Most of "x" looks like numbers');
  });

  test("of plain numbers is not copied", () => {
    const table = tableFromColumns({ x: [1.5, null], y: [0, 1] });
    expect(selectDataset(table, { target: "y" }).dataset.columns[0].values).toBe(table.columns[0].values);
  });

  test("has sorted categories, of the rows that are used", () => {
    const { columns } = select({ x: ["b", "gone", "a", "C"], y: [1, null, 1, 0] }).dataset;
    expect(columns[0].categories).toEqual(["C", "a", "b"]);
  });

  test("has a limit on categories", () => {
    const x = listOf(65_536, (row) => `k${row}`);
    expect(() => select({ x, y: x.map(() => 1) }, { keep: ["x"] })).toThrow("limit of 65,535 different values");
  });
});

describe("the target", () => {
  test.each([
    [
      ["b", "a", "NA"],
      ["NA", "a", "b"],
    ],
    [
      ["10", "-3", "7", "NA"],
      [-3, 7, 10],
    ],
    [
      ["007", "7", "12"],
      ["007", "12", "7"],
    ],
    [
      ["1.0", "0.0"],
      ["0.0", "1.0"],
    ],
    [
      ["1.0", "1", "2"],
      [1, 2],
    ],
    [
      ["+1", "-1"],
      ["+1", "-1"],
    ],
    [
      ["12345678901234567890", "12345678901234567891"],
      ["12345678901234567890", "12345678901234567891"],
    ],
    [
      [true, false],
      [false, true],
    ],
    [listOf(20, (row) => row), listOf(20, (row) => row)],
    [listOf(21, (row) => row), []],
    [[1, 2.5], []],
    [["$1.00", "$2.50"], []],
    [
      ["Yes", "no", ...listOf(5, () => "yes")],
      ["no", "yes"],
    ],
    [[1, 2], [], { task: "regression" }],
    [["0.50", "2"], ["0.50", "2"], { task: "classification" }],
    [["1", "2", "more"], ["1", "2", "more"], { task: "classification" }],
    [["Yes", "yes"], ["Yes", "yes"], { categorical: ["y"] }],
  ])("%j has the labels %j", (y, labels, choices = {}) => {
    expect(select({ x: y.map(() => 1), y }, choices).dataset.target.labels).toEqual(labels);
  });

  test.each([
    [["Yes", "yes"], {}, /"yes" in row 2 differs from "Yes" only in letter case/],
    [["sun", "sun."], {}, /only in how it was typed/],
    [["1.5", "2.5", "high"], {}, /"high" in row 3 is not a number/],
    [["a", "b"], { task: "regression" }, /"a" in row 1 is not a number/],
    [[null, "?"], {}, /no row has a target/],
    [listOf(1001, (row) => `k${row}`), {}, /limit of 1,000 labels/],
    [[1], { target: "Yy" }, /no column "Yy" for --target.*Did you mean "y"/s],
    [[1], { target: undefined }, /--target y/],
    [[1], { ignore: ["y"] }, /--target and --ignore both name it/],
    [[1], { ignore: ["x"] }, /no column is left/],
  ])("is refused, case %#", (y, choices, message) => {
    expect(() => select({ x: y.map(() => 1), y }, choices)).toThrow(message);
  });

  test("leaves out and counts the rows that lack it, but not blank ones", async () => {
    const { dataset, notices } = selectDataset(await tableOf("x,y\n1,5\n,\n2,\nTotal,NA\n4,7\n"), { target: "Y" });
    expect(plain(dataset)).toEqual({ x: [1, 4], y: [5, 7] });
    expect(notices).toEqual(['Left out 2 rows with no "y".']);
  });
});

test("an empty column is named, unless it is only a separator at the end of each line", async () => {
  const { notices } = selectDataset(await tableOf("x,spare,y,\n1,,a,\n2,NA,b,\n"), { target: "y" });
  expect(notices).toEqual(['Left out "spare", which holds nothing.']);
});

test("weights and groups are not features", () => {
  const columns = { x: [1, 2, 3], w: [2, 0, 0.5], g: ["q", "r", "p"], y: ["a", "c", "b"] };
  const { dataset, notices } = select(columns, { weight: "w", group: "g" });
  expect(plain(dataset)).toEqual({ x: [1, 3], y: ["a", "b"] });
  expect([[...dataset.weights], [...dataset.groups.codes], dataset.target.labels]).toEqual([
    [2, 0.5],
    [1, 0],
    ["a", "b"],
  ]);
  expect(notices).toEqual(["Left out 1 row of weight 0."]);
  for (const bad of [-1, null]) {
    expect(() => select({ ...columns, w: [1, bad, 1] }, { weight: "w" })).toThrow("in row 2 is not a weight");
  }
});

describe("columns that name rows", () => {
  const random = seeded(1);
  const beside = (name, rows, cell, choices = {}) =>
    select(
      {
        [name]: listOf(rows, cell),
        a: listOf(rows, random),
        b: listOf(rows, random),
        y: listOf(rows, (row) => row % 2),
      },
      choices,
    );
  const keys = listOf(100, () => String(Math.floor(10 ** (3 + 4 * random())))).sort();

  test.each([
    ["id", 8, (row) => (row * 37) % 101, "ids"],
    ["PassengerId", 50, (row) => row + 1, "ids"],
    ["c1", 100, (row) => keys[row], "ids"],
    ["code", 200, (row) => `M${row * 7}`, "ids"],
    ["No.", 15, (row) => row + 1, "row numbers"],
    ["instant", 1000, (row) => row + 1, "row numbers"],
    ["when", 50, (row) => `2024-03-0${1 + (row % 3)}T10:00:00Z`, "timestamps"],
    ["day", 50, (row) => `${1 + (row % 3)} Mar 2024`, "timestamps"],
    ["Time", 50, (row) => `1${row % 3}.00.00`, "timestamps"],
    ["created_at", 50, (row) => 1.7e9 + ((row * 37) % 101), "timestamps"],
    ["date", 50, (row) => 45352 + (row % 9), "timestamps"],
    ["time_ms", 50, (row) => row * 20, "timestamps"],
    ["remark", 200, (row) => `seen by nurse ${row % 150}`, "free text"],
  ])("%s is left out and named, unless it is kept", (name, rows, cell, holds) => {
    expect(beside(name, rows, cell).notices).toEqual([
      `Left out "${name}", which holds ${holds}. To use it, give --keep ${name}.`,
    ]);
    expect(beside(name, rows, cell, { keep: [name] }).dataset.columns[0].name).toBe(name);
  });

  test.each([
    ["x", 600, (row) => row + 1],
    ["pressure", 2000, (row) => 90_000 + row * 3],
    ["NO", 200, (row) => (row * 37) % 211],
    ["Id", 200, (row) => ((row * 37) % 211) / 8],
    ["time", 200, (row) => (row * 37) % 125],
    ["store_id", 200, (row) => row % 5],
    ["humid", 200, (row) => (row * 37) % 211],
    ["state", 200, (row) => `s${row % 51}`],
  ])("%s stays", (name, rows, cell) => {
    expect(beside(name, rows, cell).notices).toEqual([]);
  });

  test("the only feature stays, though it counts the rows or never repeats", () => {
    expect(select({ x: listOf(5000, (row) => row), y: listOf(5000, (row) => row % 2) }).notices).toEqual([]);
    expect(select({ x: listOf(40, (row) => `k${row}`), y: listOf(40, (row) => row % 2) }).notices).toEqual([]);
  });
});
