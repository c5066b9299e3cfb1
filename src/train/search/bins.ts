import type { RankedColumn } from "../columns.ts";

/** A bin fits a byte. */
export const MOST_BINS = 256;

const NUMBER_BINS = 32;

/** A column at the low resolution at which columns are compared. Its ranks are bins, with missing values in the last. */
export interface Binned {
  readonly kind: RankedColumn["kind"];
  /** One per bin of present values. For a number, the bin's last rank. */
  readonly levels: Float64Array;
  /** By rank. */
  readonly binOf: Uint8Array;
}

/** Each bin takes an equal share of the rows that are left, so one common value does not use up the bins. */
function binNumbers(sizes: Int32Array, binOf: Uint8Array): number[] {
  const lasts: number[] = [];
  let left = sizes.reduce((sum, size) => sum + size, 0);
  let filled = 0;
  sizes.forEach((size, rank) => {
    binOf[rank] = lasts.length;
    filled += size;
    const spare = NUMBER_BINS - lasts.length;
    if (sizes.length - rank > spare && (filled === left || filled * spare < left)) return;
    if (spare === 1 && rank < sizes.length - 1) return;
    lasts.push(rank);
    left -= filled;
    filled = 0;
  });
  return lasts;
}

/** The commonest categories have a bin each, and any others share one. */
function binCategories(sizes: Int32Array, binOf: Uint8Array): number[] {
  const commonest = [...sizes.keys()].sort((a, b) => sizes[b] - sizes[a]);
  for (const [place, rank] of commonest.entries()) binOf[rank] = Math.min(place, MOST_BINS - 2);
  return commonest.slice(0, MOST_BINS - 1);
}

export function binned({ kind, ranks, levels }: RankedColumn): Binned {
  const gap = levels.length;
  const sizes = new Int32Array(gap + 1);
  for (let row = 0; row < ranks.length; row++) sizes[ranks[row]]++;
  const binOf = new Uint8Array(gap + 1);
  const lasts = (kind === "number" ? binNumbers : binCategories)(sizes.subarray(0, gap), binOf);
  binOf[gap] = lasts.length;
  return { kind, levels: Float64Array.from(lasts), binOf };
}
