import { expect, test } from "vitest";
import { describeExplanation } from "../../src/cli/explanation.ts";
import { withInputs } from "../../src/model/features.ts";
import { statisticName } from "../../src/model/stream/statistics.ts";
import { readModule } from "../../src/read-back/read-module.ts";
import { diff, differenceMarkdown, differenceText } from "../../src/workflow/diff.ts";
import { excerptOf } from "../../src/workflow/excerpt.ts";
import { explain } from "../../src/workflow/explain/explain.ts";
import { shapValues } from "../../src/workflow/explain/row.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { generate } from "../../src/workflow/generate.ts";
import { predict } from "../../src/workflow/predict.ts";
import { report } from "../../src/workflow/report.ts";
import { atMost, leaf, modelOf, numberFeature } from "../support/models.ts";
import { randomStreamCase } from "../support/streams.ts";

/** Answers `shake` where the range of `f = ax * factor` is over `threshold`. */
function shaking({ threshold = 4, factor = 1, codes = [], centre = 0, shift = 0, missing = "left", ...rest } = {}) {
  const statistics = [{ kind: "range", channel: "f", shift }];
  const sample = withInputs(
    [{ ...numberFeature("ax"), missingCodes: codes }],
    [{ kind: "number", name: "f", precision: "f32", formula: ["*", "ax", factor] }],
  );
  const channels = [{ name: "f", shift: 0, centre }];
  const tree = atMost(0, threshold, leaf(0), leaf(1), missing);
  return {
    ...modelOf([numberFeature(statisticName(statistics[0]))], ["rest", "shake"], [tree]),
    target: "y",
    stream: { length: 4, hop: 2, ...sample, breaks: { columns: [] }, channels, statistics, ...rest },
  };
}

// The five windows' ranges are 0, 0, 3, 6 and 6.
const data = tableFromColumns({
  ax: [0, 0, 0, 0, 0, 0, 3, 0, 6, 0, 6, 0],
  y: [...Array(6).fill("rest"), ...Array(6).fill("shake")],
  take: [...Array(5).fill(1), ...Array(7).fill(2)],
});

test.for([
  [{ length: 8 }, "the window is now 8 samples, not 4"],
  [{ hop: 4 }, "the hop is now 4 samples, not 2"],
  [{ centre: 1024 }, "channel f is now held in steps of 1 around 1024, not 1 around 0"],
  [{ shift: 2 }, "range(f) is now held in steps of 4, not 1"],
  [{ factor: 2 }, "f is now ax * 2, not ax * 1"],
  [{ codes: ["6"] }, "column ax now takes 6 for missing"],
  [{ breaks: { columns: ["take"] } }, "now ends with its file or where take changes; it ended with its file"],
])("the same trees after %j are not equivalent", async ([change, words]) => {
  const result = await diff(shaking(), shaking(change));
  expect(result).toMatchObject({ equivalent: false, failed: true });
  expect(differenceText(result)).toContain(words);
});

test("a stream differs from a model of rows with the same trees", async () => {
  const result = await diff({ ...shaking(), stream: undefined }, shaking());
  expect(result).toMatchObject({ equivalent: false, failed: true, compared: "interface" });
  expect(differenceText(result)).toContain("predicts for windows of 4 samples, not single rows");
});

test("a statistic is never missing, so the side for that changes nothing", async () => {
  expect((await diff(shaking(), shaking({ missing: "right" }))).equivalent).toBe(true);
});

test("rules are counted in windows", async () => {
  expect(await diff(shaking(), shaking({ threshold: 2 }))).toMatchObject({ equivalent: null, failed: true });
  const result = await diff(shaking(), shaking({ threshold: 2 }), { data });
  expect(result.equivalent).toBe(false);
  expect(differenceText(result)).toContain("2 < range(f) <= 4: rest -> shake  [1 window: 1 fixed, 0 broken]");
  expect(differenceMarkdown(result)).toContain("Windows");
});

test("--data is refused where the windows differ", async () => {
  await expect(diff(shaking(), shaking({ hop: 4 }), { data })).rejects.toThrow("the hop is now 4");
  await expect(diff(shaking(), shaking({ breaks: { columns: ["take"] } }), { data })).rejects.toThrow(
    "different recordings",
  );
});

test("each stream answers from its own statistics, as in predict", async () => {
  expect((await diff(shaking(), shaking({ factor: 2 }), { data })).changedRows).toBe(1);
  for (let seed = 0; seed < 8; seed++) {
    const { model, table } = randomStreamCase(seed);
    const channels = model.stream.channels.map((channel) => ({ ...channel, shift: channel.shift - 1 }));
    const other = { ...model, stream: { ...model.stream, channels } };
    const [was, now] = [model, other].map((each) => predict(each, table).predictions);
    const changedRows = was.filter((value, at) => value !== now[at]).length;
    expect(await diff(model, other, { data: table })).toMatchObject({
      equivalent: false,
      rows: was.length,
      changedRows,
    });
    expect((await diff(model, model)).equivalent).toBe(true);
  }
});

test("explain speaks of windows, and says what a statistic means", () => {
  const text = describeExplanation(explain(shaking(), data), "text");
  expect(text).toContain("range(f) <= 4 -> rest  [3 windows");
  expect(text).toContain("f = ax * 1");
  expect(text.match(/the greatest sample less the least/g)).toHaveLength(1);
  expect(text).not.toMatch(/\brows?\b|missing/);
  expect(shapValues(shaking(), data).bases).toHaveLength(5);
  expect(() => explain(shaking(), data, { suggest: true })).toThrow("--suggest is not for");
});

test("--row explains the first window that holds the row", () => {
  expect(explain(shaking(), data, { row: 7 })).toMatchObject({ lastSample: 8, input: { "range(f)": 3 } });
  expect(explain(shaking(), data, { row: 10 })).toMatchObject({ lastSample: 10, prediction: "shake" });
  expect(() => explain(shaking(), data, { row: 13 })).toThrow("no window holds");
});

test.for([["ts"], ["es5"], ["es5", "size"]])(
  "a generated stream (%s) asks for its model file",
  async ([format, optimize]) => {
    const [{ name, text }] = await generate(shaking(), { format, optimize });
    expect(() => readModule(text, name)).toThrow("a generated stream cannot be read back");
  },
);

test("the report draws each answer from its window's end, and has no form", async () => {
  expect(excerptOf(shaking(), data).answers).toEqual([NaN, NaN, NaN, 0, 0, 0, 0, 0, 0, 1, 1, 1]);
  const second = excerptOf(shaking({ breaks: { columns: ["take"] } }), data);
  expect([second.edges[0], second.answers]).toEqual([5, [NaN, NaN, NaN, 1, 1, 1, 1]]);
  const page = await report(shaking(), data);
  expect(page).toContain("Rows 1 to 12, from one recording");
  expect(page).not.toMatch(/<form|<script|href="#form/);
});

test("a long recording is drawn in a bounded number of points, where its target changes", () => {
  const ax = Array.from({ length: 50_000 }, (_, row) => row % 7);
  const long = tableFromColumns({ ax, y: ax.map((_, row) => (row < 30_000 ? "rest" : "shake")) });
  const { truths, channels } = excerptOf(shaking({ length: 64, hop: 32 }), long);
  expect(new Set(truths)).toEqual(new Set([0, 1]));
  expect(channels[0].extremes.length).toBeLessThanOrEqual(600);
});
