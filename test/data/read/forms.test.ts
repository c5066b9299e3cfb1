import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, test } from "vitest";
import { selectDataset } from "../../../src/data/select.ts";
import { readTable, tableFromColumns, tableFromRecords } from "../../../src/workflow/files/table.ts";
import { scratch } from "../../support/command.ts";
import { cellsOf, datasetOf, listOf, plain, tableOf } from "../tables.ts";

const CLEAN = "temp,site,wind,y\n1.5,Zürich,10,sun\n-2.25,New York,,rain\n30,Zürich,7,sun\n";
const RIGHT = {
  temp: [1.5, -2.25, 30],
  site: ["Zürich", "New York", "Zürich"],
  wind: [10, null, 7],
  y: ["sun", "rain", "sun"],
};
const NAMES = Object.keys(RIGHT);
const RECORDS = listOf(3, (row) => Object.fromEntries(NAMES.map((name) => [name, RIGHT[name][row]])));
const BODY = CLEAN.slice(CLEAN.indexOf("\n") + 1);
const eachLine = (change) => `${CLEAN.trimEnd().split("\n").map(change).join("\n")}\n`;
const parquetOf = (columns, more = {}) =>
  Buffer.from(
    parquetWriteBuffer({ columnData: Object.entries(columns).map(([name, data]) => ({ name, data })), ...more }),
  );

test.each([
  ["commas", CLEAN],
  ["semicolons", CLEAN.replaceAll(",", ";")],
  ["tabs", CLEAN.replaceAll(",", "\t")],
  ["pipes", CLEAN.replaceAll(",", "|")],
  [
    "aligned spaces",
    ' temp  site       wind y\n 1.5   Zürich     10   sun\n-2.25  "New York" ""   rain \n 30\tZürich 7 sun\n',
  ],
  ["a delimiter that is given", CLEAN.replaceAll(",", "::"), { delimiter: "::" }],
  ["a delimiter given by name", CLEAN.replaceAll(",", "\t"), { delimiter: "tab" }],
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["CR", CLEAN.replaceAll("\n", "\r")],
  ["mixed line endings", CLEAN.replace("\n", "\r\n").replace("rain\n", "rain\r")],
  ["no last line ending", CLEAN.trimEnd()],
  ["a UTF-8 mark", `\uFEFF${CLEAN}`],
  ["UTF-16LE", Buffer.from(`\uFEFF${CLEAN}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\uFEFF${CLEAN}`, "utf16le").swap16()],
  ["Windows-1252", Buffer.from(CLEAN, "latin1"), { encoding: "windows-1252" }],
  ["decomposed accents", CLEAN.replace("ü", "u\u0308")],
  ["spaces around cells", CLEAN.replaceAll(",", " , ")],
  ["spaces around quotes", eachLine((line) => ` "${line.replaceAll(",", '" , "')}" `)],
  ["blank rows", `\n\n${CLEAN.replaceAll("\n", "\n\n")}  \n`],
  ["bare separators", `,,,\n${CLEAN.replace("sun\n", "sun\n,,,\n")},,,\n,,\n`],
  ["a separator after each line", eachLine((line) => `${line},`)],
  ["a separator after each row only", eachLine((line, at) => (at ? `${line},` : line))],
  ["a separator after the header only", eachLine((line, at) => (at ? line : `${line},`))],
  ["a title", `Weather in 2024\n${CLEAN}`],
  ["a padded title and a blank row", `Weather,,,\n,,,\n${CLEAN}`],
  ["a title with commas", `Weather, by site, 2024\n\n${CLEAN}`],
  ["notes of another width", `Station,Oslo\nYear,2024\n${CLEAN}`],
  ["comments", `# station 7\n# exported, by hand\n${CLEAN}`],
  ["lines to skip", `a,b,c,d\n"\n${CLEAN}`, { skipLines: 2 }],
  ["a sep= line", `sep=;\n${CLEAN.replaceAll(",", ";")}`],
  ["decimal commas", CLEAN.replaceAll(",", ";").replaceAll(".", ",")],
  ["quoted decimal commas", CLEAN.replace(/(-?\d)\.(\d+)/g, '"$1,$2"')],
  ["R's row names", eachLine((line, at) => (at ? `"${at}",${line}` : line))],
  ["pandas' index", eachLine((line, at) => `${at ? at - 1 : ""},${line}`)],
  ["pandas' index saved twice", eachLine((line, at) => `${at ? at - 1 : "Unnamed: 0"},${line}`)],
  ["no header", BODY, { names: NAMES }],
  ["a header to replace", `a,a,a,a\n${BODY}`, { names: NAMES, header: true }],
  ["a header repeated", CLEAN.replace("30,", `${NAMES}\n30,`)],
  ["a row of units", `${NAMES}\n°C,,m/s,\n${BODY}`, { unitsRow: true }],
  ["gzip", gzipSync(CLEAN)],
  ["JSON Lines", RECORDS.map((record) => JSON.stringify(record)).join("\r\n")],
  ["a JSON array", JSON.stringify(RECORDS, null, 2)],
  ["Parquet", parquetOf(RIGHT, { rowGroupSize: 2 })],
  ["gzipped Parquet", gzipSync(parquetOf(RIGHT))],
])("reads a table saved with %s", async (_form, content, options = {}) => {
  expect(await datasetOf(content, options)).toEqual(RIGHT);
});

