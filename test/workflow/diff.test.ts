import { join } from "node:path";
import { expect, test } from "vitest";
import { withInputs } from "../../src/model/features.ts";
import { diff, differenceText } from "../../src/workflow/diff.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { writeOutputs } from "../../src/workflow/generate.ts";
import { scratch } from "../support/command.ts";
import { atMost, leaf, MODEL_KINDS, modelOf, numberFeature, randomModel } from "../support/models.ts";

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
  const { interface: changes } = await diff(path, { ...model, ...withInputs([second, first, ...rest]) });
  expect(changes).toMatchObject([{ kind: "column-order" }]);
});

test("weights count in the scores, in the share that changes and against failAbove", async () => {
  const [before, after] = [1, 2].map((cut) =>
    modelOf([numberFeature("x")], ["a", "b"], [atMost(0, cut, leaf(0), leaf(1))]),
  );
  const weighed = (w) => {
    const data = tableFromColumns({ x: [1, 1, 2, 3], y: [null, "a", "a", "a"], w });
    return diff(before, after, { data, target: "y", weight: "w", failAbove: 0.5 });
  };
  const result = await weighed([2, 1, 6, 1]);
  expect(result).toMatchObject({
    failed: true,
    changedRows: 1,
    changedWeight: 0.6,
    score: { before: 1 / 8, after: 7 / 8 },
  });
  expect(differenceText(result)).toContain("1 of 4 rows changes (60.0% of the weight)");
  await expect(weighed([1, 1, -1, 1])).rejects.toThrow("is not a weight");
  await expect(weighed([0, 0, 0, 0])).rejects.toThrow("weight of 0");
  await expect(diff(before, after, { weight: "w" })).rejects.toThrow("--weight needs --data");
});
