import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { python } from "../../src/emit/python/module.ts";
import { missingWords } from "../../src/model/features.ts";
import { simplify } from "../../src/model/simplify.ts";
import { differingRows, referencePredictions } from "../../src/verify/compare.ts";
import { readAnswers } from "../../src/verify/packed-rows.ts";
import { probeRows } from "../../src/verify/probes.ts";
import { DRIVER, jobText } from "../../src/verify/python/run.ts";
import { caseMaker, heldAs } from "../../src/verify/readings.ts";
import { madeRecordings } from "../../src/verify/stream/recordings.ts";
import { streamPredictions } from "../../src/verify/stream/reference.ts";
import { verify } from "../../src/workflow/verify.ts";
import { need, ROOT, scratch } from "../support/command.ts";
import { randomFormulaCase } from "../support/formulas.ts";
import {
  atMost,
  categoryFeature,
  leaf,
  MODEL_KINDS,
  modelOf,
  numberFeature,
  oneOf,
  randomModel,
} from "../support/models.ts";
import { ruledModel, withRandomRules } from "../support/rules.ts";
import { randomStreamCase } from "../support/streams.ts";
import { randomSumCase } from "../support/sums.ts";

const seeds = (count) => [...Array(count).keys()];
const chain = (length) => seeds(length).reduce((rest, at) => atMost(0, at + 0.25, rest, leaf(at), "left"), leaf(-1));

function moduleOf(model, options = {}) {
  const all = { name: "m", input: "object", probabilities: true, declared: [], ...options };
  return python.emit(simplify(model, all.probabilities), all).code;
}

const AWKWARD = ['"""', "a\\", "line\nbreak", "é😀\u2028", "row", "class", "values", "# x"];
const flag = { kind: "boolean", name: "flag", spellings: ["false", "true"] };
const coded = seeds(14).map((at) => ({ ...numberFeature(`c${at}`), missingCodes: ["-999", "0.1"] }));
const words = modelOf([...AWKWARD.map((name) => categoryFeature(name, AWKWARD)), flag], AWKWARD, [
  seeds(8).reduce((rest, at) => oneOf(at, [at], leaf(at), rest), oneOf(8, [1], leaf(1), leaf(2), "left")),
]);
const linked = (link) => {
  const model = randomModel(3, { kind: "sum", arithmetic: "f32" });
  return { ...model, ensemble: { ...model.ensemble, link, multiplier: 0.25 } };
};
const streamOf = (seed) => {
  const { model } = randomStreamCase(seed);
  if (seed % 3 > 0) return model;
  const { nodes } = model.trees[0];
  const tree = { output: 0, nodes: nodes.map((node, at) => (node.kind === "leaf" ? leaf(at % 3) : node)) };
  return { ...model, task: "classification", labels: ["a", "b", "c"], trees: [tree], ensemble: undefined };
};

const MODELS = [
  ...seeds(42).map((seed) => ({
    model: randomModel(seed, { kind: MODEL_KINDS[seed % 7], arithmetic: ["fixed", "f32", "f64"][seed % 3], trees: 3 }),
  })),
  ...seeds(16).map((seed) => randomFormulaCase(seed)),
  ...seeds(16).map((seed) => randomSumCase(seed)),
  ...seeds(6).map((seed) => ({ model: streamOf(seed) })),
  ...["exp", "softplus", "square", "sigmoid"].map((link) => ({ model: linked(link) })),
  { model: modelOf([numberFeature("x")], [false, true], [atMost(0, 1, leaf(0), leaf(1))]) },
  { model: { ...words, target: AWKWARD.join("") } },
  { model: modelOf(coded, [], [seeds(14).reduce((rest, at) => atMost(at, 0.5, leaf(at), rest), leaf(-1))]) },
  { model: modelOf([numberFeature("x")], [], [chain(1200)]) },
  { model: randomSumCase(8, { leaves: 200 }).model },
  ...seeds(14).map((seed) => ({ model: ruledModel(seed) })),
  ...seeds(8).map((seed) => ({ model: withRandomRules(randomFormulaCase(seed).model, seed) })),
].map((each, at) => ({ ...each, text: moduleOf(each.model, { input: at % 2 ? "array" : "object" }) }));

function casesFor({ model, rows = [] }, domain) {
  const { inputs } = model.stream ?? model;
  const domains = inputs.map(({ kind }) => (kind === "number" ? domain : "f64"));
  if (model.stream) return [...madeRecordings(model, domains, 300)].slice(0, 1500);
  const named = inputs.map((input) => (input.kind === "category" ? missingWords(input) : []));
  const held = rows.slice(0, 60).map((row) => row.map((value, at) => heldAs(value, domains[at])));
  return [...held, ...probeRows(model, domains, 200, named)].map(caseMaker(model, named));
}

