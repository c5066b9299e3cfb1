import { expect, test } from "vitest";
import { tableFromRecords } from "../../../src/workflow/files/table.ts";
import { cellsOf, datasetOf, listOf, tableOf } from "../tables.ts";

const ROWS = listOf(12, (row) => [300 + 7 * row, 20.5 - row, row % 2 ? "wet" : "dry"]);
const RIGHT = Object.fromEntries(["soil", "temp", "y"].map((name, at) => [name, ROWS.map((row) => row[at])]));
const each = (write) => ROWS.map((row) => `${write(...row)}\n`).join("");
const BODY = each((...row) => row.join());
const CSV = `soil,temp,y\n${BODY}`;
const PAIRS = each((a, b, y) => `soil:${a},temp:${b},y:${y}`);
const JSONL = each((soil, temp, y) => JSON.stringify({ soil, temp, y }));
const ARFF =
  "% by hand\n@RELATION 'a b'\n@attribute 'soil' real\n@attribute temp numeric\n@attribute y {dry, 'wet'}\n@data\n";
const prefixed = (text, prefix) => text.replace(/^(?=.)/gm, prefix);
const bytes = (text) => Buffer.from(text, "latin1");
const amid = (text, line) => bytes(text.split("\n").toSpliced(7, 0, line).join("\n"));

test.each([
  ["Arduino's times", prefixed(CSV, "09:00:00.848 -> ")],
  ["times in brackets", prefixed(CSV, "[2026-04-01 09:00:00.848] ")],
  ["bare times", prefixed(CSV, "09:00:00.848 ")],
  ["times before labels", prefixed(PAIRS, "09:00:00.848 > ")],
  ["times before JSON", prefixed(JSONL, "09:00:00.848 -> ")],
  ["labels under a banner", `Sensor ready\n${PAIRS}`],
  ["labels and spaces", each((a, b, y) => `soil = ${a}  temp = ${b} y = ${y}`)],
  ["labels and tabs", each((a, b, y) => `soil:\t${a}\ttemp: ${b}\ty:${y}\t`)],
  ["ARFF", ARFF + each((a, b, y) => `${a}, ${b}, '${y}' % seen`)],
  ["sparse ARFF", ARFF + each((a, b, y) => `{0 ${a}, 1 ${b}${y === "wet" ? ", 2 wet" : ""}}`)],
  ["# before the header", `# ${CSV}`],
  ["# before a spaced header", `# run 7\n# ${CSV.replaceAll(",", " ")}# the end\n`],
  ["# before the header and its units", `#soil,temp,y\n#mV,°C,\n${BODY}`],
  ["annotations", `#group,false,false\n#datatype,long,string\n${CSV}`],
  ["many comments", `${'# a "note; of, sorts\n'.repeat(80)}${CSV}`],
  ["comments and no header", `# soil,temp,y\n${BODY}`, { names: ["soil", "temp", "y"] }],
  ["units", `soil,temp,y\nmV,°C,-\n${BODY}`],
  ["dashes for units", `soil,temp,y\n-,-,\n${BODY}`],
  ["a Markdown fence", `\`\`\`csv\n${CSV}\`\`\`\n`],
  ["JSON in a fence, with a comment and commas", `\`\`\`\n// run 7\n${JSONL.replaceAll("}", "},")}\`\`\`\n`],
  ["Orange's rows", `soil,temp,y\nc,c,d\n,,class\n${BODY}`],
  ["Campbell's rows", `TOA5,st,CR1000,12,os\nsoil,temp,y\nmV,Deg C,\nSmp,Avg,Smp\n${BODY}`],
  ["zero padding", CSV + "\0".repeat(600_000)],
  ["erased flash", bytes(JSONL + "\xff".repeat(99))],
])("reads a log with %s", async (_name, content, options = {}) => {
  expect(await datasetOf(content, options)).toEqual(RIGHT);
});

