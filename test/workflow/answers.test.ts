import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, test } from "vitest";
import { formatModel, predict, tableFromColumns, train } from "../../src/index.ts";
import { writeAnswers } from "../../src/workflow/files/answers.ts";
import { predictionsAsCsv } from "../../src/workflow/files/csv.ts";
import { streamTable } from "../../src/workflow/files/table.ts";
import { predictChunks } from "../../src/workflow/predict.ts";
import { espalier, scratch } from "../support/command.ts";
import { atMost, leaf, modelOf, numberFeature } from "../support/models.ts";
import { workbookOf } from "../support/workbook.mjs";

const model = modelOf([numberFeature("x")], ["low", "高"], [atMost(0, 5, leaf(0), leaf(1))]);

async function answers(content, copy, reading = {}, by = model) {
  const chunks = streamTable(join(scratch({ t: content }), "t"), reading, true);
  let text = "";
  for await (const piece of predictionsAsCsv(predictChunks(by, chunks, { copy }, []))) text += piece;
  return text;
}

describe("--copy", () => {
  test("a CSV file's cells stay as written", async () => {
    const cells = [
      "007",
      "1.50",
      "?",
      "-999",
      " a ",
      "",
      "1.2345E+10",
      "0.12345678901234567890",
      "e\u0301",
      '"a,""b""\nc"',
    ];
    const lines = (end) => cells.map((cell) => `${cell},${end}\n`).join("");
    const file = `id,x\n${lines(1).replace(" a ", '" a "')}`;
    expect(await answers(file, ["ID"], { na: ["-999"], header: true })).toBe(`id,prediction\n${lines("low")}`);
  });

  test("a cell or a name that a spreadsheet would run gets an apostrophe", async () => {
    expect(await answers("=id,x\n=1+1,-3\n@a,9\n", ["all"])).toBe("'=id,x,prediction\n'=1+1,-3,low\n'@a,9,高\n");
  });

  const records = [
    { id: "007", x: 1.5 },
    { id: "?", x: 9 },
    { id: null, x: 2 },
  ];
  const columnData = ["id", "x"].map((name) => ({ name, data: records.map((record) => record[name]) }));
  test.each([
    ["a JSON array", JSON.stringify(records)],
    ["JSON Lines", records.map((record) => JSON.stringify(record)).join("\n")],
    ["Parquet", Buffer.from(parquetWriteBuffer({ columnData }))],
    ["a workbook", workbookOf({ Sheet: [["id", "x"], ...records.map(Object.values)] })],
    ["ARFF", "@relation r\n@attribute id string\n@attribute x numeric\n@data\n007,1.5\n?,9\n'',2\n"],
  ])("from %s", async (_, content) => {
    expect(await answers(content, ["all"])).toBe("id,x,prediction\n007,1.5,low\n?,9,高\n,2,low\n");
  });

  test("cells keep to their rows past bad lines, empty rows and totals", async () => {
    const file = "id,x\n01,1\n02,2\ncut\n,\n03,7\n04,8\nTotal,18\n";
    expect(await answers(file, ["id"], { skipBadLines: true })).toBe(
      "id,prediction\n01,low\n02,low\n,高\n03,高\n04,高\n",
    );
  });

  test.each([["all"], ["x,late"]])("a key that first appears in a later chunk is copied under %s", async (copy) => {
    const lines = (await answers(`${'{"x":1}\n'.repeat(150_000)}{"x":9,"late":"z"}\n`, copy.split(","))).split("\n");
    expect([lines.length, lines[0], lines[1], lines.at(-2)]).toEqual([
      150_003,
      "x,late,prediction",
      "1,,low",
      "9,z,高",
    ]);
  });

  test("a window has the cells of its last row", async () => {
    const x = Array.from({ length: 80 }, (_, row) => (row < 40 ? row % 2 : 50 + (row % 3)));
    const table = tableFromColumns({ x, y: x.map((each) => (each < 9 ? "a" : "b")) });
    const stream = await train(table, { target: "y", window: 4, prune: "none", test: "none" });
    const file = `at,x\n${[0, 1, 0, 1, 0, 1].map((each, row) => `0${row + 1},${each}\n`).join("")}`;
    expect(await answers(file, ["at"], {}, stream)).toBe("row,at,prediction\n4,04,a\n6,06,a\n");
  });

  test("a name may hold a comma", async () => {
    expect(await answers('"a, b",x\nk,1\n', ["a", "b"])).toBe('"a, b",prediction\nk,low\n');
  });

  test.each([
    ["id,x\na,1\n", "idd", 'there is no column "idd" for --copy.\nDid you mean "id"?'],
    ['{"x":1}\n', "id", 'there is no column "id" for --copy'],
    ["prediction,x\na,1\n", "all", "the predictions have a column of this name too"],
  ])("%j with %s is refused", async (content, copy, message) => {
    await expect(answers(content, [copy])).rejects.toThrow(message);
  });

  test("the library copies from a table in memory", () => {
    const { copied } = predict(model, tableFromColumns({ id: ["007", null], x: [1, 9] }), { copy: ["id"] });
    expect(copied).toEqual([{ name: "id", cells: ["007", ""] }]);
  });
});

