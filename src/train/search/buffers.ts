// The local search's buffers. They are module constants, over which V8 loops three to five times as fast (see "Hot
// loops" in docs/architecture.md). A search is synchronous, so a thread runs one at a time. A page that is never written
// takes no memory.

import { MAX_BINS } from "../columns/bins.ts";
import { LANES } from "../columns/packed-bins.ts";
import { MAX_CLASSES } from "../criteria/criterion.ts";

/** A larger table is searched on a sample. */
export const MAX_SEARCH_ROWS = 1 << 17;
export const MAX_SEARCH_VALUES = 1 << 23;

/** The search recurses, so it keeps to this depth whatever the budget. */
export const MAX_SEARCH_DEPTH = 32;

// V8 does not treat an exported binding as a constant, so each module takes its buffers from this object.
export const buffers = {
  /** Lists of rows. A partition writes its result above its source, in the same order, so a rejected move undoes nothing. */
  rowStack: new Int32Array(2 * MAX_SEARCH_ROWS * (MAX_SEARCH_DEPTH + 8)),
  /** By position in a range, 1 for the second part. Finding all sides before moving any row lets the look-ups overlap. */
  sides: new Uint8Array(MAX_SEARCH_ROWS),
  targets: new Float64Array(MAX_SEARCH_ROWS),
  weights: new Float64Array(MAX_SEARCH_ROWS),
  /** Three channels, each by row, that `buildHistograms` can sum. The first holds TAO's loss differences. */
  channels: new Float64Array(3 * MAX_SEARCH_ROWS),
  /** By histogram, then by lane, then by bin. Whoever reads a bin must zero the bin. */
  histograms: new Float64Array(MAX_CLASSES * LANES * MAX_BINS),
};

/** The rows that reach a node: `rowStack[start..end)`. Everything from `free` on may be overwritten. */
export interface RowRange {
  readonly start: number;
  readonly end: number;
  readonly free: number;
  readonly depth: number;
}

export function rowCount({ start, end }: RowRange): number {
  return end - start;
}
