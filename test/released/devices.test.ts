// A device in the field has the reader that release 860b80f wrote. That release made the fixtures; never regenerate them:
//   espalier train doors.csv --target alarm --na -999,unknown --max-leaves 10 --prune none --effort 0
//     --out doors.json --out doors.cjs --out doors.firmware.json --out doors.firmware.h

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { diff, formatModel, loadModel, parseModel, predict, readTable, train, writeOutputs } from "../../src/index.ts";
import { need, ROOT, scratch } from "../support/command.ts";

const FOLDER = join(ROOT, "test/released/fixtures/860b80f-doors");
const text = (name) => readFileSync(join(FOLDER, name), "utf8");
const csv = text("doors.csv");
const device = JSON.parse(text("doors.firmware.json")).interface;
const old = await loadModel(join(FOLDER, "doors.json"));
const OPTIONS = { target: "alarm", maxLeaves: 10, prune: "none", effort: 0 };
const tableOf = (rows, options?) => readTable(join(scratch({ "rows.csv": rows }), "rows.csv"), options);

const PROGRAM = `#include <stdio.h>
#include "doors.firmware.h"
int main(int count, char **words) {
  static char text[1 << 16];
  static int32_t buffer[1 << 12];
  espalier_model model;
  doors_input in;
  size_t length = fread(text, 1, sizeof text, fopen(words[1], "rb"));
  if (doors_load(&model, text, length, buffer, 1 << 12) != ESPALIER_OK) return 1;
  for (int d, h, s, b, z; scanf("%d %d %f %d %d %d", &d, &h, &in.temp, &s, &b, &z) == 6;) {
    in.door = d, in.heater = h, in.shelf = s, in.badge = b, in.zone = z;
    puts(doors_label_name(doors_predict(&model, &in)));
  }
  return 0;
}
`;

/** The table as the device's code passes it: a category's code, or the one for missing; a number as it was read. */
const readings = csv
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => line.split(","))
  .map((cells) =>
    device.inputs.map(({ categories }, at) =>
      categories ? (categories.includes(cells[at]) ? categories.indexOf(cells[at]) : categories.length + 1) : cells[at],
    ),
  );

async function expectUpdate(context, model) {
  const folder = scratch({ "main.c": PROGRAM });
  const [update, program] = [join(folder, "update.firmware.json"), join(folder, "device")];
  await writeOutputs(parseModel(formatModel(model)), update);
  expect(JSON.parse(readFileSync(update, "utf8")).interface).toEqual(device);
  execFileSync(need(context, "gcc"), ["-I", FOLDER, "-o", program, join(folder, "main.c")]);
  const answers = execFileSync(program, [update], { input: readings.flat().join(" "), encoding: "utf8" });
  const { predictions } = predict(model, await tableOf(csv));
  expect(answers.trim().split("\n")).toEqual(predictions.map((label) => (label ? "True" : "False")));
}

test("a released model file gives an update that the released reader takes", async (context) => {
  expect(device.inputs.map(({ categories }) => categories?.length)).toEqual([2, 2, undefined, 70, 260, 2]);
  await expectUpdate(context, old);
});

const SAVED_AGAIN = {
  "as before": csv,
  "in lower case": csv.toLowerCase(),
  "as 1 and 0": csv.replace(/true/gi, "1").replace(/false/gi, "0"),
  "as yes and no": csv.replace(/true/gi, "yes").replace(/false/gi, "no"),
};

test.for(Object.keys(SAVED_AGAIN))("so does a retrain on booleans written %s", async (how, context) => {
  const model = await train(await tableOf(SAVED_AGAIN[how]), { ...OPTIONS, from: old });
  expect(await diff(old, model)).toMatchObject({ equivalent: true, interface: [] });
  await expectUpdate(context, model);
});

test("so do two retrains that change rules, on rows that lack some categories", async (context) => {
  const [header, ...rows] = csv.trim().split("\n");
  const drifted = rows
    .filter((row) => !/,s1\d,|,b2\d\d,/.test(row))
    .map((row) => row.replace(/^(True,[^,]+,(1[6-9]|2[0-5]),.*)True$/, "$1False"));
  const table = await tableOf([header, ...drifted].join("\n"));
  const first = await train(table, { ...OPTIONS, from: old });
  expect((await diff(old, first)).equivalent).toBe(false);
  await expectUpdate(context, first);
  await expectUpdate(context, await train(table, { ...OPTIONS, from: first }));
});

test("a released module that spells True and False keeps its rules in a retrain", async () => {
  const table = await tableOf(csv.toLowerCase(), { na: ["-999", "unknown"] });
  const model = await train(table, { ...OPTIONS, from: join(FOLDER, "doors.cjs") });
  expect(model.training.notices).toContain("Kept every split and leaf of the old tree.");
  expect(await diff(old, model)).toMatchObject({ equivalent: true });
});
