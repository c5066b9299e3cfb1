import { BINS, type Bins, binsOf } from "./bins.ts";
import type { RankedColumn } from "./training-data.ts";

/** A word holds the bins of four columns, so that one look-up serves four histograms. */
export const LANES = 4;
export const MISSING_BIN = BINS - 1;

/** A column as the fitted rows see it, at the resolution of a histogram. */
export interface BinnedColumn extends Omit<Bins, "binOf"> {
  readonly feature: number;
  readonly column: RankedColumn;
  /** By place in the fitted rows. This column's bins are the byte at `lane`. */
  readonly words: Int32Array;
  readonly lane: number;
}

function fillLane(words: Int32Array, lane: number, binOf: Uint8Array, ranks: Int32Array, rows: Int32Array): void {
  for (let at = 0; at < rows.length; at++) words[at] |= binOf[ranks[rows[at]]] << (8 * lane);
}

/** Those of `features` that vary over `rows`, in order. */
export function binColumns(
  columns: readonly RankedColumn[],
  features: readonly number[],
  rows: Int32Array,
): BinnedColumn[] {
  const binned: BinnedColumn[] = [];
  for (const feature of features) {
    const column = columns[feature];
    const { ranks, levels } = column;
    if (rows.every((row) => ranks[row] === ranks[rows[0]])) continue;
    const { firsts, lasts, pooled, binOf } = binsOf(column, rows);
    const lane = binned.length % LANES;
    const words = lane === 0 ? new Int32Array(rows.length) : binned[binned.length - 1].words;
    binOf[levels.length] = MISSING_BIN;
    fillLane(words, lane, binOf, ranks, rows);
    binned.push({ feature, column, firsts, lasts, pooled, words, lane });
  }
  return binned;
}
