import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { predictProbabilities, predictRow, totalsOf } from "../../src/model/evaluate.ts";
import { leavesOf } from "../../src/model/tree.ts";
import { validateModel } from "../../src/model/validate.ts";
import { withWholeNumbers } from "../../src/train/ensemble/whole-numbers.ts";
import { serveFunction } from "../../src/verify/c/driver.ts";
import { probeRows } from "../../src/verify/probes.ts";
import { generate, writeOutputs } from "../../src/workflow/generate.ts";
import { verify } from "../../src/workflow/verify.ts";
import { describeWholeNumbers } from "../../src/workflow/whole-numbers.ts";
import { BOARDS, buildFirmware } from "../support/chips.mjs";
import { espalier, need, scratch } from "../support/command.ts";
import { answersOn, bothLayouts, differencesOn, headerFor } from "../support/headers.ts";
import { atMost, leaf, modelOf, numberFeature, randomModel, seeded } from "../support/models.ts";
import { encodeRow } from "./recorded.mjs";
import { CASES, imported } from "./saved.ts";

/** What the link takes: the model's own arithmetic, with no link. */
const scoresOf = (model, row) =>
  predictProbabilities({ ...model, labels: [], ensemble: { ...model.ensemble, link: "identity" } }, row);

/** How far the nearest other label is from winning. */
function leadOf({ ensemble: { threshold, multiplier, divisor } }, scores) {
  if (threshold) return Math.abs(scores[0] - (threshold.above * multiplier) / divisor);
  const [first, second = -Infinity] = scores.toSorted((a, b) => b - a);
  return (first - second) / 2;
}

/** Checks the bound on every row, and returns the share of it that the worst row used. */
function checkBound(exact, rows, name) {
  const { model, bound } = withWholeNumbers(exact);
  validateModel(model);
  expect(model.ensemble.arithmetic, name).toBe("fixed");
  const slope = { sigmoid: 1 / 4, softmax: 1 / 2, identity: 1 }[model.ensemble.link];
  const gap = (a, b) => Math.max(...a.map((each, at) => Math.abs(each - b[at])));
  let [worst, worstProbability, flips] = [0, 0, 0];
  for (const row of rows) {
    const scores = scoresOf(exact, row);
    worst = Math.max(worst, gap(scores, scoresOf(model, row)));
    if (exact.task === "regression") continue;
    const moved = gap(predictProbabilities(exact, row), predictProbabilities(model, row));
    worstProbability = Math.max(worstProbability, moved);
    if (leadOf(exact, scores) > bound && predictRow(exact, row) !== predictRow(model, row)) flips++;
  }
  expect(worst, name).toBeLessThanOrEqual(bound);
  if (exact.task === "classification") expect(worstProbability, name).toBeLessThanOrEqual(slope * bound + 1e-15);
  expect(flips, name).toBe(0);
  return worst / bound;
}

/** A seeded ensemble whose numbers have all their digits, at any size and far from 0. */
function floatingModel(seed, kind, arithmetic) {
  const random = seeded(seed);
  const model = randomModel(seed, { kind, arithmetic, trees: 1 + (seed % 7), leaves: 1 + (seed % 6) });
  const stored = arithmetic === "f32" ? Math.fround : Number;
  const size = 10 ** Math.floor(random() * 18 - 9);
  const offset = seed % 3 === 0 ? 1e4 * size : 0;
  const refill = (node) => {
    if (node.kind === "split") return node;
    if (!node.shares) return { ...node, value: stored(offset + size * (random() - 0.5)) };
    return { ...node, shares: node.shares.map((share) => stored(share * random() * size)) };
  };
  const { base, threshold } = model.ensemble;
  const ensemble = {
    ...model.ensemble,
    base: base.map((start) => stored(start * size)),
    multiplier: stored(0.5 + 2 * random()),
    divisor: 1 + (seed % 5),
    ...(threshold && { threshold: { label: 1, above: size * (random() - 0.5) } }),
    ...(kind === "shares" && { link: "softmax" }),
  };
  return { ...model, ensemble, trees: model.trees.map((tree) => ({ ...tree, nodes: tree.nodes.map(refill) })) };
}

test.for(["shares", "margin", "softmax", "sum"])("the bound holds, and is nearly met, for seeded %s", (kind) => {
  const used = Array.from({ length: 60 }, (_, seed) => {
    const model = floatingModel(seed, kind, seed % 2 ? "f32" : "f64");
    return checkBound(model, [...probeRows(model)].slice(0, 100), `seed ${seed}`);
  });
  expect(Math.max(...used)).toBeGreaterThan(0.9);
});

const LATEST = CASES.filter(({ name }) => /^(sklearn|lightgbm|xgboost-3.4|spark-4)/.test(name));
let loaded: Promise<object[]>;
/** A recorded model can be put on disk only during a test, so the first test to ask imports them. */
function recordedEnsembles() {
  loaded ??= Promise.all(
    LATEST.map(async (each) => ({ ...each, model: (await imported(each.name, each.options)).model })),
  ).then((cases) => cases.filter(({ model }) => model.ensemble));
  return loaded;
}

test("the bound holds for every library's ensembles", async () => {
  for (const { name, model, rows } of await recordedEnsembles()) {
    checkBound(
      model,
      rows.slice(0, 100).map((cells) => encodeRow(model, cells)),
      name,
    );
  }
});

/** The first ensemble of each way to combine, link and task. */
async function roundedKinds() {
  const kindOf = ({ ensemble, task }) => `${ensemble.combine} ${ensemble.link} ${task}`;
  const models = (await recordedEnsembles()).map(({ model }) => model).reverse();
  return [...new Map(models.map((model) => [kindOf(model), model])).values()].map(
    (each) => withWholeNumbers(each).model,
  );
}

