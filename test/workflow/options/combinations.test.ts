// Every option beside every way of training, and beside every format. The options listed for each are refused by name,
// and every other option changes the result.

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FORMAT_NAMES, FORMATS } from "../../../src/emit/formats.ts";
import { diff, EspalierError, generate, tableFromColumns, train, verify, writeOutputs } from "../../../src/index.ts";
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
  auto: { ensemble: "auto", maxBytes: 600, format: "c", optimize: "size", effort: 0.02, test: 0.3, cv: 2, terms: 2 },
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
  derive: [["sum=a+b*0.6"]],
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
  monotone: [{ a: "down", b: "down" }],
  seed: [1, 2, 3],
  maxDepth: [0],
  maxLeaves: [1],
  maxColumns: [1],
  maxBytes: [60],
  terms: [3],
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
  window: [2],
  hop: [1],
  maxRam: [6],
  recording: ["kind"],
  rule: [["a > 90 -> 0"]],
  from: [await oldTree(4)],
};

/** No mode has --window. */
const STREAMING = ["hop", "maxRam", "recording"];
const BOOSTING = ["learningRate", "l1", "l2"];
const ENSEMBLE = ["trees", "vote", "rowSample", "columnSample", ...BOOSTING];
/** No mode but `bytes` writes code, and the values tried for --criterion and --metric are for classes. */
const IN_TREE = ["maxBytes", ...ENSEMBLE];
const IN_ENSEMBLE = ["maxBytes", "terms", "effort", "prune 0.2", "path", "from"];
const IN_FOREST = [...IN_ENSEMBLE, ...BOOSTING];
const IN_BOOSTING = [...IN_ENSEMBLE, "criterion", "categories", "vote"];
const IN_REGRESSION = ["criterion", "classWeight", "metric", "positive", "threshold", "vote", "from"];

/** For each mode, the options that are refused: with every value tried, or with the value that follows the name. */
const REFUSED = {
  plain: [...IN_TREE, "effort"],
  search: [...IN_TREE, "ensemble"],
  bytes: [...ENSEMBLE, "ensemble"],
  columns: [...IN_TREE, "effort"],
  from: [...IN_TREE, "effort", "task", "test", "grid", "ensemble", "window"],
  grid: [...IN_TREE, "effort", "minSplit", "from"],
  forest: IN_FOREST,
  boost: IN_BOOSTING,
  auto: [...ENSEMBLE, "criterion", "categories", "prune", "path", "from", "window", "monotone"],
  holdout: [...IN_TREE, "effort", "ensemble"],
  alpha: [...IN_TREE, "effort", "ensemble"],
  textbook: [...IN_TREE, "terms", "cv", "split", "metric"],
  "textbook forest": [...IN_FOREST, "cv"],
  "textbook boost": [...IN_BOOSTING, "cv", "split", "metric"],
  unscored: [...IN_TREE, "effort"],
  "unscored alpha": [...IN_TREE, "effort", "ensemble", "cv", "split", "metric"],
  "unscored holdout": [...IN_TREE, "effort", "ensemble", "cv", "metric"],
  "test table": [...IN_TREE, "effort", "cv", "split"],
  "holdout and share": [...IN_TREE, "effort", "ensemble", "cv", "from"],
  "unpruned search": [...IN_TREE, "ensemble", "cv", "split"],
  value: [...IN_TREE, ...IN_REGRESSION, "effort"],
  "value search": [...IN_TREE, ...IN_REGRESSION, "ensemble"],
  "value forest": [...IN_FOREST, ...IN_REGRESSION],
  "value boost": [...IN_BOOSTING, ...IN_REGRESSION],
};

/** A run's result as text, or undefined if the run is refused in a message that names the option `name`. */
async function outcome(name, run) {
  try {
    return JSON.stringify(await run());
  } catch (error) {
    if (error instanceof EspalierError && [flagOf(name), `"${name}"`].some((each) => error.message.includes(each)))
      return undefined;
    throw error;
  }
}

