import { join } from "node:path";
import { expect, test } from "vitest";
import { withInputs } from "../../src/model/features.ts";
import { formatModel } from "../../src/model/file.ts";
import { statisticName } from "../../src/model/stream/statistics.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { renderOutputs } from "../../src/workflow/generate.ts";
import { verify } from "../../src/workflow/verify.ts";
import { espalier, need, scratch } from "../support/command.ts";
import { withoutChecksum } from "../support/firmware.ts";
import { atMost, leaf, modelOf, numberFeature } from "../support/models.ts";
import { randomStreamCase } from "../support/streams.ts";

const statistics = [
  { kind: "range", channel: "x", shift: 0 },
  { kind: "mean", channel: "y", shift: 3 },
  { kind: "mean_step", channel: "x", shift: 1 },
];
const tree = atMost(0, 400, atMost(1, 90, leaf(0), leaf(1)), atMost(2, 120, leaf(2), leaf(1)));
const gestureWith = (root) => ({
  ...modelOf(
    statistics.map((each) => numberFeature(statisticName(each))),
    ["rest", "tilt", "wave"],
    [root],
  ),
  stream: {
    length: 8,
    hop: 4,
    ...withInputs([{ ...numberFeature("x"), missingCodes: ["-999"] }, numberFeature("y"), numberFeature("unread")]),
    breaks: { columns: ["take"] },
    channels: ["x", "y"].map((name) => ({ name, shift: 0, centre: 0 })),
    statistics,
  },
});
const gesture = gestureWith(tree);

const FORMATS = ["m.ts", "m.cjs", "m.es5.js", "m.h", "m.firmware.json", "m.firmware.h"];
const rows = 3000;

async function generated(model, names, options = {}, edit = (text) => text) {
  const files = (await renderOutputs(model, names, options)).map(({ name, text }) => [
    name,
    names.includes(name) ? edit(text) : text,
  ]);
  const cwd = scratch({ ...Object.fromEntries(files), "m.json": formatModel(model) });
  return { cwd, paths: names.map((name) => join(cwd, name)) };
}

async function edited(name, from, to, options = {}) {
  const { paths } = await generated(gesture, [name], name.endsWith("js") ? {} : { type: "i16" }, (text) => {
    expect(text).toMatch(from);
    return text.replace(from, to);
  });
  return (await verify(gesture, paths, { rows, ...options })).files[0];
}

async function expectPasses(model, names, options, data) {
  const { files } = await verify(model, (await generated(model, names, options)).paths, { rows, data });
  expect(files.filter(({ status, samples }) => status !== "passed" || samples < rows)).toEqual([]);
}

test.for([
  ["floats in a struct", {}],
  ["floats in an array", { input: "array", optimize: "size" }],
  ["whole numbers with a sentinel", { type: "i16", sentinel: -32768 }],
])("every format passes with %s", async ([_, options], context) => {
  need(context, "gcc");
  await expectPasses(gesture, FORMATS, options);
});

test.for([0, 1, 2, 3, 5, 8])("a random stream passes, with its table (seed %i)", async (seed, context) => {
  need(context, "gcc");
  const { model, declared, table } = randomStreamCase(seed);
  const type = declared.flatMap((each, at) => (each.type ? `${model.stream.inputs[at].name}=${each.type}` : []));
  await expectPasses(model, ["m.mjs", "m.h", "m.firmware.json"], { type }, table);
});

test.for([
  ["none", leaf(1)],
  ["one that decides nothing", atMost(0, 400, atMost(1, 90, leaf(0), leaf(0)), leaf(2))],
])("a file that leaves out statistics passes, where the trees test %s", async ([_, root], context) => {
  need(context, "gcc");
  await expectPasses(gestureWith(root), ["m.mjs", "m.h", "m.firmware.json"], {});
});