const isLinkedValue = ({ task, ensemble }) => task === "regression" && ensemble.link !== "identity";
/** An AVR has no double, so the columns that need one are declared as integers. */
const forAvr = ({ features }) => ({
  declared: features.map((each) => (each.precision === "f64" ? { type: "i32" } : {})),
});

test("a forest's probabilities add up to 1, and a sum's leaves fit 16 bits", async () => {
  for (const { trees, ensemble, features } of await roundedKinds()) {
    if (ensemble.combine === "sum") {
      expect(Math.max(...trees.flatMap(leavesOf).map(({ value }) => Math.abs(value)))).toBeLessThan(2 ** 15);
    } else if (ensemble.link === "identity") {
      const totals = totalsOf(trees, ensemble, Array(features.length).fill(0));
      expect(totals.reduce((a, b) => a + b)).toBe(ensemble.divisor);
    }
  }
});

test("labels and plain values are exact on an ATmega328P, and link no float routine", async (context) => {
  need(context, "avr-gcc");
  const models = (await roundedKinds()).filter((model) => !isLinkedValue(model));
  expect(models.length).toBeGreaterThanOrEqual(4);
  for (const model of models) {
    const headers = bothLayouts(model, forAvr(model)).map((each) => ({ ...each, rows: each.rows.slice(0, 100) }));
    expect(differencesOn(context, "atmega328p", headers)).toEqual([]);
    const calls = headers.map(({ api }) => `${api.prefix}_serve();`).join(" ");
    const code = headers.map((header) => `${header.text}\n${serveFunction(header)}`).join("\n");
    const source = `${BOARDS.atmega328p.ports}${code}\nint main(void) { ${calls} }`;
    const { symbols } = buildFirmware("atmega328p", scratch(), source);
    expect([...symbols.keys()].filter((name) => /^__fp_|^__\w*[sd]f(\d|si)?$/.test(name))).toEqual([]);
  }
});

test("a value with a link runs on an ATmega328P, to a float's precision", async (context) => {
  const models = (await roundedKinds()).filter(isLinkedValue);
  expect(models.map(({ ensemble }) => ensemble.link)).toEqual(expect.arrayContaining(["exp", "softplus", "square"]));
  for (const model of models) {
    const header = headerFor(model, { ...forAvr(model), table: true });
    const rows = header.rows.slice(0, 40);
    const [{ values }] = answersOn(context, "atmega328p", [{ ...header, rows }]);
    const errors = rows.map((row, at) => Math.abs(values[at] / predictRow(model, row) - 1));
    expect(Math.max(...errors), model.ensemble.link).toBeLessThan(1e-5);
  }
});

test("a value of any size gives the same answers in every format", async (context) => {
  need(context, "gcc");
  const ensemble = { combine: "sum", arithmetic: "f64", base: [0], multiplier: 1, divisor: 2, link: "identity" };
  const roots = [atMost(0, 1, leaf(1.23e9), leaf(-4.5e8)), atMost(0, 2, leaf(7e7), leaf(3.3e9))];
  const { model } = withWholeNumbers(modelOf([numberFeature("x")], [], roots, ensemble));
  const folder = scratch();
  const files = ["m.mjs", "m.h", "m.firmware.json"].map((file) => join(folder, file));
  await writeOutputs(model, files, {});
  expect((await verify(model, files)).files.map((file) => file.status)).toEqual(["passed", "passed", "passed"]);
});

test("a stated bound is rounded up, and is of what the link takes", () => {
  const said = (task, link) => describeWholeNumbers({ task, ensemble: { link } }, { bound: 0.01201 });
  expect(said("regression", "exp")).toBe("In whole numbers, a prediction's logarithm moves by at most 0.013.");
  expect(said("classification", "sigmoid")).toBe(
    "In whole numbers, a margin moves by at most 0.013, and a probability by at most 0.0031.",
  );
});

test("the header of an exact import names the remedy, and a single tree is refused", async () => {
  const { model } = (await recordedEnsembles()).find(({ model }) => model.ensemble.combine === "shares");
  expect(headerFor(model, { rows: [] }).text).toMatch(/#error .*--whole-numbers/);
  const firmware = await generate(model, { format: "reader" });
  expect(firmware.map(({ text }) => text).join()).toMatch(/#error .*--whole-numbers/);
  await expect(imported("spark-4.1/tree-many", { wholeNumbers: true })).rejects.toThrow(/a single tree/);
});

test("the command counts the answers that changed", () => {
  // Rounding makes a tie of the left leaf, which the first label then wins.
  const tree = {
    ...{ left: [1, -1, -1], right: [2, -1, -1], feature: [0, -2, -2], threshold: [0.5, -2, -2] },
    ...{ missingLeft: [0, 0, 0], weight: [2, 1, 1], rows: [2, 1, 1], gain: [1, 0, 0] },
    value: [0.5, 0.5, 0.49985, 0.50015, 0, 1],
  };
  const forest = { format: "espalier-sklearn", version: 1, estimator: "RandomForestClassifier", kind: "forest" };
  const cwd = scratch({ "rows.csv": "x\n0\n1\n2\n" });
  const saved = { ...forest, names: ["x"], categories: [null], labels: ["a", "b"], trees: [tree] };
  writeFileSync(join(cwd, "forest.json"), JSON.stringify(saved));
  const words = ["import", "forest.json", "--data", "rows.csv", "--out", "m.h"];
  expect(espalier(cwd, words).stderr).toContain("--data needs --whole-numbers");
  expect(espalier(cwd, [...words, "--whole-numbers"]).stdout).toMatch(
    /a probability moves by at most 0.0001[56]\.\nOn 3 rows, 1 label changed/,
  );
});
