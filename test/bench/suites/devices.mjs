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

const CASES = [
  { name: "shuttle, depth 4", table: "shuttle", type: "i16", seed: 0, depth: 4 },
  { name: "shuttle, full", table: "shuttle", type: "i16", seed: 0 },
  { name: "shuttle, vote", table: "shuttle", type: "i16", seed: 0, depth: 8, trees: 10 },
  { name: "wdbc, depth 4", table: "wdbc", type: "f32", seed: 22, depth: 4 },
  { name: "wdbc, full", table: "wdbc", type: "f32", seed: 22 },
];

/** scikit-learn's forest averages shares. The one compiled here counts votes, as is usual on a small chip. */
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
  for (const [at, { name, file, type }] of cases.entries()) {
    const model = voting(await importModel(file));
    const rows = fitted[at].rows.map((row) => row.map(floatReading));
    const headerOf = async (options) => {
      const [{ text }] = await generate(model, { format: "c", name: "model", input: "array", ...options });
      return readHeader(text, model);
    };
    const rival = m2cgenHeader(fitted[at].m2cgen, await headerOf({ type: "f64" }));
    for (const chip of Object.keys(results)) {
      const size = await measureOnChip(await headerOf({ type, optimize: "size" }), rows, chip);
      const speed = await measureOnChip(await headerOf({ type, optimize: "speed" }), rows, chip);
      const m2cgen = await measureOnChip(rival, rows.slice(0, 200), chip);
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
        "times smaller": m2cgen.flash / size.flash,
        "times faster": m2cgen.cycles ? m2cgen.cycles / speed.cycles : "",
      });
    }
  }
  for (const [chip, records] of Object.entries(results)) show(`${chip}: bytes of flash / mean cycles`, records);
}