test.for([
  ["m.mjs", "> 400", "> 401"],
  ["m.mjs", "> 400", ">= 400"],
  ["m.mjs", 'return "wave"', 'return "rest"'],
  ["m.h", "<= 480", "<= 479"],
])("in %s, a tree with %s as %s differs on a window", async ([name, from, to], context) => {
  need(context, "gcc");
  const [run] = (await edited(name, from, to)).runs;
  expect([run.status, Object.keys(run.first.input)]).toEqual(["differs", statistics.map(statisticName)]);
});

test("firmware JSON with another threshold is damaged, and without its checksum differs on a window", async (context) => {
  need(context, "gcc");
  expect((await edited("m.firmware.json", ",480,", ",481,")).runs[0].message).toContain("damaged");
  const [run] = (await edited("m.firmware.json", /.+/s, (text) => withoutChecksum(text).replace(",480,", ",481,")))
    .runs;
  expect([run.status, Object.keys(run.first.input)]).toEqual(["differs", statistics.map(statisticName)]);
});

test.for([
  ["m.mjs", ">> 3", ">> 2"],
  ["m.mjs", "sum_0_y + sum_1_y", "sum_0_y"],
  ["m.mjs", "hops < 2", "hops < 1"],
  ["m.mjs", "streak + 1", "streak + 2"],
  ["m.mjs", "-999", "-998"],
  ["m.h", ">> 1", ">> 2"],
  ["m.h", "state->steps_0_x = 0;", ""],
  ["m.h", "at < sizeof *state", "at < 4"],
  ["m.h", "m_clamp(windowmax_x - windowmin_x)", "(int16_t)(windowmax_x - windowmin_x)"],
  ["m.h", "debouncer->last = label;", ""],
  ["m.firmware.h", "state->count < 4", "state->count < 5"],
])("in %s, a stream with %s as '%s' differs on a sample", async ([name, from, to], context) => {
  need(context, "gcc");
  const [run] = (await edited(name, from, to, { rows: 20_000 })).runs;
  expect(run).toMatchObject({ status: "differs", first: { sample: expect.any(Number) } });
});

test("an early answer is shown at its row of the data, in its own recording", async (context) => {
  need(context, "gcc");
  const take = [..."aabbbbbbbb"];
  const data = tableFromColumns({ take, x: take.map(() => 1), y: take.map((_, at) => (at === 9 ? 0.5 : 2)) });
  expect(await edited("m.h", "state->hops < 2", "state->hops < 1", { data })).toMatchObject({
    unheldRows: 1,
    runs: {
      0: { first: { dataRow: 6, sample: 4, expected: { pending: true }, actual: { prediction: "rest" } } },
    },
  });
});

test("a stream's files fail for a model with no stream, and the other way round", async (context) => {
  need(context, "gcc");
  const plain = { ...gesture, stream: undefined };
  for (const [source, model] of [
    [gesture, plain],
    [plain, gesture],
  ]) {
    const { files } = await verify(model, (await generated(source, FORMATS)).paths, { rows });
    expect(files.map(({ status }) => status)).toEqual(FORMATS.map(() => "failed"));
  }
});

test("--chip counts the code that keeps the totals", async (context) => {
  need(context, "arm-none-eabi-gcc");
  const flashOf = async (model, name) => {
    const { paths } = await generated(model, [name], { type: "i16" });
    return (await verify(model, paths, { rows: 10, chip: "cortex-m0" })).files[0].size.flash;
  };
  for (const name of ["m.h", "m.firmware.h"]) {
    expect(await flashOf(gesture, name)).toBeGreaterThan(
      100 + (await flashOf({ ...gesture, stream: undefined }, name)),
    );
  }
});

test("the command counts samples and windows, and refuses --vectors", async () => {
  const { cwd } = await generated(gesture, ["m.mjs"]);
  const run = (...flags) => espalier(cwd, ["verify", "m.json", "m.mjs", "--rows", "500", ...flags]);
  expect(run().stdout).toMatch(/the same predictions on [\d,]+ samples and [\d,]+ windows/);
  expect(run("--vectors", "v.json")).toMatchObject({ status: 2, stderr: expect.stringMatching(/--vectors.*--window/) });
});
