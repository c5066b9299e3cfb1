import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { joinTables } from "../../../src/data/builder.ts";
import { readTable, tableFromColumns } from "../../../src/workflow/files/table.ts";
import { countWorkerJobs } from "../../support/threads.ts";
import { cellsOf, datasetOf, listOf, tableOf } from "../tables.ts";

test.each([
  ["a header of numbers", "1,2.5,a\n3,4,b\n", /line 1: the header looks like data: "1".*--no-header.*--header/s],
  ["a header of categories", "red,big,yes\nred,small,no\nblue,big,yes\n", /line 1: the header looks like data: "red"/],
  ["a row that may be units", "t,p,y\nwarm,low,-\n1,2,a\n3,4,b\n", /line 2, column "t": "warm".*--units-row/s],
  ["a short row", "a,b,y\n1,2,3\n4,5\n6,7,8\n", /line 3: the row has 2 cells for 3 columns: it ends at "5"/],
  ["a long row", "a,b,y\n1,2,3\n4,5,6,7\n6,7,8\n", /line 3: the row has 4 cells for 3 columns: "7"/],
  ["a short row after line breaks", 'a,b,y\n"p\nq",2,3\n\n4,5\n1,2,3\n', /line 5: the row has 2/],
  ["a short first row", "a,b,y\n1,2\n4,5,6\n6,7,8\n", /line 2: the row has 2/],
  ["a header that is two names short", "a,y\n1,2,3,4\n5,6,7,8\n", /line 2: the row has 4 cells for 2 columns/],
  ["rows that decimal commas lengthen", "a,y\n1,5,p\n1,7,q\n", /line 2: the row has 3 cells for 2 columns/],
  ["a repeated name", "a,a,y\n1,2,3\n", /line 1: columns 1 and 2 are both named "a".*--names/s],
  ["an open quote", 'a,y\n1,2\n3,"x\n4,5\n', /line 3: a quote is never closed/],
  ["two stray quotes", 'n\ty\n"big\t10\nb\t9\n\npipe 12"\t20\nd\t9\n', /line 2: a quote here and one on line 5/],
  ["stray quotes in a last column", 'x,y\r\n1,a\r\n2,"b\r\n3,c"\r\n', /line 3: a quote here and one on line 4/],
  ["stray quotes among text", 'n,y\n"big,a\npipe 12",b\nd,a\n', /line 2: a quote here and one on line 3/],
  ["stray quotes after a bare one", 'n,y\n5" disk,1\n"big,2\npipe 12",3\n', /line 3: a quote here/],
  ["ditto marks", 'n,y\na,1\n",2\n",3\n', /line 3: a quote here and one on line 4/],
  ["deep JSON", `{"y":1,"x":${"[".repeat(1e5)}${"]".repeat(1e5)}}`, /column "x": a cell is nested more than 100/],
  ["a quote that swallows a row", 'a,y\n1,"x\n2,"z"\n', /line 2: a quoted cell goes on/],
  [
    "bytes that are not UTF-8",
    Buffer.from("a,y\n1,2\n3,é\n", "latin1"),
    /line 3: the bytes are not valid UTF-8.*--encoding/s,
  ],
  ["UTF-16 with no mark", Buffer.from("a,y\n1,2\n", "utf16le"), /line 1: there is a zero byte.*--encoding/s],
  ["bytes that are not of the encoding given", Buffer.from([97, 0x81]), /not valid GBK/, { encoding: "gbk" }],
  ["an unknown encoding", "a,y\n", /--encoding "klingon" is not known/, { encoding: "klingon" }],
  ["too few names", "1,2,3\n", /line 1: the row has 3 cells for 2 columns/, { names: ["a", "y"] }],
  ["an empty file", "", /the table is empty/],
  ["no rows", "a,y\n", /the table has no rows/],
  ["gzip cut short", gzipSync("a,y\n1,2\n").subarray(0, 20), /the gzip data is cut short/],
  ["a workbook cut short", "PK\x03\x04....", /workbook or zip archive is damaged/],
  ["Parquet cut short", "PAR1\x15\x04", /the Parquet file cannot be read/],
  ["a broken line of JSON", '{"y":1}\n\n{"y":\n', /line 3: this is not valid JSON/],
  ["JSON laid out by column", '{"x":{"0":1},"y":{"0":2}}', /line 1: this is not an object of named cells/],
  ["a JSON array with a stray item", '[{"y":1},2]', /t.csv: record 2 is not an object/],
  ["a flag that is not for JSON", '{"y":1}', /--no-header does not apply to JSON/, { noHeader: true }],
  ["a long cell", `a,y\n${"x".repeat(1_000_001)},1\n`, /line 2: a cell is over the limit of 1,000,000 characters/],
  ["an endless line", "x".repeat(20_000_000), /a line is over the limit/],
  ["an endless quote", `a,y\n1,"${"x,1\n".repeat(2_000_000)}`, /line 2: a quote is never closed/],
  ["too many columns", `${listOf(100_001, (at) => `x${at}`)}\n`, /over the limit of 100,000 columns/],
])("refuses %s", async (_fault, content, message, options = {}) => {
  await expect(datasetOf(content, options)).rejects.toThrow(message);
});

test("names a file that is not there", async () => {
  await expect(readTable("nowhere.csv")).rejects.toThrow("nowhere.csv: there is no such file.");
});

test("stops reading a table that outgrows memory", async () => {
  const part = { ...tableFromColumns({ x: new Float64Array(10_000) }), files: [{ name: "endless.csv", row: 0 }] };
  async function* endless() {
    while (true) yield part;
  }
  await expect(joinTables(endless(), 5e6)).rejects.toThrow("endless.csv: the table is over the limit of 5 megabytes");
});

test("any text reads or gives a clear error", async () => {
  const piece = fc.constantFrom(
    ...',,;\t "\n\n\r[{}]:?',
    "y",
    "y",
    "1",
    "2.5",
    "1,234",
    "NA",
    "007",
    "sep=",
    "inf",
    "é",
  );
  const property = fc.asyncProperty(
    fc.string({ unit: piece, maxLength: 25 }),
    fc.constantFrom("", "x,y\n", "x;y\n"),
    async (text, header) => {
      const outcome = await datasetOf(header + text).then(
        () => "read",
        (error) => (error.name === "EspalierError" ? "refused" : error.stack),
      );
      expect(outcome).toMatch(/^(read|refused)$/);
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 1000 });
});

// A stray quote in every few rows spoils the count of quotes, so that some blocks end inside a cell.
const LONG = listOf(15_000, (row) => [
  `${row}.50`,
  row % 7 ? `${"text ".repeat(200)}\nline ${row % 9}\nend` : '5" disk',
]);
const LONG_TEXT = `x,y\r\n${LONG.map(([x, y]) => `${x},${y.includes("\n") ? `"${y}"` : y}\r\n`).join("")}`;

test.each([1, 3])("reads a long file with line breaks in cells on %i threads", async (threads) => {
  const { result, workerJobs } = await countWorkerJobs(() => tableOf(LONG_TEXT, { threads }));
  expect(workerJobs > 0).toBe(threads > 1);
  const { x, y } = cellsOf(result);
  expect(x.length).toBe(LONG.length);
  expect(LONG.findIndex((cells, row) => cells[0] !== x[row] || cells[1] !== y[row])).toBe(-1);
  const line = LONG_TEXT.split("\n").length;
  await expect(tableOf(`${LONG_TEXT}1\r\n`, { threads })).rejects.toThrow(`line ${line}: the row has 1 cell`);
});
