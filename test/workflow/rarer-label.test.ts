import { expect, test } from "vitest";
import { describeSummary } from "../../src/cli/summary.ts";
import { seededRandom } from "../../src/random.ts";
import { evaluate } from "../../src/workflow/evaluate.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { summarise } from "../../src/workflow/train/summary.ts";
import { train } from "../../src/workflow/train/train.ts";

const random = seededRandom(1);
const x = Array.from({ length: 400 }, () => random());
const table = tableFromColumns({ x, y: x.map((value) => (value < 0.2 ? "fraud" : "ok")) });

test("the summary counts the rarer label's rows that were found", async () => {
  const test = tableFromColumns({ x: [0.01, 0.02, 0.9, 0.03, 0.8], y: ["fraud", "fraud", "fraud", "ok", "ok"] });
  const model = await train(table, { target: "y", test });
  expect(describeSummary(summarise(model), false)).toContain(
    "2 of 3 held-out rows of class fraud (66.7%), with 1 false positive",
  );
  const { rarer } = (await train(table, { target: "y" })).training.score;
  expect(rarer.rows).toBe(x.filter((value) => value < 0.2).length);
});

test.each([
  [undefined, "fraud", 0.4],
  ["ok", "ok", 0],
])("F1 with --positive %s is of %s", async (positive, label, value) => {
  const test = tableFromColumns({ x: [0.01, 0.02, 0.03, 0.9], y: ["fraud", "ok", "ok", "fraud"] });
  const model = await train(table, { target: "y", metric: "f1", positive, test });
  expect(model.training.score).toMatchObject({ positive: label, value });
  expect(describeSummary(summarise(model), false)).toContain(`F1 of ${label}`);
  expect(evaluate(model, test)).toMatchObject({ positive: label, f1: value });
});

test.each([
  [0.1, {}, "--class-weight balanced"],
  [0.5, { maxDepth: 1 }, "--ensemble boost"],
  [0.5, { prune: "none" }, "--max-leaves"],
  [0.5, { ensemble: "boost" }, "other columns"],
])("no better than the baseline, with a share of %f and %o, suggests %s", async (share, options, step) => {
  const y = x.map(() => (random() < share ? "p" : "q"));
  const test = tableFromColumns({ x: [0.5, 0.5], y: ["p", "q"] });
  const { training } = await train(tableFromColumns({ x, y }), { target: "y", test, ...options });
  expect(training.notices.find((notice) => notice.includes("no better than the baseline"))).toContain(step);
});
