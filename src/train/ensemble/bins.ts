import type { RankedColumn } from "../columns.ts";

/** A bin fits a byte, and a word holds those of four columns, so that one look-up serves four histograms. */
export const BINS = 256;
export const LANES = 4;
export const MISSING_BIN = BINS - 1;

/** A column as the fitted rows see it, at the resolution of a histogram. */
export interface BinnedColumn {
  readonly feature: number;
  readonly column: RankedColumn;
  /** Per bin of present values, its first rank and its last. A category's bin has one rank. */
  readonly firsts: readonly number[];
  readonly lasts: readonly number[];
  /** The bin that the categories past the commonest share, or -1. */
  readonly pooled: number;
  /** By place in the fitted rows. This column's bins are the byte at `lane`. */
  readonly words: Int32Array;
  readonly lane: number;
}

type Edges = Pick<BinnedColumn, "firsts" | "lasts" | "pooled">;

/** Each bin takes an equal share of the rows that are left, so that one common value does not use up the bins. */
function binNumbers(sizes: Int32Array, ranks: readonly number[], rows: number, binOf: Uint8Array): Edges {
  const firsts: number[] = [];
  const lasts: number[] = [];
  for (let at = 0, left = rows; at < ranks.length; ) {
    const spare = MISSING_BIN - lasts.length;
    let filled = 0;
    firsts.push(ranks[at]);
    do {
      binOf[ranks[at]] = lasts.length;
      filled += sizes[ranks[at++]];
    } while (ranks.length - at >= spare && (filled + sizes[ranks[at]] / 2) * spare < left);
    lasts.push(ranks[at - 1]);
    left -= filled;
  }
  return { firsts, lasts, pooled: -1 };
}

function binCategories(sizes: Int32Array, ranks: number[], binOf: Uint8Array): Edges {
  ranks.sort((a, b) => sizes[b] - sizes[a]);
  for (const [place, rank] of ranks.entries()) binOf[rank] = Math.min(place, MISSING_BIN - 1);
  const firsts = ranks.slice(0, MISSING_BIN);
  return { firsts, lasts: firsts, pooled: ranks.length > MISSING_BIN ? MISSING_BIN - 1 : -1 };
}

function countRanks({ ranks, levels }: RankedColumn, rows: Int32Array): Int32Array {
  const sizes = new Int32Array(levels.length + 1);
  for (let at = 0; at < rows.length; at++) sizes[ranks[rows[at]]]++;
  return sizes;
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
    const gap = column.levels.length;
    const sizes = countRanks(column, rows);
    if (sizes[column.ranks[rows[0]]] === rows.length) continue;
    const present: number[] = [];
    for (let rank = 0; rank < gap; rank++) if (sizes[rank] > 0) present.push(rank);
    const binOf = new Uint8Array(gap + 1).fill(MISSING_BIN);
    const { firsts, lasts, pooled } =
      column.kind === "number"
        ? binNumbers(sizes, present, rows.length - sizes[gap], binOf)
        : binCategories(sizes, present, binOf);
    const lane = binned.length % LANES;
    const words = lane === 0 ? new Int32Array(rows.length) : binned[binned.length - 1].words;
    fillLane(words, lane, binOf, column.ranks, rows);
    binned.push({ feature, column, firsts, lasts, pooled, words, lane });
  }
  return binned;
}
