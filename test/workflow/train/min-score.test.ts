import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { build, LowScoreError, tableFromRecords, train } from "../../../src/index.ts";
import { seededRandom } from "../../../src/random.ts";
import { espalier } from "../../support/command.ts";
import { project, ROOM_MODEL } from "../../support/project.ts";

/** `noise` is the share of the labels that are drawn at random. */
function rows(seed, count, noise = 0.1) {
  const random = seededRandom(seed);
  return Array.from({ length: count }, () => {
    const x = random();
    return { x, z: random(), y: (random() < noise ? random() : x) < 0.5 ? "low" : "high" };
  });
}
const trainRows = (records, options = {}) =>
  train(tableFromRecords(records), { target: "y", maxDepth: 2, effort: 0, threads: 1, ...options });
const csv = (records) => ["x,z,y", ...records.map(Object.values)].join("\n");

test("a limit passes a score that equals it, and is not recorded", async () => {
  const model = await trainRows(rows(1, 200));
  const { value } = model.training.score;
  expect(await trainRows(rows(1, 200), { minScore: value })).toEqual(model);
  await expect(trainRows(rows(1, 200), { minScore: value + 1e-6 })).rejects.toThrow(LowScoreError);
});

test("for an error, the limit is the most that passes", async () => {
  const values = rows(1, 200).map(({ x, z }) => ({ x, y: x + z }));
  // The noise is uniform over 1, so the mean absolute error is near a quarter.
  await trainRows(values, { metric: "mae", minScore: 0.4 });
  await expect(trainRows(values, { metric: "mae", minScore: 0.2 })).rejects.toThrow(/MAE is .* above the limit of 0.2/);
});

test.each([
  [{ minScore: 85 }, /Write 85% as 0.85/],
  [{ minScore: -1, metric: "log-loss" }, /at least 0/],
  [{ minScore: 0.5, test: "none" }, /no score to judge/],
])("%j is refused", (options, message) => expect(trainRows(rows(1, 50), options)).rejects.toThrow(message));

test("a retrain with no new rows is judged by the last score, however many retrains ago", async () => {
  const first = await trainRows(rows(1, 200));
  const from = await trainRows(rows(1, 200), { from: first });
  const { training } = await trainRows(rows(1, 200), { from, minScore: 0.8 });
  expect([training.score, training.lastScore]).toEqual([undefined, first.training.score]);
  await expect(trainRows(rows(1, 200), { from, minScore: 0.99 })).rejects.toThrow(/last recorded accuracy/);
  await expect(trainRows(rows(1, 200), { from, minScore: 0.5, metric: "f1" })).rejects.toThrow(/has no F1 to judge/);
});

test.each([
  ["after", (was, added) => [...was, ...added], 400],
  ["before", (was, added) => [...added, ...was], 400],
  ["among", (was, added) => [...was, ...added].sort((a, b) => a.z - b.z), 40],
])("random rows added %s good ones are scored alone", async (_, join, fewest) => {
  const [was, added] = [rows(1, 2000, 0), rows(2, 800, 1)];
  const { score } = (await trainRows(join(was, added), { from: await trainRows(was) })).training;
  expect(score.rows).toBeGreaterThan(fewest);
  expect(score.rows).toBeLessThanOrEqual(added.length);
  expect(Math.abs(score.value - 0.5)).toBeLessThan(1.5 / Math.sqrt(score.rows));
});

test("old rows are not new because a column that the tree does not read was rewritten", async () => {
  const was = rows(1, 600, 0);
  const rewritten = was.map((row) => ({ ...row, z: row.z * 10 }));
  expect((await trainRows(rewritten, { from: await trainRows(was) })).training.score).toBeUndefined();
});

test("old rows are not new because a label was renamed", async () => {
  const was = rows(1, 200);
  const renamed = was.map((row) => ({ ...row, y: row.y === "low" ? "small" : row.y }));
  expect((await trainRows(renamed, { from: await trainRows(was) })).training.score).toBeUndefined();
});

test("train and build exit with 1, and write no model's files", () => {
  const bad = { data: "bad.csv", target: "y", minScore: 0.8, out: "bad.json" };
  const { folder, path } = project([ROOM_MODEL, bad], { "bad.csv": csv(rows(1, 200, 1)) });
  const built = espalier(folder, "build");
  expect(built).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/model 2: the held-out accuracy .*"minScore"/),
  });
  expect(espalier(folder, "train bad.csv --target y --min-score 0.8 --out bad.json").status).toBe(1);
  expect(["room.json", "bad.json"].map(path).filter(existsSync)).toEqual([]);
});

