// Every option beside every way of training, and beside every format: it changes the result, or is refused by name.

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FORMAT_NAMES, FORMATS } from "../../../src/emit/formats.ts";
import {
  diff,
  EspalierError,
  explain,
  generate,
  report,
  tableFromColumns,
  train,
  verify,
  writeOutputs,
} from "../../../src/index.ts";
import { flagOf } from "../../../src/workflow/options/declare.ts";
import { outputOptions } from "../../../src/workflow/options/output.ts";
import { columnOptions } from "../../../src/workflow/options/reading.ts";
import { trainingOptions } from "../../../src/workflow/options/training.ts";
import { imported } from "../../import/saved.ts";
import { need, scratch } from "../../support/command.ts";
import { drawColumns, TEXTBOOK, trainOn } from "../../support/tables.ts";

/** Noisy enough for a seed to matter, with a use for categories, missing cells, weights and groups. */
function drawn(seed) {
  const columns = drawColumns(seed, 160, (random, row) => {
    const [a, b, c, kind] = [100, 100, 100, 5].map((size) => Math.floor(random() * size));
    const gap = random() < 0.2;
    const level = (gap ? 95 : a) + b * 0.6 + c * 0.3 + [0, 50, 10, 60, 25][kind] + random() * 50;
    const y = level > 165 ? 1 : 0;
    return { id: row, a: gap ? null : a, b, c, kind: "pqrst"[kind], w: 1 + (row % 4) ** 3, g: row % 12, y };
  });
  // Two rows that differ only in their label keep one leaf of a full tree impure.
  for (const [name, cells] of Object.entries(columns)) cells.push(name === "y" ? 1 - cells[0] : cells[0]);
  return tableFromColumns(columns);
}

const table = drawn(1);
const BASE = { target: "y", ignore: ["w", "g"], threads: 1 };
const oldTree = (maxDepth) => train(drawn(2), { ...BASE, ...TEXTBOOK, maxDepth });

const MODES = {
  plain: {},
  search: { maxLeaves: 7, effort: 0.05 },
  bytes: { maxBytes: 300, format: "c", effort: 0.05 },
  columns: { maxColumns: 3 },
  from: { from: await oldTree(0) },
  grid: { grid: { minSplit: [2, 6] } },
  forest: { ensemble: "forest", trees: 6 },
  boost: { ensemble: "boost", trees: 6 },
  holdout: { prune: "holdout" },
  alpha: { prune: 0.005 },
  textbook: TEXTBOOK,
  "textbook forest": { ensemble: "forest", trees: 3, prune: "none", test: "none" },
  "textbook boost": { ensemble: "boost", trees: 3, prune: "none", test: "none" },
  unscored: { test: "none" },
  "unscored alpha": { prune: 0.005, test: "none" },
  "unscored holdout": { prune: "holdout", test: "none" },
  "test table": { prune: "none", test: drawn(3) },
  "holdout and share": { prune: "holdout", test: 0.3 },
  "unpruned search": { maxLeaves: 7, effort: 0.05, prune: "none", test: "none" },
  value: { task: "regression" },
  "value search": { task: "regression", maxLeaves: 7, effort: 0.05 },
  "value forest": { task: "regression", ensemble: "forest", trees: 6 },
  "value boost": { task: "regression", ensemble: "boost", trees: 6 },
};

/** For each option, values of which at least one must show. */
const VALUES = {
  keep: [["id"]],
  categorical: [["b"], ["a"]],
  task: ["regression"],
  weight: ["w"],
  group: ["g"],
  criterion: ["entropy", "gain-ratio"],
  minLeaf: [50],
  minSplit: [150],
  minGain: [0.2],
  classWeight: [{ 1: 20 }],
  categories: ["multiway"],
  missing: ["impute"],
  step: [{ a: 37, b: 37 }],
  cuts: [{ a: [11], b: [11] }],
  seed: [1, 2, 3],
  maxDepth: [0],
  maxLeaves: [1],
  maxColumns: [1],
  maxBytes: [60],
  effort: [0.2],
  prune: ["none", 0.2],
  cv: [2, 3],
  test: [0.4],
  split: ["blocks"],
  metric: ["log-loss", "recall"],
  positive: [0],
  grid: [{ minLeaf: [50, 60] }],
  threshold: [{ 1: 0.02 }],
  path: [true],
  ensemble: ["forest"],
  trees: [1],
  vote: ["hard"],
  learningRate: [0.9],
  l1: [5],
  l2: [50],
  rowSample: [0.5],
  columnSample: [0.2],
  from: [await oldTree(4)],
};

