import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  evaluate,
  explain,
  loadModel,
  predict,
  report,
  tableFromColumns,
  train,
  writeOutputs,
} from "../../../src/index.ts";
import { espalier, need, scratch } from "../../support/command.ts";
import { drawColumns } from "../../support/tables.ts";

const table = tableFromColumns(
  drawColumns(1, 80, (random) => {
    const [x, kind] = [Math.round(random() * 50), ["a", "b", "c"][Math.floor(random() * 3)]];
    return { unread: 1, x, kind, y: (x > 20 && kind !== "b") !== random() < 0.1 ? "yes" : "no" };
  }),
);
const tree = await train(table, { target: "y", maxDepth: 2, prune: "none", test: "none" });
const boosted = await train(table, { target: "y", ensemble: "boost", trees: 3, prune: "none", test: "none" });

async function readBack(model, name, options?) {
  const path = join(scratch(), name);
  await writeOutputs(model, path, options);
  return loadModel(path);
}

test.each([
  ["m.ts", tree],
  ["m.cjs", tree],
  ["m.es5.js", tree],
  ["m.mjs", boosted],
])("%s serves for its model in predict, evaluate, explain and report", async (name, model) => {
  const module = await readBack(model, name);
  expect(predict(module, table)).toEqual(predict(model, table));
  expect(evaluate(module, table).confusion).toEqual(evaluate(model, table).confusion);
  expect(explain(module, table, { row: 2 }).prediction).toBe(predict(model, table).predictions[1]);
  expect(explain(module).rules.length).toBeGreaterThan(1);
  expect(await report(module, table)).toContain("<svg");
});

test("probabilities come from a module only if it holds them", async () => {
  const probabilities = true;
  const expected = (model) =>
    predict(model, table, { probabilities })
      .probabilities.flat()
      .map((each) => expect.closeTo(each, 6));
  const found = (model) => predict(model, table, { probabilities }).probabilities.flat();
  expect(found(await readBack(tree, "m.ts", { probabilities }))).toEqual(expected(tree));
  expect(found(await readBack(boosted, "m.ts", { probabilities }))).toEqual(expected(boosted));
  const bare = await readBack(tree, "m.ts");
  expect(() => found(bare)).toThrow("holds only labels");
  expect(evaluate(bare, table).notices).toEqual([expect.stringContaining("holds only labels")]);
});

test("commands take a module and REV:path, and those that need the model file say so", async (context) => {
  need(context, "git");
  const folder = scratch({ "new.csv": "x,kind\n40,a\n3,a\n" });
  await writeOutputs(tree, [join(folder, "m.ts"), join(folder, "m.json")]);
  for (const words of ["init", "add ."]) execFileSync("git", words.split(" "), { cwd: folder, stdio: "pipe" });
  expect(espalier(folder, "predict :m.ts new.csv").stdout).toBe("prediction\nyes\nno\n");
  expect(espalier(folder, "generate :m.json --out m.h").status).toBe(0);
  for (const words of ["generate m.ts --out m.h", "verify m.ts m.h"])
    expect(espalier(folder, words)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("Give the model file"),
    });
});

test("with --json, an error goes to standard error and nothing is printed", () => {
  const result = espalier(scratch(), "explain absent.json --json");
  expect(result).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(/^error: absent.json/) });
});