test("tables in memory read as files do", () => {
  for (const table of [tableFromRecords(RECORDS), tableFromColumns({ ...RIGHT, wind: Float64Array.of(10, NaN, 7) })]) {
    expect(plain(selectDataset(table, { target: "y" }).dataset)).toEqual(RIGHT);
  }
  expect(cellsOf(tableFromRecords([{ a: true }, { b: 12345678901234567891n }]))).toEqual({
    a: ["true", ""],
    b: ["", "12345678901234567891"],
  });
  expect(() => tableFromColumns({ a: [1], b: [1, 2] })).toThrow('column "b": there are 2 cells, but "a" has 1');
});

test.each([
  ["FIXED_LEN_BYTE_ARRAY", 38, 18, [590310n * 10n ** 15n, -1n, null], ["590.31", "-1e-18", ""]],
  ["BYTE_ARRAY", 38, 18, [-590310n * 10n ** 15n, 0n], ["-590.31", "0"]],
  ["FIXED_LEN_BYTE_ARRAY", 38, 0, [2n ** 64n + 1n], ["18446744073709551617"]],
  ["INT64", 18, 0, [2n ** 53n + 1n], ["9007199254740993"]],
  ["INT32", 9, 3, [1500n, -3n], ["1.5", "-0.003"]],
])("a DECIMAL in %s (%i, %i) is read by its digits", async (type, precision, scale, data, x) => {
  const field = { name: "x", type, type_length: 16, converted_type: "DECIMAL", precision, scale };
  const schema = [
    { name: "root", num_children: 1 },
    { ...field, repetition_type: "OPTIONAL" },
  ];
  expect(cellsOf(await tableOf(parquetOf({ x: data }, { schema })))).toEqual({ x });
});

test("a 32-bit float is the shortest decimal that prints it", async () => {
  const columnData = [
    { name: "x", data: [2.45, 0.1], type: "FLOAT" },
    { name: "n", data: [1n, null], type: "INT64" },
  ];
  expect(cellsOf(await tableOf(Buffer.from(parquetWriteBuffer({ columnData }))))).toEqual({
    x: ["2.45", "0.1"],
    n: ["1", ""],
  });
  expect(cellsOf(tableFromColumns({ x: Float32Array.of(2.45) }))).toEqual({ x: ["2.45"] });
});

test.each([
  ["one column of phrases", "city\nNew York\nSan Jose\n", { city: ["New York", "San Jose"] }],
  ["one column under a name of two words", "wind speed\n1\n2\n", { "wind speed": ["1", "2"] }],
  ["one column with decimal commas", "x\n1,5\n2,5\n", { x: ["1,5", "2,5"] }],
  ["one column with a gap", "x\n1\n\n3\n\n", { x: ["1", "", "3"] }],
  ["an address of two lines", 'a,b\n1,"2 High St\nLeeds,UK"\n', { a: ["1"], b: ["2 High St\nLeeds,UK"] }],
  ["prose of two lines", 'a,b\n"Hi, you\nbye",spam\n', { a: ["Hi, you\nbye"], b: ["spam"] }],
  ["two lines in a file that quotes", 'a,b\n"p,q\nr",s\n"t,u",v\n', { a: ["p,q\nr", "t,u"], b: ["s", "v"] }],
  [
    "whole numbers over 2^53 in JSON",
    '[{"a": 9007199254740993,"b":"x:9007199254740993"},{"a":-9007199254740992,"b":0.12345678901234568}]',
    { a: ["9007199254740993", "-9007199254740992"], b: ["x:9007199254740993", "0.12345678901234568"] },
  ],
  ["a quote inside a bare cell", 'a,b\n5" disk,1\nx,2\n', { a: ['5" disk', "x"], b: ["1", "2"] }],
  ["line breaks and quotes in cells", 'a,b\r\n"x\r\n""y""",1\r\n', { a: ['x\n"y"'], b: ["1"] }],
  ["semicolons inside comma-separated cells", "a,b\nx;y,1\nz;w,2\n", { a: ["x;y", "z;w"], b: ["1", "2"] }],
  [
    "spaces inside every comma-separated cell",
    "a b,c d\nx 1,y 2\nx 3,y 4\n",
    { "a b": ["x 1", "x 3"], "c d": ["y 2", "y 4"] },
  ],
  ["spaces and decimal commas", "a b\n1,5 2,5\n3,5 4\n", { a: ["1,5", "3,5"], b: ["2,5", "4"] }],
  ["names that pandas made", "0,1,2\n5,6,7\n", { 0: ["5"], 1: ["6"], 2: ["7"] }],
  ["years beside a name", "n,2023,2024\n1,2,3\n", { n: ["1"], 2023: ["2"], 2024: ["3"] }],
  [
    "JSON as Python writes it",
    '{"a": NaN, "b": "NaN \\" NaN", "c": -Infinity}',
    { a: [""], b: ['NaN " NaN'], c: ["-Infinity"] },
  ],
  ["a header and no rows", "a,b\n", { a: [], b: [] }],
  ["a column named __proto__", "__proto__,b\n1,2\n", { ["__proto__"]: ["1"], b: ["2"] }],
])("reads %s", async (_form, content, cells) => {
  expect(cellsOf(await tableOf(content))).toEqual(cells);
});

