// scikit-learn's forests on an ATmega328P, imported with --whole-numbers, beside m2cgen's C.

import { join } from "node:path";
import { floatReading } from "../../../dist/maths.js";
import { predictRow } from "../../../dist/model/evaluate.js";
import { readHeader } from "../../../dist/verify/c/header.js";
import { measureHeader } from "../../../dist/verify/c/measure.js";
import { generate } from "../../../dist/workflow/generate.js";
import { importModel, importWithSummary } from "../../../dist/workflow/import.js";
import { m2cgenHeader, measureOnChip } from "../cycles.mjs";
import { peer, SCRATCH, show } from "../harness.mjs";

const CHIP = "atmega328p";
const CASES = [
  { table: "iris" },
  { table: "wdbc" },
  { table: "banknote" },
  { table: "phoneme", depth: 6 },
  { table: "segment", depth: 6 },
  { table: "shuttle", depth: 8 },
];

export async function run({ tables }) {
  const cases = CASES.flatMap((each) => {
    const table = tables.find(({ name }) => name === each.table);
    return table ? [{ ...table, ...each, seed: 0, trees: 10, file: join(SCRATCH, `${each.table}.json`) }] : [];
  });
  if (cases.length === 0) return;
  const fitted = peer("devices.py", cases);
  const records = [];
  for (const [at, { name, depth, file }] of cases.entries()) {
    const exact = await importModel(file);
    const { model, leaves, wholeNumbers } = await importWithSummary(file, { wholeNumbers: true });
    const rows = fitted[at].rows.map((row) => row.map(floatReading));
    const headerOf = async (options) => {
      const [{ text }] = await generate(model, { format: "c", name: "model", input: "array", ...options });
      return readHeader(text, model);
    };
    const plain = await measureOnChip(await headerOf({}), rows, CHIP);
    const size = await measureOnChip(await headerOf({ optimize: "size" }), rows, CHIP);
    const rival = m2cgenHeader(fitted[at].m2cgen, await headerOf({ type: "f64" }));
    // m2cgen's C is measured and not run, since its leaves can overflow the chip's RAM.
    const m2cgen = await measureHeader(rival, CHIP).catch((error) => {
      if (!/not within region|will not fit/.test(error.message)) throw error;
    });
    const both = ({ flash, cycles }) => `${flash} / ${cycles?.toFixed(0) ?? "too large"}`;
    records.push({
      table: name,
      depth: depth ?? "full",
      leaves,
      default: both(plain),
      size: both(size),
      "m2cgen: flash, RAM": m2cgen ? `${m2cgen.flash}, ${m2cgen.ram + m2cgen.stack}` : "does not link",
      "default's share": m2cgen ? plain.flash / m2cgen.flash : "",
      "size's share": m2cgen ? size.flash / m2cgen.flash : "",
      bound: wholeNumbers.bound,
      changed: `${rows.filter((row) => predictRow(model, row) !== predictRow(exact, row)).length} of ${rows.length}`,
      wrong: plain.wrong + size.wrong,
    });
  }
  show(`Forests of 10 trees on an ${CHIP}: bytes of flash / mean cycles`, records);
}
