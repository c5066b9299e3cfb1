// Cross-validation folds and hold-outs: stratified at random, in blocks of neighbouring rows, or by group.

import { seededRandom, shuffle } from "../../random.ts";
import { RadixSorter } from "../columns/radix-sort.ts";
import { allRows, partitionRows, type TrainingData } from "../columns/training-data.ts";

export interface Timeline {
  /** Per row, its time. */
  readonly values: Float64Array;
  /** The rows, from earliest to latest. */
  readonly order: Int32Array;
}

/** How rows are held out for validation. */
export type Splitting = (
  | { readonly kind: "random" }
  /** In blocks of neighbours: in time, or else in the table. `byClass` takes a block from each class, and `gap` parts blocks. */
  | { readonly kind: "blocks"; readonly byClass: boolean; readonly times?: Timeline; readonly gap?: number }
  /** `byClass` spreads each class over the parts, if every group is of one class. */
  | { readonly kind: "groups"; readonly groups: Int32Array; readonly byClass?: boolean; readonly times?: Timeline }
) & {
  /** Per row, the first row that it is a copy of, and is held out with. */
  readonly copies?: Int32Array;
};

/** Training rows and validation rows. Both ascend. */
export interface Fold {
  readonly train: Int32Array;
  readonly validation: Int32Array;
}

/** One block of a time series shows one regime, and may hold a single label, so a hold-out takes several blocks. */
const HELD_OUT_BLOCKS = 4;

/** With fewer rows than this, validation is noise, and would prune every tree to a single leaf. */
const MIN_ROWS_TO_VALIDATE = 20;
const ENOUGH_ROWS_TO_VALIDATE = 2000;

/** The share of the rows that a learner holds out, when it validates on one fold. */
const VALIDATION_SHARE = 0.25;

/** The share of the rows that the score comes from, unless the user gives another. */
export const HELD_OUT_SHARE = 0.2;

