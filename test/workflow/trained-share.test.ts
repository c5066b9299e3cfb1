import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formatModel, parseModel } from "../../src/model/file.ts";
import { seededRandom } from "../../src/random.ts";
import { evaluate } from "../../src/workflow/evaluate.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { train } from "../../src/workflow/train/train.ts";
import { espalier, scratch } from "../support/command.ts";

function draw(count, seed, levels = 1_000_000) {
  const random = seededRandom(seed);
  const level = () => Math.floor(random() * levels);
  return Array.from({ length: count }, () => {
    const a = level();
    return { a, b: level(), c: "uvw"[level() % 3], y: a / levels + random() > 1 ? "p" : "q" };
  });
}

const tableOf = (rows, names = Object.keys(rows[0])) =>
  tableFromColumns(Object.fromEntries(names.map((name) => [name, rows.map((row) => row[name])])));
const trainOn = async (rows, options = {}) =>
  parseModel(formatModel(await train(tableOf(rows), { target: "y", maxDepth: 1, test: "none", ...options })));
const shareOf = (model, rows, names) => evaluate(model, tableOf(rows, names)).trainedShare;
const csv = (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].join("\n");

test.each([200, 5000])("of %i rows, a grown, shrunk or shuffled table does not pass for new", async (count) => {
  const [own, other] = [draw(count, 1), draw(count, 2)];
  const model = await trainOn(own);
  expect(shareOf(model, own.toReversed(), ["y", "c", "b", "a"])).toBe(1);
  expect(shareOf(model, own.slice(0, count / 10))).toBe(1);
  expect(shareOf(model, [...own, other[0]])).toBeGreaterThan(0.98);
  expect(Math.abs(shareOf(model, [...own, ...other]) - 0.5)).toBeLessThan(0.1);
  expect(shareOf(model, own.slice(1), ["a", "y"])).toBe(1);
  expect(evaluate(model, tableOf(other))).toMatchObject({ trainedShare: 0, trainingData: false, notices: [] });
});

test("the digests fit in 2 KB, whatever the order of the rows", async () => {
  const own = draw(5000, 1);
  const { digests } = (await trainOn(own)).training;
  expect(JSON.stringify(digests).length).toBeLessThan(2048);
  expect((await trainOn(own.toReversed())).training.digests).toEqual(digests);
});

test("a released model's digests keep their meaning", async () => {
  expect((await trainOn(draw(4, 1))).training.digests).toMatchInlineSnapshot(`
    [
      {
        "below": 262144,
        "chance": 0.167,
        "inputs": "H",
        "rows": "8LY9gR/dB/x2",
      },
    ]
  `);
});

test.each([3, 10, 30, 100, 300])("chance matches among %i levels are not training rows", async (levels) => {
  for (let seed = 0; seed < 5; seed++) {
    const model = await trainOn(draw(1000, seed, levels));
    expect(evaluate(model, tableOf(draw(3000, seed + 10, levels))).trainingData).toBe(false);
  }
});

test("copies are not taken for chance", async () => {
  const own = draw(300, 1);
  expect(shareOf(await trainOn([...own, ...own, ...own]), own)).toBe(1);
});

test("a trimmed list of categories changes nothing", async () => {
  const own = draw(2000, 1).map((row, at) => ({ ...row, town: `t${(at * 7) % 100}` }));
  const model = await trainOn(own);
  expect(model.inputs.at(-1).partial).toBe(true);
  expect(shareOf(model, own.slice(1))).toBe(1);
});

test("a table that misses the sample is not called new", async () => {
  const own = draw(20_000, 1);
  const { trainedShare, notices } = evaluate(await trainOn(own), tableOf(own.slice(0, 3)));
  expect([trainedShare, notices]).toEqual([null, [expect.stringContaining("too few rows")]]);
});

test("without digests, the whole training table is still known", async () => {
  const own = draw(200, 1);
  const { training, ...rest } = await trainOn(own);
  const model = { ...rest, training: { ...training, digests: undefined } };
  expect([shareOf(model, own), shareOf(model, own.slice(1))]).toEqual([1, null]);
});

test("under --from, the old model's rows count, and cannot be the test table", async () => {
  const [first, second, third] = [1, 2, 3].map((seed) => draw(1000, seed));
  const from = await trainOn(first);
  const model = await trainOn(second, { from, test: tableOf(third) });
  expect([first, second, third].map((rows) => shareOf(model, rows))).toEqual([1, 1, 0]);
  expect(model.training.score.rows).toBeGreaterThan(990);
  expect((await trainOn(second, { from: model })).training.digests).toEqual(model.training.digests);
  const { training } = await trainOn(second, { from, test: tableOf(first) });
  expect(training.score).toBeUndefined();
  expect(training.notices.join()).toContain("the old model was trained on about 100% of the test table");
});

test("the report of a grown table leads with the held-out score", async () => {
  const own = draw(300, 1);
  const model = await trainOn(own, { maxDepth: undefined, prune: "none", test: 0.3 });
  const folder = scratch({ "m.json": formatModel(model), "t.csv": csv([...own, ...draw(100, 2)]) });
  expect(espalier(folder, "report m.json t.csv --out r.html").status).toBe(0);
  const page = readFileSync(join(folder, "r.html"), "utf8");
  expect(page).toContain(
    `held out from training it is right <strong>${(100 * model.training.score.value).toFixed(1)}%`,
  );
  expect(page).toMatch(/trained on about 7\d% of this table/);
});
