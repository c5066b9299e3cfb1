// `npm run fit-flash -- [trees] [formulas] [streams]`: fits those price lists (by default all) to real compiles, rewrites
// their files, and prints the bound's excess on models that had no part in the fit. It fails if one is under.

import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { chargeParts } from "../../src/emit/c/flash/bound.ts";
import { FORMULA_PART_BYTES } from "../../src/emit/c/flash/formula-prices.ts";
import { PART_BYTES } from "../../src/emit/c/flash/prices.ts";
import { STREAM_PART_BYTES } from "../../src/emit/c/flash/stream-prices.ts";
import { CHIPS } from "../../src/emit/target.ts";
import { compile } from "./compile.ts";
import { fitPrices } from "./solve.ts";
import { FIRST_SEEDS, SUITES } from "./suites.ts";

/** In the order of fitting: the models of a later list have trees too. */
const LISTS = {
  trees: { file: "prices.ts", rows: PART_BYTES },
  formulas: { file: "formula-prices.ts", rows: FORMULA_PART_BYTES },
  streams: { file: "stream-prices.ts", rows: STREAM_PART_BYTES },
};

/** An array's bytes are known, and are not fitted. */
const DATA = [PART_BYTES.data, PART_BYTES["double data"]];

/** A model may have more of these than any that is fitted, so each costs at least its plain instructions. */
const FLOORS = [
  [/^(read|total) code (float|double)/, 24],
  [/^(read|total) code |^if sentinel |^missing (whole|long|float)/, 14],
  [/^(read coded|store share|add in leaf|if category|if float category)/, 8],
  [/^member|^if (byte|short|long)/, 4],
  [/^(signed load|load |return place)/, 2],
  [/^(operand|operation|order|convert to|add|start|clear|far total|store|older|statistic|channel)\b/, 2],
];

/** Ample prices for rare parts, where no fitted model has them. */
const UNSEEN_FLOORS = [
  [/huge/, 400],
  [/^square/, 40],
];

/** A sigmoid always comes with the library's routines, so the fit could charge it for their bytes. */
const MOST_SIGMOID_BYTES = 200;

/** What the margins are multiplied by. AVR's compiler varies the most. */
const MARGIN_SCALES = {
  "cortex-m0": { ifs: 1.2, other: 1 },
  "cortex-m4": { ifs: 1.2, other: 1 },
  atmega328p: { ifs: 2, other: 1.3 },
};

const total = (counts, column) => counts.reduce((sum, [row, times]) => sum + times * row[column], 0);

/** The compiled size and the counts of parts of each of a suite's models for `use`, on a chip. */
async function measure(suite, use, chip) {
  const first = FIRST_SEEDS[use] + 1000 * SUITES.indexOf(suite);
  const [waiting, samples] = [Array(suite[use]).keys(), []];
  const work = async () => {
    for (const at of waiting) {
      const asTable = suite.layout === "either" ? at % 3 > 0 : suite.layout === "table";
      const { unit, table, flash } = await compile(await suite.make(first + at, chip !== "atmega328p"), asTable, chip);
      const counts = new Map();
      chargeParts(unit, table, (row, times) => counts.set(row, (counts.get(row) ?? 0) + times));
      samples[at] = { suite, seed: first + at, flash, counts: [...counts] };
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return samples;
}

/** Sets the prices of a list's rows for one chip. */
async function fitList(list, chip) {
  const column = CHIPS.indexOf(chip);
  const measured = [];
  for (const suite of SUITES) if (suite.list === list) measured.push(...(await measure(suite, "fit", chip)));
  const parts = Object.entries(LISTS[list].rows).filter(([, row]) => !DATA.includes(row));
  const places = new Map(parts.map(([, row], at) => [row, at]));
  const samples = measured.map(({ suite: { weight, margin, layout }, flash, counts }) => {
    const known = counts.filter(([row]) => !places.has(row));
    const code = flash - total(known, column);
    return {
      counts: counts.flatMap(([row, times]) => (places.has(row) ? [[times, places.get(row)]] : [])),
      bytes: code,
      needs:
        code + (margin[0] * Math.max(code, 0) + margin[1]) * MARGIN_SCALES[chip][layout === "ifs" ? "ifs" : "other"],
      weight: (100 * weight) / flash,
    };
  });
  const seen = new Set(samples.flatMap(({ counts }) => counts.map(([, part]) => part)));
  const floors = parts.map(
    ([name], at) => [...(seen.has(at) ? [] : UNSEEN_FLOORS), ...FLOORS].find(([names]) => names.test(name))?.[1] ?? 0,
  );
  const prices = fitPrices(
    samples,
    floors,
    parts.map(([name]) => (name === "sigmoid float" ? MOST_SIGMOID_BYTES : Infinity)),
  );
  for (const [at, [, row]] of parts.entries()) row[column] = prices[at];

  const unseen = parts.flatMap(([name], at) => (seen.has(at) ? [] : name));
  if (unseen.length > 0) console.log(`No model on the ${chip} has: ${unseen.join(", ")}.`);
}

function rewrite({ file, rows }) {
  const path = `src/emit/c/flash/${file}`;
  const line = (_, key, name) => `${key}[${rows[name].join(", ")}]`;
  writeFileSync(path, readFileSync(path, "utf8").replace(/^( {2}"?([\w ]+)"?: )\[.*\]/gm, line));
}

/** The least, median and greatest excess of the bound over the size. */
async function excess(suite, chip) {
  const ratios = (await measure(suite, "test", chip)).map(({ seed, flash, counts }) => {
    const bound = Math.ceil(total(counts, CHIPS.indexOf(chip)));
    if (bound < flash) {
      console.error(`Under on the ${chip}: ${suite.name}, ${suite.layout}, seed ${seed}: ${bound} for ${flash} bytes.`);
      process.exitCode = 1;
    }
    return bound / flash;
  });
  ratios.sort((a, b) => a - b);
  const shown = [ratios[0], ratios[ratios.length >> 1], ratios.at(-1)];
  return shown.map((ratio) => `${Math.round(100 * (ratio - 1))}%`).join(" / ");
}

const asked = process.argv.slice(2);
const unknown = asked.find((list) => !Object.hasOwn(LISTS, list));
if (unknown) throw new Error(`"${unknown}" is not a price list: ${Object.keys(LISTS).join(", ")}.`);
for (const list of Object.keys(LISTS).filter((each) => asked.length === 0 || asked.includes(each))) {
  for (const chip of CHIPS) await fitList(list, chip);
  rewrite(LISTS[list]);
}
const report = {};
for (const suite of SUITES.filter(({ test }) => test > 0)) {
  const row = { models: suite.test };
  for (const chip of CHIPS) row[chip] = await excess(suite, chip);
  report[`${suite.name} (${suite.layout})`] = row;
}
console.table(report);