describe("--out", () => {
  const write = (folder, name, options = {}) => {
    const data = join(folder, "t.csv");
    const predicted = predictChunks(model, streamTable(data), {}, []);
    return writeAnswers(join(folder, name), predicted, options, [data], async () => {});
  };

  test("the command writes a byte order mark, and replaces its own answers", () => {
    const folder = scratch({ "m.json": formatModel(model), "t.csv": "id,x\n007,9\n" });
    expect(espalier(folder, "predict m.json t.csv --copy all --out a.csv").stdout).toMatch(/^wrote a.csv/);
    const { files } = JSON.parse(espalier(folder, "predict m.json t.csv --copy id --out a.csv --json").stdout);
    const bytes = readFileSync(join(folder, "a.csv"));
    expect([bytes.toString(), files[0].bytes]).toEqual(["\uFEFFid,prediction\n007,高\n", bytes.length]);
  });

  test("a bad cell far down leaves the earlier answers, and nothing else", async () => {
    const folder = scratch({ "t.csv": "x\n1\n" });
    await write(folder, "a.csv");
    writeFileSync(join(folder, "t.csv"), `x,pad\n${`9,${"p".repeat(100)}\n`.repeat(20_000)}oops,p\n`);
    await expect(write(folder, "a.csv")).rejects.toThrow('"oops"');
    expect(readFileSync(join(folder, "a.csv"), "utf8")).toBe("\uFEFFprediction\nlow\n");
    expect(readdirSync(folder).sort()).toEqual(["a.csv", "t.csv"]);
  });

  test.each(["id,prediction\n1,a\n", "\uFEFFid,prediction\r\n1,a\r\n", "\uFEFFprediction,notes\na,b\n"])(
    "%j is replaced only with --force",
    async (text) => {
      const folder = scratch({ "t.csv": "x\n1\n", "a.csv": text });
      await expect(write(folder, "a.csv")).rejects.toThrow("espalier did not write it");
      await write(folder, "a.csv", { force: true });
      expect(readFileSync(join(folder, "a.csv"), "utf8")).toBe("\uFEFFprediction\nlow\n");
    },
  );

  test("answers with probabilities are known as espalier's own", async () => {
    const folder = scratch({ "t.csv": "x\n1\n" });
    const earlier = [{ predictions: ["c"], labels: ["a,b", "c"], probabilities: [[0, 1]] }];
    await writeAnswers(join(folder, "a.csv"), earlier, {}, [], async () => {});
    await write(folder, "a.csv");
    expect(readFileSync(join(folder, "a.csv"), "utf8")).toBe("\uFEFFprediction\nlow\n");
  });

  test("an input and another format's name are refused", async () => {
    const folder = scratch({ "t.csv": "x\n1\n" });
    await expect(write(folder, "t.csv", { force: true })).rejects.toThrow("this file is an input too");
    await expect(write(folder, "a.xlsx")).rejects.toThrow("End the name with .csv");
  });
});
