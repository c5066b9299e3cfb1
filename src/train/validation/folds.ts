import { seededRandom, shuffle } from "../../random.ts";
import { Sorter } from "../columns/radix-sort.ts";
import { partRows, type TrainingData } from "../columns/training-data.ts";

/** How rows are set apart for scoring. */
export type Splitting =
  | { readonly kind: "random" }
  /** In runs of neighbours; `byClass` takes a run from each class, for a table that is sorted by class. */
  | { readonly kind: "blocks"; readonly byClass: boolean }
  | { readonly kind: "groups"; readonly groups: Int32Array };

/** Rows to fit to, and rows to check the fit on. Both ascend. */
export interface Fold {
  readonly train: Int32Array;
  readonly validation: Int32Array;
}

/** One block of a log is one mood of it, and may hold a single label, so a hold-out takes several along its length. */
const HELD_OUT_BLOCKS = 4;

/** `rows` in lists that share a key, by ascending key. */
function listsBy(rows: Int32Array, keys: ArrayLike<number>): Int32Array[] {
  const sorter = new Sorter(rows.length);
  let bits = 0;
  for (let at = 0; at < rows.length; at++) bits |= sorter.keys[at] = keys[rows[at]];
  sorter.items.set(rows);
  sorter.sort(rows.length, bits);
  const lists: Int32Array[] = [];
  for (let start = 0, end = 1; end <= rows.length; end++) {
    if (end < rows.length && sorter.keys[end] === sorter.keys[start]) continue;
    lists.push(sorter.items.subarray(start, end));
    start = end;
  }
  return lists;
}

/**
 * Which part, from 0, each row falls in. The parts are as near to `shares` of the rows as the splitting allows.
 * In blocks, each part is that many `runs` of neighbours.
 */
function assignParts(
  data: TrainingData,
  rows: Int32Array,
  splitting: Splitting,
  shares: readonly number[],
  seed: number,
  runs = 1,
): Int32Array {
  const parts = new Int32Array(data.rows);
  const random = seededRandom(seed, rows.length);
  const sizes = shares.map(() => 0);
  // Each lot goes to the part that it leaves least full for its share, so every stratum is dealt in proportion.
  const deal = (size: number): number => {
    let part = 0;
    for (let other = 1; other < shares.length; other++) {
      if ((sizes[other] + size / 2) * shares[part] < (sizes[part] + size / 2) * shares[other]) part = other;
    }
    sizes[part] += size;
    return part;
  };
  if (splitting.kind === "groups") {
    const groups = listsBy(rows, splitting.groups);
    const order = shuffle([...groups.keys()], random).sort((a, b) => groups[b].length - groups[a].length);
    for (const [place, group] of order.entries()) {
      // However uneven the groups, no part is left empty while there are groups to fill it.
      const empty = sizes.filter((size) => size === 0).length;
      const part = order.length - place <= empty ? sizes.indexOf(0) : deal(groups[group].length);
      sizes[part] ||= groups[group].length;
      for (const row of groups[group]) parts[row] = part;
    }
    return parts;
  }
  const stratified = data.classes > 0 && (splitting.kind === "random" || splitting.byClass);
  for (const stratum of stratified ? listsBy(rows, data.targets) : [rows]) {
    const dealt = new Int32Array(stratum.length);
    for (let at = 0; at < dealt.length; at++) dealt[at] = deal(1);
    const edge = (run: number): number => Math.floor((run * dealt.length) / runs);
    if (splitting.kind === "random") shuffle(dealt, random);
    else for (let run = 0; run < runs; run++) dealt.subarray(edge(run), edge(run + 1)).sort();
    for (let at = 0; at < stratum.length; at++) parts[stratum[at]] = dealt[at];
  }
  return parts;
}

function foldOf(rows: Int32Array, parts: Int32Array, part: number): Fold {
  const [fit, check] = partRows(rows, (row) => parts[row] !== part);
  return { train: fit, validation: check };
}

function hasBothSides({ train: fit, validation: check }: Fold): boolean {
  return fit.length > 0 && check.length > 0;
}

/** Up to `count` folds, each row checked in one. There are fewer when there are too few rows or groups. */
export function crossFolds(
  data: TrainingData,
  rows: Int32Array,
  splitting: Splitting,
  count: number,
  seed: number,
): Fold[] {
  const shares = Array.from({ length: Math.min(count, rows.length) }, () => 1);
  const parts = assignParts(data, rows, splitting, shares, seed);
  return shares.map((_, part) => foldOf(rows, parts, part)).filter(hasBothSides);
}

/** One fold that checks `share` of the rows, or none if the rows cannot be parted. */
export function holdoutFolds(
  data: TrainingData,
  rows: Int32Array,
  splitting: Splitting,
  share: number,
  seed: number,
): Fold[] {
  return [foldOf(rows, assignParts(data, rows, splitting, [1 - share, share], seed, HELD_OUT_BLOCKS), 1)].filter(
    hasBothSides,
  );
}
