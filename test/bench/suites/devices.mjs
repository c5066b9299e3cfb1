// Flash and cycles of generated C on a Cortex-M0 and an ATmega328P, for scikit-learn's trees.

import { join } from "node:path";
import { header as target } from "../../../dist/emit/c/header.js";
import { floatReading } from "../../../dist/maths.js";
import { simplify } from "../../../dist/model/simplify.js";
import { readHeader } from "../../../dist/verify/c/header.js";
import { generate } from "../../../dist/workflow/generate.js";
import { importModel } from "../../../dist/workflow/import.js";
import { m2cgenHeader, measureOnChip } from "../cycles.mjs";
import { peer, SCRATCH, show } from "../harness.mjs";

// emlearn 0.23's best mode for each figure, recorded in a separate run: [flash, cycles] on the M0, then on AVR.
const CASES = [
  { name: "shuttle, depth 4", table: "shuttle", type: "i16", seed: 0, depth: 4, emlearn: [332, 217, 328, 430] },
  { name: "shuttle, full", table: "shuttle", type: "i16", seed: 0, emlearn: [500, 231, 498, 441] },
  {
    name: "shuttle, vote",
    table: "shuttle",
    type: "i16",
    seed: 0,
    depth: 8,
    trees: 10,
    emlearn: [6204, 523, 5160, 1111],
  },
  { name: "wdbc, depth 4", table: "wdbc", type: "f32", seed: 22, depth: 4, emlearn: [376, 122, 284, 164] },
  { name: "wdbc, full", table: "wdbc", type: "f32", seed: 22, emlearn: [488, 129, 388, 172] },
];

/** scikit-learn's forest averages shares. emlearn's, and so the one compared here, counts votes. */
function voting(model) {
  const { ensemble, trees } = model;
  return ensemble
    ? { ...model, ensemble: { ...ensemble, combine: "vote", arithmetic: "fixed", divisor: trees.length } }
    : model;
}

export async function run({ tables }) {
  const cases = CASES.flatMap((each, at) => {
    const table = tables.find(({ name }) => name === each.table);
    return table ? [{ ...table, ...each, file: join(SCRATCH, `${at}.json`) }] : [];
  });
  if (cases.length === 0) return;
  const fitted = peer("devices.py", cases);
  const results = { "cortex-m0": [], atmega328p: [] };
  for (const [at, { name, file, type, emlearn }] of cases.entries()) {
    const model = voting(await importModel(file));
    const rows = fitted[at].rows.map((row) => row.map(floatReading));
    const headerOf = async (options) => {
      const [{ text }] = await generate(model, { format: "c", name: "model", input: "array", ...options });
      return readHeader(text, model);
    };
    const rival = m2cgenHeader(fitted[at].m2cgen, await headerOf({ type: "f64" }));
    for (const [index, chip] of Object.keys(results).entries()) {
      const size = await measureOnChip(await headerOf({ type, optimize: "size" }), rows, chip);
      const speed = await measureOnChip(await headerOf({ type, optimize: "speed" }), rows, chip);
      const m2cgen = await measureOnChip(rival, rows.slice(0, 200), chip);
      const [flash, cycles] = emlearn.slice(2 * index);
      const declared = model.features.map(() => ({ type }));
      const bound = (optimize) =>
        target.bytes(simplify(model, false), { name, input: "array", probabilities: false, declared, optimize, chip });
      const both = (figures) => `${figures.flash} / ${figures.cycles?.toFixed(1) ?? "too large"}`;
      results[chip].push({
        model: name,
        splits: model.trees.reduce((sum, { nodes }) => sum + (nodes.length >> 1), 0),
        size: both(size),
        speed: both(speed),
        bounds: `${bound("size")}, ${bound("speed")}`,
        wrong: size.wrong + speed.wrong,
        m2cgen: both(m2cgen),
        "emlearn (recorded)": `${flash} / ${cycles}`,
        "times smaller": flash / size.flash,
        "times faster": cycles / speed.cycles,
      });
    }
  }
  for (const [chip, records] of Object.entries(results)) show(`${chip}: bytes of flash / mean cycles`, records);
}