/** Groups `rows` by key, in ascending order of key. */
function groupRows(rows: Int32Array, keys: ArrayLike<number>): Int32Array[] {
  const sorter = new RadixSorter(rows.length);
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

/** Those of `rows` that are no copies, in time order if there is one. */
function listOriginals(rows: Int32Array, splitting: Splitting): Int32Array {
  const { copies } = splitting;
  const order = splitting.kind === "blocks" && splitting.times?.order;
  if (!order) return copies ? rows.filter((row) => copies[row] === row) : rows;
  const included = new Uint8Array(order.length);
  for (const row of rows) included[row] = 1;
  return order.filter((row) => included[row] === 1 && (!copies || copies[row] === row));
}

/**
 * Per row, its part, from 0. The parts' sizes are as near to `shares` of the rows as the splitting allows. Under
 * `blocks`, each part is `runs` blocks of neighbouring rows.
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
  // A row or group goes to the part that is then least full for its share, so every stratum is divided in proportion.
  const assign = (size: number): number => {
    let part = 0;
    for (let other = 1; other < shares.length; other++) {
      if ((sizes[other] + size / 2) * shares[part] < (sizes[part] + size / 2) * shares[other]) part = other;
    }
    sizes[part] += size;
    return part;
  };
  if (splitting.kind === "groups") {
    const groups = groupRows(rows, splitting.groups);
    const order = shuffle([...groups.keys()], random).sort((a, b) => groups[b].length - groups[a].length);
    const classOf = (group: number): number => data.targets[groups[group][0]];
    const isPure = (group: number): boolean => groups[group].every((row) => data.targets[row] === classOf(group));
    if (splitting.byClass && order.every(isPure)) {
      // Classes of small groups come first. After large groups, theirs would all go to the few parts still left empty.
      const largest = new Map(order.toReversed().map((group) => [classOf(group), groups[group].length]));
      const sizeOf = (group: number): number => largest.get(classOf(group)) as number;
      order.sort((a, b) => sizeOf(a) - sizeOf(b) || classOf(a) - classOf(b));
    }
    for (const [position, group] of order.entries()) {
      // However uneven the groups, no part is left empty while there are groups to fill it.
      const empty = sizes.filter((size) => size === 0).length;
      const part = order.length - position <= empty ? sizes.indexOf(0) : assign(groups[group].length);
      sizes[part] ||= groups[group].length;
      for (const row of groups[group]) parts[row] = part;
    }
    return parts;
  }
  const stratified = data.classes > 0 && (splitting.kind === "random" || splitting.byClass);
  const originals = listOriginals(rows, splitting);
  for (const stratum of stratified ? groupRows(originals, data.targets) : [originals]) {
    const assigned = new Int32Array(stratum.length);
    for (let at = 0; at < assigned.length; at++) assigned[at] = assign(1);
    const edge = (run: number): number => Math.floor((run * assigned.length) / runs);
    if (splitting.kind === "random") shuffle(assigned, random);
    else for (let run = 0; run < runs; run++) assigned.subarray(edge(run), edge(run + 1)).sort();
    for (let at = 0; at < stratum.length; at++) parts[stratum[at]] = assigned[at];
  }
  const { copies } = splitting;
  if (copies) for (const row of rows) parts[row] = parts[copies[row]];
  return parts;
}

/** Under a `gap`, the rows that are so near to a validation row are not trained on. */
function buildFold(rows: Int32Array, splitting: Splitting, parts: Int32Array, part: number): Fold {
  const [train, validation] = partitionRows(rows, (row) => parts[row] !== part);
  const gap = splitting.kind === "blocks" && splitting.gap;
  if (!gap) return { train, validation };
  const near = new Uint8Array(parts.length);
  for (const row of validation) near.fill(1, Math.max(0, row - gap), row + gap + 1);
  return { train: train.filter((row) => !near[row]), validation };
}

function hasBothSides({ train, validation }: Fold): boolean {
  return train.length > 0 && validation.length > 0;
}

/** Up to `count` folds, with each row validated in one. There are fewer folds when there are too few rows or groups. */
export function crossFolds(
  data: TrainingData,
  rows: Int32Array,
  splitting: Splitting,
  count: number,
  seed: number,
): Fold[] {
  const shares = Array.from({ length: Math.min(count, rows.length) }, () => 1);
  const parts = assignParts(data, rows, splitting, shares, seed);
  return shares.map((_, part) => buildFold(rows, splitting, parts, part)).filter(hasBothSides);
}

/** One fold that validates on `share` of the rows, or none if the rows cannot be divided. */
export function holdoutFolds(
  data: TrainingData,
  rows: Int32Array,
  splitting: Splitting,
  share: number,
  seed: number,
): Fold[] {
  return [
    buildFold(rows, splitting, assignParts(data, rows, splitting, [1 - share, share], seed, HELD_OUT_BLOCKS), 1),
  ].filter(hasBothSides);
}

/** The fold that validates on the latest `share` of all rows, unless either side would lack a label. */
export function latestFold(data: TrainingData, { values, order }: Timeline, share: number): Fold | undefined {
  // Rows of one time stay together.
  const from = values[order[Math.floor((1 - share) * order.length)]];
  const [train, validation] = partitionRows(allRows(data.rows), (row) => !(values[row] >= from));
  const hasEveryLabel = (rows: Int32Array): boolean =>
    data.classes === 0 || groupRows(rows, data.targets).length === data.classes;
  const usable = train.length >= ((1 - share) * order.length) / 2 && hasEveryLabel(train) && hasEveryLabel(validation);
  return usable && validation.length > 0 ? { train, validation } : undefined;
}

/** Each of `folds` with only the rows that are on the same side of `other`, unless that leaves too few. */
export function intersectFolds(data: TrainingData, folds: readonly Fold[], other: Fold): Fold[] {
  const held = new Uint8Array(data.rows);
  for (const row of other.validation) held[row] = 1;
  return folds
    .map(({ train, validation }) => ({
      train: train.filter((row) => held[row] === 0),
      validation: validation.filter((row) => held[row] === 1),
    }))
    .filter(({ train, validation }) => Math.min(train.length, validation.length) >= MIN_ROWS_TO_VALIDATE);
}

/** The folds that a learner chooses its size on, or none if there are too few rows or groups to validate on. */
export function createValidationFolds(
  { data, splitting }: { readonly data: TrainingData; readonly splitting: Splitting },
  rows: Int32Array,
  { folds, seed }: { readonly folds: number; readonly seed: number },
  method: "cv" | "holdout" = "cv",
): Fold[] {
  if (rows.length < MIN_ROWS_TO_VALIDATE) return [];
  return method === "cv"
    ? crossFolds(data, rows, splitting, folds, seed)
    : holdoutFolds(data, rows, splitting, VALIDATION_SHARE, seed);
}

/** For fits that are slow: as few of the validation folds as hold enough rows between them. */
export function createFewFolds(...given: Parameters<typeof createValidationFolds>): Fold[] {
  let before = 0;
  return createValidationFolds(...given).filter(({ validation }) => {
    before += validation.length;
    return before - validation.length < ENOUGH_ROWS_TO_VALIDATE;
  });
}

/** Whether `rows` are all of one group, which no fold can divide. */
export function isOneGroup(splitting: Splitting, rows: Int32Array): boolean {
  return splitting.kind === "groups" && rows.every((row) => splitting.groups[row] === splitting.groups[rows[0]]);
}

/** How many parts `rows` can be divided into: their groups, or else those of them that are no copies. */
export function countUnits(splitting: Splitting, rows: Int32Array): number {
  return (splitting.kind === "groups" ? groupRows(rows, splitting.groups) : listOriginals(rows, splitting)).length;
}