test("build prints the score of a model that it skips too", () => {
  const { folder } = project([{ ...ROOM_MODEL, out: "room.json" }]);
  const [first, second] = [1, 2].map(() => espalier(folder, "build").stdout.split("\n"));
  expect(first[0]).toMatch(/^state: accuracy [\d.]+% on 200 held-out rows, against a baseline of 60.0%$/);
  expect(second.slice(0, 2)).toEqual([first[0], expect.stringMatching(/^unchanged/)]);
});

test("a model that retrains from itself records the score of new rows, and bad rows fail it", async () => {
  const entry = { data: "a.csv", target: "y", from: "m.json", minScore: 0.8, out: "m.json" };
  const { config, read, write } = project([entry], { "a.csv": csv(rows(1, 200)) });
  await build({ config });
  write("a.csv", csv([...rows(1, 200), ...rows(2, 80)]));
  const [{ score }] = (await build({ config })).models;
  expect(score.rows).toBeLessThanOrEqual(80);
  const good = read("m.json");
  expect(JSON.parse(good).training.score).toEqual(score);
  write("a.csv", csv([...rows(1, 200), ...rows(2, 80), ...rows(3, 100, 1)]));
  for (const check of [true, false]) await expect(build({ config, check })).rejects.toThrow(LowScoreError);
  expect(read("m.json")).toBe(good);
});

test("a retrain is not scored on only those new rows whose values are rare", async () => {
  // A fifth of the rows have one of a few values of `x`, so in `x` alone such a new row equals an old one.
  const mixed = (seed, count) =>
    rows(seed, count).map((row) => (row.z < 0.2 ? { ...row, x: Math.round(row.x * 9) / 9 } : row));
  const scoreOf = async (was, added) =>
    (await trainRows([...was, ...added], { from: await trainRows(was, { maxDepth: 1 }) })).training.score;
  for (const seed of [1, 2, 3])
    expect((await scoreOf(mixed(seed, 250), mixed(10 + seed, 150))).rows).toBeGreaterThan(145);
  const alone = [mixed(1, 250), mixed(11, 150)].map((part) => part.map(({ x, y }) => ({ x, y })));
  expect(await scoreOf(...alone)).toBeUndefined();
});

test("a retrain's score, the gate and the profile are of the model with its rules", async () => {
  const [was, added] = [rows(1, 300, 0), rows(2, 200, 0)];
  // The rule is wrong in half of the rows that it answers, which are half of all.
  const from = await trainRows(was, { rule: ["z > 0.5 -> high"] });
  const { score, profile } = (await trainRows([...was, ...added], { from })).training;
  expect(score.rows).toBeLessThanOrEqual(added.length);
  expect(Math.abs(score.value - 0.75)).toBeLessThan(0.08);
  expect(profile.inputs.map(({ name }) => name)).toEqual(["x", "z"]);
  expect(Math.abs(profile.answers.labels[0] / profile.answers.rows - 0.75)).toBeLessThan(0.08);
  await expect(trainRows([...was, ...added], { from, minScore: 0.9 })).rejects.toThrow(LowScoreError);
});

test("the last score does not pass a model with other rules", async () => {
  const was = rows(1, 200, 0);
  const from = await trainRows(was, { rule: ["z > 0.9 -> high"] });
  expect((await trainRows(was, { from, minScore: 0.85 })).training.lastScore).toEqual(from.training.score);
  await expect(trainRows(was, { from, minScore: 0.85, rule: ["z > 0.1 -> high"] })).rejects.toThrow(
    /no accuracy to judge/,
  );
});

test("build takes rules, and its gate judges them too", async () => {
  const entry = { data: "a.csv", target: "y", rule: ["z > 0.9 -> high"], minScore: 0.85, out: "m.js" };
  const { config, read, write } = project([entry], { "a.csv": csv(rows(1, 200, 0)) });
  await build({ config });
  expect(read("m.js")).toContain('if (z > 0.9) return "high";');
  write("espalier.config.json", JSON.stringify({ models: [{ ...entry, rule: ["z > 0.2 -> high"] }] }));
  await expect(build({ config })).rejects.toThrow(LowScoreError);
});