const batches = {};

/** Runs every model in one process. Returns those that differ, and the messages of those that refuse to load. */
function runAll(program, domain) {
  const single = domain === "f32";
  batches[domain] ??= MODELS.map((each) => casesFor(each, domain));
  const cases = batches[domain];
  const call = single
    ? "run(in_single_precision(source), name, lambda item: single(decode(item)))"
    : "run(source, name)";
  const main = `${DRIVER}${single ? readFileSync(join(ROOT, "test/support/single-precision.py"), "utf8") : ""}
for name in map(str, range(${MODELS.length})):
    source = read(name + ".py")
    try:
        ${call}
    except ImportError as error:
        print(error)
    print("---")
`;
  const files = MODELS.flatMap(({ model, text }, at) => [
    [`${at}.py`, text],
    [at, jobText(model, cases[at])],
  ]);
  const cwd = scratch({ ...Object.fromEntries(files), "main.py": main });
  const outputs = execFileSync(program, ["main.py"], { cwd, encoding: "utf8", maxBuffer: 1 << 28 }).split("---\n");
  const [differing, refused] = [[], new Map()];
  for (const [at, { model }] of MODELS.entries()) {
    if (!outputs[at].startsWith("=")) {
      refused.set(at, outputs[at]);
      continue;
    }
    const rows = cases[at].map(({ row }) => row);
    const wanted = model.stream ? streamPredictions(model, cases[at]) : referencePredictions(model, rows);
    const got = readAnswers(outputs[at], model, rows.length);
    const [first] = differingRows(model, wanted, { ...got, floats: single });
    if (first !== undefined)
      differing.push(`model ${at}: ${rows[first]} gives ${got.values[first]}, not ${wanted.values[first]}`);
  }
  return { differing, refused };
}

test.for(["python3", "micropython"])("no row differs in %s", (program, context) => {
  expect(runAll(need(context, program), "f64")).toEqual({ differing: [], refused: new Map() });
});

test("under single precision no row differs, or the import fails and names the remedy", (context) => {
  const { differing, refused } = runAll(need(context, "python3"), "f32");
  expect(differing).toEqual([]);
  for (const message of refused.values()) expect(message).toMatch(/double precision\. Use a MicroPython build/);
  const hasDoubles = ({ stream, ...model }) =>
    model.ensemble?.arithmetic === "f64" ||
    (stream ?? model).features.some((each) => each.precision === "f64" && !each.terms && !each.timestamp);
  expect([...refused.keys()].filter((at) => !hasDoubles(MODELS[at].model))).toEqual([]);
  expect(refused.size).toBeGreaterThan(0);
});

test("every module passes ruff", (context) => {
  const cwd = scratch(Object.fromEntries(MODELS.map(({ text }, at) => [`model_${at}.py`, text])));
  const words = ["check", "--isolated", "--no-cache", "--quiet", "--output-format", "concise"];
  const { stdout, status } = spawnSync(need(context, "ruff"), words, { cwd, encoding: "utf8" });
  expect([stdout, status]).toEqual(["", 0]);
});

test("a tree allocates nothing in MicroPython", (context) => {
  const calls = `
import micropython
row = {"x": 1.5, "y2": float("nan"), "z": 3, "colour": "c11"}
answer = None
micropython.heap_lock()
answer = predict(row)
micropython.heap_unlock()
print(answer in LABELS)`;
  const cwd = scratch({ "main.py": moduleOf(randomModel(1, { kind: "classifier", leaves: 100 })) + calls });
  expect(execFileSync(need(context, "micropython"), ["main.py"], { cwd, encoding: "utf8" })).toBe("True\n");
});

test("verify passes a module and a stream, and finds a branch that was added by hand", async (context) => {
  need(context, "python3");
  const [model, stream] = [randomModel(5, { kind: "classifier" }), streamOf(3)];
  const text = moduleOf(model, { probabilities: false });
  const added = `try:\n        if row["x"] > 1234.5:\n            if row["x"] <= 1234.75:\n                if row["z"] > 777.0:\n                    return None\n`;
  const cwd = scratch({ "a.py": text, "b.py": text.replace("try:\n", added), "s.py": moduleOf(stream) });
  const { files } = await verify(model, [join(cwd, "a.py"), join(cwd, "b.py")], { rows: 1000 });
  expect(files.map(({ runs }) => runs[0].status)).toEqual(["same", "differs"]);
  expect((await verify(stream, join(cwd, "s.py"), { rows: 200 })).passed).toBe(true);
});
