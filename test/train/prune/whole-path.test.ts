import { expect, test } from "vitest";
import { formatModel, parseModel } from "../../../src/index.ts";
import { drawColumns, TEXTBOOK, trainOn } from "../../support/tables.ts";

const draw = (rows) =>
  drawColumns(1, rows, (random) => {
    const [a, b] = [random(), random()];
    return { a, b, y: 4 * a * b + random() };
  });

test("a step's score is that of training at its alpha, under the same folds", async () => {
  const columns = draw(200);
  const options = { effort: 0, minLeaf: 10, metric: "mae", cv: 4 };
  const model = await trainOn(columns, { ...TEXTBOOK, ...options, path: true });
  const { path, pathMetric } = parseModel(formatModel(model)).training;
  expect(pathMetric).toBe("mae");
  expect(path.length).toBeGreaterThan(8);
  for (const [at, { alpha, score }] of path.entries()) {
    const prune = Math.sqrt(alpha * (path[at + 1]?.alpha ?? 1e9));
    expect(score).toBeCloseTo((await trainOn(columns, { ...options, prune })).training.score.value, 9);
  }
});

test("a group's rows are held out together, even when nothing else is held out", async () => {
  const people = drawColumns(2, 40, (random) => ({ a: random(), y: random() < 0.5 ? "on" : "off" }));
  const columns = drawColumns(3, 200, (random, row) => {
    const person = row % 40;
    return { person: `p${person}`, a: people.a[person] + random() / 1e5, y: people.y[person] };
  });
  const { path } = (await trainOn(columns, { ...TEXTBOOK, group: "person", path: true })).training;
  expect(path[0].score).toBeLessThan(0.75);
});

test("a long path is scored at both ends and at every small size; a tiny table's is not scored", async () => {
  const { path } = (await trainOn(draw(6000), { ...TEXTBOOK, path: true })).training;
  const scored = path.filter(({ score }) => score !== undefined);
  expect(scored.length).toBeLessThan(500);
  expect(scored).toEqual(expect.arrayContaining([path[0], ...path.filter(({ leaves }) => leaves <= 50)]));
  const tiny = (await trainOn(draw(12), { ...TEXTBOOK, path: true })).training;
  expect([tiny.pathMetric, tiny.path[0].score]).toEqual([undefined, undefined]);
});
