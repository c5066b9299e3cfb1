import { execFileSync } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadModel, predict, tableFromRecords, train, writeOutputs } from "../../../src/index.ts";
import { seededRandom } from "../../../src/random.ts";
import { trainFiles } from "../../../src/workflow/train/files.ts";
import { espalier, need, scratch } from "../../support/command.ts";

const random = seededRandom(5);
const ROWS = Array.from({ length: 400 }, (_, row) => {
  const [temp, room] = [Math.floor(100 * random()), ["hall", "lab", "shed"][row % 3]];
  const state = temp > 85 ? "alarm" : room === "lab" ? "busy" : "calm";
  return {
    temp,
    room,
    fine: row % 50 === 0 ? 1 + 1e-12 : 1,
    doors: ["2", "few", "many"][Math.floor(3 * random())],
    state,
  };
});
const OPTIONS = { target: "state", test: "none", threads: 1 };
const trainRows = (rows, options = {}) => train(tableFromRecords(rows), { ...OPTIONS, ...options });
const csv = (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].join("\n");
const old = await trainRows(ROWS);

const KEEPING = {
  reordered: ROWS.map((row) => Object.fromEntries(Object.entries(row).reverse())),
  "no alarm": ROWS.filter(({ state }) => state !== "alarm"),
  "one label": ROWS.filter(({ state }) => state === "calm"),
  "no hall": ROWS.filter(({ room }) => room !== "hall"),
  "doors that look like numbers": ROWS.filter(({ doors }) => doors === "2"),
  "values that fit a float": ROWS.map((row) => ({ ...row, fine: 1 })),
  "labels in capitals": ROWS.map((row) => ({ ...row, state: row.state.toUpperCase() })),
};
const withRow = (cells) => [...ROWS, ...ROWS.slice(0, 12).map((row) => ({ ...row, ...cells }))];
const CHANGING = {
  'the category "attic" of "room" is new': withRow({ room: "attic" }),
  'the label "absent" is new': withRow({ state: "absent" }),
  'the column "wind" is new': ROWS.map((row, at) => ({ wind: at % 7, ...row })),
  'the column "fine" is gone': ROWS.map(({ fine, ...row }) => row),
};
const retrainEach = async (tables) =>
  Object.fromEntries(
    await Promise.all(Object.entries(tables).map(async ([name, rows]) => [name, await trainRows(rows, { from: old })])),
  );
const [kept, changed] = await Promise.all([KEEPING, CHANGING].map(retrainEach));

async function enumsOf(model) {
  const path = join(scratch(), "m.h");
  await writeOutputs(model, [path]);
  const enums = readFileSync(path, "utf8").match(/enum[^{;]*\{[^}]*\}/g);
  return enums.map((text) => text.match(/\bM_\w+/g));
}

test.each(Object.keys(KEEPING))("a table with %s keeps the C enums, and every answer", async (name) => {
  expect(await enumsOf(kept[name])).toEqual(await enumsOf(old));
  expect(kept[name].inputs).toEqual(old.inputs);
  expect(kept[name].training.notices.join()).not.toContain("interface");
  expect(predict(kept[name], tableFromRecords(ROWS)).predictions).toEqual(ROWS.map(({ state }) => state));
});

test.each(Object.keys(CHANGING))("the first notice says that %s", (change) => {
  expect(changed[change].training.notices[0]).toContain(`The interface changes: ${change}.`);
});

test("what is new comes after the old codes", () => {
  const [category, label, column] = Object.values(changed);
  expect(category.inputs[1].categories).toEqual(["hall", "lab", "shed", "attic"]);
  expect(label.labels).toEqual(["alarm", "busy", "calm", "absent"]);
  expect(column.inputs.map(({ name }) => name)).toEqual(["temp", "room", "fine", "doors", "wind"]);
  expect(predict(label, tableFromRecords(ROWS)).predictions).toEqual(ROWS.map(({ state }) => state));
});

