import { join } from "node:path";
import { expect, test } from "vitest";
import { diff } from "../../src/workflow/diff.ts";
import { writeOutputs } from "../../src/workflow/generate.ts";
import { scratch } from "../support/command.ts";
import { MODEL_KINDS, randomModel } from "../support/models.ts";

const ENDINGS = [".ts", ".js", ".cjs", ".es5.js"];

test("generating a module and reading it back gives an equivalent model", async () => {
  const folder = scratch();
  for (let seed = 0; seed < 64; seed++) {
    const kind = seed % 3 === 0 ? "regressor" : "classifier";
    const model = randomModel(seed, { kind });
    const path = join(folder, `model${seed}${ENDINGS[seed % 4]}`);
    const input = seed & 4 ? "array" : "object";
    await writeOutputs(model, [path], { input, probabilities: kind === "classifier" && (seed & 8) > 0 });
    expect(await diff(model, path), path).toMatchObject({ equivalent: true, interface: [], failed: false });
  }
});

test.each(MODEL_KINDS.slice(2))("a %s ensemble is equivalent to its module", async (kind) => {
  const model = randomModel(5, { kind });
  const path = join(scratch(), "model.ts");
  await writeOutputs(model, [path]);
  expect(await diff(model, path)).toMatchObject({ equivalent: true, interface: [] });
});

test("data must be a table", async () => {
  const model = randomModel(1);
  await expect(diff(model, model, { data: "rows.csv" })).rejects.toThrow("readTable");
});

test("a column that moved in array input is a change of interface", async () => {
  const model = randomModel(1, { kind: "classifier" });
  const path = join(scratch(), "model.cjs");
  await writeOutputs(model, [path], { input: "array" });
  const [first, second, ...rest] = model.features;
  const { interface: changes } = await diff(path, { ...model, features: [second, first, ...rest] });
  expect(changes).toMatchObject([{ kind: "column-order" }]);
});