test("with no header the columns are c1, c2 and so on", async () => {
  expect(cellsOf(await tableOf("1,a\n2,b\n", { noHeader: true }))).toEqual({ c1: ["1", "2"], c2: ["a", "b"] });
});

describe("several files", () => {
  const read = (files) => {
    const folder = scratch(files);
    return readTable(Object.keys(files).map((name) => join(folder, name)));
  };

  test("are one table, in any format, order of columns and letter case", async () => {
    const table = await read({ "1.csv": "x,y\n1,a\n", "2.tsv": "Y\tX\nb\t2\n", "3.jsonl": '{"y":"a"}\n' });
    expect(cellsOf(table)).toEqual({ x: ["1", "2", ""], y: ["a", "b", "a"] });
  });

  test("may differ in a separator at the end of each line, but not in cells after it", async () => {
    const [plain, trailing] = ["x,y\n1,a\n", "x,y,\n2,b,\n"];
    expect(cellsOf(await read({ "1.csv": plain, "2.csv": trailing })).x).toEqual(["1", "2"]);
    expect(cellsOf(await read({ "1.csv": trailing, "2.csv": plain })).x).toEqual(["2", "1"]);
    await expect(read({ "1.csv": plain, "2.csv": "x,y,\n2,b,3\n" })).rejects.toThrow('no column "c3"');
  });

  test("must have the same columns", async () => {
    await expect(read({ "1.csv": "x,y\n1,a\n", "2.csv": "y,z\nb,2\n" })).rejects.toThrow(
      /1.csv: there is no column "z", which .*2.csv has/,
    );
  });

  test("keep their own names and lines in messages", async () => {
    const table = await read({ "1.csv": "x,y\n1,\n2,a\n4,a\n", "2.csv": "x,y\n3,b\noops,b\n" });
    expect(() => selectDataset(table, { target: "y" })).toThrow('2.csv, line 3, column "x"');
  });
});

test("any table written in any form reads back the same", async () => {
  const word = fc.string({ unit: fc.constantFrom(..."ab é好,;|\t\"\n'1."), maxLength: 6 }).map((text) => `w${text}z`);
  const number = fc.oneof(
    fc.integer(),
    fc.integer({ min: -99999, max: 99999 }).map((whole) => whole / 100),
    fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0),
  );
  const row = fc.tuple(fc.option(number), fc.option(word), number, word);
  const form = fc.record({
    delimiter: fc.constantFrom(",", ";", "\t", "|", "  "),
    ending: fc.constantFrom("\n", "\r\n", "\r"),
    encoding: fc.constantFrom("utf8", "utf16le"),
    title: fc.constantFrom("", "Results", "\n"),
    ...Object.fromEntries(
      ["quoted", "padded", "commas", "decomposed", "zipped", "blanks"].map((name) => [name, fc.boolean()]),
    ),
  });
  const property = fc.asyncProperty(fc.array(row, { minLength: 1, maxLength: 8 }), form, async (rest, how) => {
    const rows = [[0.5, "w", 2.5, "w"], ...rest];
    const write = (cell) => {
      const text = typeof cell === "number" && how.commas ? String(cell).replace(".", ",") : String(cell ?? "");
      const needs =
        /["\n]/.test(text) || text.includes(how.delimiter) || (how.delimiter === "  " && /\s|^$/.test(text));
      const written = how.quoted || needs ? `"${text.replaceAll('"', '""')}"` : text;
      return how.padded ? ` ${written} ` : written;
    };
    const lines = [["a", "b", "c", "y"], ...rows].map((cells) => cells.map(write).join(how.delimiter));
    const text = [...(how.title ? [how.title] : []), ...lines].join(how.ending.repeat(how.blanks ? 2 : 1));
    const bytes = Buffer.from(`\uFEFF${text.normalize(how.decomposed ? "NFD" : "NFC")}`, how.encoding);
    const read = await datasetOf(how.zipped ? gzipSync(bytes) : bytes, {}, { categorical: ["b", "y"] });
    expect(Object.keys(read)).toEqual(["a", "b", "c", "y"]);
    expect(Object.values(read)).toEqual(listOf(4, (column) => rows.map((cells) => cells[column])));
  });
  await fc.assert(property, { seed: 6, numRuns: 400 });
});