/** What a run comes to, or undefined if it is refused for the option that is called `name`. */
async function outcome(name, run) {
  try {
    return JSON.stringify(await run());
  } catch (error) {
    if (error instanceof EspalierError && [flagOf(name), `"${name}"`].some((each) => error.message.includes(each)))
      return undefined;
    throw error;
  }
}

async function ignored(values, run, mode = {}) {
  const without = JSON.stringify(await run({}));
  const names = [];
  for (const name of Object.keys(values).filter((each) => !(each in mode))) {
    let shown = false;
    for (const value of values[name]) shown ||= (await outcome(name, () => run({ [name]: value }))) !== without;
    if (!shown) names.push(name);
  }
  return names;
}

describe("training", () => {
  test("every option is tried", () => {
    const declared = Object.keys({ ...columnOptions, ...trainingOptions });
    expect(declared.filter((name) => !(name in VALUES))).toEqual(["target", "ignore"]);
  });

  test.each(Object.entries(MODES))("%s ignores no option", async (_name, mode) => {
    const run = async (options) => {
      // A forest gives its out-of-bag score in a notice.
      const { trees, ensemble, features, training } = await train(table, { ...BASE, ...mode, ...options });
      return {
        trees,
        ensemble,
        features,
        score: training.score,
        sizes: training.sizes,
        path: training.path,
        notices: training.notices.filter((notice) => ensemble || notice.includes("--positive")),
      };
    };
    // A run that draws nothing is the same under every seed. There `--group` only leaves its column out.
    const { seed, group, ...others } = VALUES;
    const draws = mode.test !== "none" || mode.ensemble === "forest" || !(mode.prune === "none" || mode.prune > 0);
    const seeded = draws && typeof mode.test !== "object" ? { seed, group } : {};
    expect(await ignored({ ...others, ...seeded }, run, mode)).toEqual([]);
  });

  test("--group leaves its column out where no rows are held out", async () => {
    const { features } = await train(table, { target: "y", ...TEXTBOOK, group: "g", seed: 1 });
    expect(features.map(({ name }) => name)).not.toContain("g");
  });

  test("--cv with nothing to choose gives a cross-validated score, however many rows there are", async () => {
    const columns = drawColumns(1, 1500, (random) => ({ x: random(), y: random() < 0.5 ? "a" : "b" }));
    const { score } = (await trainOn(columns, { prune: "none", cv: 3 })).training;
    expect(score).toMatchObject({ method: "cross-validation", rows: 1500 });
  });
});

describe("output", async () => {
  const OUTPUT_VALUES = {
    input: ["array"],
    probabilities: [true],
    type: [{ x: "i16" }],
    sentinel: [-1],
    optimize: ["size"],
    chip: ["atmega328p"],
    name: ["other"],
    force: [true],
  };
  // One input needs doubles, so that an array of them changes the other's type.
  const columns = drawColumns(1, 120, (random, x) => ({ x, fine: 1 + random() * 1e-9, y: Math.floor(random() * 3) }));
  const model = await trainOn(columns, TEXTBOOK);

  test("every option is tried", () => {
    expect(Object.keys(outputOptions).filter((name) => !(name in OUTPUT_VALUES))).toEqual(["format"]);
  });

  test.each(FORMAT_NAMES)("%s ignores no option", async (format) => {
    expect(await ignored(OUTPUT_VALUES, (options) => generate(model, { format, ...options }))).toEqual([]);
  });
});

test("an imported ensemble gives its own answers in every format", async (context) => {
  need(context, "gcc");
  const { model } = await imported("xgboost-3.4/many.json");
  const folder = scratch();
  const paths = Object.values(FORMATS).map(({ ending }, at) => join(folder, `model${at}${ending}`));
  await writeOutputs(model, paths, { probabilities: true });
  expect((await diff(model, paths.pop())).equivalent).toBe(true);
  const { files } = await verify(model, paths, { rows: 50 });
  expect(files.filter(({ status }) => status !== "passed")).toEqual([]);
});

test.each([
  ["--tree", (model) => report(model, table, { picture: "confusion", tree: 1 })],
  ["--positive", (model) => report(model, table, { picture: "tree", positive: 0 })],
  ["--type", (model) => report(model, table, { format: "dot", type: "i16" })],
  ["--positive", (model) => explain(model, table, { positive: 0 })],
  ["--force", (model) => writeOutputs(model, [], { force: true })],
  ["--format", (model) => writeOutputs(model, [], { format: "c" })],
  ["--out", () => train(table, { ...BASE, out: "model.h" })],
  ["--effort", () => train(table, { ...BASE, maxColumns: 2, effort: 3 })],
])("%s is refused where nothing would heed it (%#)", async (flag, call) => {
  await expect(oldTree(2).then(call)).rejects.toThrow(new RegExp(`^${flag} `));
});
