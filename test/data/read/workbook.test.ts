import { join } from "node:path";
import { deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readSource } from "../../../src/import/read-source.ts";
import { loadModel } from "../../../src/workflow/files/model.ts";
import { scratch } from "../../support/command.ts";
import { workbookOf, zipOf } from "../../support/workbook.mjs";
import { cellsOf, tableOf } from "../tables.ts";

const ROWS = [
  ["a", "b", "y"],
  [1, 2.5, "p, q"],
  [3, null, "r"],
];
const RIGHT = { a: ["1", "3"], b: ["2.5", ""], y: ["p, q", "r"] };
const read = async (book, options = {}) => cellsOf(await tableOf(book, options));
const withCell = (cell, more) =>
  workbookOf(
    {
      S: [
        ["n", "x"],
        [1, cell],
      ],
    },
    more,
  );

test("a table at B3 under a title keeps its rows' numbers", async () => {
  const table = await tableOf(workbookOf({ S: [["Sales"], [], ...ROWS.map((row) => [null, ...row])] }));
  expect([cellsOf(table), [...table.lines]]).toEqual([RIGHT, [4, 5]]);
});

test.each([
  ["0.00%", 0.089, "8.9%"],
  ["0.0&quot;%&quot;", 8.9, "8.9"],
  ["[Red]0.0 &quot;days&quot;", 0.1 + 0.2, "0.3"],
  ["0.00E+00", 1500, "1500"],
  ["00000", 501, "00501"],
  ["d/m/yy", 45356, "2024-03-05"],
  ["d/m/yy", 1, "1900-01-01"],
  ["d/m/yy", 43894, "2024-03-05", '<workbookPr date1904="1"/>'],
  ["m/d/yy\\ h:mm;@", 45356.75, "2024-03-05 18:00:00"],
  ["h:mm AM/PM", 1 / 3, "08:00:00"],
  ["[h]:mm", 1.5, "36:00:00"],
])("format %s on %d", async (format, value, right, settings = "") => {
  expect((await read(withCell(['s="1"', `<v>${value}</v>`], { formats: [format], settings }))).x).toEqual([right]);
});

test.each([
  ['t="b"', "<v>1</v>", "TRUE"],
  ['t="e"', "<f>1/0</f><v>#DIV/0!</v>", "#DIV/0!"],
  ["", "<f>1+1</f><v>2</v>", "2"],
  ['t="str"', "<f>T(1)</f><v></v>", ""],
  ['t="s"', "<v>0</v>", "R&D"],
])("cell %s %s", async (attributes, content, right) => {
  const strings = "<si><r><t>R&amp;</t></r><r><t>_x0044_</t></r><rPh><t>no</t></rPh></si>";
  expect((await read(withCell([attributes, content], { strings }))).x).toEqual([right]);
});

test("a sheet is chosen only where there is no doubt", async () => {
  expect(await read(workbookOf({ Notes: [["Read me"], ["first"]], Data: ROWS }))).toEqual(RIGHT);
  const book = workbookOf({ Old: ROWS.slice(0, 2), "New data": ROWS });
  await expect(read(book)).rejects.toThrow("Give --sheet 'New data'");
  await expect(read(book, { sheet: "New date" })).rejects.toThrow('Did you mean "New data"');
  expect(await read(book, { sheet: "new data" })).toEqual(RIGHT);
});

function statingSize(size) {
  const book = workbookOf({ S: ROWS });
  book.writeUInt32LE(size, book.lastIndexOf("PK\x01\x02") + 24);
  return book;
}

test.each([
  [/line 2: a formula has no stored value/, withCell(["", "<f>1+1</f><v/>"])],
  [/no stored value/, withCell(["", "<f>1+1</f><v>0</v>"], { settings: '<calcPr fullCalcOnLoad="1"/>' })],
  [/limit of 500 megabytes/, statingSize(6e8)],
  [/damaged.*too many bytes/, statingSize(10)],
  [/\.ods/, zipOf({ "content.xml": "" })],
  [/\.numbers/, zipOf({ "Index/Document.iwa": "" })],
  [/zip archive of "a.csv"/, zipOf({ "a.csv": "" })],
  [/\.xls\)/, Buffer.from("d0cf11e0a1b11ae10000", "hex")],
])("refuses with %s", async (message, bytes) => {
  await expect(read(bytes)).rejects.toThrow(message);
});

const PICKLE = Buffer.from("80049505000000000000005d942e", "hex");

test.each([
  [/git lfs pull/, "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"],
  [/Python pickle/, gzipSync(PICKLE)],
  [/compressed Python pickle/, deflateSync(PICKLE)],
  [/xz\.\n.*pickle/, Buffer.from("fd377a585a0000", "hex")],
])("every reader names %s", async (message, bytes) => {
  const path = join(scratch({ file: bytes }), "file");
  await expect(read(bytes)).rejects.toThrow(message);
  await expect(loadModel(path)).rejects.toThrow(message);
  await expect(readSource(path, {})).rejects.toThrow(message);
});
