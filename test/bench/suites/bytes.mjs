// The best score in a budget of Cortex-M0 flash, against a plain tree and against LightGBM in espalier's table format.

import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { encodeColumns } from "../../../dist/data/encode.js";
import { generate, importModel } from "../../../dist/index.js";
import { floatReading } from "../../../dist/maths.js";
import { inputsRead, withInputs } from "../../../dist/model/features.js";
import { leavesOf } from "../../../dist/model/tree.js";
import { readHeader } from "../../../dist/verify/c/header.js";
import { byteCost } from "../../../dist/workflow/generate.js";
import { measureOnChip } from "../cycles.mjs";
import { geometricMean, mean, peer, show } from "../harness.mjs";
import { SEARCH_TABLES, shuffledSplit } from "../splits.mjs";

const BYTES = [512, 1024, 4096];
const OUTPUT = { format: "c", optimize: "size", type: "f32" };
const BUDGETED = { ...OUTPUT, chip: "cortex-m0" };
const TIMED_ROWS = 40;

/** The plain tree is this version's, unless ESPALIER_BASELINE names the folder of another version's build. */
const { ESPALIER_BASELINE: folder } = process.env;
const baseline = folder && (await import(pathToFileURL(resolve(folder, "dist/index.js"))));

/** An imported model's first trees as if espalier had trained them: float inputs, and leaves of 8 bits. */
function narrowed(model, count) {
  const kept = model.trees.slice(0, count);
  const peak = Math.max(
    ...kept
      .slice(model.ensemble.base.length)
      .flatMap(leavesOf)
      .map(({ value }) => Math.abs(value)),
    1e-9,
  );
  const round = (value) => Math.max(-127, Math.min(127, Math.round((127 * value) / peak))) + 0;
  const trees = kept.map((tree) => ({
    ...tree,
    nodes: tree.nodes.map((node) => (node.kind === "leaf" ? { kind: "leaf", value: round(node.value) } : node)),
  }));
  const inputs = model.inputs.map(({ name }) => ({ kind: "number", name, precision: "f32" }));
  const ensemble = {
    ...model.ensemble,
    arithmetic: "fixed",
    base: model.ensemble.base.map(() => 0),
    multiplier: 1,
    divisor: 256,
  };
  return { ...model, ...withInputs(inputs), trees, ensemble };
}

/** LightGBM's best test score within some bytes, and the fewest bytes in which it reaches a score. */
async function lightgbmOn({ job }) {
  const cost = await byteCost(["model"], BUDGETED);
  const fits = [];
  for (const { file, outputs, scores } of peer("small_boosting.py", job)) {
    const model = await importModel(file);
    fits.push({ scores, bytesAt: (rounds) => cost(narrowed(model, rounds * outputs)) });
  }
  const within = (bytes) =>
    Math.max(
      ...fits.flatMap(({ scores, bytesAt }) => {
        let rounds = 0;
        for (let step = 256; step > 0; step >>= 1)
          if (rounds + step <= scores.length && bytesAt(rounds + step) <= bytes) rounds += step;
        return scores.slice(0, rounds);
      }),
    );
  const toReach = (score) =>
    Math.min(
      ...fits.map(({ scores, bytesAt }) => {
        const rounds = scores.findIndex((each) => each >= score) + 1;
        return rounds > 0 ? bytesAt(rounds) : Infinity;
      }),
    );
  return { within, toReach };
}

async function compare(table) {
  const split = await shuffledSplit(table, 1, 8000);
  const lightgbm = await lightgbmOn(split);
  const records = [];
  for (const maxBytes of BYTES) {
    const { model, score } = await split.attempt({ ...BUDGETED, maxBytes, terms: 3, ensemble: "auto" });
    const plain = await split.attempt({ ...BUDGETED, maxBytes }, baseline || undefined);
    const [{ text }] = await generate(model, { ...OUTPUT, name: "model" });
    const columns = encodeColumns(split.test, model.inputs, inputsRead(model));
    const rows = Array.from({ length: TIMED_ROWS }, (_, row) =>
      columns.map(({ values }) => floatReading(Math.fround(values[row]))),
    );
    const m0 = await measureOnChip(readHeader(text, model), rows, "cortex-m0");
    const avr = await measureOnChip(readHeader(text, model), rows, "atmega328p");
    records.push({
      table: table.name,
      maxBytes,
      trees: model.trees.length,
      score,
      "plain tree": plain.score,
      LightGBM: lightgbm.within(maxBytes),
      "its bytes to match": lightgbm.toReach(score),
      flash: m0.flash,
      "M0 cycles": m0.cycles,
      "AVR cycles": avr.cycles,
      wrong: m0.wrong + avr.wrong,
    });
    console.error(JSON.stringify(records.at(-1)));
  }
  return records;
}

function overall(maxBytes, records) {
  const median = (key) => records.map((record) => record[key]).sort((a, b) => a - b)[records.length >> 1];
  const fitting = records.filter(({ LightGBM }) => LightGBM > -Infinity);
  return {
    maxBytes,
    "over the plain tree": mean(records.map((record) => record.score - record["plain tree"])),
    "over LightGBM, where it fits": mean(fitting.map(({ score, LightGBM }) => score - LightGBM)),
    "it fits": fitting.length,
    "its bytes to match, median": median("its bytes to match"),
    ensembles: records.filter(({ trees }) => trees > 1).length,
    "most flash": Math.max(...records.map(({ flash }) => flash)),
    ...Object.fromEntries(
      ["M0 cycles", "AVR cycles"].map((key) => [key, geometricMean(records.map((record) => record[key]))]),
    ),
  };
}

export async function run({ tables }) {
  for (const tuned of [true, false]) {
    const records = [];
    for (const table of tables.filter(({ name }) => SEARCH_TABLES.includes(name) === tuned))
      records.push(...(await compare(table)));
    if (records.length === 0) continue;
    show(`--terms 3 --ensemble auto, on the tables that ${tuned ? "had a" : "had no"} part in tuning`, records);
    show(
      "Over those tables",
      BYTES.map((bytes) =>
        overall(
          bytes,
          records.filter(({ maxBytes }) => maxBytes === bytes),
        ),
      ),
    );
  }
}