/** Tries each option that `mode` does not set. Exactly the `expected` ones must be refused, and none may be ignored. */
async function expectRefused(expected, values, run, mode = {}) {
  const without = JSON.stringify(await run({}));
  const [refused, ignored] = [[], []];
  for (const name of Object.keys(values).filter((each) => !(each in mode))) {
    const results = [];
    for (const value of values[name]) results.push(await outcome(name, () => run({ [name]: value })));
    const refusedValues = values[name].filter((_, at) => results[at] === undefined);
    if (refusedValues.length === results.length) refused.push(name);
    else {
      refused.push(...refusedValues.map((value) => `${name} ${value}`));
      if (results.every((result) => result === undefined || result === without)) ignored.push(name);
    }
  }
  const tried = [...new Set(expected)].filter((each) => !(each.split(" ")[0] in mode));
  expect({ refused: refused.sort(), ignored }).toEqual({ refused: tried.sort(), ignored: [] });
}

describe("training", () => {
  // --min-score never changes a model, and has tests of its own.
  test("every option is tried", () => {
    const declared = Object.keys({ ...columnOptions, ...trainingOptions });
    expect(declared.filter((name) => !(name in VALUES))).toEqual(["target", "ignore", "minScore"]);
  });

  test.each(Object.entries(MODES))("%s refuses the options listed, and ignores no other", async (name, mode) => {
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
        notices: training.notices.filter((notice) => ensemble || mode.ensemble || /--positive|no terms/.test(notice)),
      };
    };
    // A run that draws nothing is the same under every seed. There `--group` only leaves its column out.
    const { seed, group, ...others } = VALUES;
    const draws = mode.test !== "none" || mode.ensemble === "forest" || !(mode.prune === "none" || mode.prune > 0);
    const seeded = draws && typeof mode.test !== "object" ? { seed, group } : {};
    await expectRefused([...REFUSED[name], ...STREAMING], { ...others, ...seeded }, run, mode);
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
    type: [{ x: "i16" }, { fine: "f32" }],
    sentinel: [-1],
    optimize: ["size"],
    chip: ["atmega328p"],
    name: ["other"],
    force: [true],
  };
  const IN_MODULE = ["type", "optimize"];
  const REFUSED_BY_FORMAT = {
    ts: IN_MODULE,
    js: IN_MODULE,
    mjs: IN_MODULE,
    cjs: IN_MODULE,
    es5: ["type"],
    c: [],
    rust: ["optimize"],
    firmware: [],
    reader: ["optimize"],
    binary: ["optimize"],
    "binary-reader": ["optimize"],
    py: ["optimize"],
    model: [...IN_MODULE, "input", "probabilities"],
  };
  // One input needs doubles, so that an array of them changes the other's type.
  const columns = drawColumns(1, 120, (random, x) => ({ x, fine: 1 + random() * 1e-9, y: Math.floor(random() * 3) }));
  const model = await trainOn(columns, TEXTBOOK);

  test("every option is tried", () => {
    expect(Object.keys(outputOptions).filter((name) => !(name in OUTPUT_VALUES))).toEqual(["format"]);
  });

  test.each(FORMAT_NAMES)("%s refuses the options listed, and ignores no other", async (format) => {
    // `generate` counts no bytes and replaces no file, and a sentinel needs an integer type.
    const refused = ["chip", "force", "sentinel", ...REFUSED_BY_FORMAT[format]];
    await expectRefused(refused, OUTPUT_VALUES, (options) => generate(model, { format, ...options }));
  });
});

test("an imported ensemble gives its own answers in every format", async (context) => {
  need(context, "gcc");
  need(context, "rustc");
  const { model } = await imported("xgboost-3.4/many.json");
  const folder = scratch();
  const paths = Object.values(FORMATS).map(({ ending }, at) => join(folder, `model${at}${ending}`));
  await writeOutputs(model, paths, { probabilities: true });
  expect((await diff(model, paths.pop())).equivalent).toBe(true);
  const { files } = await verify(model, paths, { rows: 50 });
  expect(files.filter(({ status }) => status !== "passed")).toEqual([]);
});
