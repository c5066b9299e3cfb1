// The flash that sums, linear leaves and floats built from bits take.

/**
 * Bytes on Cortex-M0, Cortex-M4 and ATmega328P, the order of `CHIPS`. Unlike the other prices, these are set by hand
 * from a few compiles.
 */
export const SUM_PART_BYTES = {
  "total terms": [84, 88, 290],
  "test sum": [24, 24, 80],
  "test sum and column": [16, 16, 30],
  "huge field": [32, 24, 160],
  "total call": [16, 16, 60],
  "quantise group": [10, 10, 30],
  "quantise code": [18, 18, 30],
  "quantise short": [40, 32, 100],
  "quantise bits": [84, 76, 240],
  "round double": [160, 140, 0],
  "round long": [70, 64, 170],
  "round huge": [130, 110, 400],
  "to float": [40, 40, 130],
  "look up linear": [20, 20, 110],
  "shared tests": [12, 12, 24],
  "if column": [22, 22, 50],
  "if term": [8, 8, 30],
  "if sum": [14, 14, 24],
  "return linear": [44, 44, 90],
} as const;
