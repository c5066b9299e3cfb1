import { describe, expect, test } from "vitest";
import { byteCost } from "../../../src/workflow/generate.ts";
import { summarise } from "../../../src/workflow/train/summary.ts";
import { drawColumns, trainOn } from "../../support/tables.ts";

/** 36 recordings. The label sets the level of `a`, and the noise of `b` and `c`, so every channel helps. */
const samples = drawColumns(1, 36 * 160, (random, row) => {
  const recording = Math.floor(row / 160);
  const kind = recording % 6;
  const noise = (size) => Math.round((random() - 0.5) * size);
  return {
    recording: `r${recording}`,
    a: 25 * (kind % 2) + noise(200),
    b: noise(kind < 2 ? 140 : 100),
    c: noise(kind > 3 ? 140 : 100),
    y: `k${kind}`,
  };
});
const WINDOWS = { window: 16, test: "none", threads: 1 };
const C = { format: "c", type: "i16", optimize: "size" };
const channelsOf = ({ stream }) => stream.channels.map(({ name }) => name);

describe.each([
  ["a tree", { effort: 0 }],
  ["a searched tree", { effort: 0.05, maxLeaves: 16 }],
  ["boosting", { ensemble: "boost", trees: 6, cv: 2 }],
  ["a forest", { ensemble: "forest", trees: 8, cv: 2 }],
])("%s", (_, learner) => {
  const within = (limits) => trainOn(samples, { ...WINDOWS, ...learner, ...limits });

  test("keeps its state within --max-ram, and still reads every channel that helps", async () => {
    const model = await within({ maxRam: 32 });
    expect(summarise(model).stateBytes).toBeLessThanOrEqual(32);
    expect(channelsOf(model)).toEqual(["a", "b", "c"]);
  });

  test("leaves room for trees under --max-bytes", async () => {
    const model = await within({ maxBytes: 1200, ...C });
    expect((await byteCost(["model"], C))(model)).toBeLessThanOrEqual(1200);
    expect(channelsOf(model)).toEqual(["a", "b", "c"]);
    expect(summarise(model).leaves).toBeGreaterThanOrEqual(6);
  });

  test("counts a sample's inputs under --max-columns", async () => {
    const model = await within({ maxColumns: 2 });
    expect(channelsOf(model)).toHaveLength(2);
    expect(model.stream.statistics.length).toBeGreaterThan(2);
  });
});

test("a retrain keeps to --max-ram", async () => {
  const from = await trainOn(samples, { ...WINDOWS, effort: 0 });
  expect(summarise(from).stateBytes).toBeGreaterThan(20);
  expect(summarise(await trainOn(samples, { from, maxRam: 20 })).stateBytes).toBeLessThanOrEqual(20);
});

test("the error for too little RAM names the least that works", async () => {
  await expect(trainOn(samples, { ...WINDOWS, maxRam: 5 })).rejects.toThrow(/fits in 5 bytes.*--max-ram 6 or more/s);
  expect(summarise(await trainOn(samples, { ...WINDOWS, maxRam: 6 })).stateBytes).toBeLessThanOrEqual(6);
});

test("--max-ram is refused without windows", async () => {
  const rows = { a: samples.a, y: samples.y };
  await expect(trainOn(rows, { maxRam: 64 })).rejects.toThrow(/--max-ram needs --window/);
  const from = await trainOn(rows, { maxDepth: 1, effort: 0, test: "none" });
  await expect(trainOn(rows, { from, maxRam: 64 })).rejects.toThrow(/--max-ram is for a model of windows/);
});