test.for([
  ["firmware.h", "firmware.json", ", buffer, 512"],
  ["firmware.bin.h", "firmware.bin", ""],
])("the old image's %s loads an update just where no change was said", async ([reader, update, buffer], context) => {
  const gcc = need(context, "gcc");
  const folder = scratch({
    "main.c": `#include <stdio.h>
#include "m.${reader}"
int main(int count, char **paths) {
  static ${buffer ? "char" : "uint8_t"} bytes[8192];
  static int32_t buffer[512];
  const m_input input = {.temp = 50, .room = M_ROOM_LAB};
  for (int at = 1; at < count; at++) {
    espalier_model model;
    const size_t length = fread(bytes, 1, sizeof bytes, fopen(paths[at], "rb"));
    const espalier_status status = m_load(&model, bytes, length${buffer});
    puts(status == ESPALIER_WRONG_INTERFACE ? "refused" : status ? "failed" : m_label_name(m_predict(&model, &input)));
  }
}`,
  });
  await writeOutputs(old, [join(folder, `m.${reader}`)]);
  const models = [...Object.values(kept), ...Object.values(changed)];
  const paths = models.map((_, at) => join(folder, `u${at}.${update}`));
  for (const [at, model] of models.entries()) await writeOutputs(model, [paths[at]]);
  execFileSync(gcc, ["main.c", "-o", "main"], { cwd: folder });
  expect(execFileSync(join(folder, "main"), paths, { encoding: "utf8" }).trim().split("\n")).toEqual([
    ...Object.keys(kept).map(() => "busy"),
    ...Object.keys(changed).map(() => "refused"),
  ]);
});

test.each([
  [[false, true], [true], [false, true]],
  [[true], [false, true], [true, false]],
  [
    [1, 2, 3],
    [1, 3],
    [1, 2, 3],
  ],
  [["1", "x", "y"], [1], ["1", "x", "y"]],
  [
    [2, 10],
    ["2", "x", "y"],
    ["2", "10", "x", "y"],
  ],
  [
    ["a", "b"],
    ["x", "y"],
    ["x", "y"],
  ],
])("the labels %j, retrained on %j, are %j", async (before, after, labels) => {
  const rows = (some) =>
    Array.from({ length: 120 }, (_, x) => ({ x: x % 30, state: some[Math.floor(((x % 30) * some.length) / 30)] }));
  const model = await trainRows(rows(after), { from: await trainRows(rows(before)) });
  expect(model.labels).toEqual(labels);
  expect(predict(model, tableFromRecords(rows(after))).predictions.map(String)).toEqual(
    rows(after).map(({ state }) => String(state)),
  );
});

test("declared types stay through two retrains, and a new one is said", async () => {
  const rows = ROWS.map(({ temp, state }, at) => ({ temp, gear: at % 4, state }));
  const folder = scratch({ "a.csv": csv(rows) });
  const [data, out] = [[join(folder, "a.csv")], [join(folder, "m.firmware.json")]];
  const declared = { type: ["i16"], sentinel: ["-1"] };
  const first = await trainFiles(data, { ...OPTIONS, ...declared, categorical: ["gear"], out });
  const third = await trainRows(rows, { from: await trainRows(rows, { from: first }) });
  const deviceOf = async (model, options = {}) => {
    await writeOutputs(model, out, options);
    return JSON.parse(readFileSync(out[0], "utf8")).interface;
  };
  await writeOutputs(third, [join(folder, "m.json")]);
  expect(await deviceOf(await loadModel(join(folder, "m.json")))).toEqual(await deviceOf(first, declared));
  expect((await trainRows(rows, { from: third, type: "f32" })).training.notices[0]).toContain(
    '"temp" is now f32, not i16 with the sentinel -1',
  );
});

test("a type that the old model does not record is no change", async () => {
  expect((await trainRows(ROWS, { from: old, type: "i16" })).training.notices.join()).not.toContain("interface");
});

test("a list that was cut stays cut when the table has few of its categories", async () => {
  const rows = Array.from({ length: 600 }, (_, at) => ({
    x: at % 7,
    badge: `b${at % 100}`,
    state: at % 7 > 3 ? "a" : "b",
  }));
  const from = await trainRows(rows, { keep: ["badge"] });
  expect(from.inputs[1].partial).toBe(true);
  const few = rows.filter((_, at) => at % 100 < 20);
  expect((await trainRows(few, { from })).inputs).toEqual(from.inputs);
});

test("the command says a change before its summary", async () => {
  const folder = scratch({ "a.csv": csv(withRow({ room: "attic" })) });
  await writeOutputs(old, [join(folder, "m.json")]);
  const log = openSync(join(folder, "log"), "w");
  espalier(folder, "train a.csv --target state --from m.json", { stdio: ["ignore", log, log] });
  closeSync(log);
  expect(readFileSync(join(folder, "log"), "utf8")).toMatch(/^note: The interface changes: .*\nPredicting/);
});
