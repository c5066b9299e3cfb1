// The price list of the flash bound, for a stream's code.

/**
 * Bytes of flash for each part, in the order of `CHIPS`. They are fitted as those of prices.ts are, to real compiles of
 * the cases in test/emit/c/varied-streams.ts, with an empty function in place of the trees. `min` stands for `max` too,
 * and `steps4` for `steps16`.
 */
export const STREAM_PART_BYTES = {
  stream: [115, 122, 127],
  "wide count": [8, 5, 18],
  channel: [4, 4, 4],
  "spilled channel": [30, 19, 49],
  "scaled sample": [21, 24, 4],
  "limited sample": [4, 4, 4],
  "long sample": [25, 14, 62],
  "float sample": [12, 12, 82],
  "double sample": [4, 4, 4],
  "missing whole": [8, 7, 18],
  "missing float": [12, 12, 12],
  quantise: [117, 132, 287],
  step: [21, 4, 88],
  sum: [4, 4, 40],
  min: [14, 18, 65],
  steps: [18, 27, 4],
  maxStep: [15, 17, 4],
  rises: [25, 11, 63],
  turns: [51, 36, 110],
  steps4: [87, 66, 194],
  "older sum": [8, 6, 52],
  "older extreme": [17, 13, 35],
  "older count": [5, 15, 4],
  gain: [4, 4, 15],
  "slow average": [41, 39, 67],
  "far counters": [0, 58, 0],
  "far byte": [13, 14, 4],
  "far short": [8, 7, 33],
  "far long": [0, 0, 61],
  "distant byte": [0, 1, 0],
  "distant short": [0, 2, 14],
  "distant long": [0, 0, 0],
  statistic: [4, 4, 4],
  "far statistic": [0, 0, 59],
  shift: [2, 2, 16],
  difference: [3, 2, 37],
  product: [2, 2, 2],
  clamped: [10, 11, 49],
  clamp: [13, 0, 0],
  "library multiply": [23, 13, 0],
  "library narrow": [298, 151, 0],
  "library compare float": [547, 231, 74],
  "library compare double": [718, 250, 0],
} as const;

export type StreamPart = keyof typeof STREAM_PART_BYTES;
