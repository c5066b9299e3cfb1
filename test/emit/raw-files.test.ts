// From a raw file to every target, by the documented interfaces alone: none of `verify`'s drivers takes part.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { formatModel, generate, parseModel, predict, readTable, train } from "../../src/index.ts";
import { readModule } from "../../src/read-back/read-module.ts";
import { need, scratch } from "../support/command.ts";
import { rawTable } from "../support/raw-tables.ts";

const KINDS = [{}, { maxLeaves: 40 }, { ensemble: "forest", trees: 4 }, { ensemble: "boost", trees: 6 }];
const SEEDS = [0, 1, 2, 3, 4, 5, 6, 7];

async function trained(seed) {
  const raw = rawTable(seed);
  const folder = scratch({ "training.csv": raw.training, "later.csv": raw.later });
  const table = await readTable(join(folder, "training.csv"), { na: raw.na });
  const options = { target: "alarm", test: "none", threads: 1, ...KINDS[seed % KINDS.length] };
  const model = parseModel(formatModel(await train(table, options)));
  const later = await readTable(join(folder, "later.csv"));
  const wanted = predict(model, later).predictions;
  expect(new Set(wanted).size).toBe(2);
  const code = async (given) => (await generate(model, given))[0].text;
  // A module holds no word that means missing for a number, since its callers pass numbers.
  const coded = await readTable(join(folder, "later.csv"), { na: ["none"] });
  return { ...raw, model, table: coded, wanted, code };
}

function exportsOf(code) {
  const module = { exports: {} };
  new Function("module", "exports", code)(module, module.exports);
  return module.exports;
}

test.for(SEEDS)("JavaScript answers raw table %i as predict does", async (seed) => {
  const { readings, later, separator, wanted, code, table } = await trained(seed);
  for (const given of [{ format: "cjs" }, { format: "es5" }, { format: "es5", optimize: "size" }]) {
    expect(readings.map(exportsOf(await code(given)).predict)).toEqual(wanted);
    const ordered = exportsOf(await code({ ...given, input: "array" }));
    expect(readings.map((reading) => ordered.predict(Object.values(reading)))).toEqual(wanted);
  }
  const rows = parse(later, { columns: true, delimiter: separator });
  expect(rows.map(exportsOf(await code({ format: "cjs", input: "text" })).predict)).toEqual(wanted);
  for (const format of ["ts", "es5"]) {
    const back = readModule(await code({ format }), "model");
    expect(predict(back, table).predictions).toEqual(wanted);
  }
});

/** A reading as a firmware engineer would fill in the struct. */
function initialiser(model, reading) {
  const fields = model.inputs.map(({ name, kind, categories, missingCodes }) => {
    const value = reading[name];
    if (kind === "number") return value === -Infinity ? "-INFINITY" : (value ?? "NAN");
    if (kind === "boolean") return value ?? `MODEL_${name.toUpperCase()}_MISSING`;
    if (categories.includes(value)) return categories.indexOf(value);
    return `MODEL_${name.toUpperCase()}_${[null, "", "?", ...missingCodes].includes(value) ? "MISSING" : "UNKNOWN"}`;
  });
  return `{${fields.join(", ")}}`;
}

test.for(SEEDS)("C and firmware JSON answer raw table %i as predict does", async (seed, context) => {
  const compiler = need(context, "gcc");
  const { model, readings, wanted, code } = await trained(seed);
  const update = await code({ format: "firmware" });
  const loading = `static int32_t buffer[20000]; static const char text[] = ${JSON.stringify(update)}; espalier_model model;
    if (model_load(&model, text, sizeof text - 1, buffer, 20000) != ESPALIER_OK) return 1;`;
  for (const [given, start, first] of [
    [{ format: "c" }, "", ""],
    [{ format: "c", optimize: "size" }, "", ""],
    [{ format: "reader" }, loading, "&model, "],
  ]) {
    const main = `#include <math.h>\n#include <stdio.h>\n#include "model.h"
      static const model_input rows[] = {${readings.map((reading) => initialiser(model, reading))}};
      int main(void) {
        ${start}
        for (int at = 0; at < ${readings.length}; at++) puts(model_label_name(model_predict(${first}&rows[at])));
      }`;
    const cwd = scratch({ "model.h": await code(given), "main.c": main });
    execFileSync(compiler, ["main.c", "-o", "main"], { cwd });
    expect(execFileSync(join(cwd, "main"), { encoding: "utf8" }).trim().split("\n")).toEqual(wanted.map(String));
  }
});
