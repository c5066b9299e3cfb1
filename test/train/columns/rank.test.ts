import { expect, test } from "vitest";
import { Ranker } from "../../../src/train/columns/rank.ts";
import { seeded } from "../../support/models.ts";

const SHAPES = {
  "whole numbers": (random) => Math.floor(random() * 50) - 20,
  "whole numbers far apart": (random) => Math.floor(random() * 1e12),
  "a few decimals": (random) => Math.floor(random() * 90) / 100,
  "both zeros": (random) => [0, -0, 0.5][Math.floor(random() * 3)],
  "a cluster beside an outlier": (random) => (random() < 0.01 ? -1e9 : 1.7e9 + random()),
  "every magnitude": (random) => (random() - 0.5) * 10 ** (random() * 600 - 300),
  "the widest range": (random) => (random() * 2 - 1) * Number.MAX_VALUE,
  "the least doubles": (random) => Math.floor(random() * 300) * Number.MIN_VALUE,
};

test.each(Object.entries(SHAPES))("ranks of %s are indices into the sorted distinct values", (_name, draw) => {
  for (const rows of [1, 7, 300, 5000, 60_000]) {
    const random = seeded(rows);
    const ranker = new Ranker();
    for (const missingRate of [0, 0.3, 1]) {
      const values = Float64Array.from({ length: rows }, () => (random() < missingRate ? Number.NaN : draw(random)));
      const sorted = [...new Set(values.filter((value) => !Number.isNaN(value)))].sort((a, b) => a - b);
      const { ranks, distinctValues } = ranker.rank(values);
      expect(distinctValues.length).toBe(sorted.length);
      expect(sorted.findIndex((value, rank) => distinctValues[rank] !== value)).toBe(-1);
      expect(
        values.findIndex((value, row) =>
          Number.isNaN(value) ? ranks[row] !== sorted.length : sorted[ranks[row]] !== value,
        ),
      ).toBe(-1);
    }
  }
});
