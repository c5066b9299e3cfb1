// Seeded streams of every size, for measuring their code: the prices in src/emit/c/flash/stream-prices.ts are fitted to them.

import { withInputs } from "../../../src/model/features.ts";
import { fitsWindow, STATISTIC_KINDS, statisticName, unitsOf } from "../../../src/model/stream/statistics.ts";
import { atMost, leaf, modelOf, numberFeature, seeded } from "../../support/models.ts";

/** Half are plain: 16-bit samples, used as they are. One tree tests every statistic. */
export function variedStream(seed, { doubles }) {
  const random = seeded(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const plain = seed % 2 === 0;
  const hop = pick([5, 16, 32, 32, 50, 128, 512, 800]);
  const shape = { length: hop * pick([1, 2, 2, 2, 4]), hop };
  const kinds = STATISTIC_KINDS.filter((kind) => fitsWindow(kind, shape));
  const types = plain ? ["i16"] : [0, 1].map(() => pick(["u8", "i16", "u16", "i32", "f32", doubles ? "f64" : "f32"]));
  const coded = !plain && random() < 0.4;
  const inputs = Array.from({ length: pick([1, 2, 3, 6, 6, 9, 20]) }, (_, at) => ({
    ...numberFeature(`x${at}`),
    ...(coded && { missingCodes: pick([["99"], ["99", "120"]]) }),
  }));
  const possible = inputs.flatMap(({ name }) =>
    kinds.map((kind) => ({ kind, channel: name, shift: pick([0, 2, 5, 7]) })),
  );
  const statistics = [...new Set(Array.from({ length: pick([1, 2, 4, 8, 12, 16, 24, 40, 70]) }, () => pick(possible)))];
  const channels = inputs
    .filter(({ name }) => statistics.some(({ channel }) => channel === name))
    .map(({ name }) => ({ name, shift: plain ? 0 : pick([0, 3, -2]), centre: plain ? 0 : pick([0, 1024, -30_720]) }));
  let labels = 0;
  const grow = (from, to) => {
    if (from === to) return leaf(labels++ % 3);
    const middle = (from + to) >> 1;
    return atMost(
      middle,
      unitsOf({ ...shape, channels }, statistics[middle])(300),
      grow(from, middle),
      grow(middle + 1, to),
    );
  };
  const features = statistics.map((statistic) => numberFeature(statisticName(statistic)));
  const stream = { ...shape, ...withInputs(inputs), breaks: { columns: [] }, channels, statistics };
  return {
    model: { ...modelOf(features, ["a", "b", "c"], [grow(0, statistics.length)]), stream },
    declared: inputs.map(() => ({ type: pick(types) })),
  };
}
