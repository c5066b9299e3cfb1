// Predictions beside their targets, which every metric takes, and the array arithmetic that the metrics share.

/** A model's predictions beside the targets, row by row. Classes are label indices. */
export interface Outcomes {
  readonly truths: Float64Array;
  readonly predictions: Float64Array;
  /** The number of labels; 0 for regression. */
  readonly classes: number;
  /** Row after row, one probability per label. */
  readonly probabilities?: Float64Array;
  readonly weights?: Float64Array;
  /** Of two labels, the one that precision, recall and F1 describe. The second, unless given. */
  readonly positive?: number;
  /** The `truthVariance`, from a caller that scores the same rows many times. */
  readonly variance?: number;
}

/** The weighted mean of `term` over the rows. */
export function meanOver(
  { truths, weights }: Pick<Outcomes, "truths" | "weights">,
  term: (row: number) => number,
): number {
  let sum = 0;
  let total = 0;
  for (let row = 0; row < truths.length; row++) {
    const weight = weights ? weights[row] : 1;
    sum += weight * term(row);
    total += weight;
  }
  return sum / total;
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** `part / whole`, or 0 for an empty whole, as scikit-learn scores a label that is never predicted or never occurs. */
export function share(part: number, whole: number): number {
  return whole > 0 ? part / whole : 0;
}

export function probabilitiesIn({ probabilities }: Outcomes): Float64Array {
  if (!probabilities) throw new Error("this score needs probabilities");
  return probabilities;
}

/** Probabilities of `known` labels a row, with none for each of the further labels that a table has. */
export function widened(
  probabilities: Float64Array | undefined,
  known: number,
  classes: number,
): Float64Array | undefined {
  if (!probabilities || classes === known) return probabilities;
  const rows = probabilities.length / known;
  const padded = new Float64Array(rows * classes);
  for (let row = 0; row < rows; row++)
    padded.set(probabilities.subarray(row * known, (row + 1) * known), row * classes);
  return padded;
}

/** The `values` at `rows`, where each row has `width` values. */
export function gather(values: Float64Array, rows: ArrayLike<number>, width = 1): Float64Array {
  const gathered = new Float64Array(rows.length * width);
  for (let cell = 0; cell < width; cell++) {
    for (let at = 0; at < rows.length; at++) gathered[at * width + cell] = values[rows[at] * width + cell];
  }
  return gathered;
}
