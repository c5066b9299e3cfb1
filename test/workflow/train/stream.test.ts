import { join } from "node:path";
import { expect, test } from "vitest";
import { evaluate, generate, predict, readTable, summarise, tableFromColumns, train } from "../../../src/index.ts";
import { withInputs } from "../../../src/model/features.ts";
import { STATISTIC_KINDS } from "../../../src/model/stream/statistics.ts";
import { statisticColumns } from "../../../src/model/stream/windows.ts";
import { allRows } from "../../../src/train/columns/training-data.ts";
import { crossFolds } from "../../../src/train/validation/folds.ts";
import { espalier, scratch } from "../../support/command.ts";
import { numberFeature, seeded } from "../../support/models.ts";
import { drawColumns, trainOn } from "../../support/tables.ts";

test("each statistic is what its definition says, from the samples themselves", () => {
  const random = seeded(1);
  const x = Array.from({ length: 200 }, () => Math.floor(random() * 9) - 3);
  const [length, hop] = [64, 16];
  const statistics = STATISTIC_KINDS.map((kind) => ({ kind, channel: "x", shift: 0 }));
  const stream = {
    length,
    hop,
    ...withInputs([numberFeature("x")]),
    channels: [{ name: "x", shift: 0, centre: 0 }],
    statistics,
  };
  const columns = statisticColumns(stream, [{ name: "x", values: Float64Array.from(x) }], [{ start: 0, end: 200 }]);

  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const step = (at) => x[at] - x[Math.max(0, at - 1)];
  const runSum = (at, period) => sum(x.slice(at, at + period));
  const turns = (at) =>
    step(at) *
      (x
        .slice(0, at)
        .map((_, before) => step(before))
        .findLast(Boolean) ?? 0) <
    0;
  let slow: number[];
  for (let start = 0, window = 0; start + length <= 200; start += hop, window++) {
    const rows = Array.from({ length }, (_, at) => start + at);
    const [samples, steps] = [rows.map((at) => x[at]), rows.map((at) => Math.abs(step(at)))];
    const coarse = (period) =>
      sum(
        rows
          .filter((at) => at % period === 0 && at > 0)
          .map((at) => Math.abs(runSum(at, period) - runSum(at - period, period))),
      );
    const totals = [sum(samples), sum(steps)];
    slow = totals.map((total, at) => (window === 0 ? total : slow[at] + Math.floor((total - slow[at]) / 4)));
    const [mean, min, max] = [totals[0] / length, Math.min(...samples), Math.max(...samples)];
    expect(Object.fromEntries(STATISTIC_KINDS.map((kind, at) => [kind, columns[at][window]]))).toEqual({
      mean,
      min,
      max,
      range: max - min,
      mean_step: totals[1] / length,
      max_step: Math.max(...steps),
      mean_step4: coarse(4) / length,
      mean_step16: coarse(16) / length,
      rises: rows.filter((at) => step(at) > 0).length,
      turns: rows.filter(turns).length,
      trend: (sum(samples.slice(32)) - sum(samples.slice(0, 32))) / 32,
      peak: max - mean,
      dip: mean - min,
      slow_mean: slow[0] / length,
      slow_step: slow[1] / length,
      mean_change: (totals[0] - slow[0]) / length,
      step_change: (totals[1] - slow[1]) / length,
    });
  }
});

/** Recordings of 105 samples, in which shaking differs from rest only in its spread. */
const recorded = (seed, recordings = 12) =>
  drawColumns(seed, 105 * recordings, (random, row) => {
    const take = Math.floor(row / 105);
    return { clip: `c${take}`, ax: 1013 + (random() - 0.5) * (take % 2 ? 0.8 : 0.1), y: take % 2 ? "shake" : "rest" };
  });
const OPTIONS = { window: 16, recording: "clip" };
const ends = (starts, size = 105) =>
  starts.flatMap((start) => Array.from({ length: Math.floor(size / 8) - 1 }, (_, at) => start + 16 + 8 * at));

test("recordings that are shorter than a window are counted, and a label lost with them is named", async () => {
  const { clip, ax, y } = recorded(1);
  const more = (column, value) => [...column, ...Array(15).fill(value)];
  const model = await trainOn({ clip: more(clip, "brief"), ax: more(ax, 1013), y: more(y, "tap") }, OPTIONS);
  expect(model.labels).toEqual(["rest", "shake"]);
  expect(model.training.notices.join(" ")).toMatch(/Left out 1 recording of .* No window has "tap".* Each of the 12 /);
});

test("no window crosses a recording, and whole recordings are held out", async () => {
  const model = await trainOn(recorded(1), OPTIONS);
  expect(summarise(model)).toMatchObject({
    rows: 144,
    leaves: 2,
    window: 16,
    hop: 8,
    score: { value: 1, split: "groups" },
  });
  const { clip, ax, y } = recorded(2, 2);
  expect(predict(model, tableFromColumns({ clip, ax }))).toEqual({
    rows: ends([0, 105]),
    predictions: ends([0, 105]).map((row) => y[row - 1]),
  });
  expect(predict(model, tableFromColumns({ take: clip, ax }), { recording: "take" }).rows).toEqual(ends([0, 105]));
  expect(predict(model, tableFromColumns({ ax })).rows).toEqual(ends([0], 210));
  expect(evaluate(model, tableFromColumns({ take: clip, ax, y }), { recording: "take" })).toMatchObject({
    rows: 24,
    accuracy: 1,
  });
  expect(
    (await trainOn(recorded(1), { ...OPTIONS, test: tableFromColumns(recorded(3)) })).training.score,
  ).toMatchObject({ rows: 144, value: 1 });
});

