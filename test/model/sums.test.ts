import { describe, expect, it } from "vitest";
import { predictColumns } from "../../src/model/batch.ts";
import { predictRow } from "../../src/model/evaluate.ts";
import { featureFunction, inputsRead, withInputs } from "../../src/model/features.ts";
import { formatModel, parseModel } from "../../src/model/file.ts";
import { simplify } from "../../src/model/simplify.ts";
import { isSum, linearText, quantiser, sumFeature, sumText, sumUnits, totalAtMost } from "../../src/model/sums.ts";
import { withComputedColumns } from "../../src/workflow/features.ts";
import { leaf, numberFeature, treeOf } from "../support/models.ts";
import { randomSumCase } from "../support/sums.ts";

const torque = { name: "torque", weight: 31, shift: 7, centre: 5120 };
const speed = { name: "speed", weight: 19, shift: 3, centre: 12_288 };
const SEEDS = Array.from({ length: 32 }, (_, seed) => seed);

describe("a sum", () => {
  it("rounds a column down, clamps it, and takes a missing value as the centre", () => {
    const values = [40, 40.01, 39.999, 1e9, -1e9, Number.NaN, Infinity, 1e300];
    expect(values.map(quantiser(torque))).toEqual([0, 1, -1, 8191, -8192, 0, 0, 0]);
  });

  it("is named and valued in the table's units", () => {
    expect(sumText([torque, speed])).toBe("torque + 0.0383 * speed");
    expect(sumText([torque, { ...speed, name: "a b", weight: -31, shift: 7 }])).toBe('torque - "a b"');
    const total = 31 * quantiser(torque)(55) + 19 * quantiser(speed)(1400);
    expect(sumUnits([torque, speed])(total)).toBeCloseTo(55 + 0.0383 * 1400, 2);
    expect(sumFeature([torque, speed], (name) => !name.endsWith(")")).name).toBe("torque + 0.0383 * speed (2)");
  });

  it("turns a threshold into the greatest total that passes", () => {
    const valueAt = sumUnits([torque, speed]);
    for (const total of [-409_600, -1, 0, 77, 409_600]) {
      expect(totalAtMost([torque, speed], valueAt(total))).toBe(total);
      expect(totalAtMost([torque, speed], valueAt(total) - 1e-9)).toBe(total - 1);
    }
  });
});

describe("a linear leaf", () => {
  const linear = { intercept: 640, terms: [{ ...torque, weight: 128 }], low: 320, high: 800, shift: 5 };
  const schema = withInputs([numberFeature("other"), numberFeature("torque")]);
  const model = { task: "regression", target: "y", labels: [], ...schema, trees: [treeOf({ ...leaf(20), linear })] };

  it("predicts its formula, within its limits", () => {
    expect(linearText(linear)).toEqual({ formula: "0 + 0.5 * torque", low: 10, high: 25 });
    expect([44, 0, 99, Number.NaN].map((value) => predictRow(model, [0, value]))).toEqual([22, 10, 25, 20]);
    expect(inputsRead(model)).toEqual([1]);
  });

  it.each([
    ['"name":"torque"', '"name":"absent"', /terms over different numbers/],
    ['"low":320', '"low":900', /limits in order/],
    ['"weight":128', '"weight":9000', /weight/],
  ])("is refused with %s as %s", (from, to, message) => {
    expect(() => parseModel(formatModel(model).replace(from, to))).toThrow(message);
  });
});

it.each(SEEDS)("gives the reference's answers by the block, by the column, saved and simplified (%i)", (seed) => {
  const { model, rows } = randomSumCase(seed);
  const values = rows.map(featureFunction(model));
  const expected = values.map((row) => predictRow(model, row));
  const own = model.inputs.map(({ name }, at) => ({ name, values: Float64Array.from(values, (row) => row[at]) }));
  const columns = withComputedColumns(own, model.features, rows.length);
  expect([...predictColumns(model, columns, rows.length).values]).toEqual(expected);
  const sum = model.features.findIndex(isSum);
  expect([...columns[sum].values]).toEqual(values.map((row) => row[sum]));
  expect(parseModel(formatModel(model))).toEqual(model);
  expect(values.map((row) => predictRow(simplify(model, false), row))).toEqual(expected);
});
