import { expect, test } from "vitest";
import { rootGains } from "../../src/train/cart/root-gains.ts";
import { allRows, prepareData } from "../../src/train/columns/training-data.ts";
import { NodeGains } from "../../src/train/suggest/node-gains.ts";
import { sampleRows } from "../../src/train/suggest/sample.ts";
import { divideSample } from "../../src/train/suggest/suggest.ts";
import { drawColumns } from "../support/tables.ts";

function draw(seed, rows, labels) {
  const { weak, strong, y, weight } = drawColumns(seed, rows, (random) => {
    const strong = Math.floor(6 * random());
    const y = labels.length > 0 ? strong >> 1 : strong + random();
    return { weak: strong + 3 * random(), strong, y, weight: 1 + random() };
  });
  const columns = [weak, strong].map((values) => ({ kind: "number", name: "x", values: Float64Array.from(values) }));
  return {
    rows,
    columns,
    target: { name: "y", labels, values: Float64Array.from(y) },
    weights: Float64Array.from(weight),
  };
}

test.for([[[]], [["a", "b", "c"]]])("the excess gain is the splitter's, with labels %j", ([labels]) => {
  for (let seed = 0; seed < 10; seed++) {
    const dataset = draw(seed, 256, labels);
    const [weak, strong] = rootGains(dataset).columns;
    const total = dataset.weights.reduce((sum, weight) => sum + weight);
    const data = prepareData({ ...dataset, columns: dataset.columns.slice(0, 1) });
    const gains = new NodeGains(data, { leaves: 2, bins: 256 }, 1);
    expect(gains.excessGain(dataset.columns[1].values) / total).toBeCloseTo(Math.max(strong.gain - weak.gain, 0), 4);
    expect(gains.excessGain(dataset.columns[0].values)).toBe(0);
  }
});

test.for(["groups", "copies"])("no validation row, nor any of its %s, picks candidates or is trained on", (kind) => {
  const units = allRows(2000).map((row) => row % 200);
  const splitting = kind === "groups" ? { kind, groups: units } : { kind: "random", copies: units };
  const sample = sampleRows(2000, 500, splitting, 0);
  const { screening, folds } = divideSample(prepareData(draw(1, 2000, [])), sample, splitting, 0);
  expect(folds).toHaveLength(10);
  for (const { train, validation } of folds) {
    const held = new Set(Array.from(validation, (at) => units[sample[at]]));
    expect([...screening, ...train].filter((at) => held.has(units[sample[at]]))).toEqual([]);
  }
});
