import { join } from "node:path";
import { expect, test } from "vitest";
import * as library from "../../src/index.ts";
import { espalier, scratch } from "../support/command.ts";
import { project } from "../support/project.ts";
import { TEXTBOOK } from "../support/tables.ts";

const { diff, evaluate, explain, formatModel, parseModel, predict, readTable, report, shapValues, train, verify } =
  library;

/** A missing depth means "high", and as a number -999 would be the lowest of all. */
const rows = (gap) =>
  Array.from({ length: 30 }, (_, row) => (row % 3 === 0 ? `${gap},high` : `${row},${row < 15 ? "low" : "high"}`));
const depths = (gap) => `depth,y\n${rows(gap).join("\n")}\n`;
const read = (text, options?) => readTable(join(scratch({ "t.csv": text }), "t.csv"), options);
const trained = async (text, reading?, options?) =>
  parseModel(formatModel(await train(await read(text, reading), { target: "y", ...TEXTBOOK, ...options })));

test.each([
  ["-999", "-999"],
  ["-999", "-999.0"],
  ["-999", "-9.99e2"],
  ["none", "none"],
])("every call reads a table as if it too had --na %s, where it is written %s", async (na, cell) => {
  const model = await trained(depths(na), { na: [na] });
  const other = await trained(depths(""), {}, { maxDepth: 0 });
  const [marked, empty] = [await read(depths(cell)), await read(depths(""))];
  const calls = [
    (data) => predict(model, data),
    (data) => evaluate(model, data),
    (data) => explain(model, data),
    (data) => explain(model, data, { row: 1 }),
    (data) => explain(model, data, { gains: true }),
    (data) => shapValues(model, data),
    (data) => report(model, data, { picture: "confusion" }),
    (data) => diff(model, other, { data }),
    (data) => diff(other, model, { data }),
    async (data) => (await train(data, { target: "y", ...TEXTBOOK, from: model })).trees,
  ];
  for (const call of calls) expect(await call(marked)).toEqual(await call(empty));
  expect(evaluate(model, marked).accuracy).toBe(1);
});

test("so do a table in memory, a test table, and verify", async () => {
  const folder = scratch({ "test.csv": "depth,y\n-999,high\n3.5,low\n99,high\n" });
  const model = await trained(depths(-999), { na: ["-999"] }, { test: join(folder, "test.csv") });
  expect(model.training.score.value).toBe(1);
  const data = library.tableFromRecords([{ depth: -999 }, { depth: -998 }]);
  expect(predict(model, data).predictions).toEqual(["high", "low"]);

  const [path, vectors] = [join(folder, "m.cjs"), join(folder, "v.csv")];
  await library.writeOutputs(model, path);
  await verify(model, path, { data, vectors });
  expect((await readTable(vectors)).columns[0].values.slice(0, 2)).toEqual(Float64Array.of(-999, -998));
  expect(predict(model, await readTable(vectors)).predictions.slice(0, 2)).toEqual(["high", "low"]);
});

test("a category that --na names is missing, and so is a target", async () => {
  const model = await trained("c,y\na,p\na,p\na,p\nb,q\nunknown,q\n", { na: ["unknown"] });
  expect(evaluate(model, await read("c,y\nunknown,q\nnew,p\na,unknown\n"))).toMatchObject({ rows: 2, accuracy: 1 });
});

test("the command line remembers --na", () => {
  const folder = scratch({ "t.csv": depths(-999), "new.csv": "depth\n-999\n1\n" });
  expect(espalier(folder, "train t.csv --target y --na -999 --out m.json").status).toBe(0);
  expect(espalier(folder, "predict m.json new.csv").stdout).toBe("prediction\nhigh\nlow\n");
});

test("a retrain keeps the old --na unless it is given its own", async () => {
  const from = await trained(depths(-999), { na: ["-999"] });
  expect((await trained(depths(-999), {}, { from })).training.reading).toEqual({ na: ["-999"] });
  expect((await trained(depths(-1), { na: ["-1"] }, { from })).training.reading).toEqual({ na: ["-1"] });
  expect((await trained(depths(-1), { na: [""] }, { from })).training.reading).toBeUndefined();
});

test("a build records a new na, though its tree stays the same", async () => {
  const entry = { data: "room.csv", target: "state", from: "room.json", out: "room.json" };
  const { config, write, read } = project([entry]);
  await library.build({ config });
  write("espalier.config.json", JSON.stringify({ models: [{ ...entry, na: ["-1"] }] }));
  await library.build({ config });
  expect(parseModel(read("room.json")).training.reading).toEqual({ na: ["-1"] });
});

test.each([
  ["given", "price;y\n900;low\n1.100;high\n", { decimal: "," }],
  ["shown by the column", "price;y\n900,5;low\n1.100,5;high\n", {}],
])("after points that set thousands apart, %s, a later 1.200 is never guessed at", async (_how, text, reading) => {
  const model = await trained(text, reading);
  const answer = async (later, options?) => predict(model, await read(later, options)).predictions[0];
  await expect(answer("price,other\n1.200,1\n")).rejects.toThrow(/"1.200" can be read in two ways.*--decimal/s);
  await expect(trained("price,y\n1.200,low\n2.125,high\n", {}, { from: model })).rejects.toThrow("two ways");
  expect(await answer("price;other\n1.200;1\n", { decimal: "," })).toBe("high");
  expect(await answer("price;other\n1.200;1\n", { decimal: "." })).toBe("low");
  expect(await answer("price;other\n1,200;1\n")).toBe("low");
  expect(await answer("price;other\n1.200;1,5\n")).toBe("high");
  await expect(answer("price;other\n1.200;1.5\n")).rejects.toThrow("differ in their decimal mark");
  expect(await answer("price;other\n1.25;1\n")).toBe("low");
});

test("a file with no header is refused when its columns may have moved", async () => {
  const first = await trained("a,1,9\nb,2,9\n", { noHeader: true }, { target: "c1" });
  const bare = await read("1,9\n2,9\n", { noHeader: true });
  expect(() => predict(first, bare)).toThrow(/2 columns with no names.*had 3.*--names/s);
  expect(predict(first, await read("1,9\n2,9\n", { names: ["c2", "c3"] })).predictions).toEqual(["a", "b"]);
  const last = await trained("1,9,a\n2,9,b\n", { noHeader: true }, { target: "c3" });
  expect(predict(last, bare).predictions).toEqual(["a", "b"]);
});
