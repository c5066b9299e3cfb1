import { join } from "node:path";
import { parquetWriteBuffer } from "hyparquet-writer";
import { expect, test } from "vitest";
import { holdsNumbers } from "../../../src/data/kinds.ts";
import { coversPath, expandPaths } from "../../../src/data/read/wildcards.ts";
import { readTable } from "../../../src/workflow/files/table.ts";
import { scratch } from "../../support/command.ts";
import { cellsOf, listOf, tableOf } from "../tables.ts";

const PARTS = {
  _SUCCESS: "",
  "at=__HIVE_DEFAULT_PARTITION__/part-0.csv": "x,y\n1,a\n",
  "at=n%2Fe/.part-0.csv.crc": "crc",
  "at=n%2Fe/part-0.csv": "",
  "at=n%2Fe/part-1.csv": "x,y\n2,b\n",
};

test.each([[[""]], [["*/*.csv"]], [Object.keys(PARTS)], [["_SUCCESS", "at=__HIVE_DEFAULT_PARTITION__", "at=n%2Fe"]]])(
  "partitions are columns, given %j",
  async (paths) => {
    const folder = scratch(PARTS);
    const table = await readTable(paths.map((path) => join(folder, path)));
    expect(cellsOf(table)).toEqual({ x: ["1", "2"], y: ["a", "b"], at: ["", "n/e"] });
  },
);

test("a folder that merely holds a file makes no column", async () => {
  const table = await readTable(join(scratch({ "lr=1/t.csv": "x,y\n1,a\n" }), "lr=1/t.csv"));
  expect(Object.keys(cellsOf(table))).toEqual(["x", "y"]);
});

test.each([
  [{ "train/a.csv": "", "test/a.csv": "" }, /not a partition/],
  [{ "_delta_log/0.json": "" }, /Delta table/],
  [{ _SUCCESS: "" }, /holds no table/],
  [{ "part-0.csv": "" }, /the table is empty/],
])("refuses the folder %j", async (files, message) => {
  await expect(readTable(scratch(files))).rejects.toThrow(message);
});

test("a build sees a folder's files", () => {
  const folder = scratch(PARTS);
  expect(expandPaths([folder])).toHaveLength(3);
  expect([coversPath(folder, join(folder, "m.json")), coversPath(folder, `${folder}.json`)]).toEqual([true, false]);
});

test("Parquet's strings stay strings, unless they are measurements", async () => {
  const columnData = [
    { name: "zip", data: listOf(30, (row) => `1000${row}`) },
    { name: "version", data: listOf(30, (row) => (row % 2 ? "1.1" : "1.10")) },
    { name: "picture", data: listOf(30, (row) => "x".repeat(row ? 1 : 1_000_001)) },
    { name: "reading", data: listOf(30, (row) => `${row}.5`) },
  ];
  const table = await tableOf(Buffer.from(parquetWriteBuffer({ columnData })));
  expect(table.columns.map((cells) => holdsNumbers(cells))).toEqual([false, false, false, true]);
});

test("a part may write a quote as Spark does, and have no header", async () => {
  const folder = scratch({ "part-0.csv": '1,"5\\" disk"\n2,"6\\""\n', "part-1.csv": '3,"C:\\"\n' });
  expect(cellsOf(await readTable(folder, { names: ["n", "x"] })).x).toEqual(['5" disk', '6"', "C:\\"]);
});