test.each([
  ["a column named #", "#,a\n1,x\n2,y\n", { "#": ["1", "2"], a: ["x", "y"] }],
  ["a spaced column named #", "# a\n1 5\n2 6\n", { "#": ["1", "2"], a: ["5", "6"] }],
  ["a count", "# of rooms,a\n1,5\n", { "# of rooms": ["1"], a: ["5"] }],
  ["colours", "#ff0000,1\nred,2\n", { c1: ["#ff0000", "red"], c2: ["1", "2"] }, { noHeader: true }],
  ["letters", "a,b\nc,d\ns,t\nx,y\n", { a: ["c", "s", "x"], b: ["d", "t", "y"] }],
  ["missing first readings", "a,b\nN/A,-\n1,2\n", { a: ["N/A", "1"], b: ["-", "2"] }],
  ["pairs under a header", "a,b\nx:1,y:2\nx:3,y:4\n", { a: ["x:1", "x:3"], b: ["y:2", "y:4"] }],
  ["a column of times", "t v\n[09:00:00] 1\n[09:00:01] 2\n", { t: ["[09:00:00]", "[09:00:01]"], v: ["1", "2"] }],
])("keeps %s", async (_name, content, cells, options = {}) => {
  expect(cellsOf(await tableOf(content, options))).toEqual(cells);
});

test.each([
  ["cut", amid(CSV, "43")],
  ["garbled", amid(CSV, "4\xfe\x83,2,dry")],
  ["zeroed", amid(CSV, "\0\0\0,2,dry")],
  ["cut in a quote", amid(CSV, '4,2,"dr')],
  ["cut in JSON", amid(JSONL, '{"soil":4')],
  ["cut among labels", amid(PAIRS, "soil:4,te")],
  ["a status among labels", amid(PAIRS, "Error: no sensor")],
])("a line that is %s names the flag, which leaves it out", async (_name, content) => {
  await expect(tableOf(content)).rejects.toThrow(/line 8: .*--skip-bad-lines/s);
  expect(await datasetOf(content, { skipBadLines: true })).toEqual(RIGHT);
  expect((await tableOf(content, { skipBadLines: true })).notices[0]).toMatch(
    'Left out 1 bad line: line 8 of "t.csv".',
  );
});

test.each(["Lost link, retrying, wait", "43soil,temp,y"])("%s is a bad line of the right width", async (line) => {
  expect(await datasetOf(amid(CSV, line), { skipBadLines: true })).toEqual(RIGHT);
});

test("most of a file is never left out", async () => {
  const content = bytes(CSV.replaceAll(/dry|wet/g, "é").concat("1,2,a\n"));
  await expect(tableOf(content, { skipBadLines: true })).rejects.toThrow(/most of the file: 12 of 13.*--encoding/s);
});

test("a nominal attribute of digits is categories", async () => {
  const { x } = await datasetOf("@relation r\n@attribute x {1,2}\n@attribute y real\n@data\n1,0.5\n2,1.5\n?,2.5\n");
  expect(x).toEqual(["1", "2", null]);
});

test("nested objects are columns, and lists are text", async () => {
  const records = [{ air: { temp: 1, wind: { dir: "N" } }, tags: [1] }, { air: null }];
  const cells = { "air.temp": ["1", ""], "air.wind.dir": ["N", ""], tags: ["[1]", ""] };
  expect(cellsOf(tableFromRecords(records))).toEqual(cells);
  expect(cellsOf(await tableOf(records.map((record) => JSON.stringify(record)).join("\n")))).toEqual(cells);
  expect(() => tableFromRecords([{ "a.b": 1, a: { b: 2 } }])).toThrow("both have this name");
});

test("a log with one reading to a line is named as such", async () => {
  const log = `entity_id,state\n${each((a, _, y) => `soil,${a}\nfan,${y}`)}`;
  for (const target of ["fan", "state"]) await expect(datasetOf(log, {}, { target })).rejects.toThrow("in long format");
  await expect(tableOf(each((a, b) => `soil: ${a}\ntemp: ${b}`))).rejects.toThrow("in long format");
});
