// The price list of the flash bound, for a stream's code.

/**
 * Bytes of flash for each part, in the order of `CHIPS`. They are fitted as those of prices.ts are, to real compiles of
 * the cases in test/emit/c/varied-streams.ts, with an empty function in place of the trees. `min` stands for `max` too,
 * and `steps4` for `steps16`.
 */
export const STREAM_PART_BYTES = {
  stream: [115, 122, 132],
  "wide count": [8, 5, 20],
  channel: [4, 4, 4],
  "spilled channel": [30, 19, 53],
  "scaled sample": [21, 24, 4],
  "limited sample": [4, 4, 4],
  "long sample": [25, 14, 64],
  "float sample": [12, 12, 88],
  "double sample": [4, 4, 4],
  "missing whole": [8, 7, 19],
  "missing float": [12, 12, 12],
  quantise: [117, 132, 298],
  step: [21, 4, 92],
  sum: [4, 4, 42],
  min: [14, 18, 68],
  steps: [18, 27, 4],
  maxStep: [15, 17, 4],
  rises: [25, 11, 66],
  turns: [51, 36, 118],
  steps4: [87, 66, 204],
  "older sum": [8, 6, 54],
  "older extreme": [17, 13, 38],
  "older count": [5, 15, 4],
  gain: [4, 4, 16],
  "slow average": [41, 39, 71],
  "far counters": [0, 58, 0],
  "far byte": [13, 14, 4],
  "far short": [8, 7, 34],
  "far long": [0, 0, 64],
  "distant byte": [0, 1, 0],
  "distant short": [0, 2, 15],
  "distant long": [0, 0, 0],
  statistic: [4, 4, 4],
  "far statistic": [0, 0, 62],
  shift: [2, 2, 17],
  difference: [3, 2, 39],
  product: [2, 2, 2],
  clamped: [10, 11, 51],
  clamp: [13, 0, 0],
  "library multiply": [23, 13, 0],
  "library narrow": [298, 151, 0],
  "library compare float": [547, 231, 80],
  "library compare double": [718, 250, 0],
} as const;

export type StreamPart = keyof typeof STREAM_PART_BYTES;
