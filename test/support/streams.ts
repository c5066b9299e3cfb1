// Seeded stream models, with recordings that saturate, jump and have gaps, and thresholds on the values that those give.

import { TYPES } from "../../src/emit/program/scalars.ts";
import { floatReading, nextDown } from "../../src/maths.ts";
import { withInputs } from "../../src/model/features.ts";
import { fitsWindow, STATISTIC_KINDS, statisticName } from "../../src/model/stream/statistics.ts";
import { statisticColumns } from "../../src/model/stream/windows.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { sampleColumns } from "../../src/workflow/windows.ts";
import { atMost, leaf, numberFeature, seeded, treeOf } from "./models.ts";

const SUM = { combine: "sum", arithmetic: "fixed", base: [0], multiplier: 1, divisor: 1, link: "identity" };
const SHAPES = [
  [8, 4],
  [32, 16],
  [64, 16],
  [5, 5],
  [4, 1],
  [600, 300],
];

/**
 * The model, `declared` types for C, `recordings` as lists of samples, and the `table` of them all. Without `whole`, some
 * inputs are floats and one channel is a formula.
 */
export function randomStreamCase(seed, { whole = seed % 2 === 0, statistics: most = 12 } = {}) {
  const random = seeded(seed);
  const below = (count) => Math.floor(random() * count);
  const pick = (items) => items[below(items.length)];
  const [length, hop] = SHAPES[(seed >> 1) % SHAPES.length];
  const inputs = ["ax", "a y", "z"].map((name) => ({
    ...numberFeature(name),
    ...(random() < 0.5 && { missingCodes: ["99"] }),
  }));
  const declared = inputs.map((_, at) => (whole || at === 0 ? { type: pick(["i16", "i16", "u8", "u16", "i32"]) } : {}));
  const formula = whole ? ["abs", ["-", "ax", "z"]] : ["/", "ax", ["+", "z", 0.1]];
  const computed =
    whole && declared.some(({ type }) => type === "i32")
      ? []
      : [{ kind: "number", name: "f", precision: "f32", formula }];
  const sample = withInputs(inputs, computed);
  const all = sample.features.map(({ name }) => ({
    name,
    shift: pick([0, 0, 3, -2]),
    centre: pick([0, 0, 1024, -30_720]),
  }));
  const possible = all.flatMap(({ name }) =>
    STATISTIC_KINDS.filter((kind) => fitsWindow(kind, { length, hop })).map((kind) => ({
      kind,
      channel: name,
      shift: pick([0, 2, 7]),
    })),
  );
  const statistics = [...new Set(Array.from({ length: most }, () => pick(possible)))];
  const channels = all.filter(({ name }) => statistics.some(({ channel }) => channel === name));
  const stream = { length, hop, ...sample, breaks: { columns: ["recording"] }, channels, statistics };

  const reading = (type, scale, wild) => {
    const [low, high] = TYPES[type]?.range ?? [-3e38, 3e38];
    if (random() < wild) return pick([low, high, 99, 0, ...(type ? [] : [Number.NaN, -1e-40, -0.125])]);
    const value = (random() - 0.4) * scale;
    return type ? Math.max(low, Math.min(high, Math.round(value))) + 0 : floatReading(Math.fround(value));
  };
  const recordings = [0.02, 0.1, 1, 0].map((wild, at) => {
    const scale = pick([3, 300, 30_000]);
    const count = at === 3 ? length - 1 : length + below(Math.min(8 * hop, 700) + 40);
    return Array.from({ length: count }, () => declared.map(({ type }) => reading(type, scale, wild)));
  });
  const rows = recordings.flat();
  const table = tableFromColumns({
    ...Object.fromEntries(inputs.map(({ name }, at) => [name, rows.map((row) => row[at])])),
    recording: recordings.flatMap((samples, at) => samples.map(() => at)),
  });

  let start = 0;
  const spans = recordings.map((samples) => {
    start += samples.length;
    return { start: start - samples.length, end: start };
  });
  const values = statisticColumns(stream, sampleColumns(stream, table, [0, 1, 2]), spans);
  const search = (feature, thresholds) => {
    if (thresholds.length === 0) return leaf(below(1000));
    const middle = thresholds.length >> 1;
    return atMost(
      feature,
      thresholds[middle],
      search(feature, thresholds.slice(0, middle)),
      search(feature, thresholds.slice(middle + 1)),
    );
  };
  const trees = values.map((met, feature) => {
    const least = Math.min(...met);
    const chosen = [pick(met), pick(met), pick(met)].flatMap((value) =>
      value > least ? [value, nextDown(value)] : value,
    );
    return treeOf(
      search(
        feature,
        [...new Set(chosen)].sort((a, b) => a - b),
      ),
    );
  });
  const schema = withInputs(statistics.map((statistic) => numberFeature(statisticName(statistic))));
  const model = { task: "regression", target: "y", ...schema, labels: [], stream, trees, ensemble: SUM };
  return { model, declared, recordings, table };
}