test("a file, a clock that starts again and a gap in it each end a recording", async () => {
  const { ax, y } = recorded(1, 4);
  const lines = (from, time) =>
    `t_ms,ax,az,y\n${ax
      .slice(from, from + 210)
      .map((value, at) => `${time(at)},${value},${at % 7},${y[from + at]}\n`)
      .join("")}`;
  const cwd = scratch({
    "a.csv": lines(0, (at) => 10 * (at % 105)),
    "b.csv": lines(210, (at) => 1050 + 10 * at + (at < 105 ? 0 : 500)),
  });
  const table = await readTable(["a.csv", "b.csv"].map((name) => join(cwd, name)));
  expect(predict(await train(table, { target: "y", window: 16 }), table).rows).toEqual(ends([0, 105, 210, 315]));
  expect(espalier(cwd, "train a.csv b.csv --target y --window 16 --out m.json").stdout).toMatch(/state +\d+ bytes/);
  expect(espalier(cwd, "predict m.json b.csv").stdout).toMatch(/^row,prediction\n16,rest\n24,rest\n/);
});

test("a window's answer is its commonest label or its mean, unless most of it has none", async () => {
  const x = Array.from({ length: 16 }, (_, at) => at % 5);
  const options = { window: 4, hop: 4, test: "none", prune: "none" };
  const labelled = await trainOn({ x, y: Array.from("aaab??bb???aabbb", (each) => each) }, options);
  expect(labelled.trees[0].nodes[0].statistics.counts).toEqual([1, 2]);
  const valued = await trainOn({ x, y: x.map((_, at) => (at > 4 ? null : at + 0.5)) }, options);
  expect([valued.training.rows, valued.trees[0].nodes[0].value]).toEqual([1, 2]);
});

test("predict does not read the target", async () => {
  const { clip, ax } = recorded(1);
  const model = await trainOn({ clip, ax, y: ax }, OPTIONS);
  expect(predict(model, tableFromColumns({ clip, ax, y: clip })).rows).toHaveLength(144);
});

test("with few recordings, blocks are held out with a gap around them", async () => {
  const { score, notices } = (await trainOn(recorded(1, 2), OPTIONS)).training;
  expect([score.split, notices.join()]).toEqual(["blocks", expect.stringContaining("too few recordings")]);
  const data = { rows: 100, columns: [], classes: 0, targets: new Float64Array(100) };
  for (const { train: rows, validation } of crossFolds(data, allRows(100), { kind: "blocks", gap: 3 }, 5, 0)) {
    expect(Math.min(...Array.from(rows, (row) => Math.min(...validation.map((other) => Math.abs(other - row)))))).toBe(
      4,
    );
  }
});

test("a formula applies to each sample, and a retrain keeps the firmware interface", async () => {
  const old = await trainOn(recorded(1), { ...OPTIONS, derive: ["size=abs(ax-1013)"], ignore: ["ax"] });
  expect(summarise(old).reads[0]).toMatch(/\(size\)$/);
  const retrained = await trainOn(recorded(2), { from: old });
  const interfaces = await Promise.all(
    [old, retrained].map(
      async (model) => JSON.parse((await generate(model, { format: "firmware" }))[0].text).interface,
    ),
  );
  expect(interfaces[1]).toEqual(interfaces[0]);
  expect(retrained.training.rows).toBe(144);
  await expect(trainOn(recorded(2), { from: old, window: 32 })).rejects.toThrow("keeps the old model's window");
});

test.each([
  [{ window: 12, hop: 4 }, "1, 2 or 4 hops long"],
  [{ window: 200, recording: "clip" }, "the longest has 105"],
  [{ hop: 4 }, "needs --window"],
  [{ recording: "clip" }, "needs --window"],
  [{ window: 8, split: "random" }, "neighbouring windows share samples"],
  [{ window: 8, probabilities: true }, "--probabilities does not apply"],
])("%j is refused", async (options, message) => {
  await expect(trainOn(recorded(1), options)).rejects.toThrow(message);
});

test("bytes that a small tree leaves unused go to more statistics", async () => {
  // No one statistic tells the three labels apart, and the code of two takes over three quarters of these bytes.
  const table = await readTable(join(import.meta.dirname, "../../../examples/door/recordings/{label}[0-9]*.csv"));
  const budget = { format: "c", maxBytes: 1024, chip: "atmega328p" };
  const model = await train(table, { target: "label", window: 32, ...budget, effort: 0, test: "none", threads: 1 });
  expect(summarise(model).reads).toHaveLength(2);
  expect(evaluate(model, table).accuracy).toBe(1);
});
