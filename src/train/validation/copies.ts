// Finds rows that are copies of others, by hashing, and judges whether chance explains them. Where columns have few
// values, later rows will repeat earlier ones too, and a score is right to count them.

import type { Dataset } from "../../data/dataset.ts";
import { seededRandom } from "../../random.ts";
import type { TrainingData } from "../columns/training-data.ts";

/** Fewer copies than this share of the rows cannot move a score. */
const MIN_COPY_SHARE = 0.01;

/** Copies must be this many times as common as chance would make them. */
const MIN_EXCESS = 4;

/** A row that makes up more of the table than this is simply the commonest reading. */
const MAX_ROW_SHARE = 0.1;

/** So few different rows, each met so many times, are all the cases that there are. */
const FEW_DISTINCT_ROWS = 100;
const FEW_ROWS_REPEAT = 5;

const SAMPLED_ROWS = 1000;

/** How many of the columns before a column it may depend on. */
const MAX_PARENTS = 20;

const double = new Float64Array(1);
const doubleBits = new Int32Array(double.buffer);

/** Mixes a column into the two halves of each row's hash. */
function hashColumn(values: Float64Array, low: Int32Array, high: Int32Array): void {
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    const lowBits = low[row];
    const highBits = high[row];
    double[0] = value + 0;
    if (Number.isNaN(value)) double[0] = Infinity;
    const mixed = Math.imul(lowBits ^ doubleBits[1] ^ (highBits >>> 13), 0x9e3779b1);
    high[row] = (Math.imul(highBits ^ doubleBits[0] ^ (mixed >>> 15), 0x85ebca6b) + mixed) | 0;
    low[row] = mixed ^ (mixed >>> 16);
  }
}

/** Per row, a 53-bit hash of the row's values in `columns`. */
function hashRows(columns: readonly Float64Array[], rows: number): Float64Array {
  const low = new Int32Array(rows);
  const high = new Int32Array(rows);
  for (const values of columns) hashColumn(values, low, high);
  const hashes = new Float64Array(rows);
  for (let row = 0; row < rows; row++) hashes[row] = (high[row] >>> 11) * 0x100000000 + (low[row] >>> 0);
  return hashes;
}

/** Per row, the first row with the same hash. */
function findFirsts(hashes: Float64Array): Int32Array {
  const shift = Math.clz32(hashes.length) - 1;
  const slots = new Int32Array(1 << (32 - shift)).fill(-1);
  const mask = slots.length - 1;
  const firsts = new Int32Array(hashes.length);
  for (let row = 0; row < hashes.length; row++) {
    let slot = Math.imul(hashes[row], 0x9e3779b1) >>> shift;
    while (slots[slot] >= 0 && hashes[slots[slot]] !== hashes[row]) slot = (slot + 1) & mask;
    if (slots[slot] < 0) slots[slot] = row;
    firsts[row] = slots[slot];
  }
  return firsts;
}

function countRepeats(firsts: Int32Array): number {
  let repeats = 0;
  for (let row = 0; row < firsts.length; row++) repeats += Number(firsts[row] !== row);
  return repeats;
}

function countEqualPairs(firsts: Int32Array): number {
  const counts = new Int32Array(firsts.length);
  let pairs = 0;
  for (let row = 0; row < firsts.length; row++) pairs += counts[firsts[row]]++;
  return pairs;
}

/**
 * Whether two rows drawn apart are equal with a probability under `limit`. That is estimated on `distinct` rows, as a
 * product over the columns, with each conditioned on the earlier column that best predicts it (after Chow and Liu).
 */
function isMatchRarerThan(limit: number, { columns }: TrainingData, distinct: readonly number[]): boolean {
  const random = seededRandom(distinct.length);
  const sample = distinct.filter(() => random() * distinct.length < SAMPLED_ROWS);
  const parents: { firsts: Int32Array; pairs: number }[] = [];
  const keys = new Float64Array(sample.length);
  let chance = 1;
  for (const column of columns.toSorted((a, b) => b.distinctValues.length - a.distinctValues.length)) {
    for (let at = 0; at < keys.length; at++) keys[at] = column.ranks[sample[at]];
    const firsts = findFirsts(keys);
    const pairs = countEqualPairs(firsts);
    // A row counts as a pair with itself, or a column that alone tells the rows apart would seem never to repeat.
    const alone = (2 * pairs + sample.length) / (sample.length * sample.length);
    const given = parents.slice(-MAX_PARENTS).map((parent) => {
      for (let at = 0; at < keys.length; at++) keys[at] = firsts[at] * keys.length + parent.firsts[at];
      return (countEqualPairs(findFirsts(keys)) + alone) / (parent.pairs + 1);
    });
    chance *= Math.max(alone, ...given);
    if (chance < limit) return true;
    parents.push({ firsts, pairs });
  }
  return false;
}

function searchCopies(data: TrainingData, { columns, target, rows }: Dataset): Int32Array | undefined {
  if (data.columns.some(({ distinctValues }) => distinctValues.length > (1 - MIN_COPY_SHARE) * rows)) return undefined;
  const firsts = findFirsts(hashRows([...columns.map(({ values }) => values), target.values], rows));
  if (countRepeats(firsts) <= MIN_COPY_SHARE * rows) return undefined;
  const counts = new Int32Array(rows);
  for (let row = 0; row < rows; row++) counts[firsts[row]]++;
  const distinct: number[] = [];
  let copies = 0;
  for (let row = 0; row < rows; row++) {
    if (firsts[row] === row) distinct.push(row);
    else if (counts[firsts[row]] > MAX_ROW_SHARE * rows) firsts[row] = row;
    else copies++;
  }
  const few = distinct.length < FEW_DISTINCT_ROWS && rows >= FEW_ROWS_REPEAT * distinct.length;
  if (few || copies <= MIN_COPY_SHARE * rows) return undefined;
  return isMatchRarerThan(copies / rows / (MIN_EXCESS * distinct.length), data, distinct) ? firsts : undefined;
}

const searched = new WeakMap<TrainingData, Int32Array | undefined>();

/** Per row, the first row that it is a copy of, or itself. Undefined unless copies are more than chance explains. */
export function findCopies(data: TrainingData, dataset: Dataset): Int32Array | undefined {
  if (!searched.has(data)) searched.set(data, searchCopies(data, dataset));
  return searched.get(data);
}

/**
 * The rows of `test` that are not copies of training rows. Test rows repeat training rows by chance as often as the
 * training rows repeat each other, `copies` aside. All rows count as new unless more repeat than that explains.
 */
export function newRows(training: Dataset, test: Dataset, copies: Int32Array | undefined): Int32Array {
  const shared = [...test.columns.keys()].filter((column) => !test.columns[column].values.every(Number.isNaN));
  const [everyHash, testHashes] = [training, test].map(({ columns, target, rows }) =>
    hashRows([...shared.map((column) => columns[column].values), target.values], rows),
  );
  const hashes = everyHash.filter((_, row) => !copies || copies[row] === row).sort();
  const seen = new Set(hashes);
  const repeating = hashes.filter((hash, at) => hash === hashes[at - 1] || hash === hashes[at + 1]).length;
  const chance = (repeating + 1) / (hashes.length + 2);
  const all = Int32Array.from(testHashes.keys());
  const unseen = all.filter((row) => !seen.has(testHashes[row]));
  const explained = test.rows * chance + 3 * Math.sqrt(test.rows * chance * (1 - chance));
  return test.rows - unseen.length > explained ? unseen : all;
}
