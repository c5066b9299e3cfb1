// The binary update beside firmware JSON: each one's bytes, and its reader's flash and cycles on two chips.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodeColumns } from "../../../dist/data/encode.js";
import { generate, readTable, train } from "../../../dist/index.js";
import { loadedBinaryReader, measureBinaryReader } from "../../../dist/verify/c/binary.js";
import { decodeAnswers, encodeRows, serveFunction } from "../../../dist/verify/c/driver.js";
import { loadedReader, measureReader } from "../../../dist/verify/c/firmware.js";
import { differingRows, referencePredictions } from "../../../dist/verify/compare.js";
import { BOARDS, buildFirmware, runFirmware } from "../../support/chips.mjs";
import { mean, SCRATCH, show } from "../harness.mjs";

const TREE = { maxLeaves: 32, prune: "none" };
const CASES = [
  { name: "pendigits", type: "u8", options: TREE },
  { name: "shuttle", type: "i16", options: TREE },
  { name: "wdbc", options: TREE },
  { name: "penguins", options: TREE },
  { name: "german_credit", options: TREE },
  { name: "wdbc", options: { ensemble: "forest", trees: 10, maxDepth: 4 } },
  { name: "wdbc", options: { terms: 2, maxLeaves: 4 } },
];
const ROWS = 100;

/** The mean cycles of a prediction from an update in flash, and how many answers differ from the model's. */
function timed(chip, text, header, update, rows) {
  const { ports, double } = BOARDS[chip];
  const { count, bytes } = encodeRows(header, rows, double);
  writeFileSync(join(SCRATCH, "model.h"), text);
  const source = `${ports}#include "model.h"
static const uint8_t update[] ${chip === "atmega328p" ? "PROGMEM" : ""} = {${[...update]}};
static espalier_model model;
__attribute__((noinline, noclone)) model_label timed(const model_input *input) { return model_predict(&model, input); }
#define model_predict timed
${serveFunction(header)}
int main(void) {
  if (model_load_flash(&model, update, sizeof update) == ESPALIER_OK) for (int row = 0; row < ${count}; row++) model_serve();
  stop();
}`;
  const { output, calls } = runFirmware(buildFirmware(chip, SCRATCH, source), bytes, "timed");
  const answers = decodeAnswers(header, rows, output, double);
  const wrong = differingRows(header.model, referencePredictions(header.model, rows), answers).length;
  return { cycles: Math.round(mean(calls.map(({ cycles }) => cycles))), wrong };
}

export async function run({ tables }) {
  const records = [];
  for (const { name, type, options } of CASES) {
    const found = tables.find((each) => each.name === name);
    if (!found) continue;
    const table = await readTable(found.path);
    const model = await train(table, { target: table.columns.at(-1).name, ...options });
    const write = async (format, more) => (await generate(model, { format, type, ...more }))[0].text;
    const [update, text, jsonReader] = [await write("binary"), await write("binary-reader"), await write("reader")];
    const { header } = loadedBinaryReader(model, text);
    const columns = encodeColumns(table, model.inputs, [...model.inputs.keys()]);
    const rows = Array.from({ length: ROWS }, (_, at) =>
      columns.map(({ values }) => values[Math.floor((at * table.rows) / ROWS)]),
    );
    const record = {
      model: `${name} ${JSON.stringify(options)}`,
      leaves: model.trees.reduce((sum, { nodes }) => sum + (nodes.length + 1) / 2, 0),
      "bin, JSON": `${update.length}, ${(await write("firmware", { optimize: "size" })).length}`,
    };
    for (const chip of ["cortex-m0", "atmega328p"]) {
      const { flash, stack } = await measureBinaryReader(text, header, chip);
      const json = await measureReader(jsonReader, loadedReader(model, jsonReader), chip);
      const { cycles, wrong } = timed(chip, text, header, update, rows);
      record[chip] = `${flash} (JSON ${json.flash}) / ${stack} / ${cycles} / ${wrong}`;
    }
    records.push(record);
  }
  show("Binary updates: flash / stack / mean cycles / wrong answers", records);
}
