import { expect, test } from "vitest";
import { ENGINES } from "../../src/verify/js/run.ts";
import { need } from "../support/command.ts";
import { categoryFeature, modelOf, numberFeature, seeded } from "../support/models.ts";
import { runScript } from "../support/runs.ts";

const engines = Object.keys(ENGINES);

function run(context, engine, text, model, rows) {
  if (engine === "Duktape" || engine === "MuJS") need(context, ENGINES[engine]);
  return runScript(engine, { format: "es5", text }, model, rows);
}

test.for(engines)("every double reaches %s and comes back exactly", async (engine, context) => {
  const random = seeded(1);
  const ends = [Number.MIN_VALUE, Number.MAX_VALUE, -Infinity, Infinity, 0, 2.2250738585072014e-308];
  const values = [
    ...ends,
    ...Array.from({ length: 500 }, () => (random() - 0.5) * 10 ** Math.floor(random() * 60 - 30)),
  ];
  const model = modelOf([numberFeature("x")], [], []);
  const echo = "function predict(input) { return input.x === 0 && 1 / input.x < 0 ? -1 : input.x; }";
  const answers = await run(
    context,
    engine,
    echo,
    model,
    [...values, -0].map((x) => [x]),
  );
  expect([...answers.values]).toEqual([...values, -1]);
});

test.for(engines)("%s is given text as it is, and a missing value in each of its forms", async (engine, context) => {
  const labels = ["é\u2028😀", "constructor", "NaN", "null", "undefined", "no key"];
  const model = modelOf([categoryFeature("c", [labels[0]])], labels, []);
  const text = 'function predict(input) { return "c" in input ? String(input.c) : "no key"; }';
  const rows = [NaN, 0, -1, NaN, 0, NaN, 0, 0, 0, 0, NaN].map((code) => [code]);
  expect([...(await run(context, engine, text, model, rows)).values]).toEqual([2, 0, 1, 5, 0, 3, 0, 0, 0, 0, 4]);
});

test.for(engines)("a script that throws in %s is a failure that says why", async (engine, context) => {
  const text = 'function predict() { throw new Error("no sensor"); }';
  await expect(run(context, engine, text, modelOf([], [], []), [[]])).rejects.toThrow(/no sensor/);
});

test("a script that leaves early is a failure", async (context) => {
  await expect(run(context, "Node", "process.exit(0);", modelOf([], [], []), [[]])).rejects.toThrow(/0 of 1 rows/);
});
